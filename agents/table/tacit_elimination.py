"""Elimination without any channel but the rewards. This project's own design.

Rounds cycle through one slot per joint arm. Each player drops slots on its own evidence, and in
a slot that it has dropped plays its part of the first one that it has kept. That changes what the
slot pays the others. Either it now pays less than the best, and they drop it too, or it pays as
much, and nothing is lost.
"""

from math import log, sqrt

from mmab_env import JointAgent, Rules, jit
from mmab_env.core.checks import whole_number
from mmab_env.core.many import Many

from ..parts.evidence import Evidence
from ..parts.memory import RememberingArm
from ..parts.settings import INDEPENDENT_REWARDS

# Each epoch has this many times the sweeps of the one before.
_EPOCH_GROWTH = 64


@jit(checks=False)
class Slot(RememberingArm):
    def __init__(self) -> None:
        super().__init__()
        self.dropped = False


@jit(checks=False)
class TacitElimination(JointAgent):
    """This project's learner in which each player drops joint arms alone, with no messages.

    It is for a table with independent rewards, and never looks at the others' actions. The team
    sweeps through the joint arms again and again. Once a player's own rewards show that one is
    beaten, it plays its part of a better one in that turn. The others notice that in their rewards,
    and follow.

    Time is divided into epochs. Each one starts afresh, which undoes any mistake. It needs no
    unique optimum, and has no proved regret bound.

    Args:
        first_epoch: The number of sweeps in the first epoch. Each later one is 64 times as long.
            One that covers the horizon avoids the cost of a restart.
    """

    settings = INDEPENDENT_REWARDS

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, first_epoch: int = 2**15
    ) -> None:
        super().__init__(rules, player, seed)
        self.epoch_sweeps = whole_number("first_epoch", first_epoch)
        self.evidence, self.statistics = Evidence(rules), Many(Slot, rules.joint_arms)
        self.rescale(*self.evidence.scale)
        # The `fallback` is the first slot that this player has kept.
        self.slot = self.fallback = self.sweeps = 0

    def choose(self, t: int) -> int:
        # Under a delay, `self.slot` is the one whose reward comes next.
        slot = (t - 1) % len(self.statistics) if self._rules_delay else self.slot
        return self.fallback if self.statistics[slot].dropped else slot

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        slot = self.statistics[self.slot]
        if not slot.dropped and self.sweeps >= 0:
            slot.record(reward)
            slot.remember(self.evidence, reward)
        self.slot += 1
        if self.slot == len(self.statistics):
            self.slot = 0
            self.sweeps += 1
            if self.sweeps == self.epoch_sweeps:
                self._start_next_epoch()
            elif self.sweeps > 0:
                self._drop_beaten_slots()

    def _drop_beaten_slots(self) -> None:
        slots, best, kept = self.statistics, self.fallback, 1
        for number in range(self.fallback + 1, len(slots)):
            if not slots[number].dropped:
                kept += 1
                if slots[number].mean > slots[best].mean:
                    best = number
        if kept == 1:
            return
        # An early mistake spoils the whole epoch, so it takes the most evidence. The floor spares
        # slots that tie, for which each drop would cost a long spell of disagreement.
        threshold = log(self.epoch_sweeps / min(self.sweeps, sqrt(self.epoch_sweeps)))
        for number in range(self.fallback, len(slots)):
            if number != best and not slots[number].dropped:
                slots[number].dropped = self._log_ratio(slots[number], slots[best]) > threshold
        while slots[self.fallback].dropped:
            self.fallback += 1

    def _log_ratio(self, slot: Slot, best: Slot) -> float:
        """Return the log-likelihood ratio against the two slots having the same mean."""
        evidence, middle = self.evidence, (slot.mean + best.mean) / 2
        divergence = evidence.tightest_kl(slot.mean, middle, evidence.variance)
        divergence += evidence.tightest_kl(best.mean, middle, evidence.variance)
        return self.sweeps * min(slot.worth(evidence), best.worth(evidence)) * divergence

    def _start_next_epoch(self) -> None:
        """Nothing carries over: one player's mistake has biased what the others recorded."""
        self.epoch_sweeps *= _EPOCH_GROWTH
        # The sweeps that are still on their way were played by the old epoch's drops.
        self.sweeps, self.fallback = -self._rules_delay // len(self.statistics), 0
        for slot in self.statistics:
            slot.dropped = False
            slot.forget()
