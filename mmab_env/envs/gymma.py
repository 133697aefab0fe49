"""The multi-agent Gymnasium form that EPyMARL calls `gymma`."""

import warnings
from typing import Any

from gymnasium.spaces import Tuple

from ..core.observations import Observation
from ..core.setting import SettingLike
from ..entries import ProblemLike
from .gym_base import GymView
from .parallel import DEFAULT_BANDIT, BanditEnv


class BanditGymmaEnv(GymView):
    """Takes the arguments of `parallel_env`. Has tuple spaces, and returns a list of rewards.

    The last info of an episode holds `regret`, which EPyMARL logs, and `episode_limit`, without
    which it would take the truncation for a termination. It shows neither to a policy.
    """

    def __init__(
        self,
        bandit: ProblemLike = DEFAULT_BANDIT,
        setting: SettingLike | None = None,
        max_cycles: int = 1000,
        render_mode: str | None = None,
        *,
        player_id: bool = False,
    ) -> None:
        super().__init__(BanditEnv(bandit, setting, max_cycles, render_mode, player_id=player_id))
        self.n_agents = self.rules.players
        self.action_space = Tuple(self.game.action_spaces.values())
        self.observation_space = Tuple(self.game.observation_spaces.values())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[tuple[Observation, ...], dict[str, Any]]:
        if self.game.agents and self.round:
            warnings.warn(
                f"an episode was cut short after {self.round} of {self.max_cycles} rounds, so its "
                "regret and its truncation were not reported. In EPyMARL, give "
                "env_args.max_cycles the value of env_args.time_limit.",
                stacklevel=1,
            )
        return tuple(self._restart(seed)), {}

    def step(self, action: Any) -> tuple[tuple[Observation, ...], Any, bool, bool, dict[str, Any]]:
        observations, rewards, truncated = self._play(action)
        info = {"episode_limit": True, "regret": self.regret} if truncated else {}
        return tuple(observations), rewards, False, truncated, info
