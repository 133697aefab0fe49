"""Argument checks whose errors name the argument."""

import difflib
import math
import numbers
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import memory

Floats = NDArray[np.float64]

# The abstract class alone would do, but is ten times slower to test.
_REAL = (int, float, numbers.Real)
# Looking up the limits would take longer than a job of so few bytes.
_SURELY_FITS = 2**22


def whole_number(name: str, value: Any, least: int = 1, most: int = 2**53) -> int:
    """Return `value` as an int. A float that is whole, such as 1e5, passes."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, _REAL) or value % 1 != 0:
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    whole = int(value)  # type: ignore[arg-type]
    if not least <= whole <= most:
        raise ValueError(f"{name} must be from {least:,} to {most:,}, not {value!r}")
    return whole


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """Return `value` as a finite float in [least, most]."""
    if isinstance(value, bool) or not isinstance(value, _REAL) or not _is_finite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    if not least <= float(value) <= most:
        raise ValueError(f"{name} must lie in [{least:g}, {most:g}], not {value!r}")
    return float(value)


def _is_finite(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:
        return False


def positive(name: str, value: Any, most: float = math.inf) -> float:
    """Return `value` as a finite float in (0, most]."""
    if number(name, value) <= 0:
        raise ValueError(f"{name} must be above 0, not {value!r}")
    return number(name, value, 0, most)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    """Return the choice that `value` spells, in any letter case."""
    if isinstance(value, list | tuple | set | dict):
        raise ValueError(
            f"give one {name}, not a {type(value).__name__} of them: {value!r:.80}. "
            f"Choose from: {', '.join(choices)}"
        )
    by_spelling = {choice.casefold(): choice for choice in choices}
    spelling = str(value).casefold()
    if spelling in by_spelling:
        return by_spelling[spelling]
    nearest = difflib.get_close_matches(spelling, by_spelling, n=1)
    hint = f" Did you mean {by_spelling[nearest[0]]!r}?" if nearest else ""
    raise ValueError(f"unknown {name} {value!r}.{hint} Choose from: {', '.join(choices)}")


def fits_in_memory(what: str, size: float, advice: str) -> None:
    """Refuse a job of `size` bytes before anything is allocated for it."""
    if size > _SURELY_FITS and size > (room := memory.room()):
        raise ValueError(
            f"{what} needs about {size / 2**30:,.2f} GiB of memory, and this process has room "
            f"for {room / 2**30:,.2f} GiB. {advice}"
        )
