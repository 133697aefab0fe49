"""The layout of an observation.

It starts with blocks that are one-hot for a player's last action: slot 0 means "hidden or none
yet" and slot a + 1 means arm a. Any feedback or context follows, and the observer's own last reward
comes at the end. All players' observations have one size, and what a player does not need of it
stays 0.
"""

import functools
import itertools
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

Observation = NDArray[np.float32]
Decoded = tuple[tuple[int | None, ...], int | None]

_LONGEST_REMEMBERED = 256


class Layout:
    """Where things stand in the observations of players with these arm counts.

    Args:
        own_only: Whether there is one block, the observer's, in place of one for each player.
        feedback: The most entries of feedback that any player is shown.
        context: The number of entries that show the context of the coming round.
        context_range: Their bounds.
    """

    def __init__(
        self,
        arms: tuple[int, ...],
        own_only: bool,
        feedback: int,
        context: int = 0,
        context_range: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        self.arms, self.own_only = arms, own_only
        *self.starts, self.state_size = itertools.accumulate(
            (count + 1 for count in arms), initial=0
        )
        self.feedback_start = max(arms) + 1 if own_only else self.state_size
        self.context_start, self.context_range = self.feedback_start + feedback, context_range
        self.size = self.context_start + context + 1
        self._blank = np.zeros(self.size, np.float32)
        self._blank[0 if own_only else self.starts] = 1

    @staticmethod
    @functools.lru_cache(maxsize=16)
    def of(*arguments: Any) -> Layout:
        return Layout(*arguments)

    def blank(self) -> Observation:
        """Return the observation before the first round."""
        return self._blank.copy()

    def state(self, actions: list[int]) -> Observation:
        """Return all players' blocks for these actions, among which -1 means none yet."""
        state = np.zeros(self.state_size, np.float32)
        for player, start in enumerate(self.starts):
            state[start + 1 + actions[player]] = 1
        return state

    def states(self, actions: NDArray[np.int64]) -> Observation:
        """Return the same for each row of `actions`."""
        states = np.zeros((len(actions), self.state_size), np.float32)
        states[np.arange(len(actions))[:, None], actions + 1 + self.starts] = 1
        return states

    def space(self, reward_bounds: tuple[float, float]) -> Box:
        low, high = np.zeros(self.size, np.float32), np.ones(self.size, np.float32)
        low[self.feedback_start :], high[self.feedback_start :] = reward_bounds
        low[self.context_start : -1], high[self.context_start : -1] = self.context_range
        return Box(low, high, dtype=np.float32)

    def decode(self, blocks: Observation, observer: int) -> Decoded:
        """Read the one-hot blocks of an observation. See `decoded`."""
        slots = blocks.nonzero()[0].tolist()
        if len(slots) != (1 if self.own_only else len(self.arms)):
            raise self.misfit()
        if self.own_only:
            own, slots = slots[0], self.starts.copy()
            slots[observer] += own
        actions, joint_arm = [], 0
        for slot, start, count in zip(slots, self.starts, self.arms, strict=True):
            actions.append(arm if 0 <= (arm := slot - start - 1) < count else None)
            joint_arm = joint_arm * count + arm
        return tuple(actions), None if None in actions else joint_arm

    def misfit(self) -> ValueError:
        """Return the error for an observation that does not have this layout."""
        blocks = "one one-hot block" if self.own_only else "a one-hot block per player"
        return ValueError(f"observation must have {self.size} entries, with {blocks}")


def decoded(layout: Layout, observation: Observation, observer: int) -> Decoded:
    """Return each player's last arm and the joint arm's number, with None for what is hidden."""
    observation = np.asarray(observation, np.float32)
    # An environment with `player_id` adds an entry for each player, just before the reward.
    if len(observation) != layout.size and len(observation) != layout.size + len(layout.arms):
        raise layout.misfit()
    if layout.own_only or layout.size > _LONGEST_REMEMBERED:
        return layout.decode(observation[: layout.feedback_start], observer)
    return _remembered(layout, observation.tobytes()[: 4 * layout.feedback_start])


@functools.lru_cache(maxsize=4096)
def _remembered(layout: Layout, blocks: bytes) -> Decoded:
    return layout.decode(np.frombuffer(blocks, np.float32), 0)
