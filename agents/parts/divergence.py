"""KL divergences between rescaled rewards, and the confidence bounds that they give.

Rewards that stay in their declared range use the Bernoulli divergence, which is valid for any
law on [0, 1]. Others use the Gaussian one, with the declared noise scale.

The functions trust their arguments. `mmab_agents.tools` checks those of users first.
"""

import math
from typing import Self

from mmab_env import Rules, jit
from mmab_env.core.checks import one_of


def bernoulli_kl(p: float, q: float) -> float:
    """Return KL(p, q) for p and q in [0, 1]."""
    if p == q:
        return 0.0
    if q <= 0 or q >= 1:
        return math.inf
    ones = p * math.log(p / q) if p > 0 else 0.0
    zeros = (1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0
    return max(ones + zeros, 0.0)


def bernoulli_upper(p: float, budget: float) -> float:
    """Return the greatest q with KL(p, q) <= budget.

    Newton's method runs on the shift s of the log-odds from p to q. There the divergence,
    (1 - p) s + ln(p + (1 - p) exp(-s)), is convex, so any start above 0 converges.
    """
    if p >= 1 or budget <= 0:
        return min(p, 1.0)
    if p < 1e-100:
        return -math.expm1(-budget)
    rest = 1 - p
    shift = math.sqrt(2 * budget / (p * rest))
    if shift < 1:
        shift *= 1 - (rest - p) * shift / 6
        if shift < 1e-4:
            # The series is exact to rounding here, where the divergence is not.
            return p + p * rest * shift * (1 + (rest - p) * shift / 2)
    else:
        shift = budget / rest + math.log1p(math.sqrt(2 * budget / p) + budget / p)
    q = p
    for _ in range(50):
        scale = p + rest * math.exp(-shift)
        q = p / scale
        if q <= p:
            return q
        step = (rest * shift + math.log(scale) - budget) / (q - p)
        if not abs(step) > 1e-6 * min(shift, 1.0):
            return min(q - step * q * (1 - q), 1.0)
        shift -= step
    return q


def bernoulli_lower(p: float, budget: float) -> float:
    """Return the least q with KL(p, q) <= budget."""
    return 1 - bernoulli_upper(1 - p, budget)


def gaussian_kl(mean: float, other: float, variance: float) -> float:
    """Return the divergence between two normal distributions with one variance."""
    return (mean - other) ** 2 / (2 * variance)


def gaussian_upper(mean: float, budget: float, variance: float) -> float:
    """Return the greatest mean whose Gaussian divergence from `mean` is within the budget."""
    return mean + math.sqrt(2 * variance * budget)


def rescaled_variance(rules: Rules) -> float:
    """Return the square of the declared noise scale, once rewards are rescaled to [0, 1]."""
    low, high = rules.reward_range
    # The floor keeps noiseless rewards from dividing by zero.
    return max(rules.noise_scale / (high - low), 1e-100) ** 2


@jit(checks=False)
class Divergence:
    """The Gaussian divergence with this `variance`, or else the Bernoulli one."""

    def __init__(self, gaussian: bool, variance: float) -> None:
        self.gaussian, self.variance = gaussian, variance

    @classmethod
    def for_rules(cls, rules: Rules, name: str = "auto") -> Self:
        name = one_of("divergence", name, ("auto", "bernoulli", "gaussian"))
        gaussian = not rules.bounded if name == "auto" else name == "gaussian"
        return cls(gaussian, rescaled_variance(rules))

    def kl(self, mean: float, other: float) -> float:
        if self.gaussian:
            return gaussian_kl(mean, other, self.variance)
        return bernoulli_kl(_clipped(mean), _clipped(other))

    def upper(self, mean: float, budget: float) -> float:
        """Return the greatest mean whose divergence from `mean` is within the budget."""
        if self.gaussian:
            return gaussian_upper(mean, budget, self.variance)
        return bernoulli_upper(_clipped(mean), budget)

    def lower(self, mean: float, budget: float) -> float:
        """Return the least mean whose divergence from `mean` is within the budget."""
        return 1 - self.upper(1 - mean, budget)


def _clipped(mean: float) -> float:
    return min(max(mean, 0.0), 1.0)
