"""The closed lists of what a traced game may use from NumPy, `math` and the builtins."""

import builtins
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import values
from .faults import Refusal, Unknown, require
from .values import array_of, cast, constant, is_traced, ufunc

UFUNCS = (
    *("abs", "absolute", "sign", "sqrt", "square", "power", "exp", "expm1", "log", "log2", "log10"),
    *("log1p", "sin", "cos", "tan", "tanh", "floor", "ceil", "minimum", "maximum", "mod", "matmul"),
    *("logical_and", "logical_or", "logical_not", "isnan", "isfinite"),
)
OF_ARRAYS = (
    *("sum", "prod", "mean", "max", "min", "argmax", "argmin", "any", "all", "cumsum", "sort"),
    *("dot", "outer", "reshape", "ravel", "transpose", "copy", "stack", "concatenate"),
)
OF_CONSTANTS = ("zeros", "ones", "full", "eye", "arange", "linspace")
OF_MATH = ("sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "tanh")
# These reach a value only through its own methods, which refuse what they cannot trace.
UNCHANGED = (
    *("abs", "dict", "divmod", "enumerate", "len", "list", "map", "pow", "range", "reversed"),
    *("round", "slice", "sum", "super", "tuple", "zip"),
)


class Library:
    """Stands for a module."""

    def __init__(self, name: str, members: dict[str, Any]) -> None:
        vars(self).update(members, __name__=name)

    def __getattr__(self, name: str) -> Any:
        return getattr(Unknown(vars(self)["__name__"]), name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise Refusal("it changes a module")


class _Converter:
    """Stands for `float` and the like. NumPy takes it as a dtype through that attribute."""

    def __init__(self, kind: type) -> None:
        self._kind, self.dtype = kind, np.dtype(kind)

    def __call__(self, given: Any) -> Any:
        return cast(_number(given), self.dtype) if is_traced(given) else constant(self._kind, given)


def _number(given: Any) -> Any:
    if array_of(given).ndim:
        raise Refusal("it gives an array where one number is needed")
    return given


def _array(given: Any, dtype: Any = None) -> Any:
    if not is_traced(given):
        return constant(np.array, given, dtype)
    return cast(given, array_of(given).dtype if dtype is None else dtype)


def _filled(fill: int, like: Any, dtype: Any = None) -> Any:
    array = array_of(like)
    return constant(np.full, array.shape, fill, array.dtype if dtype is None else dtype)


def _math(name: str, *given: Any) -> Any:
    if not is_traced(given):
        return constant(getattr(math, name), *given)
    if len(given) > 1:
        raise Refusal(f"math.{name} is traced with one argument only")
    result = ufunc(name, cast(_number(given[0]), float))
    require(array_of(ufunc("isfinite", result)), "an argument is outside the domain")
    return result


def _whole(name: str, given: Any) -> Any:
    if is_traced(given) and array_of(_number(given)).dtype.kind != "f":
        return cast(given, int)
    return cast(_math(name, given), int) if is_traced(given) else _math(name, given)


def _extreme(name: str, *given: Any, **keywords: Any) -> Any:
    """As in Python, a later item wins only if it compares so, which a NaN never does."""
    items = list(given[0] if len(given) == 1 else given)
    if keywords or not is_traced(items):
        return getattr(builtins, name)(items, **keywords)
    wins = "greater" if name == "max" else "less"
    return functools.reduce(
        lambda best, item: values.where(ufunc(wins, item, best), item, best), map(_number, items)
    )


def _quantifier(name: str, given: Any) -> Any:
    items = list(given)
    if not is_traced(items):
        return getattr(builtins, name)(items)
    return values.function(name, [_number(item) for item in items])


def _each(function: Callable[..., Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: functools.partial(function, name) for name in names}


_LINALG = Library("np.linalg", {"norm": functools.partial(values.function, "linalg.norm")})
_NUMPY = Library(
    "np",
    {
        **_each(ufunc, UFUNCS),
        **_each(values.function, OF_ARRAYS),
        **{name: functools.partial(constant, getattr(np, name)) for name in OF_CONSTANTS},
        **{name: _Converter(getattr(np, name)) for name in ("bool_", "int64", "float64")},
        **{name: getattr(np, name) for name in ("pi", "e", "inf", "nan", "newaxis")},
        **{"array": _array, "asarray": _array, "where": values.where, "clip": values.clip},
        "zeros_like": functools.partial(_filled, 0),
        "ones_like": functools.partial(_filled, 1),
        "linalg": _LINALG,
    },
)
_MATH = Library(
    "math",
    {
        **_each(_math, OF_MATH),
        **_each(_whole, ("floor", "ceil")),
        **{name: getattr(math, name) for name in ("pi", "tau", "e", "inf", "nan")},
    },
)
BUILTINS = {
    **{
        name: Unknown(name)
        for name, member in vars(builtins).items()
        if callable(member) and not (isinstance(member, type) and issubclass(member, BaseException))
    },
    **{name: getattr(builtins, name) for name in UNCHANGED},
    **{kind.__name__: _Converter(kind) for kind in (bool, int, float)},
    **_each(_extreme, ("max", "min")),
    **_each(_quantifier, ("any", "all")),
}

_STAND_INS = {id(np): _NUMPY, id(math): _MATH} | {
    id(getattr(module, name)): member
    for module, members in (
        (np, vars(_NUMPY)),
        (np.linalg, vars(_LINALG)),
        (math, vars(_MATH)),
        (builtins, BUILTINS),
    )
    for name, member in members.items()
    if name != "__name__"
}


def stand_in(original: Any) -> Any:
    """Return what takes the place of a library's module, function or object."""
    if id(original) in _STAND_INS:
        return _STAND_INS[id(original)]
    return Unknown(getattr(original, "__name__", None) or f"a {type(original).__name__}")
