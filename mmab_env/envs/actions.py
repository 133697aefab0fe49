"""What counts as an action, in every form of the environment."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.checks import whole_number


def as_integer(action: Any) -> Any:
    """Return the int that `action` equals, or else `action` itself.

    It may be a number of any type, or an array or tensor with one entry.
    """
    if isinstance(action, np.integer):
        return int(action)
    try:
        value = action.item() if hasattr(action, "item") else action
        if isinstance(value, numbers.Number):
            whole = int(value.real)  # type: ignore[attr-defined]
            return whole if value == whole else action  # type: ignore[comparison-overlap]
        return value.__index__()
    except ArithmeticError, AttributeError, RuntimeError, TypeError, ValueError:
        return action


def as_integers(rows: Any) -> NDArray[Any]:
    """Return a table of actions as an array: of integers, if each entry equals one."""
    try:
        table = np.asarray(rows)
    except RuntimeError, TypeError, ValueError:
        # NumPy reads neither tensors that track gradients, nor entries of different shapes.
        table = None
    if table is not None:
        if table.ndim > 2 and set(table.shape[2:]) == {1}:
            table = table.reshape(table.shape[:2])
        if table.dtype.kind in "iu" or table.ndim != 2:
            return table
        if table.dtype.kind in "bf":
            with np.errstate(invalid="ignore"):
                whole = table.astype(np.int64)
            return whole if (whole == table).all() else table
    try:
        return np.array([[as_integer(action) for action in row] for row in rows])
    except RuntimeError, TypeError, ValueError:
        raise ValueError(f"actions must be a table of integers, not {rows!r}") from None


def checked_action(name: str, action: Any, count: int) -> int:
    """Return `action` as an int below `count`."""
    if type(action) is int and 0 <= action < count:
        return action
    return whole_number(name, as_integer(action), 0, count - 1)
