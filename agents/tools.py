"""Parts for learners of your own, which the shipped learners are built from too.

Each works in plain Python and in the methods of a class under `mm.jit`.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .collision.matching import assign
from .parts import divergence

__all__ = [
    "bernoulli_kl",
    "bernoulli_kl_lower",
    "bernoulli_kl_upper",
    "best_assignment",
    "gaussian_kl",
    "gaussian_kl_lower",
    "gaussian_kl_upper",
]

# A Bernoulli bound has rounded to 0 or 1 long before this, and a far greater budget overflows.
_AMPLE_BUDGET = 1e3
# Sums of such values stay finite.
_LARGEST_VALUE = 1e300


def bernoulli_kl(p: float, q: float) -> float:
    """Return KL(p, q) = p ln(p / q) + (1 − p) ln((1 − p) / (1 − q)), where 0 ln 0 is 0.

    It is infinite if q is 0 or 1 and p differs from it.

    Args:
        p: The mean of the first distribution, in [0, 1]. It is usually the sample mean.
        q: The mean of the second, in [0, 1].
    """
    if not 0 <= q <= 1:
        raise ValueError("q must be a probability in [0, 1], and not NaN")
    return divergence.bernoulli_kl(_checked_p(p), float(q))


def bernoulli_kl_upper(p: float, budget: float) -> float:
    """Return the greatest q with `bernoulli_kl(p, q) <= budget`, to within 10⁻⁹.

    With a budget of ln(t) / pulls, this is the index of KL-UCB (Garivier and Cappé 2011).

    Args:
        p: The sample mean, in [0, 1].
        budget: The greatest divergence, which is at least 0 and may be infinite.
    """
    p, budget = _checked_p(p), min(_checked_budget(budget), _AMPLE_BUDGET)
    return max(divergence.bernoulli_upper(p, budget), p)


def bernoulli_kl_lower(p: float, budget: float) -> float:
    """Return the least q with `bernoulli_kl(p, q) <= budget`, to within 10⁻⁹.

    The arguments are those of `bernoulli_kl_upper`.
    """
    p, budget = _checked_p(p), min(_checked_budget(budget), _AMPLE_BUDGET)
    return min(divergence.bernoulli_lower(p, budget), p)


def gaussian_kl(mean: float, other: float, variance: float) -> float:
    """Return (mean − other)² / (2 variance), the KL divergence between two normal distributions.

    Args:
        mean: The mean of the first distribution.
        other: The mean of the second.
        variance: The variance of both, which is above 0.
    """
    return divergence.gaussian_kl(
        _checked_mean(mean), _checked_mean(other), _checked_variance(variance)
    )


def gaussian_kl_upper(mean: float, budget: float, variance: float) -> float:
    """Return mean + √(2 variance × budget), the greatest mean within a divergence of `budget`.

    Args:
        mean: The sample mean.
        budget: The greatest divergence, which is at least 0 and may be infinite.
        variance: The variance of one reward, which is above 0.
    """
    return divergence.gaussian_upper(
        _checked_mean(mean), _checked_budget(budget), _checked_variance(variance)
    )


def gaussian_kl_lower(mean: float, budget: float, variance: float) -> float:
    """Return mean − √(2 variance × budget), the least mean within a divergence of `budget`.

    The arguments are those of `gaussian_kl_upper`.
    """
    return -gaussian_kl_upper(-float(mean), budget, variance)


def best_assignment(values: ArrayLike) -> NDArray[np.int64]:
    """Return a channel for each player, all different, such that their values have the best sum.

    This is the Hungarian method, which takes at most about M²K steps for M players and K channels.
    It draws nothing at random, so players who hold the same values get the same assignment.

    Args:
        values: `values[player, channel]` is what the player is worth on that channel. All must be
            finite, and there may not be more players than channels.
    """
    table = np.asarray(values, dtype=np.float64)
    if table.ndim != 2:
        raise ValueError("values needs a row for each player and a column for each channel")
    players, channels = table.shape
    if players > channels:
        raise ValueError("values has more players (rows) than channels (columns)")
    for player in range(players):
        for channel in range(channels):
            if not abs(table[player, channel]) <= _LARGEST_VALUE:
                raise ValueError("values must be finite, at most 1e300 in size, and not NaN")
    channel_of = np.zeros(players, np.int64)
    assign(
        table,
        channel_of,
        np.zeros(channels, np.int64),
        np.zeros(channels, np.int64),
        np.zeros(channels),
        np.zeros(channels),
        np.zeros(channels),
        np.zeros(channels, np.bool_),
    )
    return channel_of


# Compiled code cannot format a message, so each check has its own.


def _checked_p(p: float) -> float:
    if not 0 <= p <= 1:
        raise ValueError("p must be a probability in [0, 1], and not NaN")
    return float(p)


def _checked_budget(budget: float) -> float:
    if not budget >= 0:
        raise ValueError("budget must be at least 0, and not NaN")
    return float(budget)


def _checked_mean(mean: float) -> float:
    if not math.isfinite(mean):
        raise ValueError("a mean must be finite, and not NaN")
    return float(mean)


def _checked_variance(variance: float) -> float:
    if not 0 < variance < math.inf:
        raise ValueError("variance must be finite and above 0, and not NaN")
    return float(variance)
