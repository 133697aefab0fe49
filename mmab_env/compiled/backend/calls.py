"""Turns the calls and assignments that Numba lacks, or gets wrong, into calls of our own."""

import inspect
import math
import operator
from typing import Any

import numpy as np
from numba.core import ir

from .. import entries
from ..listed import DTYPES
from ..reach import UNKNOWN
from . import arrays, objects, primitives, substitutes
from .rewriting import OURS, Rewriter

_METHODS = arrays.METHODS | {"count": substitutes.count}


class Calls(Rewriter):
    def rewritten(self, statement: Any) -> Any:
        if isinstance(statement, ir.SetAttr):
            return self._attribute_set(statement.target, statement.attr, statement.value)
        node: Any = statement.value if isinstance(statement, ir.Assign) else None
        operation = getattr(node, "op", None)
        if operation == "call":
            statement.value = self._called(node)
        elif operation == "binop" and node.fn is operator.matmul:
            statement.value = self.call(self.helper(arrays.matmul), node.lhs, node.rhs)
        elif operation == "unary" and node.fn is operator.not_ and self.is_held:
            node.value = self.variable(self.call(self.helper(substitutes.truth), node.value))
        return self._with_plain_index(statement) if self.checks or self.is_held else statement

    def _with_plain_index(self, statement: Any) -> Any:
        is_assign = isinstance(statement, ir.Assign)
        node = statement.value if is_assign else statement
        is_static = isinstance(node, ir.StaticSetItem) or getattr(node, "op", 0) == "static_getitem"
        if is_static and type(node.index) is list:
            # Numba takes a list that is written out for a constant, and has no use for one.
            if is_assign:
                node = statement.value = ir.Expr.getitem(node.value, node.index_var, self.loc)
            else:
                node = statement = ir.SetItem(node.target, node.index_var, node.value, self.loc)
        if isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem":
            indexed = node.target if isinstance(node, ir.SetItem) else node.value
            node.index = self.variable(self.call(primitives.index_into, indexed, node.index))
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

    def _called(self, node: Any) -> Any:
        called, source = self.value(node.func), self.definition(node.func)
        method = called is UNKNOWN and getattr(source, "op", None) == "getattr" and source.attr
        if called is super:
            own = inspect.getclosurevars(self.function).nonlocals
            base = self.value(node.args[0]) if node.args else own["__class__"]
            target = node.args[1] if node.args else self.scope.get_exact(self.ir.arg_names[0])
            return self.call(objects.looking_after(base), target)
        if len(node.args) == 1 and not node.kws:
            if ours := self._of_one_argument(called):
                return self.call(self.helper(ours), *node.args)
            if called is tuple:
                like = self.variable(ir.Const((0,) * self.program.players(), self.loc))
                return self.call(self.helper(substitutes.as_tuple), node.args[0], like)
        if called is math.log and len(node.args) == 2:
            return self.call(self.helper(substitutes.log_to_base, True), *node.args)
        node.args = [self._as_dtype(argument) for argument in node.args]
        node.kws = [(name, self._as_dtype(value)) for name, value in node.kws]
        if node.args and self._takes_list(called, node.args[0]):
            node.args[0] = self.variable(self.call(self.helper(arrays.as_array), node.args[0]))
        if method in _METHODS:
            ours = self.helper(_METHODS[method])
            ours = self.variable(ir.Global(OURS, ours, self.loc))
            node.func = self.variable(self.call(objects.method_of(method), source.value, ours))
        return node

    def _of_one_argument(self, called: Any) -> Any:
        if called is bool and not (self.checks or self.is_held):
            return None
        return next((x for key, x in substitutes.OF_ONE_ARGUMENT.items() if key is called), None)

    def _takes_list(self, called: Any, argument: Any) -> bool:
        """NumPy takes a list for an array, and Numba does not."""
        name = entries.name_of(called) or ""
        if not name.startswith("np.") or substitutes.of(called) is not called:
            return False
        # Numba computes nested array expressions in one loop, unless a call comes between.
        source = self.definition(argument)
        operation = getattr(source, "op", None)
        if isinstance(called, np.ufunc) and (
            operation in ("binop", "unary")
            or (operation == "call" and isinstance(self.value(source.func), np.ufunc))
        ):
            return False
        return any("float list" in x.operands[0].sorts for x in entries.by_name()[name])

    def _as_dtype(self, variable: Any) -> Any:
        if isinstance(value := self.value(variable), type) and value in DTYPES:
            return self.variable(ir.Global("dtype", DTYPES[value], self.loc))
        return variable
