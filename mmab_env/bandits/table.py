"""The model of one table: each joint arm has a reward law of its own."""

from typing import Any

from ..core.declarations import jit
from ..core.rules import Rules
from .joint_actions import Numbered
from .law import Laws, joined
from .stack import Stack


@jit(checks=False)
class Table(Numbered, Laws):
    """The laws and gaps of one instance that all copies play, or of one instance for each copy.

    A common reward is one draw from the joint arm's law. Independent rewards are one draw for
    each player, who then has Markov chains of its own.
    """

    def __init__(self, instances: Stack, rules: Rules, copies: int) -> None:
        self.draws = self.signals = rules.rewards_per_round
        Numbered.__init__(self, rules)
        Laws.__init__(self, instances.laws(), rules.joint_arms, copies * self.draws)
        self.paid, self.one_view = list(rules.draw_of), self.draws == 1
        self.gaps = joined([instances.gaps()])
        self.stride = self.cells if len(instances) > 1 else 0

    def pay(self, copy: int, joint: int, noise: Any, at: int, signals: Any, seen: bool) -> float:
        first, draw = copy * self.stride, 0
        # Chains move even when nobody looks at their rewards.
        while seen or self.markovian:
            signals[draw] = self.draw(first, joint, copy * self.draws + draw, noise[at + draw])
            draw += 1
            if draw == self.draws:
                break
        return self.gaps[first + joint]  # type: ignore[no-any-return]

    def pay_one_draw(self, copy: int, joint: int, noise: float, signals: Any) -> float:
        """Do as `pay` does if a round has one draw, without its loop."""
        first = copy * self.stride
        signals[0] = self.draw(first, joint, copy, noise)
        return self.gaps[first + joint]  # type: ignore[no-any-return]
