"""The greatest of some costly indices that all rise with one level, such as the round.

Each arm keeps a ceiling: its index at `cap`, a level somewhat above the present one. A tree holds
the highest ceilings, so only arms whose ceiling reaches the best index so far need their own
computed. Node i has children 2i and 2i + 1, and node K + a is arm a. The margin up to the cap
adapts, so that renewing all ceilings costs about as much as their slack wastes.
"""

import math
from typing import Any

from mmab_env import jit
from mmab_env.core.many import Many, same_attributes

from .scan import index_of


@jit(checks=False)
class Node:
    """The `top` ceiling below a node and its `arm`, and `rest`: the highest of any but its twins.

    Twins are arms with the same statistics, of which only the lowest can win.
    """

    def __init__(self) -> None:
        self.arm, self.top, self.rest = 0, 0.0, 0.0


@jit(checks=False)
class Ceilings:
    """The index must depend on nothing that changes but the arm and the level.

    The level may move either way, unless the index can fall and the rule has its own `_ceiling`.
    """

    def __init__(self, count: int) -> None:
        self.count, self.nodes = count, Many(Node, 2 * count)
        self.cap = self.margin = self.rival = 0.0
        self.leader = self.last_changed = self.waste = 0

    def best(self, rule: Any, t: int) -> int:
        now, leader = rule._level(t), self.leader
        if self.margin == 0 or now > self.cap or self.waste > self.count:
            self._renew_all(rule, now)
        else:
            # The leader's ceiling is left stale for as long as it beats all the others'.
            stays = self.last_changed == leader
            if stays and index_of(rule, rule.statistics[leader], now) > self.rival:
                return leader
            for turn in range(1 if stays else 2):
                self._renew_one(rule, self.last_changed if turn else leader, now)
        self.leader = self._search(rule, now)
        self.rival, number = -math.inf, self.count + self.leader
        while number > 1:
            self.rival = max(self.rival, self.nodes[number ^ 1].top)
            number >>= 1
        return self.leader

    def changed(self, rule: Any, number: int) -> None:
        self.last_changed = number

    def _ceiling(self, rule: Any, arm: Any, now: float) -> float:
        return rule._ceiling(arm, now, self.cap)  # type: ignore[no-any-return]

    def _renew(self, rule: Any, number: int, now: float) -> None:
        arm, leaf = rule.statistics[number], self.nodes[self.count + number]
        leaf.arm, leaf.rest = number, -math.inf
        leaf.top = self._ceiling(rule, arm, now) if arm.pulls > 0 else math.inf
        if math.isnan(leaf.top):
            raise ValueError("the rule's index is NaN")

    def _merge(self, rule: Any, number: int) -> None:
        left, right = self.nodes[2 * number], self.nodes[2 * number + 1]
        arm, top, other, other_top = left.arm, left.top, right.arm, right.top
        if other_top > top or (other_top == top and other < arm):
            arm, top, other, other_top = other, other_top, arm, top
        if other_top == top and same_attributes(rule.statistics[arm], rule.statistics[other]):
            other_top = -math.inf
        node = self.nodes[number]
        node.arm, node.top, node.rest = arm, top, max(other_top, max(left.rest, right.rest))

    def _renew_one(self, rule: Any, arm: int, now: float) -> None:
        self._renew(rule, arm, now)
        number = (self.count + arm) >> 1
        while number:
            self._merge(rule, number)
            number >>= 1

    def _renew_all(self, rule: Any, now: float) -> None:
        self.margin *= 0.5 if 2 * self.waste > self.count else 2.0
        self.margin = max(self.margin, 1e-12) if self.margin else 1e-3 * abs(now) + 1e-6
        self.cap, self.waste = now + self.margin, 0
        for arm in range(self.count):
            self._renew(rule, arm, now)
        for number in range(self.count - 1, 0, -1):
            self._merge(rule, number)

    def _search(self, rule: Any, now: float) -> int:
        best, best_index = self.count, -math.inf
        number, last_asked = 1, -1
        while number:
            node = self.nodes[number]
            arm, top = node.arm, node.top
            if top > best_index or (top == best_index and arm < best):
                if arm != best and arm != last_asked:
                    index = index_of(rule, rule.statistics[arm], now)
                    # An exact tie is not the margin's fault, and a renewal would not end it.
                    self.waste += last_asked >= 0 and top > index
                    last_asked = arm
                    if index > best_index or (index == best_index and arm < best):
                        best, best_index = arm, index
                if node.rest >= best_index and number < self.count:
                    number *= 2
                    continue
            while number & 1:
                number >>= 1
            number += number > 0
        return best


@jit(checks=False)
class CheckedCeilings(Ceilings):
    """The same for a user's promise, which is tested wherever that is cheap."""

    def _ceiling(self, rule: Any, arm: Any, now: float) -> float:
        ceiling = super()._ceiling(rule, arm, now)
        if rule.index(arm, now) > ceiling + 1e-9 * (1 + abs(ceiling)):
            raise ValueError("the rule sets rises = True, but its index fell while an arm waited")
        return ceiling
