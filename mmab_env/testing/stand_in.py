"""What `check_env` plays in place of a user's game, whose state it could not tell from a leak."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core.checks import Floats
from ..core.game import Arms, Game
from ..core.rules import Rules

_PERIOD = 7


class StandIn(Game):
    """It has the arms and ranges of `rules`, pays two values, and has contexts that never react.

    Args:
        spread: How far its chances lie around one half.
        heads: If given, `heads[round, player]` decides each draw.
        mirrored: If given, it marks the contexts `[round, player]` that are to be other ones.
    """

    def __init__(
        self,
        rules: Rules,
        spread: float,
        rng: np.random.Generator,
        heads: NDArray[np.bool_] | None = None,
        mirrored: NDArray[np.bool_] | None = None,
    ) -> None:
        size, (low, high) = rules.context_size, rules.context_range
        super().__init__(
            rules.arms, rules.reward_range, context_size=size, context_range=(low, high)
        )
        self.values, self.spread, self.heads = rules.reward_range, spread, heads
        self.angles = rng.uniform(0, math.tau, rules.players).tolist()
        self.mirrored = mirrored
        self.size, self.low = size, low if math.isfinite(low) else min(high, 1) - 1
        self.width = min(high - self.low, max(abs(self.low), 1))

    def chance(self, arms: Arms) -> float:
        return 0.5 + self.spread * math.sin(math.sumprod(self.angles, arms) + self.angles[0])

    def reward(self, t: int, arms: Arms, rng: np.random.Generator) -> float:
        return self.own_reward(t, arms, 0, rng)

    def own_reward(self, t: int, arms: Arms, player: int, rng: np.random.Generator) -> float:
        if self.heads is not None:
            return self.values[int(self.heads[t - 1, player])]
        return self.values[rng.random() < self.chance(arms)]

    def gap(self, t: int, arms: Arms) -> float:
        return 0.5 + self.spread - self.chance(arms)


class StandInWithContexts(StandIn):
    def context(self, t: int, player: int) -> Floats:
        shares = (1 + (np.arange(self.size) + t + player) % _PERIOD) / (2 * _PERIOD + 2)
        is_mirrored = self.mirrored is not None and self.mirrored[t - 1, player]
        return self.low + self.width * (1 - shares if is_mirrored else shares)
