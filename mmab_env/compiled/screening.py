"""Finds the lines that cannot compile whatever their types, so that all can be named at once."""

import builtins
import dis
import itertools
import random
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from ..core.declarations import python_result
from ..snapshots.bytecode import codes_in
from ..snapshots.global_generators import GENERATORS
from . import entries, kinds
from .description import Description
from .errors import Obstacle
from .listed import DTYPES
from .reach import globals_named, is_dunder, is_helper

# These word the commonest reasons. Any other statement that is not listed is refused later.
_STATEMENTS = {
    "a dict": ("BUILD_MAP",),
    "a set": ("BUILD_SET",),
    "an f-string": ("FORMAT_SIMPLE", "FORMAT_WITH_SPEC", "BUILD_TEMPLATE"),
    "an import": ("IMPORT_NAME",),
    "an assignment to a global": ("STORE_GLOBAL", "DELETE_GLOBAL"),
    "del": ("DELETE_ATTR", "DELETE_FAST", "DELETE_DEREF"),
    "unpacking with * or **": ("CALL_FUNCTION_EX", "UNPACK_EX"),
    "this pattern": ("MATCH_CLASS", "MATCH_MAPPING", "MATCH_SEQUENCE"),
    "a class statement": ("LOAD_BUILD_CLASS",),
}
_WORDING = {opname: what for what, opnames in _STATEMENTS.items() for opname in opnames}
_LIBRARY_TYPES = (np.ndarray, np.random.Generator, list, dict, set, float, int)


def is_structure(value: Any) -> bool:
    """Return whether calling `value` is part of the language, as a raise or a named tuple is."""
    if not isinstance(value, type):
        return False
    if issubclass(value, Exception):
        return value is getattr(builtins, value.__name__, None)
    return value is super or (value.__bases__ == (tuple,) and "_fields" in vars(value))


def obstacles_in(function: FunctionType) -> Iterator[Obstacle]:
    """Yield the statements and the global names of a function that are not on the list."""
    for step, after in itertools.pairwise(_steps(function)):
        if step.opname == "PUSH_EXC_INFO" and after.opname != "WITH_EXCEPT_START":
            yield _at(function, after.line_number, "compiled code cannot use except or finally")
        elif what := _WORDING.get(step.opname):
            yield _at(function, step.line_number, f"compiled code cannot use {what}")
        elif step.opname in ("LOAD_ATTR", "LOAD_SUPER_ATTR") and is_dunder(step.argval):
            yield _at(function, step.line_number, f"compiled code cannot use {step.argval}")
    for code in codes_in(function.__code__):
        for step in dis.get_instructions(code):
            if step.opname == "STORE_DEREF" and step.argval in code.co_freevars:
                yield _at(function, step.line_number, "compiled code cannot use nonlocal")
    for name, value, line in globals_named(function):
        owner = getattr(value, "__self__", value)
        if value is random or name.startswith("np.random.") or isinstance(owner, GENERATORS):
            reason = (
                "compiled code cannot make a generator or use a global random generator, which no "
                "seed controls. Draw from self.shared_rng or self.private_rng"
            )
            yield _at(function, line, reason)
        elif callable(value) and name != "__class__" and not _is_allowed(value, function):
            yield _at(function, line, f"compiled code cannot use {name}")


def _is_allowed(value: Any, function: FunctionType) -> bool:
    if isinstance(value, type) and (
        value in DTYPES or value is np.errstate or any(x is function for x in vars(value).values())
    ):
        # A method names its own class in `super(Class, self)`.
        return True
    listed = entries.name_of(value) or is_structure(value)
    return bool(listed or python_result(value) or is_helper(value, function))


def attributes_in_the_way(
    function: FunctionType, objects: Sequence[Description]
) -> Iterator[Obstacle]:
    """Yield the attributes that fail whoever owns them, for lines that typing did not get to."""
    shapes = [shape for one in objects for shape in one.shapes]
    classes = [cls for one in objects for cls in one.classes]
    own = {name for x in classes for name in (*dir(x), *getattr(x, "__static_attributes__", ()))}
    own.update(part for name, _, _ in globals_named(function) for part in name.split("."))
    for step in _steps(function):
        if step.opname != "LOAD_ATTR":
            continue
        name = step.argval
        held = [shape[name] for shape in shapes if name in shape]
        if held and all(isinstance(kind, kinds.Unsupported) for kind in held):
            yield _at(function, step.line_number, kinds.refusal_of(name, held[0]))
        elif not (held or name in own or f"_.{name}" in entries.by_name()) and any(
            hasattr(cls, name) for cls in _LIBRARY_TYPES
        ):
            yield _at(function, step.line_number, f"compiled code cannot use .{name}")


def _steps(function: FunctionType) -> Iterator[dis.Instruction]:
    for code in codes_in(function.__code__):
        yield from dis.get_instructions(code)


def _at(function: FunctionType, line: int | None, reason: str) -> Obstacle:
    code = function.__code__
    return Obstacle(reason, code.co_filename, line or code.co_firstlineno, code.co_name)
