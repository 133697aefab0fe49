"""The generators behind `random`, `numpy.random` and PyTorch, which a whole process shares."""

import contextlib
import random
import sys
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)

# Modules and global generators belong to a whole process, so its threads take turns with them.
USERS_CODE = threading.RLock()

_PYTHON: Any = random.random.__self__  # type: ignore[attr-defined]
_NUMPY: Any = np.random.mtrand._rand


def global_name(value: Any) -> str | None:
    """Return where a global generator is found, or None for anything else."""
    if value is _PYTHON or value is _NUMPY:
        return "random:_inst" if value is _PYTHON else "numpy.random.mtrand:_rand"
    return "torch:default_generator" if value is not None and value is _torch() else None


def is_own_generator(value: Any) -> bool:
    """Return whether `value` is a random generator, but not a global one."""
    return isinstance(value, GENERATORS) and not global_name(value)


def states() -> dict[str, object]:
    """Return the state of each generator by its name, in a form that can be compared."""
    numpy = _NUMPY.get_state(legacy=False)
    words = [np.asarray(word).tobytes() for word in numpy.pop("state").values()]
    found: dict[str, object] = {"the random module": random.getstate()}
    found["numpy.random"] = words, numpy
    if torch := _torch():
        found["PyTorch"] = torch.get_state().numpy().tobytes()
    return found


@contextlib.contextmanager
def borrowed() -> Iterator[None]:
    """Keep other threads' simulations out, and put back each generator's state afterwards."""
    with USERS_CODE, contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(_NUMPY.set_state, _NUMPY.get_state(legacy=False))
        if torch := _torch():
            stack.callback(torch.set_state, torch.get_state())
        yield


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Borrow the generators, and seed each with a 32-bit number."""
    with borrowed():
        # All three are Mersenne Twisters, which equal seeds would make draw alike.
        random.seed(seed)
        _NUMPY.seed(seed ^ 0x55555555)
        if torch := _torch():
            torch.manual_seed(seed ^ 0xAAAAAAAA)
        yield


class PrivateGenerators:
    """Within `with`, the global generators continue these streams, and afterwards their own.

    Attributes:
        with_random: Whether the `random` module is among them. It costs the most to exchange.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        numpy_seed, python_seed, self._torch_seed = rng.integers(2**63, size=3).tolist()
        self._numpy: Any = np.random.MT19937(numpy_seed)
        self._python = random.Random(python_seed).getstate()
        self._torch: Any = None
        self.with_random = True

    def __enter__(self) -> None:
        USERS_CODE.acquire()
        self._uses_torch = bool(_torch())
        self._swap()

    def __exit__(self, *_: object) -> None:
        try:
            self._swap()
        finally:
            USERS_CODE.release()

    def _swap(self) -> None:
        numpy, self._numpy = self._numpy, get_bit_generator()
        set_bit_generator(numpy)
        if self.with_random:
            python, self._python = self._python, random.getstate()
            random.setstate(python)
        if self._uses_torch:
            torch = _torch()
            state, self._torch = self._torch, torch.get_state()
            if state is None:
                torch.manual_seed(self._torch_seed)
            else:
                torch.set_state(state)


def _torch() -> Any:
    return getattr(sys.modules.get("torch"), "default_generator", None)
