"""Reading and checking the tables that users describe bandits with."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from ..core.checks import Floats, fits_in_memory
from ..core.rules import checked_arms

# Observations are float32, and learners add up many rewards.
LARGEST_REWARD = 1e30
_FINITE = f"finite, at most {LARGEST_REWARD:g}"

Shape = tuple[int, ...]


def as_table(name: str, table: ArrayLike) -> Floats:
    """Return `table` as a real array, without copying one that the user passed."""
    try:
        array = np.asarray(table)
    except ValueError:
        raise ValueError(f"{name} is ragged: its rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers only, not {array.dtype.name} entries")
    return array


def read_tables(inner_axes: int = 0, **tables: ArrayLike) -> list[Floats]:
    """Return finite, read-only copies of `tables`, broadcast to one shape.

    The shape has one axis per player, then `inner_axes` more.
    """
    arrays = {name: as_table(name, table) for name, table in tables.items()}
    shape = _checked_shape(tuple((name, array.shape) for name, array in arrays.items()), inner_axes)
    copies = []
    for name, array in arrays.items():
        copy = np.array(array, np.float64, order="C")
        require(name, copy, np.abs(copy) <= LARGEST_REWARD, _FINITE)
        copy.setflags(write=False)
        copies.append(copy if copy.shape == shape else np.broadcast_to(copy, shape))
    return copies


# Cached, because a bandit function builds thousands of bandits of one shape.
@functools.lru_cache(maxsize=16)
def _checked_shape(named: tuple[tuple[str, Shape], ...], inner_axes: int) -> Shape:
    shapes = " and ".join(f"{name} of shape {shape}" for name, shape in named)
    try:
        shape = np.broadcast_shapes(*(shape for _, shape in named))
    except ValueError:
        raise ValueError(f"{shapes} do not broadcast to one shape") from None
    if not inner_axes and named[0][1] not in ((), shape):
        raise ValueError(f"{shapes}: the first needs one entry per joint arm")
    if len(shape) <= inner_axes or 0 in shape:
        last = f", then {inner_axes} over the outcomes" if inner_axes else ""
        raise ValueError(f"{shapes}: expected one non-empty axis per player{last}")
    checked_arms(shape[: len(shape) - inner_axes])
    if inner_axes:
        fits_in_memory(shapes, 48 * math.prod(shape), "Use fewer arms or outcomes.")
    return shape


def require(name: str, table: Floats, valid: ArrayLike, requirement: str) -> None:
    """Raise an error that points at the first entry of `table` that is not `valid`."""
    valid = np.asarray(valid)
    if np.count_nonzero(valid) < valid.size:
        place = [int(index) for index in np.unravel_index(valid.argmin(), valid.shape)]
        raise ValueError(f"{name}{place or ''} must be {requirement}, not {table[tuple(place)]}")


def require_probabilities(name: str, table: Floats) -> None:
    require(name, table, (table >= 0) & (table <= 1), "a probability in [0, 1]")


def distributions(name: str, table: Floats) -> Floats:
    """Return `table` with its last axis summing to 1, if it does so up to rounding."""
    require_probabilities(name, table)
    sums = table.sum(axis=-1)
    require(name, table, np.abs(sums - 1) <= 1e-6, "probabilities that sum to 1")
    normalised: Floats = table / sums[..., None]
    return normalised
