"""The search for an index of the form mean + level(t) / sqrt(pulls), as UCB's is.

Each arm's index is then a line in the level, which is the index of an arm with one pull and a mean
of 0. The level must be concave in t and never fall.
"""

import math
from typing import Any

from mmab_env import jit

from ..parts.arm import Arm
from .scan import RandomTies
from .tournament import Tournament

_FEW = 32


class Lines:
    def __new__(cls, count: int) -> Any:
        return FewLines(count) if count <= _FEW else ManyLines(count)


def _unit_arm() -> Arm:
    arm = Arm()
    arm.record(0.0)
    return arm


@jit(checks=False)
class LinesWithRandomTies(RandomTies):
    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.unit = _unit_arm()

    def _level(self, rule: Any, t: int) -> float:
        return rule.index(self.unit, float(t))  # type: ignore[no-any-return]

    def _index(self, rule: Any, arm: Arm, level: float) -> float:
        return arm.mean + 1 / math.sqrt(arm.pulls) * level if arm.pulls > 0 else math.inf


@jit(checks=False)
class ManyLines:
    def __init__(self, count: int) -> None:
        self.unit, self.lines, self.last_changed = _unit_arm(), Tournament(count), 0
        self.started = False

    def best(self, rule: Any, t: int) -> int:
        level, lines = rule.index(self.unit, float(t)), self.lines
        if not self.started:
            self.started = True
            for number in range(lines.count):
                if rule.statistics[number].pulls == 0:
                    lines.place(number, math.inf, 0.0)
            lines.build(level)
        lines.replay(self.last_changed, level)
        return lines.winner(level).arm

    def changed(self, rule: Any, number: int) -> None:
        arm = rule.statistics[number]
        self.lines.place(number, arm.mean, 1 / math.sqrt(arm.pulls))
        self.last_changed = number


@jit(checks=False)
class FewLines:
    """A few lines are cheap to scan, and most rounds need not even do that, or compute the level.

    Within a short window of rounds the level is nearly linear in the round. A comparison with one
    chord, which stays above all the other lines, then shows that the leader still leads.
    """

    def __init__(self, count: int) -> None:
        self.unit, self.heights, self.slopes = _unit_arm(), [math.inf] * count, [0.0] * count
        self.window_start = self.window_end = self.leader = self.last_changed = 0
        self.step = self.low = self.rise = self.sag = self.rival = self.rival_rise = 0.0
        self.ignores_twins = False

    def best(self, rule: Any, t: int) -> int:
        if t <= self.window_end:
            along = (t - self.window_start) * self.step
            level, leader = self.low + along * self.rise, self.leader
            if self.last_changed != leader:
                self._raise_chord(self.heights[self.last_changed], self.slopes[self.last_changed])
            elif self.ignores_twins:
                self.rival = math.inf
            rival = self.rival + along * self.rival_rise
            if self.heights[leader] + self.slopes[leader] * level > rival:
                return leader
            if self._elect(level) > self.rival + along * self.rival_rise:
                return self.leader
        level = rule.index(self.unit, float(t))
        if t > self.window_end:
            half = 2 + (t >> 12)
            self.window_start, self.window_end, self.step = t, t + 2 * half, 0.5 / half
            self.low, self.rise = level, rule.index(self.unit, float(self.window_end)) - level
            # A concave curve is nowhere more than twice as far above its chord as at the middle.
            self.sag = 2 * (rule.index(self.unit, float(t + half)) - level - self.rise / 2) + 1e-12
        self._elect(level)
        if t > self.window_start:
            self._ignore_twins()
        return self.leader

    def changed(self, rule: Any, number: int) -> None:
        arm = rule.statistics[number]
        self.heights[number], self.slopes[number] = arm.mean, 1 / math.sqrt(arm.pulls)
        self.last_changed = number

    def _ignore_twins(self) -> None:
        """Lines equal to the leader's cannot pass it until it changes, however long they tie."""
        leading = self.heights[self.leader], self.slopes[self.leader]
        self.rival, self.rival_rise, self.ignores_twins = -1e300, 0.0, True
        for number in range(len(self.heights)):
            if (self.heights[number], self.slopes[number]) != leading:
                self._raise_chord(self.heights[number], self.slopes[number])

    def _raise_chord(self, height: float, slope: float) -> None:
        first = height + slope * (self.low + self.sag) + 1e-12
        last = max(first + slope * self.rise, self.rival + self.rival_rise)
        self.rival = max(first, self.rival)
        self.rival_rise = last - self.rival

    def _elect(self, level: float) -> float:
        """Find the leader at this level and the rivals' chord, and return the leader's index."""
        heights, slopes, leader, best = self.heights, self.slopes, 0, -math.inf
        for number in range(len(heights)):
            index = heights[number] + slopes[number] * level
            if index > best:
                leader, best = number, index
        low, high = self.low + self.sag, self.low + self.rise + self.sag
        # Hiding the leader is cheaper than a branch that skips it.
        height, heights[leader] = heights[leader], -math.inf
        first = last = -1e300
        for number in range(len(heights)):
            early, late = (
                heights[number] + slopes[number] * low,
                heights[number] + slopes[number] * high,
            )
            first, last = early if early > first else first, late if late > last else last
        heights[leader], self.ignores_twins = height, False
        self.leader, self.rival, self.rival_rise = leader, first + 1e-12, last - first
        return best
