"""Looks up all that is known before a run, and turns what Numba lacks into calls of our own."""

import inspect
import math
import operator
import random
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import ir

from ...snapshots.global_generators import GENERATORS
from ...snapshots.origins import package_of
from .. import kinds
from ..description import whole_array
from . import arrays, objects, substitutes
from .failures import refusal
from .primitives import ByType
from .rewriting import UNKNOWN, Opaque, Rewriter
from .types import Instance, is_plain_function

# Numba would answer from the compiled types, in an order of its own, or without checks.
_REFUSED = (
    *(getattr, hasattr, isinstance, type, hash, set, pow, np.nditer),
    *(np.argpartition, np.partition, np.lib.stride_tricks.as_strided),
)
_METHODS = arrays.METHODS | {"count": substitutes.count}
_DTYPES = {int: np.int64, float: np.float64, bool: np.bool_}


class Names(Rewriter):
    def rewritten(self, statement: Any) -> Any:
        if isinstance(statement, ir.SetAttr):
            return self._attribute_set(statement.target, statement.attr, statement.value)
        node: Any = statement.value if isinstance(statement, ir.Assign) else None
        operation = getattr(node, "op", None)
        if isinstance(node, ir.Global | ir.FreeVar) or operation in ("getattr", "getitem"):
            statement.value = self._constant(node)
        elif operation == "call":
            statement.value = self._called(node)
        elif operation == "build_set":
            raise refusal("compiled code cannot use a set", self.loc)
        elif operation in ("binop", "inplace_binop"):
            self._float_for_negative_power(node)
            if node.fn is operator.matmul:
                statement.value = self.call(self.helper(arrays.matmul), node.lhs, node.rhs)
        return statement

    def _attribute_set(self, target: Any, name: str, value: Any) -> Any:
        source = self.definition(value)
        is_new = value.is_temp and getattr(source, "op", None) in ("build_list", "binop")
        uses = [x for x in self.body if value.name in {one.name for one in x.list_vars()}]
        if is_new and len(uses) == 1 and uses[0].value is source and not source.list_vars():
            # An empty list has no type of its own, so it takes that of the list it replaces.
            self.body.remove(uses[0])
            old = self.variable(ir.Expr.getattr(target, name, self.loc))
            value = self.variable(self.call(self.helper(substitutes.emptied), old))
        return self.assignment(self.call(objects.assignment(name, is_new), target, value))

    def _float_for_negative_power(self, node: Any) -> None:
        exponent = self.value(node.rhs)
        if node.fn in (operator.pow, operator.ipow) and type(exponent) is int and exponent < 0:
            node.rhs = self.variable(ir.Const(float(exponent), self.loc))

    def _constant(self, node: Any) -> Any:
        """Return what replaces a global name, or an attribute or entry of a global object."""
        value = self.evaluated(node)
        if value is UNKNOWN:
            return self._none_if_always_so(node)
        is_named = isinstance(node, ir.Global | ir.FreeVar)
        name = node.name if is_named else node.attr if node.op == "getattr" else "an entry"
        self._refuse_if_unsafe(name, value, isinstance(node, ir.FreeVar))
        self.program.names.add(name)
        substitute = substitutes.of(value) if callable(value) else value
        if isinstance(substitute, ByType) or (
            is_plain_function(substitute)
            and package_of(substitute.__module__ or "") not in ("numpy", "scipy")
        ):
            # Our substitutes check what they need to themselves.
            checks = self.checks and substitute is value and not isinstance(value, ByType)
            substitute = self.helper(substitute, checks)
        elif substitute is value and not is_named and _is_library(self.value(node.value)):
            return node
        elif type(value) is list and value and all(isinstance(x, int | float) for x in value):
            substitute = tuple(np.array(value).tolist())
        elif type(value) is np.ndarray:
            # Numba would point at a large array, which may change while the machine is kept.
            self.program.kept.append(substitute := np.array(value, order="C"))
        elif value is super or not self._has_type(substitute):
            substitute = Opaque(name, value)
        return ir.Global(name, substitute, self.loc)

    def _refuse_if_unsafe(self, name: str, value: Any, is_captured: bool) -> None:
        owner = getattr(value, "__self__", value) if callable(value) else value
        if value is random or value is np.random or isinstance(owner, GENERATORS):
            raise refusal(
                "compiled code cannot make a generator or use a global random generator, which no "
                "seed controls. Draw from self.shared_rng or self.private_rng",
                self.loc,
            )
        if any(value is refused for refused in _REFUSED):
            raise refusal(f"compiled code cannot use {name}", self.loc)
        whole = whole_array(value) if isinstance(value, np.ndarray) else value
        if is_captured and any(
            id(whole) in x[0].description.mutable for x in self.program.families
        ):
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

    def _called(self, node: Any) -> Any:
        called, source = self.value(node.func), self.definition(node.func)
        method = called is UNKNOWN and getattr(source, "op", None) == "getattr" and source.attr
        if called is super:
            own = inspect.getclosurevars(self.function).nonlocals
            base = self.value(node.args[0]) if node.args else own["__class__"]
            target = node.args[1] if node.args else self.scope.get(self.ir.arg_names[0])
            return self.call(objects.looking_after(base), target)
        if called is float and len(node.args) == 1:
            if isinstance(text := self.value(node.args[0]), str):
                return ir.Const(float(text), self.loc)
            return self.call(self.helper(substitutes.to_float), node.args[0])
        if called is tuple and len(node.args) == 1:
            like = self.variable(ir.Const((0,) * self.program.players(), self.loc))
            return self.call(self.helper(substitutes.as_tuple), node.args[0], like)
        if called is math.log and len(node.args) == 2:
            return self.call(self.helper(substitutes.log_to_base, True), *node.args)
        if called is round and len(node.args) + len(node.kws) > 1:
            raise refusal("compiled code would round to digits in another way", self.loc)
        node.args = [self._as_dtype(argument) for argument in node.args]
        node.kws = [*self._keywords(node.kws, called is np.argsort or method == "argsort").items()]
        takes_list = node.args and any(called is function for function in arrays.TAKE_LISTS)
        if takes_list and not (isinstance(called, np.ufunc) and self._is_fused(node.args[0])):
            node.args[0] = self.variable(self.call(self.helper(arrays.as_array), node.args[0]))
        if node.args and any(called is function for function in arrays.TAKE_TUPLES):
            listed = node.args[0].is_temp and self.definition(node.args[0])
            if getattr(listed, "op", None) == "build_list":
                listed.op = "build_tuple"
        if method in _METHODS:
            ours = self.variable(ir.Global(method, self.helper(_METHODS[method]), self.loc))
            node.func = self.variable(self.call(objects.method_of(method), source.value, ours))
        return node

    def _is_fused(self, variable: Any) -> bool:
        """Numba computes nested array expressions in one loop, unless a call comes between."""
        source = self.definition(variable)
        if getattr(source, "op", None) == "call":
            return isinstance(self.value(source.func), np.ufunc)
        return getattr(source, "op", None) in ("binop", "unary")

    def _keywords(self, given: Any, sorts: bool) -> dict[str, Any]:
        keywords = {name: self._as_dtype(value) for name, value in given}
        if sorts:
            if self.value(keywords.get("kind")) not in ("stable", "mergesort"):
                raise refusal('argsort orders ties in another way unless kind="stable"', self.loc)
            keywords["kind"] = self.variable(ir.Const("mergesort", self.loc))
        if "keepdims" in keywords and self.value(keywords["keepdims"]) is not True:
            raise refusal("compiled code takes keepdims=True, or no keepdims", self.loc)
        return keywords

    def _as_dtype(self, variable: Any) -> Any:
        if isinstance(value := self.value(variable), type) and value in _DTYPES:
            return self.variable(ir.Global("dtype", _DTYPES[value], self.loc))
        return variable

    def _has_type(self, value: Any) -> bool:
        try:
            self.program.typing_context.resolve_value_type(value)
        except ValueError:
            return False
        return True


def _is_library(value: Any) -> bool:
    return isinstance(value, ModuleType) and package_of(value.__name__) in ("math", "numpy")
