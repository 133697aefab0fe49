"""What the Gymnasium forms share: each is a view of one parallel environment."""

from typing import Any

import gymnasium
import numpy as np

from ..core.observations import Observation
from .parallel import RENDERING, BanditEnv
from .shows_game import ShowsGame
from .streams import GymnasiumSeeding, Streams

# These can be iterated too, but would not give the players' arms in order.
_NOT_LISTS = (dict, set, frozenset, bytes)


class GymView(ShowsGame, GymnasiumSeeding, gymnasium.Env[Any, Any]):
    """A Gymnasium environment whose rounds are played by `game`."""

    metadata = RENDERING.copy()

    def __init__(self, game: BanditEnv) -> None:
        self._game = game

    @property
    def game(self) -> BanditEnv:
        return self._game

    @property
    def streams(self) -> Streams:
        return self._game.streams

    def render(self) -> Any:
        return self.game.render()

    def _draw_from(self, rng: np.random.Generator) -> None:
        self._game.draw_from(rng)

    def _restart(self, seed: int | None) -> list[Observation]:
        observations, _ = self.game.reset(seed)
        self._seed_gymnasium(seed)
        return list(observations.values())

    def _play(self, arms: Any) -> tuple[list[Observation], list[float], bool]:
        """Return each player's observation and reward, and whether the episode is over."""
        game = self._game
        players = game.possible_agents
        try:
            if isinstance(arms, _NOT_LISTS):
                raise TypeError
            if type(arms) is np.ndarray and arms.ndim == 1:
                arms = arms.tolist()  # Python's own numbers are checked much faster.
            actions = dict(zip(players, arms, strict=True))
        except TypeError, ValueError:
            raise ValueError(
                f"action must list one arm for each of {len(players)} players, not {arms!r}"
            ) from None
        observations, rewards, *_ = game.step(actions)
        return list(observations.values()), list(rewards.values()), not game.agents
