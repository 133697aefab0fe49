"""Reads the table in `listed`, and finds the entries that admit an operation."""

import builtins
import functools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .listed import ENTRIES, OPERANDS

_WORD = "|".join(sorted(map(re.escape, OPERANDS), key=len, reverse=True))
OPERAND = re.compile(rf"(?:(\w+)=)?((?:{_WORD})(?:/(?:{_WORD}))*)(\??)")


class Operand(NamedTuple):
    """`keyword` is empty for an operand that is given only by its position."""

    keyword: str
    sorts: tuple[str, ...]
    optional: bool
    positional: bool


class Entry(NamedTuple):
    """One way to use an operation.

    Attributes:
        name: Such as "np.sum", "_.sum" for a method, "_.shape", "_ + _" or "_[_] = _".
        text: The entry as the table writes it.
        operands: Its operands in order, starting with the owner of a method.
    """

    name: str
    text: str
    operands: tuple[Operand, ...]

    def admits(self, given: Sequence[str | None], keywords: Mapping[str, str | None]) -> bool:
        """Return whether operands of these sorts fit. None is a sort that is not known."""
        if len(given) > sum(operand.positional for operand in self.operands):
            return False
        rest = self.operands[len(given) :]
        named = {operand.keyword: operand for operand in rest}
        return (
            keywords.keys() <= named.keys()
            and all(operand.optional or operand.keyword in keywords for operand in rest)
            and all(sort in (None, *x.sorts) for sort, x in zip(given, self.operands, strict=False))
            and all(sort in (None, *named[key].sorts) for key, sort in keywords.items())
        )


def entries_in(row: str) -> Iterator[Entry]:
    """Yield the entries that one row of the table stands for."""
    before, choices, after = re.split(r"[{}]", row) if "{" in row else (row, "", "")
    for choice in choices.split(","):
        text = before + choice + after
        operands = tuple(
            Operand(
                keyword=found[1] or "",
                sorts=tuple({x: 0 for word in found[2].split("/") for x in OPERANDS[word][1]}),
                optional=bool(found[3]),
                positional="*, " not in text[: found.start()],
            )
            for found in OPERAND.finditer(text)
        )
        yield Entry(OPERAND.sub("_", text).partition("(")[0], text, operands)


@functools.cache
def by_name() -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for entry in (x for rows in ENTRIES.values() for row in rows for x in entries_in(row)):
        found.setdefault(entry.name, []).append(entry)
    return found


def name_of(function: Any) -> str | None:
    """Return the name under which a function is on the list, or None."""
    return _function_names().get(id(function))


@functools.cache
def _function_names() -> dict[int, str]:
    homes = {**vars(builtins), "np": np, "math": math}
    names = {}
    for name in by_name():
        home, *path = name.split(".")
        if home in homes and home != "_":
            names[id(functools.reduce(getattr, path, homes[home]))] = name
    return names
