"""Small operations that compiled code needs and that cannot be written in Python."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from .types import Code, FixedList


class ByType:
    """A function that has one version for each kind of argument, which `choose` picks."""

    def __init__(self, choose: Callable[..., Any]) -> None:
        functools.update_wrapper(self, choose)
        self.choose = choose

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError("only compiled code calls this")


@intrinsic
def tabulate(typing_context: Any, function: Code, like: Any, one: Any, other: Any) -> Any:
    """Return a tuple as long as `like`, of `function(place, one, other)`."""
    typed = function.typed(types.intp, one, other)
    result = types.UniTuple(typed.return_type, len(like))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = (context.get_constant(types.intp, place) for place in range(len(like)))
        items = [typed.call(context, builder, [place, *values[2:]]) for place in places]
        return context.make_tuple(builder, result, items)

    return result(function, like, one, other), emit


def _without_none(kind: Any) -> Any:
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.Tuple([_without_none(item) for item in kind])
    return kind.type if isinstance(kind, types.Optional) else kind


@intrinsic
def known(typing_context: Any, value: Any) -> Any:
    """Return a value, or a tuple of them, as one that cannot be None. If it is, raise."""
    result = _without_none(value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.nrt.incref(builder, value, values[0])
        return context.cast(builder, values[0], value, result)

    return result(value), emit


def _require_inside(indices: Any, length: int) -> None:
    for index in indices.flat:
        if not -length <= index < length:
            raise IndexError("index is out of bounds")


def _require_length(mask: Any, length: int) -> None:
    if len(mask) != length:
        raise IndexError("the boolean index has another length than the array")


def _listed(array: Any, indices: Any) -> Any:
    listed = [known(index) for index in indices]
    return np.array(listed)


def _copied(array: Any, index: Any) -> Any:
    return index.copy()


def _flags(array: Any, mask: Any) -> Any:
    if mask.shape != array.shape:
        raise IndexError("the boolean index has another shape than the array")
    return list(mask.ravel())


@intrinsic
def index_into(typing_context: Any, indexed: Any, index: Any) -> Any:
    """Return `index`, in a form that Numba takes, and checked wherever it would not be."""
    result: Any = _without_none(index)
    convert: Any = None
    if isinstance(indexed, types.Array):
        if isinstance(index, types.List | FixedList):
            item = _without_none(index.dtype)
            result, convert = types.Array(item, 1, "C"), _listed
        elif getattr(index, "dtype", None) == types.boolean and getattr(index, "ndim", 0) > 1:
            result, convert = types.List(types.boolean), _flags
        elif isinstance(index, types.Array) and index.dtype == indexed.dtype:
            # It may be a view of the array, which an assignment changes as it goes.
            result, convert = index.copy(layout="C", readonly=False), _copied

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if convert:
            cast = context.compile_internal(builder, convert, signature, values)
        else:
            context.nrt.incref(builder, index, values[1])
            cast = context.cast(builder, values[1], index, result)
        if isinstance(indexed, types.Array):
            shape = context.make_array(indexed)(context, builder, values[0]).shape
            several = isinstance(result, types.BaseTuple)
            parts = (
                zip(result, cgutils.unpack_tuple(builder, cast), strict=True)
                if several
                else [(result, cast)]
            )
            for axis, (kind, part) in enumerate(x for x in parts if x[0] != types.none):
                if kind == types.ellipsis:
                    break
                if isinstance(kind, types.Array):
                    check = _require_length if kind.dtype == types.boolean else _require_inside
                    length = builder.extract_value(shape, axis)
                    context.compile_internal(
                        builder, check, types.none(kind, types.intp), [part, length]
                    )
        return cast

    return result(indexed, index), emit


@functools.cache
def require_bound(name: str) -> Any:
    def require(typing_context: Any, is_set: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            with cgutils.if_unlikely(builder, builder.not_(values[0])):
                message = f"the variable {name} is read before it is set"
                context.call_conv.return_user_exc(builder, UnboundLocalError, (message,))
            return context.get_dummy_value()

        return types.none(types.boolean), emit

    return intrinsic(require)


@intrinsic
def release(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        owner = types.MemInfoPointer(types.voidptr)
        context.nrt.decref(
            builder, owner, builder.inttoptr(values[0], context.get_value_type(owner))
        )
        return context.get_dummy_value()

    return types.none(types.uint64), emit
