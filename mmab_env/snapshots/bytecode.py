"""What a function's code does, apart from where it stands in its file and how it is documented."""

import dis
import functools
import itertools
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

# A module's name, with a dot for each level up, and the members that are taken from it.
Import = tuple[str, tuple[str, ...] | None]

_VARIADIC_FLAGS = 0x04 | 0x08


class Outline(NamedTuple):
    """`steps` is the code less its `constants`, and `read` names the globals that it reads."""

    steps: str
    constants: tuple[Any, ...]
    read: tuple[str, ...]
    imported: tuple[Import, ...]


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and that of every function defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@functools.lru_cache(maxsize=4096)
def outline(code: CodeType) -> Outline:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    shape: list[Any] = [code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount]
    shape += [code.co_flags & _VARIADIC_FLAGS, code.co_varnames, code.co_names]
    shape += [code.co_freevars, code.co_cellvars, code.co_exceptiontable]
    constants, imported = [], []
    for step, following in itertools.pairwise([*steps, steps[-1]]):
        # A class's body begins by storing its docstring and its line number.
        if following.opname == "STORE_NAME" and following.argval in ("__doc__", "__firstlineno__"):
            continue
        is_constant = step.opcode in dis.hasconst
        shape.append((step.opname, None if is_constant else step.arg))
        if is_constant:
            constant = code.co_consts[step.arg or 0]
            constants.append(None if isinstance(constant, CodeType) else constant)
    calls = [step for step in steps if step.opname != "PUSH_NULL"]
    for first, second, third in zip(calls, calls[1:], calls[2:], strict=False):
        if third.opname == "IMPORT_NAME":
            imported.append(("." * first.argval + third.argval, second.argval))
        elif (
            first.argval in ("import_module", "__import__")
            and second.opname == "LOAD_CONST"
            and third.opname == "CALL"
        ):
            imported.append((str(second.argval), None))
    read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    # A class's body also reads `__name__`, only to fill in its `__module__`.
    if any(step.opname == "STORE_NAME" for step in steps):
        read.discard("__name__")
    return Outline(repr(shape), tuple(constants), tuple(sorted(read)), tuple(imported))
