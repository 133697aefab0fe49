"""What the rules say of each group's rewards, in one unit that makes the largest about 1."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmab_env import Rules, Setting
from mmab_env.core.checks import Floats

from .cells import frozen


class Scales(NamedTuple):
    """A group's reward r is rescaled to (r - origin) / unit. No such change moves the optimum.

    Attributes:
        origin: For each group, the lower of two values, or else the point of its range nearest 0.
            Subtracting a far end would round away the differences between ordinary rewards.
        centre: The middle of each group's rescaled range.
        width: The width of that range, or the distance between the two values.
        noise: Each group's rescaled noise scale.
        spread: The R of Hoeffding's bound: `width`, or twice `noise` if rewards leave the range.
        binary: Whether a group's rewards have two values.
        counts: Whether they follow Poisson laws.
    """

    unit: float
    origin: Floats
    centre: Floats
    width: Floats
    noise: Floats
    spread: Floats
    binary: NDArray[np.bool_]
    counts: NDArray[np.bool_]


class _Same:
    """A key that compares by identity. Hashing the rules takes as long as there are groups."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def __hash__(self) -> int:
        return id(self.rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.rules is self.rules


def scales_of(rules: Rules) -> Scales:
    return _scales_of(_Same(rules))


@functools.lru_cache(maxsize=4)
def _scales_of(key: _Same) -> Scales:
    local = key.rules.local
    low, high = np.transpose([one.reward_values or one.reward_range for one in local])
    noise, binary, bounded, counts = (
        np.array([getattr(one, name) for one in local])
        for name in ("noise_scale", "binary", "bounded", "counts")
    )
    unit = float(max((high - low).max(), noise.max()))
    origin = np.where(binary, low, np.clip(0, low, high))
    spread = np.where(binary | bounded, high - low, 2 * noise)
    lengths = (low + high) / 2 - origin, high - low, noise, spread
    centre, width, noise, spread = (frozen(length / unit, float) for length in lengths)
    return Scales(
        unit,
        frozen(origin, float),
        centre,
        width,
        noise,
        spread,
        frozen(binary, bool),
        frozen(counts, bool),
    )


SOME_SCALES = scales_of(Rules((2,), Setting(), 1, local=(Rules((2,), Setting(), 1),)))
