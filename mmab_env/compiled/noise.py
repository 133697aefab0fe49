"""The environment's noise, drawn faster."""

import functools
from typing import Any

import numpy as np

from ..bandits import Bandit
from ..bandits.noise import compilable_fill, fill_rounds
from ..core.checks import Floats
from .machine import is_enabled, machine_for

# Handing a generator to Numba costs as much as drawing this many normals with NumPy.
_WORTH_NUMBA = 1200


def fill_noise(bandit: Bandit, rng: np.random.Generator, out: Floats, width: int) -> None:
    """Fill a flat array with the noise of consecutive rounds, which use `width` numbers each."""
    if len(out) > _WORTH_NUMBA and (fill := compilable_fill(bandit)):
        _compiled(fill)(rng, out)
    else:
        fill_rounds(bandit, rng, out, width)


@functools.cache
def _compiled(fill: Any) -> Any:
    examples = np.random.default_rng(0), np.empty(1)
    return machine_for(fill, (), examples, release_gil=True).run if is_enabled() else fill
