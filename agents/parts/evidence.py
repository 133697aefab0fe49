"""How strongly samples speak against a mean, for the learners designed in this project."""

import dataclasses
import math

from mmab_env import Rules, jit

from .divergence import Divergence, gaussian_kl, rescaled_variance

# Rewards are called quiet if their noise scale is below this share of their range.
_QUIET = 1 / 100


@jit(checks=False)
class Evidence(Divergence):
    """The strongest divergence that the rules allow.

    Attributes:
        quiet: Whether the range dwarfs the noise, and so says little about the gaps that matter.
        scale: The two rewards that a learner must rescale to 0 and 1.
        bottom: The low end of the range once rescaled, which is 0 unless rewards are quiet.
    """

    def __init__(self, rules: Rules) -> None:
        if rules.reward_values is not None:
            # Two values become 0 and 1, where the Bernoulli divergence is exact.
            rules = dataclasses.replace(rules, reward_range=rules.reward_values, bounded=True)
        variance, (low, high) = rescaled_variance(rules), rules.reward_range
        self.quiet = variance < _QUIET**2 and not rules.binary
        super().__init__(self.quiet or not rules.bounded, variance)
        # Subtracting a far end would round away the differences between ordinary rewards.
        origin = min(max(0.0, low), high) if self.quiet else low
        self.scale, self.markovian = (origin, high + (origin - low)), rules.markovian
        self.bottom = (low - origin) / (high - low)

    def tightest_kl(self, mean: float, other: float, variance: float) -> float:
        """Return the greater of the sub-Gaussian divergence and, if valid, the Bernoulli one.

        Each gives a Chernoff bound. The first is far stronger where there is little noise.
        """
        sub_gaussian = gaussian_kl(mean, other, variance)
        return sub_gaussian if self.gaussian else max(sub_gaussian, self.kl(mean, other))


def sharpened(exponent: float) -> float:
    """Add the factor that a Chernoff bound leaves out: a normal tail is near e^-x / sqrt(4πx)."""
    return exponent + 0.5 * math.log1p(4 * math.pi * exponent)
