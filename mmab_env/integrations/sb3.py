"""A vector environment for Stable-Baselines3, and a callback that logs regret."""

# mypy: disable-error-code="import-not-found, misc"

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

from ..core.observations import Observation
from ..core.setting import SettingLike
from ..entries import ProblemLike
from ..envs.parallel import DEFAULT_BANDIT
from ..envs.vector import BanditVectorEnv


class SB3Env(VecEnv):
    """A vector environment in which one Stable-Baselines3 model plays for all players.

    Each player of each copy of the game counts as one of the model's environments. One network has
    one action space, so all players get the same number of actions, as with `mm.equal_arms`.

    Args:
        bandit: A bandit or a `mm.Game`, a function that draws one for each episode, or a name.
        setting: A `mm.Setting`, its name or a mapping. The default is the bandit's usual one.
        num_envs: The number of copies of the game that are played side by side.
        max_cycles: The rounds in each episode.
        player_id: Whether each observation says whose it is, so that players can act differently.

    Attributes:
        copies: The `mm.vector_env` that plays the rounds.
        num_envs: The number of copies times the number of players.
    """

    def __init__(
        self,
        bandit: ProblemLike = DEFAULT_BANDIT,
        setting: SettingLike | None = None,
        num_envs: int = 1,
        max_cycles: int = 1000,
        *,
        player_id: bool = True,
    ) -> None:
        self.copies = copies = BanditVectorEnv(
            bandit, setting, num_envs, max_cycles, equal_arms=True, player_id=player_id
        )
        self._players = copies.rules.players
        actions = Discrete(copies.action_counts[0])
        rows = copies.num_envs * self._players
        super().__init__(rows, copies.player_observation_space, actions)

    def reset(self) -> Observation:
        observations, _ = self.copies.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations.reshape(self.num_envs, -1)

    def step_async(self, actions: Any) -> None:
        self._actions = actions.reshape(-1, self._players)

    def step_wait(self) -> tuple[Any, ...]:
        observations, rewards, _, truncations, ending = self.copies.step(self._actions)
        observations = observations.reshape(self.num_envs, -1)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if ending:
            regrets = ending["regret"].repeat(self._players).tolist()
            infos = [
                {"TimeLimit.truncated": True, "terminal_observation": last, "regret": regret}
                for last, regret in zip(observations, regrets, strict=True)
            ]
            observations = self.reset()
        dones = truncations.repeat(self._players)
        return observations, rewards.ravel().astype(np.float32), dones, infos

    def close(self) -> None:
        self.copies.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """Like `set_attr` and `env_method`, this acts on `copies` as a whole."""
        return [getattr(self.copies, attr_name)] * len(self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._require_everyone(indices)
        setattr(self.copies, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        self._require_everyone(indices)
        return [getattr(self.copies, method_name)(*args, **kwargs)] * int(self.num_envs)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * len(self._get_indices(indices))

    def _require_everyone(self, indices: Any) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError("indices is not supported: all players of all copies play together")


class LogRegret(BaseCallback):
    """A callback that logs `rollout/ep_regret_mean`. Pass `callback=LogRegret()` to `learn`.

    The entry is the mean regret of the episodes that ended since the last one. The environment
    must be an `SB3Env` or come from `mm.gym_env`.
    """

    def _on_step(self) -> bool:
        for row in np.flatnonzero(self.locals["dones"]):
            info = self.locals["infos"][row]
            if "regret" not in info:
                raise ValueError(
                    "an episode ended without reporting its regret: LogRegret needs SB3Env or "
                    "gym_env, and episodes that last for max_cycles rounds"
                )
            self.logger.record_mean("rollout/ep_regret_mean", info["regret"])
        return True
