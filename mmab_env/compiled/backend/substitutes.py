"""Compilable versions of the functions that only Python can run, or that Numba lacks."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic, register_jitable

from ...core import agent, joint_agent, many
from ...core.declarations import Primitive
from .. import image
from . import objects
from .types import Code, FixedList


class Opaque:
    """A global object that Numba has no type for."""

    def __init__(self, name: str, value: Any) -> None:
        self.value, self._numba_type_ = value, types.Dummy(f"{name}, a {type(value).__name__}")


class ByType:
    """A function that has one version for each kind of argument, which `choose` picks."""

    def __init__(self, choose: Callable[..., Any]) -> None:
        functools.update_wrapper(self, choose)
        self.choose = choose

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError("only compiled code calls this")


@intrinsic
def _tabulate(typing_context: Any, function: Code, like: Any, one: Any, other: Any) -> Any:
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
def _known(typing_context: Any, value: Any) -> Any:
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


@intrinsic
def index_into(typing_context: Any, indexed: Any, index: Any) -> Any:
    """Return `index`, checked wherever Numba would not check it."""
    result = _without_none(index)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.nrt.incref(builder, index, values[1])
        known = context.cast(builder, values[1], index, result)
        if isinstance(indexed, types.Array):
            shape = context.make_array(indexed)(context, builder, values[0]).shape
            several = isinstance(result, types.BaseTuple)
            parts = (
                zip(result, cgutils.unpack_tuple(builder, known), strict=True)
                if several
                else [(result, known)]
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
        return known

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
def _release(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        owner = types.MemInfoPointer(types.voidptr)
        context.nrt.decref(
            builder, owner, builder.inttoptr(values[0], context.get_value_type(owner))
        )
        return context.get_dummy_value()

    return types.none(types.uint64), emit


# NumPy takes a list for the first argument of these, and Numba does not.
TAKE_LISTS = (
    *(np.argmax, np.argmin, np.max, np.min, np.sum, np.mean, np.std, np.var, np.cumsum),
    *(np.array, np.asarray, np.argsort, np.sort, np.flatnonzero, np.any, np.all),
)


@ByType
def as_array(values: Any) -> Any:
    if isinstance(values, FixedList):
        return lambda values: _array([value for value in values])  # noqa: C416
    if isinstance(values, types.List | types.BaseTuple):
        return lambda values: _array(_known(values))
    return lambda values: values


# Compiled by Numba alone, or its argument would be wrapped in `as_array` again.
_array = register_jitable(lambda values: np.array(values))


def to_float(number: Any) -> Any:
    return 1.0 * number


def _product(values: Any) -> Any:
    product = 1
    for value in values:
        product *= value
    return product


def _digit(place: int, number: int, counts: Any) -> int:
    for later in range(place + 1, len(counts)):
        number //= counts[later]
    digit: int = number % counts[place]
    return digit


def _unravel_index(indices: int, shape: Any) -> Any:
    if not 0 <= indices < _product(shape):
        raise ValueError("the index is out of bounds for this shape")
    return _tabulate(_digit, shape, _known(indices), shape)


def _ravel_multi_index(multi_index: Any, dims: Any) -> int:
    digits, number = _known(multi_index), 0
    if len(digits) != len(dims):
        raise ValueError("there must be one index for each axis")
    for place in range(len(dims)):
        if not 0 <= digits[place] < dims[place]:
            raise ValueError("an index is out of bounds")
        number = number * dims[place] + digits[place]
    return number


def _seen_arm(player: int, observation: Any, arms: Any) -> int | None:
    start = 0
    for earlier in range(player):
        start += arms[earlier] + 1
    for arm in range(arms[player]):
        if observation[start + 1 + arm]:
            return arm
    return None


def _seen_joint_arm(self: Any, observation: Any) -> int | None:
    joint_arm = start = 0
    for count in self._arm_counts:
        if observation[start]:
            return None
        arm = 0
        while not observation[start + 1 + arm]:
            arm += 1
        joint_arm, start = joint_arm * count + arm, start + count + 1
    return joint_arm


_SUBSTITUTES: dict[Any, Any] = {
    math.prod: _product,
    np.unravel_index: _unravel_index,
    np.ravel_multi_index: _ravel_multi_index,
    agent.Agent.seen_actions: lambda self, observation: _tabulate(
        _seen_arm, self.rules.arms, observation, self.rules.arms
    ),
    agent.Agent.seen_joint_arm: _seen_joint_arm,
    agent.Agent.arms_of: lambda self, joint_arm: _unravel_index(joint_arm, self.rules.arms),
    agent.Agent.joint_arm_of: lambda self, arms: _ravel_multi_index(arms, self.rules.arms),
    joint_agent.JointAgent._checked: lambda self, observation, reward: (
        _known(_seen_joint_arm(self, observation)) if self._reads_actions else -1
    ),
    many.same_attributes: objects.same_attributes,
    image.release: _release,
}


def of(function: Any) -> Any:
    if isinstance(function, Primitive):
        return function.function
    return _SUBSTITUTES.get(function, function)
