"""Tells which of the list's sorts of value a variable of typed IR holds."""

import re
from typing import Any

import numpy as np
from numba.core import ir_utils, types

from ...snapshots.origins import package_of
from ..listed import DTYPES
from .arrays import METHODS
from .types import STREAM, Code, FixedList, Instance, Rng

_NUMBERS = {
    types.boolean: "bool",
    types.int64: "int",
    types.float64: "float",
    types.float32: "float32",
}
_OTHERS = {
    types.NoneType: "none",
    types.SliceType: "slice",
    types.RangeType: "range",
    types.EnumerateType | types.ZipType: "iterator",
    Code: "function",
    Instance: "object",
    Rng: "rng",
}


def sort_of_constant(value: Any) -> str | None:
    """Return the sort of a constant that the list knows by its value, or else None."""
    if type(value) is int and 0 <= value < 2**63:
        return "natural"
    if isinstance(value, type) and value in DTYPES:
        return "dtype"
    if isinstance(value, str):
        return "stable" if value == "stable" else "str"
    return "true" if value is True else None


def sort_of(kind: Any) -> str:
    """Return the sort of a type. One that the list does not know is given the type's own name."""
    kind = types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)
    if kind == STREAM:
        return "stream"
    if isinstance(kind, Code) and str(kind.function.__module__).startswith(f"{__package__}."):
        # Its operands could not be held to its entry if it were called under another name.
        return "library function"
    if isinstance(kind, types.Array) and kind.ndim:
        layouts = ("vector", "table") if kind.layout == "C" else ("column", "part")
        return f"{sort_of(kind.dtype)} {layouts[kind.ndim > 1]}"
    if isinstance(kind, types.List | FixedList):
        item = sort_of(kind.dtype)
        return f"{item} list" if item in _NUMBERS.values() else "list"
    if isinstance(kind, types.BaseTuple):
        return _sort_of_tuple([sort_of(item) for item in kind])
    others = (sort for cls, sort in _OTHERS.items() if isinstance(kind, cls))
    return _NUMBERS.get(kind) or next(others, re.sub(r"#[\w.]+", "", str(kind))[:60])


def _sort_of_tuple(items: list[str]) -> str:
    for sort, allowed in {
        "int tuple": {"int"},
        "float tuple": {"float"},
        "index": {"int", "slice", "none"},
    }.items():
        if set(items) <= allowed:
            return sort
    if len(items) == 2 and set(items) <= {"int vector", "int column"}:
        return "cells"
    if all(map(is_array, items)):
        return "arrays"
    places = {"int vector", "int column", "bool vector", "bool column"}
    if len(items) == 2 and set(items) & places and set(items) & {"int", "slice"}:
        return "fancy index"
    return "tuple"


def is_array(sort: str) -> bool:
    return sort.endswith((" vector", " table", " column", " part"))


def worded(sort: str | None) -> str:
    """Return a sort in the words of the manual."""
    item, _, form = (sort or "...").partition(" ")
    if sort and is_array(sort):
        layout = "" if form in ("vector", "table") else "strided "
        return f"{layout}{'1-D' if form in ('vector', 'column') else 'n-D'} array of {item}"
    if form in ("list", "tuple"):
        return f"{form} of {item}"
    return {"natural": "int", "true": "bool", "stable": "str", "none": "None"}.get(
        item, sort or item
    )


def from_numpy(function: Any, types_of: Any, variable: Any) -> bool:
    """Return whether Python would surely hold a NumPy number in a variable of a function's IR."""
    node = ir_utils.guard(ir_utils.get_definition, function, variable)
    operation = getattr(node, "op", None)
    if operation in ("getitem", "static_getitem"):
        return isinstance(types_of.get(node.value.name), types.Array)
    if operation == "pair_first":
        step = ir_utils.get_definition(function, node.value)
        return isinstance(types_of.get(step.value.name), types.ArrayIterator)
    if operation in ("binop", "inplace_binop", "unary") and node.fn.__name__ != "not_":
        parts = (part for part in node.list_vars() if part.name != variable.name)
        return any(from_numpy(function, types_of, part) for part in parts)
    if operation == "call":
        called = types_of.get(node.func.name)
        if isinstance(called, Code):
            return called.function in METHODS.values()
        key = getattr(called, "typing_key", None)
        on_array = isinstance(getattr(called, "this", None), types.Array)
        home = package_of(str(getattr(key, "__module__", "")))
        return on_array or isinstance(key, np.ufunc) or home == "numpy"
    return False
