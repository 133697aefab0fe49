"""What the compiled loop writes down.

It calls `start(run)` before the first round of a run and `record(run, t, joint, gap, game)` after
each. Everything but regret and pulls is worked out from a log, outside the loop, so that a new
metric needs no new machine code for each learner.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...bandits import Bandit
from ...core.checks import Floats
from ...core.declarations import jit
from ...core.round import Round
from ...core.rules import Rules
from ..result import Counts

# How much a log tells.
CHANGES, EARNINGS, EVERY_ROUND = range(3)


class Block(NamedTuple):
    """The log of some rounds, after `played` of them, in so many `runs` from the row `first` on.

    The arrays have a row for each entry, run after run. There is an entry for each round, or else
    for the checkpoints and for the rounds in which the joint action or its gap changes.

    Attributes:
        joints: What the model's `write` gives.
        rewards: Each of the round's draws as it arrived, if there is an entry for each round.
        earned: The sum of all those rewards since the run began.
    """

    first: int
    runs: int
    played: int
    rounds: Counts
    joints: Counts
    rewards: Floats
    earned: Floats
    gaps: Floats

    def of_each_player(self, rules: Rules, rows: slice = slice(None)) -> tuple[Counts, Floats]:
        """Return the arms and the rewards, indexed by entry and player."""
        rewards = self.rewards[rows].take(rules.draw_of, axis=1)
        return arms_in(self.joints[rows], rules), rewards


def joint_width(bandit: Bandit) -> int:
    return len(bandit.arms) if bandit.by_player else 1


def arms_in(joints: Counts, rules: Rules) -> Counts:
    """Turn what a model wrote along the last axis into each player's arm."""
    if joints.shape[-1] == rules.players:
        return joints.copy()
    if rules.joint_arms < len(joints):
        # Looking them up is quicker than dividing.
        return arms_in(np.arange(rules.joint_arms)[:, None], rules).take(joints[:, 0], axis=0)
    arms: Counts = joints // np.array(rules.strides) % rules.arms
    return arms


@jit(checks=False)
class RegretAndPulls:
    """Each run's regret at the checkpoints, how often it played what, and how it ended."""

    def __init__(self, runs: int, checkpoints: Counts, bandit: Bandit) -> None:
        self.checkpoints, self.width = checkpoints, joint_width(bandit)
        self.regret = np.empty((runs, len(checkpoints)))
        self.pulls = np.zeros((runs, math.prod(bandit.pulls_shape)), np.int64)
        self.last_joints, self.last_gaps = np.zeros(runs * self.width, np.int64), np.zeros(runs)
        self.total, self.reached, self.due = 0.0, 0, 0

    def needs_rewards(self) -> bool:
        """Return whether rewards must be drawn even in rounds in which no player looks at them."""
        return False

    def start(self, run: int) -> None:
        self.total, self.reached, self.due = 0.0, 0, self.checkpoints[0]

    def record(self, run: int, t: int, joint: Any, gap: float, game: Round) -> None:
        game.model.count(joint, self.pulls[run])
        self.total += gap
        if t == self.due:
            self.regret[run, self.reached], self.last_gaps[run] = self.total, gap
            game.model.write(joint, self.last_joints, run * self.width)
            self.reached += 1
            self.due = self.checkpoints[min(self.reached, len(self.checkpoints) - 1)]


@jit(checks=False)
class WithLog(RegretAndPulls):
    """It also keeps a log, with `room` for so many rounds between two calls of `take`."""

    def __init__(
        self, runs: int, checkpoints: Counts, bandit: Bandit, rules: Rules, room: int, detail: int
    ) -> None:
        super().__init__(runs, checkpoints, bandit)
        self.each, self.detail, self.sum = rules.rewards_per_round, detail, 0.0
        self.drawers, self.last_gap = list(rules.drawers), 0.0
        self.entries, self.rounds = np.zeros(1, np.int64), np.empty(room, np.int64)
        self.joints = np.empty(room * self.width, np.int64)
        self.rewards, self.earned, self.gaps = map(np.empty, (room * self.each, room, room))

    def needs_rewards(self) -> bool:
        return self.detail >= EARNINGS

    def start(self, run: int) -> None:
        super().start(run)
        self.sum, self.last_joints[run * self.width] = 0.0, -1

    def record(self, run: int, t: int, joint: Any, gap: float, game: Round) -> None:
        model, last = game.model, run * self.width
        is_entry = t == self.due or self.detail == EVERY_ROUND
        is_entry |= gap != self.last_gap
        is_entry |= not model.is_written(joint, self.last_joints, last)
        super().record(run, t, joint, gap, game)
        if self.detail >= EARNINGS:
            draw, total = 1, game.reward(0)
            while draw < self.each:
                draw, total = draw + 1, total + game.reward(self.drawers[draw])
            self.sum += total
        if is_entry:
            entry = self.entries[0]
            self.entries[0], self.rounds[entry] = entry + 1, t
            self.earned[entry], self.gaps[entry], self.last_gap = self.sum, gap, gap
            model.write(joint, self.joints, entry * self.width)
            model.write(joint, self.last_joints, last)
            if self.detail == EVERY_ROUND:
                for draw in range(self.each):
                    self.rewards[entry * self.each + draw] = game.reward(self.drawers[draw])

    def take(self, first: int, runs: int, played: int) -> Block:
        """Return the log, which is good until the next round is recorded, and start it afresh."""
        count, self.entries[0] = int(self.entries[0]), 0
        joints, rewards = self.joints.reshape(-1, self.width), self.rewards.reshape(-1, self.each)
        arrays = self.rounds, joints, rewards, self.earned, self.gaps
        return Block(first, runs, played, *(array[:count] for array in arrays))  # type: ignore[arg-type]
