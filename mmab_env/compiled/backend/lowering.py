"""Emits a typed function, with Python's arithmetic in place of the machine's."""

import math
import operator
from typing import Any

import numpy as np
from numba.core import cgutils, lowering, types

from ...core.declarations import python_result
from . import python_calls, sorts
from .failures import refusal
from .slots import Place, from_either_end
from .types import Code, FixedList, Instance

_OVERFLOWING = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)
_TO_INTEGER = (int, round, math.floor, math.ceil)
_OVERFLOW = "an integer outgrew the 64 bits that compiled code has. Use a float"


class Lower(lowering.Lower):  # type: ignore[misc]
    """With `checks`, whatever Python would refuse raises an error.

    Code that `is_held` to the list computes as Python does, with checks or without.
    """

    checks = is_held = True
    is_entry = False

    def extract_function_arguments(self) -> Any:
        """Python holds the entry's arrays, and counting references to them would cost a round."""
        self.fnargs = list(super().extract_function_arguments())
        for place, kind in enumerate(self.fndesc.argtypes):
            if self.is_entry and isinstance(kind, types.Array):
                array = self.context.make_helper(self.builder, kind, self.fnargs[place])
                array.meminfo = array.meminfo.type(None)
                self.fnargs[place] = array._getvalue()
        return self.fnargs

    def return_exception(self, exc_class: Any, exc_args: Any = None, loc: Any = None) -> None:
        """Cached code may have come from another copy of the file, so it names no file or line."""
        super().return_exception(exc_class, exc_args)

    def return_dynamic_exception(self, *exception: Any, loc: Any = None) -> None:
        super().return_dynamic_exception(*exception)

    def incref(self, kind: Any, value: Any) -> None:
        self._count_reference(super().incref, kind, value)

    def decref(self, kind: Any, value: Any) -> None:
        self._count_reference(super().decref, kind, value)

    def _count_reference(self, change: Any, kind: Any, value: Any) -> None:
        """Numba would take every value apart in search of memory. Our own types own none."""
        if isinstance(kind, types.Array):
            model = self.context.data_model_manager[kind]
            change(model.get_type("meminfo"), model.get(self.builder, value, "meminfo"))
        elif not isinstance(kind.owner if isinstance(kind, Code) else kind, Instance | FixedList):
            change(kind, value)

    def lower_call(self, result_type: Any, expr: Any) -> Any:
        called, signature = self.typeof(expr.func.name), self.fndesc.calltypes[expr]
        function, returns = getattr(called, "typing_key", None), signature.return_type
        numbers = all(isinstance(x, types.Integer | types.Float) for x in signature.args)
        if isinstance(called, Code) and python_result(called.function):
            variables = [*expr.args, *dict(expr.kws).values()]
            given = [*map(self._cast_var, variables, signature.args, strict=True)]
            call = called.function.__qualname__, tuple(dict(expr.kws)), signature, given
            result = python_calls.emit_call(self.context, self.builder, *call)
            return self.context.cast(self.builder, result, returns, result_type)
        if isinstance(called, Code):
            owner = [self.builder.extract_value(self.loadvar(expr.func.name), 0)][
                : len(called.bound)
            ]
            given = self._arguments(called, signature, expr)
            result = called.typed(*signature.args).call(self.context, self.builder, owner + given)
            return self.context.cast(self.builder, result, returns, result_type)
        if function in (min, max) and numbers and len(signature.args) > 1:
            values = zip(self._arguments(called, signature, expr), signature.args, strict=True)
            best, *rest = (self.context.cast(self.builder, *value, returns) for value in values)
            for value in rest:
                better = self._compare("<" if function is min else ">", value, best, returns)
                best = self.builder.select(better, value, best)
            return self.context.cast(self.builder, best, returns, result_type)
        result = super().lower_call(result_type, expr)
        if self.checks and numbers and signature.args:
            values = zip(self._arguments(called, signature, expr), signature.args, strict=True)
            floats = [self.context.cast(self.builder, *value, types.float64) for value in values]
            if function in _TO_INTEGER and isinstance(returns, types.Integer):
                if isinstance(signature.args[0], types.Float):
                    self._require(self._below(floats[0], 2.0**63), OverflowError, _OVERFLOW)
            elif getattr(function, "__module__", "") == "math" and returns == types.float64:
                message = f"math.{function.__name__} is undefined or too large there"  # type: ignore[union-attr]
                value = self.context.cast(self.builder, result, result_type, returns)
                self._require_defined(value, floats, ValueError, message)
        return result

    def lower_binop(self, result_type: Any, expr: Any, operation: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        returns, builder = signature.return_type, self.builder
        if operation in (operator.eq, operator.ne) and returns == types.boolean:
            return self._equality(result_type, expr, operation)
        if operation is operator.contains and _holds_nones(signature.args[0]):
            found = self._call(_contains, expr.lhs, expr.rhs)
            return self.context.cast(builder, found, types.boolean, result_type)
        if self.is_held and expr.op == "inplace_binop" and _are_arrays(signature.args):
            return self._in_place(result_type, expr, operation)
        if not (self.checks or self.is_held) or not isinstance(
            returns, types.Integer | types.Float
        ):
            return super().lower_binop(result_type, expr, operation)
        operands = [(self.loadvar(x.name), self.typeof(x.name)) for x in (expr.lhs, expr.rhs)]
        floats = [self.context.cast(builder, *operand, types.float64) for operand in operands]
        from_numpy = any(
            sorts.from_numpy(self.func_ir, self.fndesc.typemap, x) for x in expr.list_vars()
        )
        if operation is operator.truediv and from_numpy:
            return self.context.cast(builder, builder.fdiv(*floats), types.float64, result_type)
        if operation in _DIVISIONS:
            nonzero = builder.fcmp_unordered("!=", floats[1], floats[1].type(0))
            self._require(nonzero, ZeroDivisionError, "division by zero")
        if isinstance(returns, types.Float):
            if operation is operator.pow:
                # Numba would multiply out a whole exponent, which rounds in another way.
                result = builder.call(
                    builder.module.declare_intrinsic("llvm.pow", [floats[0].type]), floats
                )
                if not from_numpy:
                    self._require_defined(
                        result, floats, ValueError, "the power is not a real number"
                    )
                return self.context.cast(builder, result, types.float64, result_type)
            return super().lower_binop(result_type, expr, operation)
        whole = [self.context.cast(builder, *operand, types.int64) for operand in operands]
        if operation in _OVERFLOWING:
            outcome = getattr(builder, f"{_OVERFLOWING[operation]}_with_overflow")(*whole)
            self._require(builder.not_(builder.extract_value(outcome, 1)), OverflowError, _OVERFLOW)
        elif operation in (operator.pow, operator.lshift, operator.rshift):
            self._check_growth(operation, whole, floats)
        return super().lower_binop(result_type, expr, operation)

    def _equality(self, result_type: Any, expr: Any, operation: Any) -> Any:
        """Numba would raise an error for a None that is compared with a number."""
        builder, equal = self.builder, operation is operator.eq
        if any(map(_holds_nones, self.fndesc.calltypes[expr].args)):
            same = self._call(_same_items, expr.lhs, expr.rhs)
            same = same if equal else builder.not_(same)
            return self.context.cast(builder, same, types.boolean, result_type)
        both, neither = cgutils.true_bit, cgutils.true_bit
        for operand in (expr.lhs, expr.rhs):
            valid = cgutils.true_bit
            if isinstance(kind := self.typeof(operand.name), types.Optional):
                flag = self.context.make_helper(builder, kind, self.loadvar(operand.name)).valid
                valid = cgutils.as_bool_bit(builder, flag)
            elif kind == types.none:
                valid = cgutils.false_bit
            both, neither = builder.and_(both, valid), builder.and_(neither, builder.not_(valid))
        result = cgutils.alloca_once_value(builder, neither if equal else builder.not_(neither))
        with builder.if_then(both):
            builder.store(super().lower_binop(types.boolean, expr, operation), result)
        return self.context.cast(builder, builder.load(result), types.boolean, result_type)

    def _in_place(self, result_type: Any, expr: Any, operation: Any) -> Any:
        """Numba would check no shapes, and would overwrite an operand that the target overlaps."""
        context, builder, signature = self.context, self.builder, self.fndesc.calltypes[expr]
        target, operand = map(self._cast_var, (expr.lhs, expr.rhs), signature.args, strict=True)
        kind = signature.args[1]
        apart = context.compile_internal(
            builder, _fitted_apart, kind(*signature.args), [target, operand]
        )
        function = context.typing_context.resolve_value_type(operation)
        typed = function.get_call_type(context.typing_context, signature.args, {})
        result = context.get_function(function, typed)(builder, (target, apart))
        self.decref(kind, apart)
        return context.cast(builder, result, signature.return_type, result_type)

    def lower_getitem(
        self, result_type: Any, expr: Any, value: Any, index: Any, signature: Any
    ) -> Any:
        if not (entry := self._entry(value, index)):
            return super().lower_getitem(result_type, expr, value, index, signature)
        dtype = signature.return_type
        item = entry.read(0, self.context.get_data_type(dtype))
        return self.context.cast(self.builder, item, dtype, result_type)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        dtype, given = getattr(self.typeof(target.name), "dtype", None), self.typeof(value.name)
        if self.checks and dtype == types.int64 and isinstance(given, types.Float):
            fits = self._below(self._cast_var(value, types.float64), 2.0**63)
            self._require(fits, OverflowError, "the number does not fit in an array of int64")
        if not (entry := self._entry(target, index)):
            return super().lower_setitem(target, index, value, signature)
        return entry.write(0, self._cast_var(value, dtype))

    def _entry(self, array: Any, index: Any) -> Place | None:
        """Return the place of one number in an array, which LLVM then knows to be no attribute."""
        kind, given = self.typeof(array.name), self.typeof(index.name)
        parts = list(given) if isinstance(given, types.BaseTuple) else [given]
        is_negative = (isinstance(x, types.IntegerLiteral) and x.literal_value < 0 for x in parts)
        if not self.checks and any(is_negative):
            raise refusal("with checks=False, indices count from 0 only", self.loc)
        if not (
            isinstance(kind, types.Array)
            and kind.dtype in (types.int64, types.float64, types.float32)
            and len(parts) == kind.ndim
            and all(types.unliteral(part) == types.int64 for part in parts)
        ):
            return None
        context, builder, value = self.context, self.builder, self.loadvar(index.name)
        indices = (
            cgutils.unpack_tuple(builder, value) if isinstance(given, types.BaseTuple) else [value]
        )
        model, held = context.data_model_manager[kind], self.loadvar(array.name)
        data, shape, strides = (model.get(builder, held, x) for x in ("data", "shape", "strides"))
        shape, strides = (cgutils.unpack_tuple(builder, x) for x in (shape, strides))
        for axis, length in enumerate(shape):
            if context.enable_boundscheck or self.checks:
                indices[axis] = from_either_end(builder, indices[axis], length)
                inside = builder.icmp_unsigned("<", indices[axis], length)
                self._require(inside, IndexError, "index is out of bounds")
        address = cgutils.get_item_pointer2(
            context, builder, data, shape, strides, kind.layout, indices
        )
        return Place(context, builder, address, "array")

    def _check_growth(self, operation: Any, whole: list[Any], floats: list[Any]) -> None:
        builder = self.builder
        positive = builder.icmp_signed(">=", whole[1], whole[1].type(0))
        self._require(positive, ValueError, "an integer has a negative power or shift. Use a float")
        power = builder.module.declare_intrinsic("llvm.pow", [floats[0].type])
        if operation is operator.pow:
            size = builder.call(power, floats)
        else:
            size = builder.call(power, [floats[0].type(2), floats[1]])
            size = builder.fmul(floats[0], size) if operation is operator.lshift else size
        # The estimate is rounded, so it is kept a little below the limit.
        self._require(self._below(size, 2.0**63 * (1 - 1e-12)), OverflowError, _OVERFLOW)

    def _call(self, function: Any, *variables: Any) -> Any:
        names = [variable.name for variable in variables]
        typed = self.metadata["ours"][0].typed(function, True, tuple(map(self.typeof, names)))
        return typed.call(self.context, self.builder, [*map(self.loadvar, names)])

    def _arguments(self, called: Any, signature: Any, expr: Any) -> list[Any]:
        return list(self.fold_call_args(called, signature, expr.args, expr.vararg, expr.kws))

    def _compare(self, symbol: str, one: Any, other: Any, kind: Any) -> Any:
        if isinstance(kind, types.Float):
            return self.builder.fcmp_ordered(symbol, one, other)
        return (self.builder.icmp_signed if kind.signed else self.builder.icmp_unsigned)(
            symbol, one, other
        )

    def _below(self, value: Any, limit: float) -> Any:
        size = self.builder.call(
            self.builder.module.declare_intrinsic("llvm.fabs", [value.type]), [value]
        )
        return self.builder.fcmp_ordered("<", size, value.type(limit))

    def _require_defined(self, result: Any, given: list[Any], error: type, message: str) -> None:
        """As in Python, only an infinity gives an infinity, and only a NaN gives a NaN."""
        builder = self.builder
        with cgutils.if_unlikely(builder, builder.not_(self._below(result, math.inf))):
            is_nan, excused = builder.fcmp_unordered("uno", result, result), cgutils.false_bit
            for value in given:
                infinite = builder.not_(self._below(value, math.inf))
                excuse = builder.select(
                    is_nan, builder.fcmp_unordered("uno", value, value), infinite
                )
                excused = builder.or_(excused, excuse)
            self._require(excused, error, message)

    def _require(self, holds: Any, error: type, message: str) -> None:
        if self.checks or self.context.enable_boundscheck:
            with cgutils.if_unlikely(self.builder, self.builder.not_(holds)):
                name = self.func_ir.func_id.func.__qualname__
                self.return_exception(error, (f"{message} (in {name})",))


def _holds_nones(kind: Any) -> bool:
    return isinstance(getattr(kind, "dtype", None), types.Optional)


def _contains(values: Any, wanted: Any) -> bool:
    return any(value == wanted for value in values)


def _same_items(one: Any, other: Any) -> bool:
    return len(one) == len(other) and all(one[i] == other[i] for i in range(len(one)))


def _are_arrays(kinds: Any) -> bool:
    return all(isinstance(kind, types.Array) for kind in kinds)


def _fitted_apart(target: Any, operand: Any) -> Any:
    """Return `operand` if it broadcasts to `target`, or a copy if the two may also overlap."""
    reach = 0
    for axis in range(1, operand.ndim + 1):
        if axis > target.ndim or operand.shape[-axis] not in (1, target.shape[-axis]):
            raise ValueError("operands could not be broadcast together")
        reach += abs(operand.strides[-axis]) * operand.shape[-axis]
    for axis in range(target.ndim):
        reach += abs(target.strides[axis]) * target.shape[axis]
    if abs(np.int64(target.ctypes.data) - np.int64(operand.ctypes.data)) < reach:
        return np.copy(operand)
    return operand
