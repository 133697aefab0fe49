"""IMED with the strongest evidence that the rules allow. This project's own design."""

from math import log

from mmab_env import Rules, jit

from ..parts.evidence import Evidence, sharpened
from ..parts.memory import RememberingArm
from ..search import Ceilings
from .against_the_best import AgainstTheBest


@jit(checks=False)
class SharpIMED(AgainstTheBest):
    """IMED that counts a tail probability, and not only its exponent, as evidence.

    Plays every arm once, then the least x + ln(1 + 4πx) / 2 + ln(pulls), where x is pulls times
    the tightest divergence from the arm's mean to the best. Markovian pulls are discounted.
    """

    _arm_class, _search_class = RememberingArm, Ceilings

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        self.evidence = Evidence(rules)
        self.rescale(*self.evidence.scale)

    def cost(self, arm: RememberingArm, best_mean: float) -> float:
        if arm.mean >= best_mean:
            return log(arm.pulls)
        kl = self.evidence.tightest_kl(arm.mean, best_mean, self.evidence.variance)
        return sharpened(arm.pulls * arm.worth(self.evidence) * kl) + log(arm.pulls)

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        self.statistics[joint_arm].remember(self.evidence, reward)
        super().learn(t, joint_arm, reward)
