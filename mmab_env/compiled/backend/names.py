"""Looks up all that is known before a run: globals, their attributes, and what is always None."""

import enum
import operator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import ir

from ...core.declarations import python_result
from ...snapshots.origins import package_of
from .. import kinds
from ..description import whole_array
from ..reach import UNKNOWN, is_helper
from . import substitutes
from .failures import refusal
from .primitives import ByType
from .rewriting import Opaque, Rewriter
from .types import Code, Helper, Instance, is_known_to_numba


class Names(Rewriter):
    def rewritten(self, statement: Any) -> Any:
        node: Any = statement.value if isinstance(statement, ir.Assign) else None
        operation = getattr(node, "op", None)
        if isinstance(node, ir.Global | ir.FreeVar) or operation in ("getattr", "getitem"):
            statement.value = self._constant(node)
        elif operation == "call" and len(node.args) == 1:
            statement.value = self._with_plain_argument(node)
        elif operation in ("binop", "inplace_binop") and node.fn in (operator.pow, operator.ipow):
            exponent = self.value(node.rhs)
            if type(exponent) is int and exponent < 0:
                node.rhs = self.variable(ir.Const(float(exponent), self.loc))
        return statement

    def _with_plain_argument(self, call: Any) -> Any:
        called, argument = self.value(call.func), call.args[0]
        if called is float and isinstance(text := self.value(argument), str):
            return ir.Const(float(text), self.loc)
        listed = argument.is_temp and self.definition(argument)
        if called is np.concatenate and getattr(listed, "op", None) == "build_list":
            # Numba joins a tuple of arrays, and no list.
            listed.op = "build_tuple"
        return call

    def _constant(self, node: Any) -> Any:
        """Return what replaces a global name, or an attribute or entry of a global object."""
        value = self.evaluated(node)
        if value is UNKNOWN:
            return self._none_if_always_so(node)
        is_named = isinstance(node, ir.Global | ir.FreeVar)
        name = node.name if is_named else node.attr if node.op == "getattr" else "an entry"
        if isinstance(node, ir.FreeVar):
            self._refuse_if_state(name, value)
        substitute = substitutes.of(value) if callable(value) else value
        if substitute is not value and isinstance(substitute, ByType | FunctionType):
            # Our substitutes check what they need to themselves.
            substitute = Helper(Code(self.program, substitute, False), value)
        elif isinstance(value, ByType):
            substitute = self.helper(value)
        elif self._is_compiled_here(substitute):
            substitute = self.helper(value, self.checks)
        elif isinstance(value, enum.IntEnum):
            return ir.Const(int(value), self.loc)
        elif not is_named and substitute is value and _is_library(self.value(node.value)):
            return node
        elif type(value) is list and value and all(isinstance(x, int | float) for x in value):
            substitute = tuple(np.array(value).tolist())
        elif type(value) is np.ndarray:
            # Numba would point at a large array, which may change while the machine is kept.
            self.program.kept.append(substitute := np.array(value, order="C"))
        elif value is super or isinstance(value, enum.EnumType) or not self._has_type(substitute):
            substitute = Opaque(name, value)
        return ir.Global(name, substitute, self.loc)

    def _is_compiled_here(self, value: Any) -> bool:
        if python_result(value):
            return True
        return is_helper(value, self.function) and (self.is_held or not is_known_to_numba(value))

    def _refuse_if_state(self, name: str, value: Any) -> None:
        whole = whole_array(value) if isinstance(value, np.ndarray) else value
        if any(id(whole) in x[0].description.mutable for x in self.program.families):
            raise refusal(f"compiled code cannot use a closure over {name}: use a method", self.loc)

    def _none_if_always_so(self, node: Any) -> Any:
        """An attribute that is always None becomes a constant, which drops dead branches."""
        source = node.op == "getattr" and self.definition(node.value)
        if isinstance(source, ir.Arg) and isinstance(owner := self.args[source.index], Instance):
            shape = owner.shape
            if shape.kinds.get(node.attr) == kinds.NONE and node.attr not in shape.found.assigned:
                shape.used.add(node.attr)
                return ir.Const(None, self.loc)
        return node

    def _has_type(self, value: Any) -> bool:
        try:
            self.program.typing_context.resolve_value_type(value)
        except ValueError:
            return False
        return True


def _is_library(value: Any) -> bool:
    return isinstance(value, ModuleType) and package_of(value.__name__) in ("math", "numpy")
