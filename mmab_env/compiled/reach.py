"""Reads bytecode to find the globals that a function names, and the functions that it may call."""

import builtins
import dis
import types
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import FunctionType
from typing import Any

import numpy as np

from ..core.declarations import Primitive, python_result
from ..snapshots.bytecode import codes_in
from ..snapshots.origins import home_of, is_ours, is_users, package_of

UNKNOWN = object()
_PLAIN = (bool, int, float, complex, str, bytes, tuple, list, np.ndarray, np.generic, type(None))
# Python 3.14 has no lazy imports.
_LAZY = getattr(types, "LazyImportType", ())


def resolved(value: Any) -> Any:
    """Return what a global stands for, which a `lazy import` may not have imported yet."""
    lazy: Any = value
    return lazy.resolve() if isinstance(value, _LAZY) else value


def attribute_of(owner: Any, name: str) -> Any:
    """Return an attribute of a global module, class or object, or `UNKNOWN`."""
    return (
        UNKNOWN if owner is UNKNOWN or isinstance(owner, _PLAIN) else getattr(owner, name, UNKNOWN)
    )


def is_helper(value: Any, caller: FunctionType) -> bool:
    """Return whether `value` is a function that is compiled with its caller, and no library's."""
    if not isinstance(value, FunctionType):
        return isinstance(value, Primitive)
    home, callers = home_of(value), home_of(caller)
    return is_ours(value) or package_of(home) == package_of(callers) or is_users(home)


def globals_named(function: FunctionType) -> Iterator[tuple[str, Any, int]]:
    """Yield each global or captured name with its attributes, as `np.sum`, its value and line."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    names = vars(builtins) | function.__globals__
    for code in codes_in(function.__code__):
        name, value, line = "", UNKNOWN, 0
        for step in dis.get_instructions(code):
            if step.opname == "EXTENDED_ARG":
                continue
            if step.opname == "LOAD_ATTR" and (
                (inner := attribute_of(value, step.argval)) is not UNKNOWN
            ):
                name, value = f"{name}.{step.argval}", inner
                continue
            if value is not UNKNOWN:
                yield name, value, line
            name, value, line = step.argval, UNKNOWN, step.line_number or code.co_firstlineno
            if step.opname == "LOAD_GLOBAL":
                value = resolved(names.get(name, UNKNOWN))
            elif step.opname == "LOAD_DEREF" and name in cells and name in code.co_freevars:
                value = _contents(cells[name])


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return UNKNOWN


def reached(entry: FunctionType, code: Iterable[Any]) -> list[FunctionType]:
    """Return the functions that `entry` may call, given the classes and functions in `code`.

    A method counts if its name is used. The bodies of functions under `python` are not entered.
    """
    members: dict[str, list[Any]] = {}
    waiting: list[Any] = [entry]
    for one in dict.fromkeys(code):
        if not isinstance(one, type):
            waiting.append(one)
        for base in getattr(one, "__mro__", ()):
            for name, member in vars(base).items():
                members.setdefault(name, []).extend(_functions_of(member))
    found: dict[FunctionType, None] = {}
    while waiting:
        function = waiting.pop()
        if isinstance(function, Primitive):
            function = function.function
        if not isinstance(function, FunctionType) or function in found:
            continue
        found[function] = None
        if python_result(function):
            continue
        names = [name for x in codes_in(function.__code__) for name in x.co_names]
        waiting += [x for name in names if not is_dunder(name) for x in members.pop(name, [])]
        if is_ours(function):
            # Our code names its helpers plainly, which is much quicker to read.
            waiting += [x for x in map(function.__globals__.get, names) if is_helper(x, function)]
        else:
            named = (value for _, value, _ in globals_named(function))
            waiting += [x for x in named if python_result(x) or is_helper(x, function)]
    return list(found)


def _functions_of(member: Any) -> list[Any]:
    if isinstance(member, property):
        return [member.fget, member.fset]
    if isinstance(member, staticmethod | classmethod):
        return [member.__func__]
    return [member.func if isinstance(member, cached_property) else member]


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
