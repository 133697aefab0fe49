"""Finds the expressions of typed IR to which NumPy gives a narrower type than Numba does."""

import operator
from typing import Any

import numpy as np
from numba.core import ir, ir_utils, types

from ...snapshots.origins import package_of
from .arrays import METHODS, matmul
from .failures import refusal
from .rewriting import Rewriter
from .types import Code


class Dtypes(Rewriter):
    def __init__(self, state: Any, program: Any, checks: bool) -> None:
        super().__init__(state, program, checks)
        self.types = state.typemap

    def rewritten(self, statement: Any) -> Any:
        node: Any = statement.value if isinstance(statement, ir.Assign) else None
        operation = getattr(node, "op", None)
        if operation in ("binop", "inplace_binop"):
            self._binary(node, self.types[statement.target.name])
        elif operation == "unary" and node.fn is operator.invert:
            if self.types[node.value.name] == types.boolean and not self._from_numpy(node.value):
                raise refusal("~ on a bool gives -1 or -2 in Python: write `not`", self.loc)
        elif operation == "getattr" and isinstance(
            owner := self.types[node.value.name], types.Array
        ):
            if node.attr in ("flat", "ctypes") or (
                node.attr in ("fill", "sort") and not owner.mutable
            ):
                raise refusal(f"compiled code cannot use {node.attr} of this array", self.loc)
        elif operation == "call" and isinstance(function := self.value(node.func), np.ufunc):
            if len(node.args) > function.nin:
                raise refusal("compiled code takes no output array: assign the result", self.loc)
            given = [self._dtype(argument) for argument in node.args]
            if self._dtype(statement.target) == types.float32 and types.float32 not in given:
                raise refusal("NumPy would compute this in 16 bits: use astype(float)", self.loc)
            self._check(function, node.args, self.types[statement.target.name])
        return statement

    def _binary(self, node: Any, result: Any) -> None:
        function = node.fn if node.op == "binop" else node.immutable_fn
        self._check(function, [node.lhs, node.rhs], result)
        node.lhs, node.rhs = self._beside(node.lhs, node.rhs), self._beside(node.rhs, node.lhs)

    def _check(self, function: Any, operands: list[Any], result: Any) -> None:
        if function in (operator.add, np.add) and all(map(self._may_be_bool, operands)):
            raise refusal("NumPy adds two bools or masks as `or`: convert one to int", self.loc)
        is_array = isinstance(result, types.Array)
        if not isinstance(result.dtype if is_array else result, types.Integer):
            return
        for dtype in (getattr(self.types[x.name], "dtype", None) for x in operands if is_array):
            if isinstance(dtype, types.Integer) and dtype != types.int64:
                raise refusal(f"an array of {dtype} overflows in another way: use int64", self.loc)
        if function is np.power or (function is operator.pow and is_array):
            exponent = self.value(operands[1])
            if not (type(exponent) is int and exponent >= 0):
                raise refusal("NumPy refuses negative powers of integers: use floats", self.loc)

    def _beside(self, number: Any, other: Any) -> Any:
        """NumPy rounds a Python float to 32 bits when it meets a float32."""
        is_float = self.types[number.name] == types.float64 and not self._from_numpy(number)
        if is_float and self._dtype(other) == types.float32:
            for kind in (types.float32, types.float64):
                number = self.variable(number)
                self.types[number.name] = kind
        return number

    def _dtype(self, variable: Any) -> Any:
        kind = self.types[variable.name]
        return kind.dtype if isinstance(kind, types.Array) else types.unliteral(kind)

    def _may_be_bool(self, variable: Any) -> bool:
        """A variable that is a bool at the start of a loop has the type that it takes later."""
        node = self.definition(variable)
        starts = node.incoming_values if getattr(node, "op", None) == "phi" else [variable]
        return any(isinstance(x, ir.Var) and self._dtype(x) == types.boolean for x in starts)

    def _from_numpy(self, variable: Any) -> bool:
        return from_numpy(self.ir, self.types, variable)


def from_numpy(function: Any, types_of: Any, variable: Any) -> bool:
    """Return whether Python would surely hold a NumPy number in a variable of a function's IR."""
    node = ir_utils.guard(ir_utils.get_definition, function, variable)
    operation = getattr(node, "op", None)
    if operation in ("getitem", "static_getitem"):
        return isinstance(types_of[node.value.name], types.Array)
    if operation == "pair_first":
        step = ir_utils.get_definition(function, node.value)
        return isinstance(types_of[step.value.name], types.ArrayIterator)
    if operation in ("binop", "inplace_binop", "unary"):
        parts = (part for part in node.list_vars() if part.name != variable.name)
        return any(from_numpy(function, types_of, part) for part in parts)
    if operation == "call":
        called = types_of[node.func.name]
        if isinstance(called, Code):
            return called.function in (*METHODS.values(), matmul)
        key = getattr(called, "typing_key", None)
        on_array = isinstance(getattr(called, "this", None), types.Array)
        home = package_of(str(getattr(key, "__module__", "")))
        return on_array or isinstance(key, np.ufunc) or home == "numpy"
    return False
