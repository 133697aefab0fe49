"""A round whose rewards and actions arrive late, or whose actions may be misread."""

import math
from array import array
from typing import Any

import numpy as np

from .declarations import jit
from .observations import Observation
from .round import Exposure, Model, Round
from .rules import Rules
from .seeding import MISREAD, Words, generators_of


@jit(checks=False)
class LateRound(Round):
    """`signals` are those that arrive in the last round, which were paid `delay` rounds before."""

    def __init__(self, model: Model, exposure: Exposure, rules: Rules, copies: int) -> None:
        super().__init__(model, exposure)
        self.delay, self.misread = rules.delay, rules.setting.misread
        self.draws_for_itself |= self.misread > 0
        self.counts = list(rules.arms)
        self.width = 1 if model.numbered else rules.players
        # Each copy has two rings, which it goes round together.
        self.places = array("q", [0]) * copies
        self.signals_on_the_way = array("d", [0]) * (copies * (self.delay + 1) * model.signals)
        self.joints_on_the_way = array("q", [-1]) * (copies * (self.delay + 1) * self.width)
        self.copy, self.arriving, self.is_read = 0, 0, False
        # The others' arms as each player reads them, or as all do. None has arrived at -1.
        self.own_rows = int(self.misread > 0)
        self.arms_read = [
            [-1] * rules.players for _ in range(rules.players if self.own_rows else 1)
        ]
        self.arms_arrived = [-1] * rules.players
        self.rngs = generators_of(np.zeros(1, np.uint64), MISREAD)
        self.until_misread = array("q", [0]) * copies
        # The whole part of an exponential number with this mean is geometric.
        self.mean_wait = -1 / math.log1p(-self.misread) if 0 < self.misread < 1 else 0.0

    def seed(self, keys: Words) -> None:
        super().seed(keys)
        if self.misread:
            self.rngs = generators_of(keys, MISREAD)
            self.until_misread = array("q", map(self._right_readings, self.rngs))

    def is_prompt(self) -> bool:
        return self.delay == 0

    def play(self, copy: int, joint: Any, noise: Any, at: int, seen: bool) -> float:
        signals, count = self.signals, len(self.signals)
        gap = self.model.pay(copy, joint, noise, at, signals, True)
        first, place = copy * (self.delay + 1), self.places[copy]
        self.places[copy] = oldest = 0 if place == self.delay else place + 1
        self.model.write(joint, self.joints_on_the_way, (first + place) * self.width)
        for signal in range(count):
            self.signals_on_the_way[(first + place) * count + signal] = signals[signal]
            signals[signal] = self.signals_on_the_way[(first + oldest) * count + signal]
        self.copy, self.arriving, self.is_read = copy, (first + oldest) * self.width, False
        return gap

    def arrived(self, joint: int) -> int:
        return max(self.joints_on_the_way[self.arriving], 0)

    def mark(self, observation: Observation, player: int, actions: Any, value: float) -> None:
        if not self.is_read:
            self._read()
        # A player's own action is neither late nor misread.
        arms = self.arms_read[player * self.own_rows]
        late, arms[player] = arms[player], actions[player]
        self.exposure.mark(observation, player, arms, value)
        arms[player] = late

    def _read(self) -> None:
        """Misread for all players at once, so that the order in which they look does not matter."""
        self.is_read, arrived = True, self.arms_arrived
        # Signed division is slow, and a joint arm's number fits in 32 bits.
        rest = np.uint32(max(self.joints_on_the_way[self.arriving], 0))
        for other in range(len(arrived) - 1, -1, -1):
            arrived[other] = self.joints_on_the_way[self.arriving + other * (self.width > 1)]
            if self.width == 1 and arrived[other] >= 0:
                count = np.uint32(self.counts[other])
                arrived[other], rest = int(rest % count), np.uint32(rest // count)
        for player in range(len(self.arms_read)):
            read = self.arms_read[player]
            for other in range(len(arrived)):
                read[other] = arrived[other]
                if self.own_rows and player != other and self.exposure.sees(player, other):
                    self.until_misread[self.copy] -= 1
                    if self.until_misread[self.copy] < 0:
                        self._misread(read, other)

    def _misread(self, read: list[int], other: int) -> None:
        rng = self.rngs[self.copy]
        if read[other] >= 0:
            read[other] = int(rng.random() * self.counts[other])
        self.until_misread[self.copy] = self._right_readings(rng)

    def _right_readings(self, rng: np.random.Generator) -> int:
        """Draw how many actions are read rightly before the next one is misread."""
        return int(min(rng.exponential() * self.mean_wait, 2.0**62))
