"""How strongly samples speak against a mean, for the learners designed in this project."""

import dataclasses
import math

from mmab_env import Rules, jit

from .divergence import Divergence, rescaled_variance


@jit(checks=False)
class Evidence(Divergence):
    """The strongest divergence that the rules allow, for rewards rescaled from `scale`."""

    def __init__(self, rules: Rules) -> None:
        if rules.reward_values is not None:
            # Two values become 0 and 1, where the Bernoulli divergence is exact.
            rules = dataclasses.replace(rules, reward_range=rules.reward_values, bounded=True)
        super().__init__(not rules.bounded, rescaled_variance(rules))
        self.scale, self.markovian = rules.reward_range, rules.markovian

    def tightest_kl(self, mean: float, other: float, variance: float) -> float:
        """Return the greater of the sub-Gaussian divergence and, if valid, the Bernoulli one.

        Each gives a Chernoff bound. The first is far stronger for bounded rewards with little noise.
        """
        sub_gaussian = (mean - other) ** 2 / (2 * variance)
        return sub_gaussian if self.gaussian else max(sub_gaussian, self.kl(mean, other))


def sharpened(exponent: float) -> float:
    """Add the factor that a Chernoff bound leaves out: a normal tail is near e^-x / sqrt(4πx)."""
    return exponent + 0.5 * math.log1p(4 * math.pi * exponent)
