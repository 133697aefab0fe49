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
from .tournament import NOBODY


def adapted(margin: float, waste: float) -> float:
    """Return the next margin, or 0 if there was none. A `waste` of 1 costs as much as a renewal."""
    return max(margin * (0.5 if waste > 0.5 else 2.0), 1e-12) if margin else 0.0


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

    Attributes:
        leader: The best arm of the last search, which found its index to be `best_index`.
        rival: The highest ceiling of all other arms.
        waste: How many indices were computed in vain since the cap last moved.
    """

    def __init__(self, count: int) -> None:
        self.count, self.nodes = count, Many(Node, 2 * count)
        self.cap = self.margin = self.rival = self.best_index = 0.0
        self.leader = self.last_changed = self.waste = 0

    def best(self, rule: Any, t: int) -> int:
        now, leader = rule._level(t), self.leader
        if self.margin == 0 or now > self.cap or self.waste > self._renewal_cost():
            self._move_cap(rule, now)
        else:
            # The leader's ceiling is left stale for as long as it beats all the others'.
            stays = self.last_changed == leader
            if stays and index_of(rule, rule.statistics[leader], now) > self.rival:
                return leader
            for turn in range(1 if stays else 2):
                self._renew_one(rule, self.last_changed if turn else leader, now)
        self.leader = self._search(rule, now)
        self.rival = self._highest_but(self.leader)
        return self.leader

    def changed(self, rule: Any, number: int) -> None:
        self.last_changed = number

    def _ceiling(self, rule: Any, arm: Any, now: float, cap: float) -> float:
        ceiling: float = rule._ceiling(arm, now, cap) if arm.pulls > 0 else math.inf
        if math.isnan(ceiling):
            raise ValueError("the rule's index is NaN")
        return ceiling

    def _cap_of(self, arm: int) -> float:
        return self.cap

    def _renewal_cost(self) -> int:
        """Return what it costs to move the cap, in indices."""
        return self.count

    def _asked_in_vain(self, arm: int) -> None:
        """Take note of an arm whose index was computed, and was not the greatest."""

    def _move_cap(self, rule: Any, now: float) -> None:
        self._adapt_cap(now)
        self._renew_all(rule, now)

    def _adapt_cap(self, now: float) -> None:
        self.margin = (
            adapted(self.margin, self.waste / self._renewal_cost()) or 1e-3 * abs(now) + 1e-6
        )
        self.cap, self.waste = now + self.margin, 0

    def _highest_but(self, arm: int) -> float:
        """Return the highest ceiling of all other arms."""
        highest, number = -math.inf, self.count + arm
        while number > 1:
            highest = max(highest, self.nodes[number ^ 1].top)
            number >>= 1
        return highest

    def _renew(self, rule: Any, arm: int, now: float) -> None:
        leaf = self.nodes[self.count + arm]
        leaf.arm, leaf.rest = arm, -math.inf
        leaf.top = self._ceiling(rule, rule.statistics[arm], now, self._cap_of(arm))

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
        for arm in range(self.count):
            self._renew(rule, arm, now)
        for number in range(self.count - 1, 0, -1):
            self._merge(rule, number)

    def _search(self, rule: Any, now: float) -> int:
        best, best_index = NOBODY, -math.inf
        number, last_asked = 1, -1
        while number:
            node = self.nodes[number]
            arm, top = node.arm, node.top
            if top > best_index or (top == best_index and arm < best):
                if arm != best and arm != last_asked:
                    index = index_of(rule, rule.statistics[arm], now)
                    # An exact tie is not the margin's fault, and a renewal would not end it.
                    self.waste += last_asked >= 0 and top > index
                    last_asked = loser = arm
                    if index > best_index or (index == best_index and arm < best):
                        loser, best, best_index = best, arm, index
                    if loser != NOBODY:
                        self._asked_in_vain(loser)
                if node.rest >= best_index and number < self.count:
                    number *= 2
                    continue
            while number & 1:
                number >>= 1
            number += number > 0
        self.best_index = best_index
        return best


@jit(checks=False)
class CheckedCeilings(Ceilings):
    """The same for a user's promise, which is tested wherever that is cheap."""

    def _ceiling(self, rule: Any, arm: Any, now: float, cap: float) -> float:
        ceiling = super()._ceiling(rule, arm, now, cap)
        if arm.pulls > 0 and rule.index(arm, now) > ceiling + 1e-9 * (1 + abs(ceiling)):
            raise ValueError("the rule sets rises = True, but its index fell while an arm waited")
        return ceiling
