"""What the Gymnasium forms share: each is a view of one parallel environment."""

from typing import Any

import gymnasium

from ..bandits import Bandit
from ..core.observations import Observation
from ..core.rules import Rules
from ..core.seeding import checked_seed
from .parallel import RENDER_MODES, BanditEnv


class GymView(gymnasium.Env[Any, Any]):
    """A Gymnasium environment whose rounds are played by `game`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(self, game: BanditEnv) -> None:
        self.game = game
        self.render_mode = game.render_mode

    @property
    def rules(self) -> Rules:
        return self.game.rules

    @property
    def bandit(self) -> Bandit:
        return self.game.bandit

    @property
    def regret(self) -> float:
        """The sum of the gaps of the joint arms played since the last reset."""
        return self.game.regret

    def render(self) -> Any:
        return self.game.render()

    def _restart(self, seed: int | None) -> list[Observation]:
        observations, _ = self.game.reset(seed)
        super().reset(seed=None if seed is None else checked_seed(seed))
        return list(observations.values())

    def _play(self, arms: Any) -> tuple[list[Observation], list[float], bool]:
        """Return each player's observation and reward, and whether the episode is over."""
        players = self.game.possible_agents
        try:
            actions = dict(zip(players, arms, strict=True))
        except (TypeError, ValueError):
            raise ValueError(
                f"action must list one arm for each of {len(players)} players, not {arms!r}"
            ) from None
        observations, rewards, *_ = self.game.step(actions)
        return list(observations.values()), list(rewards.values()), not self.game.agents
