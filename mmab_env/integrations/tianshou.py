"""A vector environment for Tianshou's collector and multi-agent algorithms."""

# mypy: disable-error-code="import-not-found"

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray
from tianshou.data import Batch

from ..core.observations import Observation
from ..core.seeding import checked_seed
from ..core.setting import SettingLike
from ..entries import ProblemLike
from ..envs.parallel import DEFAULT_BANDIT
from ..envs.vector import BanditVectorEnv


class TianshouEnv:
    """The environment to give both to Tianshou's `Collector` and to its multi-agent algorithm.

    Each player of each copy of the game counts as an environment, with a trajectory of its own.
    Tianshou's `PettingZooEnv` would store all players' turns as one trajectory, in which only the
    last player is paid, and a player's next observation is another player's.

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
        agents: The players' names.
        action_space: A list with the space of each player of each copy. It starts with those of
            `agents`.
        observation_space: A list of the same kind.
    """

    is_async = False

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
        self.agents = [f"player_{player}" for player in range(copies.rules.players)]
        self.agent_idx = {name: player for player, name in enumerate(self.agents)}
        self.action_space = [Discrete(count) for count in copies.action_counts] * copies.num_envs
        self.observation_space: list[Box] = [copies.player_observation_space] * len(self)
        self._names = np.array(self.agents * copies.num_envs, object)
        self.seed(seed)

    def __len__(self) -> int:
        return self.copies.num_envs * len(self.agents)

    def seed(self, seed: int | None = None) -> None:
        """Set the seed of the next reset."""
        self._next_seed = None if seed is None else checked_seed(seed)

    def reset(self, env_id: Any = None, seed: int | None = None) -> tuple[Batch, NDArray[Any]]:
        """Start an episode in every copy. `env_id` must list all the environments, or be None."""
        self._require_everyone(env_id)
        observations, _ = self.copies.reset(seed=self._next_seed if seed is None else seed)
        self._next_seed = None
        return self._by_row(observations), self._no_infos()

    def step(self, action: Any, id: Any = None) -> tuple[Any, ...]:
        """Play a round, given an action for each player of each copy."""
        self._require_everyone(id)
        self.copies.require_running()
        players = len(self.agents)
        observations, *by_copy, _ = self.copies.step(action.reshape(-1, players))
        # Each row has all players' rewards, from which Tianshou hands a learner its own.
        by_row = (np.repeat(array, players, axis=0) for array in by_copy)
        return self._by_row(observations), *by_row, self._no_infos()

    def close(self) -> None:
        self.copies.close()

    def _by_row(self, observations: Observation) -> Batch:
        return Batch(agent_id=self._names.copy(), obs=observations.reshape(len(self), -1))

    def _no_infos(self) -> NDArray[Any]:
        """Tianshou hands infos to the networks."""
        return np.array([{} for _ in range(len(self))])

    def _require_everyone(self, rows: Any) -> None:
        if rows is not None and not np.array_equal(rows, np.arange(len(self))):
            raise ValueError(
                "all players of all copies play together: collect a number of episodes that is a "
                f"multiple of len(env), which is {len(self)}"
            )
