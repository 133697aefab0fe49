"""The environment's noise, drawn faster."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..bandits import Bandit
from ..bandits.noise import compilable_fill, fill_rounds, is_entry_by_entry
from ..core.checks import Floats
from .machine import is_enabled, machine_for

# Handing a generator to Numba costs as much as drawing this many normals with NumPy.
_WORTH_NUMBA = 1200


def filler(bandit: Bandit, length: int, width: int) -> Callable[[Any, Floats], None]:
    """Return `fill(rng, out)` for flat arrays of this length, where a round takes `width`."""
    if length > _WORTH_NUMBA and (fill := compilable_fill(bandit)):
        return _compiled(fill)  # type: ignore[no-any-return]
    if is_entry_by_entry(bandit):
        return bandit.fill_noise
    return functools.partial(fill_rounds, bandit, width=width)


@functools.cache
def _compiled(fill: Any) -> Any:
    examples = np.random.default_rng(0), np.empty(1)
    return machine_for(fill, (), examples, release_gil=True).run if is_enabled() else fill
