"""Records of rewards that can be copied, joined, and tested against each other."""

from mmab_env import jit

from .evidence import Evidence
from .memory import RememberingArm

# Means that differ by a smaller share are equal. Without noise, rounding would pass for evidence.
_ROUNDING = 1e-9


@jit(checks=False)
class Record(RememberingArm):
    """`replace` and `add` change the count and the mean, but not the estimate of `worth`."""

    def replace(self, other: Record) -> None:
        self.pulls, self.total, self.mean = other.pulls, other.total, other.mean

    def add(self, other: Record) -> None:
        self.pulls += other.pulls
        self.total += other.total
        self.mean = self.total / self.pulls

    def is_below(self, other: Record) -> bool:
        """Return whether both hold rewards, and this one's mean is the lower."""
        recorded = self.pulls > 0 and other.pulls > 0
        return recorded and other.mean - self.mean > _ROUNDING * abs(other.mean)


def shortfall(evidence: Evidence, one: Record, other: Record) -> float:
    """Return the log-likelihood ratio against equal means, negated if `one` has the higher."""
    below = one.is_below(other)
    if not (below or other.is_below(one)):
        return 0.0
    pooled = (one.total + other.total) / (one.pulls + other.pulls)
    ratio = one.pulls * evidence.tightest_kl(one.mean, pooled, evidence.variance)
    ratio += other.pulls * evidence.tightest_kl(other.mean, pooled, evidence.variance)
    return ratio if below else -ratio
