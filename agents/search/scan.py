"""The searches that assume nothing: one index per arm, every round."""

import math
from typing import Any

from mmab_env import jit
from mmab_env.compiled import draws


def index_of(rule: Any, arm: Any, level: float) -> float:
    index: float = rule.index(arm, level) if arm.pulls > 0 else math.inf
    if math.isnan(index):
        raise ValueError("the rule's index is NaN")
    return index


@jit(checks=False)
class Scan:
    """Asks the arms in order."""

    def __init__(self, count: int) -> None:
        self.count = count

    def best(self, rule: Any, t: int) -> int:
        best, best_index, level = 0, -math.inf, rule._level(t)
        for number in range(self.count):
            index = index_of(rule, rule.statistics[number], level)
            if index > best_index:
                best, best_index = number, index
        return best

    def changed(self, rule: Any, number: int) -> None:
        """There is nothing to keep up to date."""


@jit(checks=False)
class RandomTies(Scan):
    """Breaks ties with the player's private stream instead."""

    def best(self, rule: Any, t: int) -> int:
        best, best_index, ties, level = 0, -math.inf, 0, self._level(rule, t)
        for number in range(self.count):
            index = self._index(rule, rule.statistics[number], level)
            if index > best_index:
                best, best_index, ties = number, index, 1
            elif index == best_index:
                ties += 1
                if draws.below(rule.private, ties) == 0:
                    best = number
        return best

    def _level(self, rule: Any, t: int) -> float:
        return rule._level(t)  # type: ignore[no-any-return]

    def _index(self, rule: Any, arm: Any, level: float) -> float:
        return index_of(rule, arm, level)
