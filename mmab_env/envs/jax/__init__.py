"""The JAX form. JAX is loaded only when `jax_env` is called."""

import importlib.util
from typing import TYPE_CHECKING

from ...core.setting import SettingLike
from ...entries import ProblemLike
from ..parallel import DEFAULT_BANDIT

if TYPE_CHECKING:
    from .env import BanditJaxEnv


def jax_env(
    bandit: ProblemLike = DEFAULT_BANDIT,
    setting: SettingLike | None = None,
    max_cycles: int = 1000,
    *,
    player_id: bool = True,
    equal_arms: bool = True,
    world_state: bool = False,
) -> "BanditJaxEnv":  # noqa: UP037 (unquoted, it makes inspect.signature fail)
    """Return a JaxMARL environment, whose `reset` and `step` can be jitted, mapped and scanned.

    Args:
        bandit: A bandit or a `Game`, a function of `rng` that draws one for each copy and episode,
            or either as plain data: see `as_problem`.
        setting: What players see: a `Setting`, or its name. Default: the bandit's usual one.
        max_cycles: The rounds in an episode.
        player_id: Put the observer's number in each observation, for players who share weights.
        equal_arms: Give all players the same number of actions, as `equal_arms` does.
        world_state: Add the last joint action to the observations, for central critics.
    """
    if importlib.util.find_spec("jaxmarl") is None:
        raise ImportError("jax_env needs JAX and JaxMARL: pip install 'mmab-env[jax]'")
    from .env import BanditJaxEnv

    return BanditJaxEnv(bandit, setting, max_cycles, player_id, equal_arms, world_state)
