"""What one reward of a Markovian arm is worth, in independent samples of its mean.

If successive rewards have correlation ρ, the worth is (1 - ρ) / (1 + ρ). That is exact for two
states. With more, it misses any memory that neighbouring rewards do not show.
"""

import math

from mmab_env import jit

from .arm import Arm
from .evidence import Evidence


@jit(checks=False)
class RememberingArm(Arm):
    """`spread` sums squared distances from `centre`, and `jumps` those from reward to reward."""

    def __init__(self) -> None:
        super().__init__()
        self.last = self.samples = self.centre = self.spread = self.jumps = 0.0

    def remember(self, evidence: Evidence, reward: float) -> None:
        if evidence.markovian:
            if self.samples > 0:
                self.jumps += (reward - self.last) ** 2
            self.last = reward
            self.samples += 1
            distance = reward - self.centre
            self.centre += distance / self.samples
            self.spread += distance * (reward - self.centre)

    def worth(self, evidence: Evidence) -> float:
        """Return a number in (0, 3], which is 1 unless the rules declare Markovian rewards."""
        if not evidence.markovian:
            return 1.0
        # This estimates 1 - ρ. The added terms make n equal rewards worth only about sqrt(n) / 8:
        # the chain may be stuck, yet an arm that is constant must lose its appeal in the end.
        renewal = (self.jumps + evidence.variance) / (
            2 * self.spread + 4 * evidence.variance * math.sqrt(max(self.samples, 1.0))
        )
        renewal = min(renewal, 1.5)
        return renewal / (2 - renewal)

    def forget(self) -> None:
        self.pulls = self.total = self.samples = self.centre = self.spread = self.jumps = 0.0
