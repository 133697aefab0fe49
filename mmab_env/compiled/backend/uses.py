"""Holds each operation in a user's function to the list.

The operations are noted before calls are rewritten, and judged once their operands have types.
"""

import itertools
import operator
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba.core import ir, types, utils

from .. import entries
from ..listed import OPERANDS
from ..reach import UNKNOWN
from ..screening import is_structure
from .failures import refusal
from .rewriting import OURS, Rewriter
from .sorts import from_numpy, is_array, sort_of, sort_of_constant, worded
from .types import Instance

_COMPARISONS = [f"_ {symbol} _" for symbol in ("<", "<=", ">", ">=", "==", "!=")]
_IN_PLACE = [f"_ {symbol} _" for symbol in utils.INPLACE_BINOPS_TO_OPERATORS]
_SYMBOLS = utils.OPERATORS_TO_BUILTINS | {operator.matmul: "@", operator.imatmul: "@="}
_VALUES = [*OPERANDS["Value"][1], "none"]
# These uses belong to the language, and have no entries.
_HOLDS, _MERGES, _CALLS, _UNPACKS = "holding", "merging", "calling", "unpacking"
_STEPS = ("iternext", "pair_first", "pair_second", "undef", "null")
_FLOW = ir.Jump | ir.Branch | ir.Return | ir.Del | ir.Raise | ir.StaticRaise | ir.DynamicRaise
_ADVICE = {
    "float32": "An observation holds float32: convert it with float() or .astype(float)",
    r"sum\(list of float": "Python adds floats in two ways: use np.sum of a list",
    r"(ravel|reshape) of": "It may be a view or a copy: take a copy first, or use .flatten()",
    r"bool [-+*/] .*bool": "NumPy adds two bools as `or`: convert one to int",
    "~bool": "Write `not`",
    "argsort": 'Ties are ordered alike only by np.argsort(values, kind="stable")',
}


class Use(NamedTuple):
    name: str
    operands: list[Any]
    keywords: dict[str, Any]
    loc: Any


class Uses(Rewriter):
    def run(self) -> None:
        self.found: list[Use] = []
        self.returned: list[Any] = []
        super().run()
        self._note(_MERGES, *self.returned)
        given = (x for use in self.found for x in (*use.operands, *use.keywords.values()))
        self.constants = {variable.name: self.value(variable) for variable in given if variable}
        self.state.metadata["uses"] = self

    def rewritten(self, statement: Any) -> Any:
        match statement:
            case ir.Assign(value=ir.Expr() as node):
                self._note_expression(node, statement.target)
            case ir.Assign(value=ir.Yield()):
                self._note("yield")
            case ir.Assign():
                pass
            case ir.SetItem() | ir.StaticSetItem():
                self._note("_[_] = _", statement.target, _index_of(statement), statement.value)
            case ir.DelItem():
                self._note("del _[_]", statement.target, statement.index)
            case ir.SetAttr():
                self._note(_HOLDS, statement.value)
            case _ if not isinstance(statement, _FLOW):
                self._note("this statement")
        return statement

    def _note(self, name: str, *operands: Any, keywords: Any = ()) -> None:
        self.found.append(Use(name, list(operands), dict(keywords), self.loc))

    def _note_expression(self, node: Any, target: Any) -> None:
        match node.op:
            case "binop" | "inplace_binop":
                symbol = _SYMBOLS.get(node.fn, "this operator")
                operands = (node.rhs, node.lhs) if symbol == "in" else (node.lhs, node.rhs)
                self._note(f"_ {symbol} _", *operands)
            case "unary":
                symbol = _SYMBOLS[node.fn]
                self._note("not _" if symbol == "not" else f"{symbol}_", node.value)
            case "getitem" | "static_getitem":
                self._note("_[_]", node.value, _index_of(node))
            case "getattr" if self.evaluated(node) is UNKNOWN:
                self._note(f".{node.attr}", node.value)
            case "getiter":
                self._note("for item in _", node.value)
            case "exhaust_iter":
                self._note(_UNPACKS, node.value)
            case "build_tuple" if all(isinstance(self.value(x), str) for x in node.items):
                # The names of a call's keywords. No entry takes such a tuple.
                pass
            case "build_list" | "build_tuple":
                self._note(_HOLDS, *node.items)
            case "phi":
                self._note(
                    _MERGES, target, *(x for x in node.incoming_values if isinstance(x, ir.Var))
                )
            case "cast":
                self.returned.append(node.value)
            case "call":
                self._note_call(node)
            case "make_function":
                self._note("a lambda or an inner function as a value")
            case operation if operation not in (*_STEPS, "getattr"):
                self._note("this expression")

    def _note_call(self, node: Any) -> None:
        source, called = self.definition(node.func), self.value(node.func)
        if node.vararg or node.varkwarg:
            self._note("unpacking with * or **")
        elif name := entries.name_of(called):
            self._note(name, *node.args, keywords=node.kws)
        elif called is slice or (is_structure(called) and issubclass(called, tuple)):
            self._note(_HOLDS, *node.args, keywords=node.kws)
        elif called is UNKNOWN and getattr(source, "op", None) == "getattr":
            self._note(f"_.{source.attr}", source.value, *node.args, keywords=node.kws)
        elif not (is_structure(called) or (isinstance(source, ir.Global) and source.name == OURS)):
            self._note(_CALLS, node.func, *node.args, keywords=node.kws)

    def refusals(self, types_of: dict[str, Any]) -> Iterator[Exception]:
        """Yield an error for each operation that is not listed, as far as types are known."""
        self.types = types_of
        for use in self.found:
            if what := self._unlisted(use):
                advice = [text for sign, text in _ADVICE.items() if re.search(sign, what)]
                yield refusal(". ".join([f"compiled code cannot use {what}", *advice[:1]]), use.loc)

    def _unlisted(self, use: Use) -> str | None:
        """Return how the operation is written, unless it is listed or its types are not known."""
        name, operands = use.name, use.operands
        first = self.types.get(operands[0].name) if operands else None
        first = first.type if isinstance(first, types.Optional) else first
        if name == _MERGES:
            sorts = set(map(self._sort, operands)) - {None}
            return "what is sometimes a float32" if len(sorts) > 1 and "float32" in sorts else None
        if name == _HOLDS:
            return self._unlisted_value([*operands, *use.keywords.values()])
        if first is None and (name.startswith((".", "_.")) or name in (_CALLS, *_IN_PLACE)):
            return None
        if name.startswith("."):
            return self._unlisted_attribute(name, first)
        if name == _CALLS and sort_of(first) != "function":
            return f"a call of this {worded(sort_of(first))}"
        if name == _CALLS or (name.startswith("_.") and isinstance(first, Instance)):
            return self._unlisted_value([*operands[1:], *use.keywords.values()])
        if name == _UNPACKS:
            if isinstance(first, types.BaseTuple):
                return None
            name = "for item in _"
        if name in _IN_PLACE and isinstance(first, types.Number | types.Boolean):
            name = name.replace("=", "")
        return self._unlisted_entry(name, operands, use.keywords)

    def _unlisted_value(self, variables: list[Any]) -> str | None:
        sorts = (self._sort(variable) for variable in variables)
        return next((f"a {worded(x)} here" for x in sorts if x and x not in _VALUES), None)

    def _unlisted_attribute(self, name: str, owner: Any) -> str | None:
        if isinstance(owner, Instance) or name[1:] in getattr(owner, "fields", ()):
            return None
        sort, found = sort_of(owner), entries.by_name().get(f"_{name}", [])
        is_listed = any(sort in entry.operands[0].sorts for entry in found)
        return None if is_listed else f"{name} of {worded(sort)}"

    def _unlisted_entry(self, name: str, operands: list[Any], named: Any) -> str | None:
        keywords = {key: self._sort(value) for key, value in named.items()}
        for sorts in itertools.product(*map(self._possible_sorts, operands)):
            given = self._promoted(name, operands, list(sorts))
            if not any(x.admits(given, keywords) for x in entries.by_name().get(name, [])):
                return _written(name, given, keywords)
        return None

    def _sort(self, variable: Any) -> str | None:
        if variable is None:
            return "int"
        kind = self.types.get(variable.name)
        return sort_of_constant(self.constants.get(variable.name)) or (kind and sort_of(kind))

    def _possible_sorts(self, variable: Any) -> list[str | None]:
        """A variable that starts as a bool has the type that it takes later."""
        sort, seen, waiting = self._sort(variable), set(), [variable]
        while waiting and sort in ("int", "float"):
            node = self.definition(waiting.pop())
            for start in node.incoming_values if getattr(node, "op", None) == "phi" else ():
                if isinstance(start, ir.Var) and start.name not in seen:
                    seen.add(start.name)
                    waiting.append(start)
                    if self._sort(start) in ("bool", "true"):
                        return [sort, "bool"]
        return [sort]

    def _promoted(self, name: str, operands: list[Any], sorts: list[Any]) -> list[Any]:
        """Count a float32 as a float wherever NumPy would surely not compute in 32 bits."""
        if not name.startswith("_ ") or "float32" not in str(sorts):
            return sorts
        if None in sorts:
            return [None, None]
        for place, other in ((0, 1), (1, 0)):
            item, constant = sorts[other].split()[0], self.constants[operands[other].name]
            is_wide = item in ("float", "int") and (
                is_array(sorts[other]) or from_numpy(self.ir, self.types, operands[other])
            )
            if name in _COMPARISONS:
                is_wide |= item == "float32" or _fits_float32(constant)
            elif place == 0 and name in _IN_PLACE:
                continue
            if is_wide:
                sorts[place] = sorts[place].replace("float32", "float")
        return sorts


def _fits_float32(constant: Any) -> bool:
    is_small = type(constant) in (int, float) and abs(constant) < 2**24
    return is_small and float(np.float32(constant)) == constant


def _index_of(node: Any) -> Any:
    """Return None for the place of an item that is being unpacked, which has no variable."""
    return node.index if isinstance(node.index, ir.Var) else node.index_var


def _written(name: str, given: list[str | None], keywords: dict[str, str | None]) -> str:
    words = [*map(worded, given), *(f"{key}={worded(sort)}" for key, sort in keywords.items())]
    if name.startswith("_."):
        return f"{name[1:]}({', '.join(words[1:])}) of {words[0]}"
    if name.replace(".", "").isidentifier() and (given or name in entries.by_name()):
        return f"{name}({', '.join(words)})"
    return name.replace("_", "{}").format(*words)
