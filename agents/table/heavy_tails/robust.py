"""The three learners of Feng, Parada, Jiang, Yi and Chang (2026), one for each asymmetry."""

from math import ceil, inf, log

from mmab_env import Rules, jit
from mmab_env.core.checks import one_of, positive
from mmab_env.core.rules import MAX_HORIZON

from ...index_agent import IndexAgent
from ...parts.arm import Arm
from ...search import Ceilings
from ..explore_then_commit import ExploresOnSchedule
from ..intervals import ActiveArm, EliminatesBySignals
from .truncation import Truncation


@jit(checks=False)
class MRUCB(IndexAgent):
    """mRUCB-A (Feng, Parada, Jiang, Yi and Chang 2026, Algorithm 1): `MUCB` for heavy tails.

    It is for a table with a common reward. The team plays every joint arm once, and then the one
    with the greatest truncated mean + radius. It takes ε and v from `rules.heavy_tails`, and T is
    the horizon. In the truncated mean, an arm's s-th reward counts as 0 if its size exceeds (v
    s / (γ ln T))^(1/(1+ε)). The radius is v^(1/(1+ε)) (c γ ln T / pulls)^(ε/(1+ε)).

    Args:
        c: The constant c of the radius.
        gamma: The constant γ of the radius and the truncation.
    """

    assumes_light_tails = False
    _search_class = Ceilings

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, c: float = 1.0, gamma: float = 2.0
    ) -> None:
        super().__init__(rules, player, seed)
        self.truncation = Truncation(rules, c, gamma)

    def index(self, arm: Arm, t: float) -> float:
        return arm.mean + self.truncation.radius(arm.pulls)

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        self.truncation.record(self.statistics[joint_arm], reward, self.truncation.log_horizon)
        self._search.changed(self, joint_arm)


@jit(checks=False)
class MRUCBIntervals(EliminatesBySignals):
    """mRUCB-Intervals (Feng et al. 2026, Algorithm 2): `MUCBIntervals` for heavy tails.

    It is for a table whose players see each other's actions, but get independent rewards. Its
    intervals are the truncated mean ± the radius of `MRUCB`. A dropped joint arm can still beat
    others until the cycle ends. The last one is never dropped, though the paper's rule could drop
    all.

    Args:
        c: The constant c of the radius.
        gamma: The constant γ of the radius and the truncation.
    """

    assumes_light_tails = False

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, c: float = 1.0, gamma: float = 2.0
    ) -> None:
        super().__init__(rules, player, seed)
        self.truncation = Truncation(rules, c, gamma)
        self.pending, self.pending_count = [0] * rules.joint_arms, 0

    def record(self, arm: ActiveArm, reward: float) -> tuple[float, float]:
        self.truncation.record(arm, reward, self.truncation.log_horizon)
        radius = self.truncation.radius(arm.pulls)
        return arm.mean - radius, arm.mean + radius

    def withdraw(self, joint_arm: int) -> None:
        self.pending[self.pending_count] = joint_arm
        self.pending_count += 1

    def end_cycle(self) -> None:
        for place in range(self.pending_count):
            self.lower_ends.set(self.pending[place], -inf)
        self.pending_count = 0


@jit(checks=False)
class MHTDSEE(ExploresOnSchedule):
    """mHT-DSEE (Feng et al. 2026, Algorithm 3): explores on a fixed schedule, under heavy tails.

    It is for a table with independent rewards, and needs no view of the others' actions. In round t
    the team explores the next of the K joint arms if fewer than K ⌈w(t) ln t⌉ rounds have explored.
    Otherwise each player plays its part of the joint arm with its own greatest `MRUCB` index. All
    radii are equal then, so the truncated means decide, and the paper's c has no effect.

    Args:
        schedule: A number a, for w(t) = ⌈a ln t⌉.
        gamma: The constant γ of the truncation, as for `MRUCB`.
        truncation: "round" truncates the reward of round t with ln t, which needs no horizon, as
            the paper says of this learner. "horizon" uses ln T, as its equation 3 does.
    """

    assumes_light_tails = False

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        schedule: float = 1.0,
        gamma: float = 2.0,
        truncation: str = "round",
    ) -> None:
        super().__init__(rules, player, seed)
        self.schedule, self.explored = positive("schedule", schedule, 1e12), 0
        self.by_horizon = one_of("truncation", truncation, ("round", "horizon")) == "horizon"
        self.truncation = Truncation(rules, 1.0, gamma)

    def sweeps_due(self, t: int) -> int:
        return ceil(ceil(self.schedule * log(t)) * log(t))

    def choose(self, t: int) -> int:
        sweeps, next_arm = divmod(self.explored, len(self.statistics))
        if sweeps < self.sweeps_due(t):
            self.explored += 1
            return next_arm
        return self.commit_to_best_mean(t, self._last_round_with(sweeps, t))

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        log_rounds = self.truncation.log_horizon if self.by_horizon else log(t)
        self.truncation.record(self.statistics[joint_arm], reward, log_rounds)

    def _last_round_with(self, sweeps: int, t: int) -> int:
        """Return the last round, from `t` on, in which no more than these sweeps are due."""
        too_late = max(t, MAX_HORIZON) + 1
        while too_late - t > 1:
            middle = min(2 * t, (t + too_late) // 2)
            if self.sweeps_due(middle) <= sweeps:
                t = middle
            else:
                too_late = middle
        return t
