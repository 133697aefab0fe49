"""Compilable versions of the functions that only Python can run, or that Numba lacks."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
from numba.core import types

from ...core import agent, joint_agent, many, team_agent
from ...core.declarations import Primitive
from .. import image
from . import arrays, objects, primitives
from .failures import refusal
from .primitives import ByType, known, tabulate
from .types import FixedList


@ByType
def truth(value: Any) -> Any:
    if isinstance(value, types.Optional):
        return lambda value: value is not None and truth(known(value))
    if isinstance(value, FixedList):
        return lambda value: len(value) > 0
    return lambda value: bool(value)


def log_to_base(number: float, base: float) -> float:
    return math.log(number) / math.log(base)


def _count_true(values: Any) -> int:
    count = 0
    for value in values:
        count += truth(value)
    return count


def greatest(pairs: Any) -> Any:
    """Return the value of the first pair with the greatest key. Numba's `max` skips NaNs."""
    if len(pairs) == 0:
        raise ValueError("max() was given no items")
    best = pairs[0]
    for pair in pairs:
        if pair[0] > best[0]:
            best = pair
    return best[1]


def least(pairs: Any) -> Any:
    if len(pairs) == 0:
        raise ValueError("min() was given no items")
    best = pairs[0]
    for pair in pairs:
        if pair[0] < best[0]:
            best = pair
    return best[1]


def ordered(pairs: Any, reverse: bool = False) -> Any:
    for key, _ in pairs:
        if key != key:
            raise ValueError("compiled code cannot sort by a NaN, which has no place in the order")
    # Equal keys keep their order, in either direction.
    order = [(pair[0], -place if reverse else place) for place, pair in enumerate(pairs)]
    order.sort(reverse=reverse)
    return [pairs[abs(place)][1] for _, place in order]


def _own_keys(values: Any) -> Any:
    return [(known(value), known(value)) for value in values]


@ByType
def _one_number(choice: Any) -> Any:
    if isinstance(choice, types.Integer):
        return lambda choice: choice
    if isinstance(getattr(choice, "type", choice), types.Integer | types.Boolean | types.Float):
        return lambda choice: _if_whole(int(known(choice)), known(choice))
    if isinstance(choice, types.BaseTuple | types.List | FixedList | types.NoneType):
        return lambda choice: _if_whole(0, math.nan)
    raise refusal("its act or choose does not return a number")


def _if_whole(number: int, choice: float) -> int:
    if number != choice:
        raise TypeError(agent.NOT_ONE_NUMBER)
    return number


def count(values: Any, wanted: Any) -> int:
    """Numba's own would raise an error at a None."""
    return _count_true([value == wanted for value in values])


def emptied(items: Any) -> Any:
    return known(items)[:0]


@ByType
def as_tuple(values: Any, like: Any) -> Any:
    """A tuple's length is fixed in compiled code. That of `like` is the number of players."""
    return (lambda values, like: values) if isinstance(values, types.BaseTuple) else _per_player


def _per_player(values: Any, like: Any) -> Any:
    if len(values) != len(like):
        raise ValueError("compiled code makes a tuple only from one item for each player")
    return tabulate(_item, like, values, 0)


def _item(place: int, values: Any, unused: int) -> Any:
    return values[place]


def _is_close(a: float, b: float, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must not be negative")
    if math.isinf(a) or math.isinf(b):
        return a == b
    gap = abs(a - b)
    return a == b or gap <= abs(rel_tol * a) or gap <= abs(rel_tol * b) or gap <= abs_tol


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
    return tabulate(_digit, shape, known(indices), shape)


def _ravel_multi_index(multi_index: Any, dims: Any) -> int:
    digits, number = known(multi_index), 0
    if len(digits) != len(dims):
        raise ValueError("there must be one index for each axis")
    for place in range(len(dims)):
        if not 0 <= digits[place] < dims[place]:
            raise ValueError("an index is out of bounds")
        number = number * dims[place] + digits[place]
    return number


def _arm_at(start: int, count: int, observation: Any) -> int:
    """Return the arm that the block at `start` shows, or -1."""
    if start >= 0:
        for arm in range(count):
            if observation[start + 1 + arm]:
                return arm
    return -1


def _seen_arm(self: Any, player: int, observation: Any) -> int | None:
    arm = _arm_at(self._block_starts[player], self._arm_counts[player], observation)
    return None if arm < 0 else arm


def _seen_joint_arm(self: Any, observation: Any) -> int | None:
    joint_arm = 0
    for player in range(len(self._arm_counts)):
        count = self._arm_counts[player]
        arm = _arm_at(self._block_starts[player], count, observation)
        if arm < 0:
            return None
        if joint_arm >= 2**38 and joint_arm >= (2**63 - 1) // count:
            raise OverflowError("the joint arm's number does not fit in 64 bits")
        joint_arm = joint_arm * count + arm
    return joint_arm


def _read_actions(self: Any, observation: Any, arms: Any) -> None:
    for player in range(len(arms)):
        start, count = self._block_starts[player], self._arm_counts[player]
        arms[player] = _arm_at(start, count, observation)


OF_ONE_ARGUMENT: dict[Any, Any] = {
    bool: truth,
    float: lambda number: 1.0 * known(number),
    max: lambda values: greatest(_own_keys(values)),
    min: lambda values: least(_own_keys(values)),
}
_SUBSTITUTES: dict[Any, Any] = {
    sorted: lambda values, reverse=False: ordered(_own_keys(values), reverse),
    all: lambda values: _count_true(values) == len(values),
    any: lambda values: _count_true(values) > 0,
    reversed: lambda values: [value for value in values][::-1],  # noqa: C416
    math.isclose: _is_close,
    math.prod: _product,
    **arrays.FUNCTIONS,
    **{getattr(np, name): function for name, function in arrays.METHODS.items()},
    np.unravel_index: _unravel_index,
    np.ravel_multi_index: _ravel_multi_index,
    agent.one_number: _one_number,
    agent.Agent.seen_actions: lambda self, observation: [
        _seen_arm(self, player, observation) for player in range(len(self._arm_counts))
    ],
    agent.Agent._number_shown: _seen_joint_arm,
    agent.Agent.arms_of: lambda self, joint_arm: _unravel_index(joint_arm, self.rules.arms),
    agent.Agent.joint_arm_of: lambda self, arms: _ravel_multi_index(arms, self.rules.arms),
    joint_agent.JointAgent._checked: lambda self, observation, reward, reads: (
        known(_seen_joint_arm(self, observation)) if reads else -1
    ),
    team_agent.TeamAgent._read_actions: _read_actions,
    many.same_attributes: objects.same_attributes,
    image.release: primitives.release,
}


def of(function: Any) -> Any:
    if isinstance(function, Primitive):
        return function.function
    return _SUBSTITUTES.get(function, function) if isinstance(function, Hashable) else function
