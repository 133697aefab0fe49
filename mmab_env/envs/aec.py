"""The PettingZoo AEC form: players submit their arms in turn, and then the round is played."""

from typing import Any

from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from ..core.setting import SettingLike
from ..entries import ProblemLike
from .parallel import DEFAULT_BANDIT, BanditEnv
from .shows_game import ShowsGame


class BanditAECEnv(ShowsGame, parallel_to_aec_wrapper):  # type: ignore[misc]
    """The PettingZoo AEC environment, in which the players submit their arms in turn.

    It takes the arguments of `parallel_env`. A round is played once all have acted, so nobody sees
    an arm before then.
    """

    env: BanditEnv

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
        self.agents: list[str] = []

    @property
    def game(self) -> BanditEnv:
        return self.env

    def step(self, action: Any) -> None:
        # Checked now: at the end of the round, the player at fault could no longer try again.
        if not self.agents:
            self.env.require_running()
        name = self.agent_selection
        if not self.truncations[name]:
            action = self.env.check_action(name, action)
        elif action is not None:
            raise ValueError(f"the episode has ended, so {name}'s action must be None")
        super().step(action)

    def observe(self, agent: str) -> Any:
        return super().observe(agent).copy()
