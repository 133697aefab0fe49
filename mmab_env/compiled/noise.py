"""The environment's noise, drawn faster."""

import functools
from typing import Any

import numpy as np

from ..bandits import Bandit, Gaussian
from ..core.checks import Floats
from .jit import cached_dispatcher

# Handing a generator to Numba costs as much as drawing this many normals with NumPy.
_WORTH_NUMBA = 1200


def fill_noise(bandit: Bandit, rng: np.random.Generator, out: Floats) -> None:
    """Do as `bandit.fill_noise`. Numba draws the same normals as NumPy in a third of the time."""
    if type(bandit).fill_noise is Gaussian.fill_noise and out.size > _WORTH_NUMBA:
        _compiled_fill()(rng, out.reshape(-1))
    else:
        bandit.fill_noise(rng, out)


@functools.cache
def _compiled_fill() -> Any:
    return cached_dispatcher(_fill_with_normals, nogil=True)


def _fill_with_normals(rng: np.random.Generator, out: Floats) -> None:
    for place in range(len(out)):
        out[place] = rng.standard_normal()
