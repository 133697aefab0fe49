"""Reads what any object holds, without knowing its class."""

import contextlib
import copyreg
import functools
from collections.abc import Iterator
from typing import Any

from .origins import is_users_function
from .random_generators import GENERATORS

# A class with one of these may keep state outside its instances' attributes.
_HIDING = {"__getstate__", "__new__", "__reduce__", "__reduce_ex__", "__slots__"}


def is_only_attributes(value: Any) -> bool:
    """Return whether all of an object's state is in its `__dict__`."""
    # A built-in type that holds state has a `__new__` of its own.
    bases = type(value).__mro__[:-1]
    return (
        bool(bases)
        and all(_HIDING.isdisjoint(vars(base)) for base in bases)
        and hasattr(value, "__dict__")
    )


def wrapped_function(value: Any) -> Any:
    """Return the function inside a decorator's object, or None."""
    with contextlib.suppress(Exception):
        if callable(value) or isinstance(value, classmethod):
            # A copy of a function under Numba's `vectorize` has no `__wrapped__`.
            return getattr(value, "__wrapped__", None) or value._dispatcher.py_func
    return None


def pickled_state(value: Any) -> Any:
    """Return an object's state as `pickle` sees it, less what differs between equal objects."""
    kind = type(value)
    if hasattr(kind, "__dlpack__") and hasattr(kind, "detach"):
        # PyTorch pickles a tensor under its address.
        plain = value.detach().cpu()
        return str(value.dtype), (plain.float() if "bfloat" in str(value.dtype) else plain).numpy()
    reducer = copyreg.dispatch_table.get(kind)
    state = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(state, str):
        return state
    parts = [tuple(part) if isinstance(part, Iterator) else part for part in state]
    if len(parts) > 2 and type(parts[2]) is dict:
        # Whether a library has yet worked out a cached property makes no difference.
        parts[2] = tuple(
            (name, item)
            for name, item in sorted(parts[2].items(), key=lambda pair: str(pair[0]))
            if not isinstance(lazy := getattr(kind, str(name), None), functools.cached_property)
            or is_users_function(lazy.func)
            or isinstance(item, GENERATORS)
        )
    return tuple(parts)


def cell_contents(cell: Any) -> Any:
    """Return the value of a closure's variable, or None if it has none yet."""
    try:
        return cell.cell_contents
    except ValueError:
        return None
