"""Thompson sampling from the team's total alone. This project's own design."""

from math import sqrt

import numpy as np

from mmab_env import Rules, TeamAgent, jit
from mmab_env.core.observations import Observation
from mmab_env.core.team_agent import Arms

from ..parts.evidence import Evidence
from ..parts.memory import RememberingArm
from ..parts.settings import COMMON_REWARD
from .beliefs import JointBelief, SeparateBeliefs
from .matching import Matching
from .player import require_channels
from .ranking import write_greatest

# The prior of a mean, in shares of the channels' range.
_PRIOR_MEAN, _PRIOR_DEVIATION = 0.5, 0.3
_MOST_JOINT_CELLS = 256


@jit(checks=False)
class TotalThompson(TeamAgent):
    """This project's Thompson sampling for players who learn only the team's total on the channels.

    It is for a `Collision` bandit with a common reward and any feedback, whose means may differ by
    player. The total is a sum of unknown means plus noise. All players draw the same means from one
    Gaussian posterior, and play the best assignment for them, so they never collide and need no
    messages. An assignment is kept for a batch of rounds, which grows slowly once its means are
    well known. It has no proved regret bound.
    """

    settings = COMMON_REWARD
    lock_step = True

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        require_channels(rules, type(self).__name__)
        if not rules.common_reward and rules.players > 1:
            raise ValueError(
                f"TotalThompson needs the team's total, but under {rules.setting} each player is "
                "paid only what it earned. Use `recommended`."
            )
        self.players, self.evidence = rules.players, Evidence(rules.local[0])
        low, high = self.evidence.scale
        self.low, self.width = low, high - low
        # The unknown means are called cells. Each player has a row of them, unless all share one.
        self.row = 0 if rules.shared_means else rules.channels
        size = rules.channels + (self.players - 1) * self.row
        prior = size, self.evidence.bottom + _PRIOR_MEAN, _PRIOR_DEVIATION
        self.belief = (
            JointBelief(*prior)
            if size <= _MOST_JOINT_CELLS
            else SeparateBeliefs(*prior, self.players)
        )
        self.sampled, self.pulls = np.zeros(size), np.zeros(size)
        # The cell that each player is on, and the record of all totals.
        self.cells, self.history = np.zeros(self.players, np.int64), RememberingArm()
        self.matching = Matching(rules.channels)
        # Sampling takes time in proportion to the cells, so more of them get longer batches.
        self.shortest = 1 + size // _MOST_JOINT_CELLS
        self.batch_end, self.rounds, self.total = 0, 0, 0.0
        # A ring that says which of the rounds whose totals are awaited end a batch.
        self.ends_batch = np.zeros(rules.delay + 1, np.bool_)
        # `learn` is given the assignment that this player chose, which is one for a whole batch.
        self._reads_actions, self.paid_cells = False, np.zeros(self.players, np.int64)

    def choose(self, t: int, arms: Arms) -> None:
        if t > self.batch_end:
            self.belief.sample(self.shared, self.sampled)
            if self.row:
                self.matching.solve(self.sampled.reshape((self.players, self.row)))
                for player in range(self.players):
                    self.cells[player] = player * self.row + self.matching.channel_of[player]
            else:
                write_greatest(self.sampled, self.cells)
            extra = sqrt(t) / 4
            for player in range(self.players):
                extra = min(extra, self.pulls[self.cells[player]] / 8)
            self.batch_end += self.shortest + int(extra)
        self.ends_batch[t % len(self.ends_batch)] = t == self.batch_end
        for player in range(self.players):
            arms[player] = self.cells[player] - player * self.row

    def learn(self, t: int, arms: Arms, reward: float, feedback: Observation) -> None:
        total = (reward - self.players * self.low) / self.width
        self.history.remember(self.evidence, total / self.players)
        self.history.record(total / self.players)
        self.rounds, self.total = self.rounds + 1, self.total + total
        if self.ends_batch[t % len(self.ends_batch)]:
            for player in range(self.players):
                self.paid_cells[player] = player * self.row + arms[player]
            samples = self.rounds * self.history.worth(self.evidence)
            noise = self.players * self.variance(t) / samples
            self.belief.update(self.paid_cells, self.total / self.rounds, noise)
            for cell in self.paid_cells:
                self.pulls[cell] += self.rounds
            self.rounds, self.total = 0, 0.0

    def variance(self, t: int) -> float:
        """Return a bound on the variance of one draw. The floor stands for rounding errors."""
        declared = max(self.evidence.variance, 1e-20)
        if self.evidence.gaussian:
            return declared
        smoothed = (self.history.total + 1) / (t + 2)
        return min(declared, smoothed * (1 - smoothed))
