"""Lends code that draws from the global random generators a set of its own."""

import operator
import random
import sys
import threading
from collections.abc import Container
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from ..snapshots.random_generators import global_generator

# The generators belong to the process, so its threads take turns.
_TURN = threading.RLock()
# Exchanging these functions takes a tenth of the time that exchanging their generator's state does.
_FUNCTIONS = [name for name in random.__all__ if hasattr(getattr(random, name), "__self__")]
_look_up = operator.itemgetter(*_FUNCTIONS)


class PrivateGenerators:
    """Within `with`, the global generators of NumPy, Python and PyTorch continue these streams.

    Afterwards they continue their own. `held` are the generators that the code refers to directly,
    as it does after `from random import choice`.
    """

    def __init__(self, rng: np.random.Generator, held: Container[Any]) -> None:
        numpy_seed, python_seed, self._torch_seed = rng.integers(2**63, size=3).tolist()
        self._numpy: Any = np.random.MT19937(numpy_seed)
        python = random.Random(python_seed)
        self._python = tuple(getattr(python, name) for name in _FUNCTIONS)
        self._state = python.getstate() if global_generator("random") in held else None
        self._torch: Any = None

    def __enter__(self) -> None:
        _TURN.acquire()
        self._uses_torch = "torch" in sys.modules
        self._swap()

    def __exit__(self, *_: object) -> None:
        try:
            self._swap()
        finally:
            _TURN.release()

    def _swap(self) -> None:
        numpy, self._numpy = self._numpy, get_bit_generator()
        set_bit_generator(numpy)
        if self._state:
            python, self._state = self._state, random.getstate()
            random.setstate(python)
        else:
            python, self._python = self._python, _look_up(vars(random))
            vars(random).update(zip(_FUNCTIONS, python))  # noqa: B905
        if self._uses_torch:
            torch = sys.modules["torch"]
            state = torch.default_generator.get_state()
            if self._torch is None:
                torch.default_generator.manual_seed(self._torch_seed)
            else:
                torch.default_generator.set_state(self._torch)
            self._torch = state
