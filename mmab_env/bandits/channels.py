"""The model of shared channels: players who pick the same one collide, and earn nothing."""

from typing import Any

import numpy as np

from ..core.declarations import jit
from ..core.rules import Rules
from .base import ROUNDING
from .joint_actions import PerPlayer
from .law import Laws, joined
from .stack import Stack

# Each player's signals. The team's total comes after those of all players.
DRAW, COLLIDED, EARNED, _EACH = range(4)
SHOWN = {"sensing": (DRAW, COLLIDED), "collision": (COLLIDED,), "reward": ()}


@jit(checks=False)
class Channels(PerPlayer):
    """Collision bandits of one form: one that all copies play, or one for each copy.

    With shared means, a channel is drawn once a round, and all who are on it sense that draw.
    Otherwise each player has draws and chains of its own.
    """

    def __init__(self, instances: Stack, rules: Rules, copies: int) -> None:
        super().__init__(rules)
        self.draws, self.signals = self.players, _EACH * self.players + 1
        firsts = range(0, _EACH * self.players, _EACH)
        self.paid = [self.signals - 1 if rules.common_reward else x + EARNED for x in firsts]
        seen = np.array(SHOWN[rules.feedback], np.int64)
        self.shown = [first + seen for first in firsts] if len(seen) else [seen] * self.players
        self.one_view = self.players == 1 or (rules.common_reward and not len(seen))

        self.fresh, self.row = len(instances) > 1, 0 if rules.shared_means else rules.channels
        self.laws = Laws(instances.laws(), instances[0].means.size, copies)
        self.means = joined([instances.means()])
        self.best = joined([instances.best_means()])
        self.rounding = max(ROUNDING, self.players * 2.0**-53)
        # The first player on each channel, or -1. A round leaves it as it found it.
        self.holder = [-1] * rules.channels

    def pay(self, copy: int, joint: Any, noise: Any, at: int, signals: Any, seen: bool) -> float:
        first, holder = copy * self.fresh * self.laws.cells, self.holder
        for player in range(self.players):
            channel, own = joint[player], _EACH * player
            other = holder[channel]
            if other < 0 or self.row:
                cell = player * self.row + channel
                signals[own + DRAW] = self.laws.draw(first, cell, copy, noise[at + player])
            else:
                signals[own + DRAW] = signals[_EACH * other + DRAW]
            if other < 0:
                holder[channel], signals[own + COLLIDED] = player, 0.0
            else:
                signals[own + COLLIDED] = signals[_EACH * other + COLLIDED] = 1.0
        total = mean = 0.0
        for player in range(self.players):
            channel, own = joint[player], _EACH * player
            holder[channel], signals[own + EARNED] = -1, 0.0
            if not signals[own + COLLIDED]:
                signals[own + EARNED] = signals[own + DRAW]
                total += signals[own + DRAW]
                mean += self.means[first + player * self.row + channel]
        signals[_EACH * self.players] = total
        best: float = self.best[copy * self.fresh]
        return best - mean if best - mean > self.rounding * best else 0.0
