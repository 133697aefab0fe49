"""The generators behind `random`, `numpy.random` and PyTorch, which a whole process shares."""

import contextlib
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .random_generators import global_generator


class _Controls(NamedTuple):
    get: Callable[[], Any]
    set: Callable[[Any], object]
    seed: Callable[[int], object]
    comparable: Callable[[Any], object]


def states() -> dict[str, object]:
    return {name: x.comparable(x.get()) for name, x in _loaded().items()}


def watched[Outcome](play: Callable[[], Outcome]) -> tuple[Outcome, set[str]]:
    """Return what `play` does, and the names of the generators that it seeded or drew from."""
    before = states()
    outcome = play()
    after = states()
    if after.keys() != before.keys():
        # It loaded PyTorch, whose generator had no state to compare with.
        return watched(play)
    return outcome, {name for name in after if after[name] != before[name]}


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed each generator with a 32-bit number, and put back its state afterwards."""
    with contextlib.ExitStack() as stack:
        for number, controls in enumerate(_loaded().values()):
            stack.callback(controls.set, controls.get())
            # All three are Mersenne Twisters, which equal seeds would make draw alike.
            controls.seed(seed ^ number * 0x55555555)
        yield


def _loaded() -> dict[str, _Controls]:
    numpy = global_generator("numpy.random")
    found = {
        "the random module": _Controls(random.getstate, random.setstate, random.seed, tuple),
        "numpy.random": _Controls(
            lambda: numpy.get_state(legacy=False), numpy.set_state, numpy.seed, pickle.dumps
        ),
    }
    if torch := getattr(sys.modules.get("torch"), "default_generator", None):
        found["PyTorch"] = _Controls(
            torch.get_state, torch.set_state, torch.manual_seed, lambda x: x.numpy().tobytes()
        )
    return found
