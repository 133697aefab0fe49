"""Elimination under reward asymmetry, with a deviation from the schedule as the signal."""

import math
from abc import abstractmethod

from mmab_env import JointAgent, Rules, jit
from mmab_env.core.checks import one_of, positive
from mmab_env.core.many import Many

from ..parts.arm import Arm
from ..parts.divergence import Divergence
from ..parts.settings import SEEN_ACTIONS, refuse_delay, refuse_flawed_sight
from ..search import Scores


@jit(checks=False)
class ActiveArm(Arm):
    """The arms form a ring, in which `dropped_after` arms lie before the next active one."""

    def __init__(self) -> None:
        super().__init__()
        self.upper, self.dropped_after = math.inf, 0


@jit(checks=False)
class EliminatesBySignals(JointAgent):
    """The team sweeps the joint arms and then cycles through the active ones.

    A player who sees an active arm's interval wholly above the scheduled arm's plays its next arm
    instead. Everyone sees that, drops the scheduled arm and discards the round's reward. A player
    with one arm cannot signal.
    """

    settings = SEEN_ACTIONS

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        refuse_delay(self)
        refuse_flawed_sight(self)
        self.count, self.statistics = rules.joint_arms, Many(ActiveArm, rules.joint_arms)
        # The lower end of each active arm's interval.
        self.lower_ends = Scores(self.count)
        self.previous, self.scheduled = self.count - 1, 0

    @abstractmethod
    def record(self, arm: ActiveArm, reward: float) -> tuple[float, float]:
        """Record a reward, and return the lower and the upper end of the arm's new interval."""

    def withdraw(self, joint_arm: int) -> None:
        """Stop comparing other arms with one that was just dropped."""
        self.lower_ends.set(joint_arm, -math.inf)

    def end_cycle(self) -> None:
        """Called after the last active arm's turn."""

    def choose(self, t: int) -> int:
        scheduled = self.scheduled
        if scheduled == self.previous:
            self.commit(2**62)  # The last active arm is never dropped.
        elif t > self.count and self.statistics[scheduled].upper < self.lower_ends.top().height:
            own = self.own_part(scheduled)
            return scheduled + ((own + 1) % self._arm_count - own) * self._stride
        return scheduled

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        scheduled, arm = self.scheduled, self.statistics[self.scheduled]
        if joint_arm == scheduled:
            lower, arm.upper = self.record(arm, reward)
            self.lower_ends.set(scheduled, min(lower, arm.upper))
        if joint_arm == scheduled or t <= self.count:
            self.previous = scheduled
        else:
            self.statistics[self.previous].dropped_after += 1 + arm.dropped_after
            self.withdraw(scheduled)
        self.scheduled += 1 + arm.dropped_after
        if self.scheduled >= self.count:
            self.scheduled -= self.count
            self.end_cycle()


@jit(checks=False)
class MUCBIntervals(EliminatesBySignals):
    """mUCB-Intervals (Chang and Lu 2023): players drop joint arms by signalling with their actions.

    It is for a table whose players see each other's actions, but get independent rewards. The team
    cycles through the joint arms that are still active, and each player keeps its own confidence
    intervals. A player who sees an active arm's interval wholly above the scheduled arm's plays
    another arm than scheduled. Everyone sees that, and drops the scheduled arm. It refuses a delay,
    and a partial or misread sight.

    † This definition was reconstructed without the paper's text.

    Args:
        intervals: "hoeffding" for mean ± γ sqrt(ln(1/δ) / pulls), or "kl" for the means q with
            pulls × KL(mean, q) ≤ 2γ² ln(1/δ), with the divergence that `KLUCB` picks.
        gamma: The width γ. The default is 1/sqrt(2).
        delta: The chance of error δ. The default is 1/T² for the horizon T.
    """

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        intervals: str = "hoeffding",
        gamma: float = math.sqrt(0.5),
        delta: float | None = None,
    ) -> None:
        super().__init__(rules, player, seed)
        delta = rules.horizon**-2.0 if delta is None else positive("delta", delta, 1)
        self.budget = -2 * positive("gamma", gamma) ** 2 * math.log(delta)
        # Hoeffding's interval is the KL interval of a Gaussian with variance 1/4.
        hoeffding = one_of("intervals", intervals, ("hoeffding", "kl")) == "hoeffding"
        self.divergence = Divergence(True, 0.25) if hoeffding else Divergence.for_rules(rules)

    def record(self, arm: ActiveArm, reward: float) -> tuple[float, float]:
        arm.record(reward)
        budget = self.budget / arm.pulls
        return self.divergence.lower(arm.mean, budget), self.divergence.upper(arm.mean, budget)
