"""The interpreter's side of a call from machine code to a function under `python`.

Machine code knows such a function only by its name, and so suits any process and any later
definition. Each run of the code is told which functions the names stand for.
"""

import gc
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from types import FunctionType
from typing import Any

import numpy as np

from ..core.declarations import Result, python_result
from .errors import CompileError

_functions: ContextVar[dict[str, tuple[FunctionType, Any]]] = ContextVar("functions")
_NUMBERS: dict[str, tuple[type, ...]] = {
    "float64": (float, np.float64, int, np.int64),
    "int64": (int, np.int64),
    "bool": (bool, np.bool_),
    "None": (type(None),),
}


def bound(
    run: Callable[..., Any], names: Iterable[str], reached: list[FunctionType]
) -> Callable[..., Any]:
    """Return `run`, with its calls of these names going to the functions among `reached`."""
    functions = {}
    for name in names:
        found = [x for x in reached if x.__qualname__ == name and python_result(x)]
        if len(found) != 1:
            raise CompileError(
                f"it reaches {len(found)} functions under @mm.python that are named {name}. "
                "Define one such function, and call it by its name."
            )
        functions[name] = found[0], python_result(found[0])

    def run_bound(*arguments: Any) -> Any:
        with _functions.set(functions):
            return run(*arguments)

    return run_bound


def call(name: str, keywords: tuple[str, ...], values: list[Any]) -> Any:
    """Call a function. The last of `values` are its keyword arguments."""
    function, declared = _functions.get()[name]
    return _checked(_applied(function, keywords, values), declared, name)


def _applied(function: FunctionType, keywords: tuple[str, ...], values: list[Any]) -> Any:
    if not keywords:
        return function(*values)
    named = dict(zip(keywords, values[-len(keywords) :], strict=True))
    return function(*values[: -len(keywords)], **named)


def call_with_arrays(name: str, keywords: tuple[str, ...], values: list[Any]) -> Any:
    """Do as `call` does. The arrays end with the run, so the function is lent copies of them."""
    try:
        lent = [x.copy("K") if type(x) is np.ndarray else x for x in values]
        function, declared = _functions.get()[name]
        result = _applied(function, keywords, lent)
        changed = []
        for place in range(len(values)):
            if lent[place] is not values[place]:
                # One reference is the list's, and one is this call's.
                if sys.getrefcount(lent[place]) > 2:
                    _refuse_if_kept(name, lent, place)
                if lent[place].tobytes() != values[place].tobytes():
                    changed.append(place)
        for place in changed:
            _write_back(name, values, lent, place)
        return _checked(result, declared, name)
    finally:
        # A traceback keeps this frame, and must not keep the arrays.
        values.clear()


def _refuse_if_kept(name: str, lent: list[Any], place: int) -> None:
    gc.collect()
    if sys.getrefcount(lent[place]) > 2:
        raise ValueError(f"{name} keeps or returns an array that it was given. Let it take a copy.")


def _write_back(name: str, values: list[Any], lent: list[Any], place: int) -> None:
    others = (x for x in range(len(values)) if x != place)
    if not values[place].flags.writeable or any(
        np.shares_memory(values[place], values[other]) for other in others
    ):
        raise ValueError(
            f"{name} changes an array that is read-only, or that overlaps another of its "
            "arguments. Let it take a copy."
        )
    values[place][...] = lent[place]


def _checked(value: Any, declared: Result, name: str) -> Any:
    """Return the value in the form that machine code takes it in."""
    kind, detail = declared
    if not detail:
        if type(value) in _NUMBERS[kind]:
            return value
    elif kind == "tuple":
        if isinstance(value, tuple) and len(value) == len(detail):
            return tuple(map(_checked, value, detail, [name] * len(value), strict=True))
    elif type(value) is np.ndarray and value.ndim == detail and value.dtype == kind:
        return value.copy()
    found = repr(value)[:80]
    if isinstance(value, np.ndarray):
        found = f"a {value.ndim}-D array of {value.dtype}"
    raise TypeError(f"{name} returned {found}, but its annotation declares {_worded(declared)}")


def _worded(declared: Result) -> str:
    kind, detail = declared
    if kind == "tuple":
        return f"a tuple of {len(detail)}"
    return f"a {detail}-D array of {kind}" if detail else kind.removesuffix("64")
