"""Makes `gymnasium.make(..., max_episode_steps=n)` the length of an episode."""

from typing import Any, cast

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from .gym_base import GymView
from .parallel import BanditEnv
from .shows_game import ShowsGame


class FollowTimeLimit(ShowsGame, gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """`make` tells the limit only to its own wrapper, so this one hands it down.

    If `max_cycles` was given too, the lesser of the two is the horizon.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        if (spec := env.spec) and (limit := spec.max_episode_steps):
            self.max_cycles = min(limit, spec.kwargs.get("max_cycles", limit))

    @property
    def game(self) -> BanditEnv:
        return cast(GymView, self.unwrapped).game
