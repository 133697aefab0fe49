"""What counts as an action, in every form of the environment."""

import numbers
from typing import Any

import numpy as np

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
    except (ArithmeticError, AttributeError, RuntimeError, TypeError, ValueError):
        return action


def checked_action(name: str, action: Any, count: int) -> int:
    """Return `action` as an int below `count`."""
    if type(action) is int and 0 <= action < count:
        return action
    return whole_number(name, as_integer(action), 0, count - 1)
