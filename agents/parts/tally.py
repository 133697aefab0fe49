"""Players who see each other's actions add up one private number each.

The team plays a joint arm `base`. A player raises its hand by playing any other arm of its own,
so silence costs nothing when `base` is the best. In each round, every player with more than half
a step left to declare raises its hand, which declares one step. After a silent round the same is
done for negative steps, and a second silent round ends the tally.
"""

from typing import Any

from mmab_env import Rules, jit

from .settings import voices

# A player looks at no more than this many of its arms for a cheap way to raise its hand.
_CANDIDATES = 16


@jit(checks=False)
class Tally:
    """One player's side of the protocol. Only `remainder` is private.

    Attributes:
        step: What a raised hand declares, or 0 while no tally runs.
        declared: The speakers' average so far.
        speakers: How many declare a number. If only some players share a draw, one speaks for it.
    """

    def __init__(self, rules: Rules, player: int) -> None:
        # A player with one arm has no hand to raise.
        self.hand_arms = [count for count in reversed(rules.arms) if count > 1] or [1]
        speakers = voices(rules)
        if rules.common_reward:
            speakers = [other for other, count in enumerate(rules.arms) if count > 1]
        self.speakers, self.speaks = max(1, len(speakers)), player in speakers
        self.stride, self.count = rules.strides[player], rules.arms[player]
        self.start(0, 0.0, 0.0)

    def start(self, base: int, value: float, step: float) -> None:
        self.base, self.remainder, self.step, self.declared = base, value, step, 0.0

    def speak(self, statistics: Any) -> int:
        """Return `base`, or to raise a hand, the neighbour with the best public `mean`."""
        own, best = self.base // self.stride % self.count, self.base
        if self._raises_hand():
            for shift in range(1, min(self.count, _CANDIDATES + 1)):
                neighbour = self.base + ((own + shift) % self.count - own) * self.stride
                if shift == 1 or statistics[neighbour].mean > statistics[best].mean:
                    best = neighbour
        return best

    def listen(self, played: int) -> bool:
        """Take in one round. Return whether `declared` is now complete."""
        if played == self.base:
            self.step = -self.step if self.step > 0 else 0.0
            return self.step == 0
        if self._raises_hand():
            self.remainder -= self.step
        hands, base = 0, self.base
        for count in self.hand_arms:
            hands += played % count != base % count
            played, base = played // count, base // count
        self.declared += hands * self.step / self.speakers
        return False

    def _raises_hand(self) -> bool:
        return self.speaks and self.remainder / self.step > 0.5
