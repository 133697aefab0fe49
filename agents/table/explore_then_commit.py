"""Learners that explore every joint arm on a fixed schedule, and otherwise play their own best."""

import math

from mmab_env import Rules, jit
from mmab_env.core.checks import one_of, positive
from mmab_env.core.rules import MAX_HORIZON
from mmab_env.core.schedules import Schedule, mdsee_phases

from ..index_agent import IndexAgent
from ..parts.arm import Arm
from ..parts.settings import INDEPENDENT_REWARDS
from ..search import RandomTies

_FOREVER = 2**62


@jit(checks=False)
class ExploresOnSchedule(IndexAgent):
    """Learns only while it explores, since `commit` skips the other rounds."""

    settings = INDEPENDENT_REWARDS
    lock_step = False

    def index(self, arm: Arm, t: float) -> float:
        return arm.mean

    def commit_to_best_mean(self, t: int, last_round: int) -> int:
        if self._rules_delay and t > self._committed_until + 1:
            # It has just explored, so it chooses again once those rewards have arrived.
            last_round = min(last_round, t + self._rules_delay - 1)
        self.commit(last_round)
        return self._search.best(self, t)  # type: ignore[no-any-return]


@jit(checks=False)
class MDSEE(ExploresOnSchedule):
    """mDSEE (Chang, Jafarnia-Jahromi and Jain 2021, Algorithm 2): explores on a fixed schedule.

    It is for a table with independent rewards, and needs no view of the others' actions. Phase
    λ = 1, 2, ... plays each joint arm K(λ) times in a row, and the next phase starts when the
    round's number is next a power of two. In between, each player plays its part of the joint arm
    with its own best exploration mean, and breaks ties privately at random.

    Args:
        schedule: The function K, or a number c for K(λ) = ⌈cλ⌉.
    """

    _search_class = RandomTies

    def __init__(self, rules: Rules, player: int, seed: int = 0, *, schedule: Schedule = 1) -> None:
        super().__init__(rules, player, seed)
        # mDSEE does not use the horizon, so the schedule runs on past it.
        phases = mdsee_phases(rules.joint_arms, MAX_HORIZON, schedule)
        self.starts = [*(start for start, _ in phases), _FOREVER]
        self.repeats = [min(repeats, _FOREVER // rules.joint_arms) for _, repeats in phases]
        self.phase = 0

    def choose(self, t: int) -> int:
        if t == self.starts[self.phase + 1]:
            self.phase += 1
        explored_arm = (t - self.starts[self.phase]) // self.repeats[self.phase]
        if explored_arm < len(self.statistics):
            return explored_arm
        return self.commit_to_best_mean(t, self.starts[self.phase + 1] - 1)


@jit(checks=False)
class DisCo(ExploresOnSchedule):
    """DisCo (Xu, Tekin, Zhang and van der Schaar 2015), which must be told the smallest gap.

    It is for a table with independent rewards, and needs no view of the others' actions. A sweep
    plays every joint arm once. The team starts one in round t if fewer than ζ(t) are complete.
    Otherwise each player plays its part of the joint arm with its own best exploration mean.

    † This definition was reconstructed without the paper's text.

    Args:
        min_gap: The difference Δ between the best mean and the next, or a lower bound on it, in the
            units of the rewards.
        zeta: "linear" for ζ(t) = (2.01 / Δ) ln t, as Chang et al. (2021) run it, or "squared" for
            (2.01 / Δ²) ln t, which the guarantee needs.
    """

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, min_gap: float, zeta: str = "linear"
    ) -> None:
        super().__init__(rules, player, seed)
        low, high = rules.reward_range
        inverse_gap = (high - low) / positive("min_gap", min_gap)
        squared = one_of("zeta", zeta, ("linear", "squared")) == "squared"
        self.weight = 2.01 * inverse_gap * (inverse_gap if squared else 1)
        self.sweeps, self.sweep_start = 1, 1

    def choose(self, t: int) -> int:
        if t >= self.sweep_start + len(self.statistics):
            # sweeps < ζ(t) = weight * ln t, solved for t.
            last_round = int(math.exp(min(self.sweeps / self.weight, math.log(_FOREVER))))
            if t <= last_round:
                return self.commit_to_best_mean(t, last_round)
            self.sweeps, self.sweep_start = self.sweeps + 1, t
        return t - self.sweep_start
