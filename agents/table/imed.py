"""Indexed minimum empirical divergence."""

from math import log

from mmab_env import Rules, jit

from ..parts.arm import Arm
from ..parts.divergence import Divergence
from ..search import Ceilings
from .against_the_best import AgainstTheBest


@jit(checks=False)
class IMED(AgainstTheBest):
    """IMED (Honda and Takemura 2015).

    Plays every arm once, then the least pulls * KL(mean, best mean) + ln(pulls).

    Args:
        divergence: As for `KLUCB`.
    """

    _search_class = Ceilings

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, divergence: str = "auto"
    ) -> None:
        super().__init__(rules, player, seed)
        self.divergence = Divergence.for_rules(rules, divergence)

    def cost(self, arm: Arm, best_mean: float) -> float:
        kl = self.divergence.kl(arm.mean, best_mean) if arm.mean < best_mean else 0.0
        return arm.pulls * kl + log(arm.pulls)
