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
class Poll:
    """How far one tally has come. Only `remainder` is private.

    Attributes:
        step: What a raised hand declares, or 0 while no tally runs.
        declared: The speakers' average so far.
    """

    def __init__(self) -> None:
        self.start(0, 0.0, 0.0)

    def start(self, base: int, value: float, step: float) -> None:
        self.base, self.remainder, self.step, self.declared = base, value, step, 0.0


@jit(checks=False)
class Tally:
    """One player's side of the protocol.

    Attributes:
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

    def speak(self, poll: Poll, statistics: Any) -> int:
        """Return `base`, or to raise a hand, the neighbour with the best public `mean`."""
        own, best = poll.base // self.stride % self.count, poll.base
        if self._raises_hand(poll):
            for shift in range(1, min(self.count, _CANDIDATES + 1)):
                neighbour = poll.base + ((own + shift) % self.count - own) * self.stride
                if shift == 1 or statistics[neighbour].mean > statistics[best].mean:
                    best = neighbour
        return best

    def listen(self, poll: Poll, played: int) -> bool:
        """Take in one round. Return whether `declared` is now complete."""
        if played == poll.base:
            poll.step = -poll.step if poll.step > 0 else 0.0
            return poll.step == 0
        if self._raises_hand(poll):
            poll.remainder -= poll.step
        hands, base = 0, poll.base
        for count in self.hand_arms:
            hands += played % count != base % count
            played, base = played // count, base // count
        poll.declared += hands * poll.step / self.speakers
        return False

    def _raises_hand(self, poll: Poll) -> bool:
        return self.speaks and poll.remainder / poll.step > 0.5
