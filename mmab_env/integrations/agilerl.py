"""A vector environment for AgileRL's multi-agent algorithms."""

# mypy: disable-error-code="import-not-found, misc"

from collections.abc import Mapping
from typing import Any

import numpy as np
from agilerl.vector import PettingZooVecEnv
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from ..core.seeding import checked_seed
from ..core.setting import SettingLike
from ..entries import ProblemLike
from ..envs.parallel import DEFAULT_BANDIT
from ..envs.vector import BanditVectorEnv

ByPlayer = dict[str, Any]


class AgileRLEnv(PettingZooVecEnv):
    """A vector environment for AgileRL's multi-agent algorithms.

    The players are named `player0`, `player1` and so on. AgileRL gives one network to all agents
    whose names agree up to the last underscore, so these names give each player its own.

    Args:
        bandit: A bandit or a `mm.Game`, a function that draws one for each episode, or a name.
        setting: A `mm.Setting`, its name or a mapping. The default is the bandit's usual one.
        num_envs: The number of copies of the game that are played side by side.
        max_cycles: The rounds in each episode.
        equal_arms: Whether to give all players the same number of actions, as `mm.equal_arms` does.
        player_id: Whether each observation says whose it is, for players who share a network.
        seed: The seed of the first reset.

    Attributes:
        copies: The `mm.vector_env` that plays the rounds.
    """

    def __init__(
        self,
        bandit: ProblemLike = DEFAULT_BANDIT,
        setting: SettingLike | None = None,
        num_envs: int = 1,
        max_cycles: int = 1000,
        *,
        equal_arms: bool = False,
        player_id: bool = False,
        seed: int | None = None,
    ) -> None:
        self.copies = copies = BanditVectorEnv(
            bandit, setting, num_envs, max_cycles, equal_arms=equal_arms, player_id=player_id
        )
        actions = {f"player{i}": Discrete(count) for i, count in enumerate(copies.action_counts)}
        observations = dict.fromkeys(actions, copies.player_observation_space)
        super().__init__(copies.num_envs, observations, actions, list(actions))
        self._next_seed = None if seed is None else checked_seed(seed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByPlayer, ByPlayer]:
        """Start an episode in every copy, and return the observations and infos by player."""
        seed = self._next_seed if seed is None else seed
        observations, _ = self.copies.reset(seed=seed, options=options)
        self._next_seed = None
        return self._by_player(observations), self._no_infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[ByPlayer, ...]:
        """Play a round. As AgileRL expects, the last one returns the next episode's start."""
        arms = np.column_stack([actions[name] for name in self.agents])
        observations, rewards, terminations, truncations, _ = self.copies.step(arms)
        if truncations.all():
            observations, _ = self.copies.reset()
        return (
            self._by_player(observations),
            self._by_player(rewards),
            {name: terminations.copy() for name in self.agents},
            {name: truncations.copy() for name in self.agents},
            self._no_infos(),
        )

    def _by_player(self, array: NDArray[Any]) -> ByPlayer:
        return dict(zip(self.agents, array.swapaxes(0, 1), strict=True))

    def _no_infos(self) -> ByPlayer:
        """AgileRL hands infos to the agents."""
        return {name: {} for name in self.agents}
