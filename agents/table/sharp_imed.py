"""IMED with the strongest evidence that the rules allow. This project's own design."""

from math import log
from typing import Any

from mmab_env import Rules, jit

from ..parts.evidence import Evidence, sharpened
from ..parts.memory import RememberingArm
from ..search import TwoCaps
from .against_the_best import AgainstTheBest


@jit(checks=False)
class SharpIMED(AgainstTheBest):
    """This project's variant of `IMED`, which weighs evidence by a whole tail probability.

    It is for a table with a common reward. The team plays every joint arm once, and then the one
    with the least x + ln(1 + 4πx) / 2 + ln(pulls). Here x is pulls times the strongest divergence
    from the arm's mean to the best mean that the rules allow. If rewards are Markovian, the pulls
    in x are first converted to the number of independent samples that they are worth. It has no
    proved regret bound.
    """

    _arm_class, _search_class = RememberingArm, TwoCaps

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        self.evidence = Evidence(rules)
        self.rescale(*self.evidence.scale)

    def cost(self, arm: RememberingArm, best_mean: float) -> float:
        pulls = self.count(arm)
        if arm.mean >= best_mean:
            return log(pulls)
        kl = self.evidence.tightest_kl(arm.mean, best_mean, self.evidence.variance)
        return sharpened(pulls * arm.worth(self.evidence) * kl) + log(pulls)

    def count(self, arm: RememberingArm) -> float:
        return arm.pulls

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        self.statistics[joint_arm].remember(self.evidence, reward)
        super().learn(t, joint_arm, reward)


@jit(checks=False)
class AwaitedArm(RememberingArm):
    """`plays` also counts those whose rewards are still on their way."""

    def __init__(self) -> None:
        super().__init__()
        self.plays = 0.0


@jit(checks=False)
class PatientIMED(SharpIMED):
    """`SharpIMED` for a delay. It counts each awaited reward as one that equals the arm's mean.

    Or else every try of a poor joint arm would go on until its first reward had arrived.
    """

    # Only the search's own last pick changes without notice, and it looks at that one again.
    _arm_class, _search_class = AwaitedArm, TwoCaps

    def choose(self, t: int) -> int:
        chosen = super().choose(t)
        self.statistics[chosen].plays += 1
        return chosen

    def count(self, arm: Any) -> float:
        return float(max(arm.plays, arm.pulls))
