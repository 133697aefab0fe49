"""Indexed minimum empirical divergence."""

from math import log

from mmab_env import Rules, jit

from ..parts.arm import Arm
from ..parts.divergence import Divergence
from ..search import TwoCaps
from .against_the_best import AgainstTheBest


@jit(checks=False)
class IMED(AgainstTheBest):
    """IMED (Honda and Takemura 2015): indexed minimum empirical divergence.

    It is for a table with a common reward. The team plays every joint arm once, and then the one
    with the least pulls × KL(mean, best mean) + ln(pulls), where the best mean is the greatest
    sample mean so far.

    Args:
        divergence: "bernoulli", "gaussian" or "auto", as for `KLUCB`.
    """

    _search_class = TwoCaps

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, divergence: str = "auto"
    ) -> None:
        super().__init__(rules, player, seed)
        self.divergence = Divergence.for_rules(rules, divergence)

    def cost(self, arm: Arm, best_mean: float) -> float:
        kl = self.divergence.kl(arm.mean, best_mean) if arm.mean < best_mean else 0.0
        return arm.pulls * kl + log(arm.pulls)
