"""What code declares to the compiler. Nothing here loads the compiler."""

import functools
from collections.abc import Callable
from typing import Any, overload

_CHECKS = "__jit_checks__"


@overload
def jit[Class: type](cls: Class, /) -> Class: ...
@overload
def jit[Class: type](*, checks: bool = True) -> Callable[[Class], Class]: ...
def jit(cls: Any = None, /, *, checks: bool = True) -> Any:
    """Let `simulate` run this class compiled. The class itself stays plain Python.

    `__init__` runs in Python. The attributes that it sets become the compiled state, and the
    other methods compile as they stand. A subclass that overrides one needs `@jit` too, or else
    it is interpreted.

    Args:
        checks: Whether the class's methods, and the functions that they call, check their indices
            and arithmetic. Without checks, indices count from 0 only, and a bad one may
            corrupt memory.
    """
    if cls is None:
        return functools.partial(jit, checks=checks)
    if not isinstance(cls, type):
        raise TypeError(f"jit decorates a class, not {cls!r}. Its helpers need no decorator.")
    setattr(cls, _CHECKS, bool(checks))
    return cls


def is_compiled(cls: type) -> bool:
    """Return whether `cls` is under `jit`, or inherits all its behaviour from a class that is."""
    base = declaring_base(cls)
    return base is not None and not overridden(cls, base)


def declaring_base(cls: type) -> type | None:
    """Return the nearest class under `jit` among `cls` and its bases."""
    return next((base for base in cls.__mro__ if _CHECKS in vars(base)), None)


def overridden(cls: type, base: type) -> set[str]:
    """Return the methods and properties of `base` that `cls` replaces, `__init__` aside."""
    return {
        name
        for below in cls.__mro__[: cls.__mro__.index(base)]
        for name in vars(below)
        if not name.startswith("__") and hasattr(type(getattr(base, name, None)), "__get__")
    }


def has_checks(cls: type) -> bool:
    """Return whether the methods written in this very class are checked."""
    return bool(vars(cls).get(_CHECKS, True))


class Primitive:
    """A callable object, in whose place compiled code calls `function`, without checks."""

    function: Callable[..., Any]


class derived[Value](functools.cached_property[Value]):
    """A cached property whose first value does not depend on when it is first read."""
