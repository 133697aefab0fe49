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
        self._blocks = list(zip(self.starts, arms, strict=True))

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

    def actions(self, observation: Observation) -> list[int | None]:
        """Return each player's last arm, or None where it is hidden."""
        return [
            slot - start - 1 if slot > start else None
            for slot, start in zip(self._hot_slots(observation), self.starts, strict=True)
        ]

    def joint_arm(self, observation: Observation) -> int | None:
        """Return the number of the last joint arm, or None if any part of it is hidden."""
        slots = iter(self._hot_slots(observation))
        joint_arm = 0
        for start, count in self._blocks:
            arm = next(slots) - start - 1
            if not 0 <= arm < count:
                return None
            joint_arm = joint_arm * count + arm
        return joint_arm

    def _hot_slots(self, observation: Observation) -> list[int]:
        observation = np.asarray(observation)
        slots: list[int] = observation.nonzero()[0].tolist()
        if slots and slots[-1] == self.reward_slot:
            slots.pop()
        if len(slots) != len(self.arms) or len(observation) != self.size:
            raise ValueError(
                f"observation must have {self.size} entries, with a one-hot block per player"
            )
        return slots
