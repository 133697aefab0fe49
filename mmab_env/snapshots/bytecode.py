"""What a function's code does, apart from where it stands in its file and how it is documented."""

import dis
import functools
import hashlib
import itertools
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

# The name of a global, and then those of the attributes that are looked up on it in turn.
Chain = tuple[str, ...]

_READS_GLOBAL = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
# Nested, generator, coroutine, *args and **kwargs. The others only say where it was written.
_MEANINGFUL_FLAGS = 0x02AC


class Import(NamedTuple):
    """The arguments of an import statement's `__import__`."""

    name: str
    members: tuple[str, ...] | None
    level: int


class Outline(NamedTuple):
    """A function's code, with that of the functions inside it.

    Attributes:
        digest: It does not depend on line numbers, comments or docstrings.
        reads: The globals that it reads.
        attributes: The names of all the attributes that it reads or imports.
        imports: What it imports as it runs.
        texts: Its constant strings.
    """

    digest: bytes
    reads: tuple[Chain, ...]
    attributes: frozenset[str]
    imports: tuple[Import, ...]
    texts: tuple[str, ...]


@functools.lru_cache(maxsize=4096)
def outline(code: CodeType) -> Outline:
    shape: list[Any] = []
    reads, attributes, imports, texts = set(), set(), [], []
    for part in codes_in(code):
        shape += [part.co_argcount, part.co_posonlyargcount, part.co_kwonlyargcount]
        shape += [part.co_flags & _MEANINGFUL_FLAGS, part.co_exceptiontable]
        shape += [part.co_varnames, part.co_freevars, part.co_cellvars, part.co_names]
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            if _is_label(steps[place : place + 2]):
                continue
            is_constant = step.opcode in dis.hasconst
            shape.append((step.opname, spelt(step.argval) if is_constant else step.arg))
            if is_constant:
                constants = step.argval if type(step.argval) is tuple else [step.argval]
                texts += [text for text in constants if type(text) is str]
            elif step.opname in _READS_GLOBAL:
                following = (steps[later] for later in range(place + 1, len(steps)))
                looked_up = itertools.takewhile(lambda x: x.opname == "LOAD_ATTR", following)
                reads.add((step.argval, *(x.argval for x in looked_up)))
            elif step.opname in ("LOAD_ATTR", "IMPORT_FROM"):
                attributes.add(step.argval)
            elif step.opname == "IMPORT_NAME":
                level, members = (x.argval for x in steps[place - 2 : place])
                imports.append(Import(step.argval, members, level))
    digest = hashlib.sha256(repr(shape).encode()).digest()
    return Outline(digest, (*sorted(reads),), frozenset(attributes), (*imports,), (*texts,))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield the code, and that of all the functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _is_label(steps: list[dis.Instruction]) -> bool:
    """A class's body begins by storing its docstring and its line number."""
    last = steps[-1]
    return last.opname == "STORE_NAME" and last.argval in ("__doc__", "__firstlineno__")


def spelt(constant: Any) -> str:
    """Return the `repr`, less what differs from one process to the next."""
    if isinstance(constant, CodeType):
        return constant.co_name
    if isinstance(constant, frozenset):
        return f"frozenset({sorted(map(spelt, constant))})"
    return repr(constant)
