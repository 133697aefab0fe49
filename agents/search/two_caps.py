"""`Ceilings` for a crowd of arms, where only the contenders' ceilings are renewed often.

Where thousands of arms have nearly the same index, one margin cannot serve: a wide one lets them
all reach the best index, and a narrow one must be renewed for all of them too often. So an arm's
ceiling is for a far cap, until a search asks it in vain and so makes it a contender.
"""

import math
from typing import Any

import numpy as np

from mmab_env import jit

from .ceilings import Ceilings, adapted

# Renewing one ceiling and its path to the root takes about as long as so many wasted indices.
_PATH = 3
# The sum of the costs is least when the contenders take about so many renewals of all arms.
_SHARE = 2


@jit(checks=False)
class TwoCaps(Ceilings):
    """It asks no more of the index than `Ceilings` does.

    Attributes:
        contenders: The first `listed` are the contenders, and the first `renewed` of those have
            their ceilings for the near cap.
        work: What the contenders have cost since the far cap last moved, in indices.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.contenders, self.contends = np.zeros(count, np.int64), np.zeros(count, np.bool_)
        self.far_cap = self.far_margin = 0.0
        self.listed = self.renewed = self.work = 0

    def _cap_of(self, arm: int) -> float:
        return self.cap if self.contends[arm] else self.far_cap

    def _renewal_cost(self) -> int:
        return _PATH * self.listed + 8

    def _asked_in_vain(self, arm: int) -> None:
        if not self.contends[arm]:
            self.contends[arm], self.contenders[self.listed] = True, arm
            self.listed += 1

    def _search(self, rule: Any, now: float) -> int:
        best = super()._search(rule, now)
        if self._renewal_cost() > self.count:
            # The far cap is far too loose, and starting again is cheaper than so many contenders.
            self.far_margin, self.far_cap, self.cap = self.far_margin / 16, -math.inf, -math.inf
        else:
            self._renew_contenders(rule, now)
        return best

    def _renew_contenders(self, rule: Any, now: float) -> None:
        while self.renewed < self.listed:
            arm = self.contenders[self.renewed]
            self._renew(rule, arm, now)
            self.renewed += 1
            number = (self.count + arm) >> 1
            while number:
                node = self.nodes[number]
                before = node.arm, node.top, node.rest
                self._merge(rule, number)
                # Above a node that stays as it was, all do.
                number = 0 if before == (node.arm, node.top, node.rest) else number >> 1

    def _move_cap(self, rule: Any, now: float) -> None:
        self.work += self.waste + self._renewal_cost()
        self._adapt_cap(now)
        self.renewed = 0
        excess = self.work / (_SHARE * self.count)
        if self.far_margin == 0 or now > self.far_cap or excess > 1:
            self.far_margin = adapted(self.far_margin, excess) or 0.1 * abs(now) + 1e-4
            self.far_cap, self.listed, self.work = now + self.far_margin, 0, 0
            self.contends[:] = False
            self._renew_all(rule, now)
        else:
            # Their statistics may have changed, and they need not be contenders.
            self._renew_one(rule, self.leader, now)
            self._renew_one(rule, self.last_changed, now)
        self.cap, self.margin = min(self.cap, self.far_cap), min(self.margin, self.far_margin)
        self._renew_contenders(rule, now)
