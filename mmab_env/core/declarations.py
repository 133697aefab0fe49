"""What code declares to the compiler. Nothing here loads the compiler."""

import annotationlib
import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, get_args, get_origin, overload

import numpy as np
import numpy.typing as npt

_CHECKS, _IN_PYTHON = "__jit_checks__", "__in_python__"
_DTYPES: dict[Any, str] = {
    **dict.fromkeys((bool, np.bool_), "bool"),
    **dict.fromkeys((int, np.int64), "int64"),
    **dict.fromkeys((float, np.float64), "float64"),
}

# A dtype's name or "None" with the number of axes, or "tuple" with the results that it holds.
type Result = tuple[str, Any]


@overload
def jit[Class: type](cls: Class, /) -> Class: ...
@overload
def jit[Class: type](*, checks: bool = True) -> Callable[[Class], Class]: ...
def jit(cls: Any = None, /, *, checks: bool = True) -> Any:
    """Let `simulate` run this class compiled. The class itself stays plain Python.

    `__init__` runs in Python. The attributes that it sets become the compiled state, and the
    other methods compile as they stand. A subclass that overrides one needs `@jit` too, or else
    it is interpreted. So is a class that uses anything outside the manual's list, with a
    `CompileWarning` that names each line in the way.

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


def python[Function: Callable[..., Any]](function: Function, /) -> Function:
    """Let compiled code call this function in the interpreter, where it may use any library.

    It takes numbers, `None`, tuples of numbers, and arrays. Its result must follow from those
    alone, since the runs of a simulation call it in no fixed order. It may change an array that it
    is given, but not keep or return one. The function itself stays plain Python.

    The return annotation declares what comes out: `float`, `int`, `bool`, `None`, an array, or a
    tuple of those. `np.ndarray` is a vector of floats and `NDArray[np.int64]` one of integers, and
    `np.ndarray[tuple[int, int], np.dtype[np.float64]]` has two axes. A value that breaks the
    annotation raises a `TypeError` in compiled code.
    """
    if not isinstance(function, FunctionType):
        raise TypeError(f"python decorates a function written with def, not {function!r}")
    hints = annotationlib.get_annotations(function, format=annotationlib.Format.FORWARDREF)
    if "return" not in hints:
        raise TypeError(f"{function.__name__} needs a return annotation, such as -> float")
    setattr(function, _IN_PYTHON, _declared(hints["return"], function))
    return function


def _declared(hint: Any, function: FunctionType) -> Result:
    hint = annotationlib.ForwardRef(hint) if isinstance(hint, str) else hint
    if isinstance(hint, annotationlib.ForwardRef):
        # These names may have been imported for type checkers alone.
        names = {"np": np, "npt": npt, "NDArray": npt.NDArray} | function.__globals__
        hint = hint.evaluate(globals=names)
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if hint is None or hint in _DTYPES:
        return _DTYPES.get(hint, "None"), 0
    if origin is tuple and parts:
        return "tuple", tuple(_declared(part, function) for part in parts)
    if origin in (np.ndarray, npt.NDArray):
        shape, dtype = parts if len(parts) == 2 else (None, parts[0] if parts else float)
        lengths, dtype = get_args(shape), (*get_args(dtype), dtype)[0]
        if dtype in _DTYPES:
            return _DTYPES[dtype], len(lengths) if lengths and ... not in lengths else 1
    raise TypeError(
        f"{function.__name__} cannot return {hint!r} to compiled code. Declare float, int, bool, "
        "None, an array of those numbers, or a tuple."
    )


def python_result(value: Any) -> Result | None:
    """Return what a function under `python` declares, or None for anything else."""
    return vars(value).get(_IN_PYTHON) if isinstance(value, FunctionType) else None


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
