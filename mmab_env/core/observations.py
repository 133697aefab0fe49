"""The layout of an observation.

It has one block per player, one-hot for that player's last action: slot 0 means "hidden or
none yet" and slot a + 1 means arm a. The observer's own last reward comes at the end.
"""

import functools
import itertools

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

Observation = NDArray[np.float32]
Decoded = tuple[tuple[int | None, ...], int | None]

_LONGEST_REMEMBERED = 256


class Layout:
    """Where things stand in the observations of players with these arm counts."""

    def __init__(self, arms: tuple[int, ...]) -> None:
        self.arms = arms
        *self.starts, self.reward_slot = itertools.accumulate(
            (count + 1 for count in arms), initial=0
        )
        self.size = self.reward_slot + 1
        self._blank = np.zeros(self.size, np.float32)
        self._blank[self.starts] = 1

    @staticmethod
    @functools.lru_cache(maxsize=16)
    def of(arms: tuple[int, ...]) -> "Layout":
        return Layout(arms)

    def blank(self) -> Observation:
        """Return the observation before the first round."""
        return self._blank.copy()

    def states(self, actions: NDArray[np.int64]) -> Observation:
        """Return the one-hot blocks of each row of `actions`, in which -1 means none yet."""
        states = np.zeros((len(actions), self.reward_slot), np.float32)
        states[np.arange(len(actions))[:, None], actions + 1 + self.starts] = 1
        return states

    def space(self, reward_bounds: tuple[float, float]) -> Box:
        low, high = np.zeros(self.size, np.float32), np.ones(self.size, np.float32)
        low[-1], high[-1] = reward_bounds
        return Box(low, high, dtype=np.float32)

    def decode(self, observation: Observation) -> Decoded:
        slots = observation[:-1].nonzero()[0].tolist()
        if len(slots) != len(self.arms) or len(observation) != self.size:
            raise ValueError(
                f"observation must have {self.size} entries, with a one-hot block per player"
            )
        actions, joint_arm = [], 0
        for slot, start, count in zip(slots, self.starts, self.arms, strict=True):
            actions.append(arm if 0 <= (arm := slot - start - 1) < count else None)
            joint_arm = joint_arm * count + arm
        return tuple(actions), None if None in actions else joint_arm


def decoded(arms: tuple[int, ...], observation: Observation) -> Decoded:
    """Return each player's last arm and the joint arm's number, with None for what is hidden."""
    observation = np.asarray(observation, np.float32)
    if len(observation) > _LONGEST_REMEMBERED:
        return Layout.of(arms).decode(observation)
    return _remembered(arms, observation.tobytes()[:-4])


@functools.lru_cache(maxsize=4096)
def _remembered(arms: tuple[int, ...], blocks: bytes) -> Decoded:
    return Layout.of(arms).decode(np.frombuffer(blocks + bytes(4), np.float32))
