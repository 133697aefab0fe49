"""One action space for players whose arm counts differ.

Its size is the least common multiple of the counts, and action `a` plays arm `a % count`. Every
arm then has equally many actions, so uniform play stays uniform, which padding would not ensure.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from .actions import checked_action
from .shows_game import ShowsGame

MAX_EQUAL_ACTIONS = 10_000


def equal_action_count(arms: tuple[int, ...]) -> int:
    count = math.lcm(*arms)
    if count > max(MAX_EQUAL_ACTIONS, *arms):
        raise ValueError(
            f"equal_arms would turn arms {arms} into {count:,} actions, their least common "
            f"multiple; the limit is {MAX_EQUAL_ACTIONS:,}. Train one policy per player instead."
        )
    return count


def arm_of(name: str, action: Any, actions: int, arms: int) -> int:
    """Return the arm that `action` stands for, for the player `name` who has this many `arms`."""
    return checked_action(f"{name}'s action", action, actions) % arms


def equal_arms(env: ParallelEnv | AECEnv) -> EqualArms | EqualArmsAEC:
    """Wrap a parallel or AEC environment so that all players have the same `Discrete` actions.

    Their number is the least common multiple of the arm counts, and action `a` plays the arm
    `a % count`. Observations, `rules` and `regret` still refer to the real arms.
    """
    if isinstance(env, ParallelEnv):
        return EqualArms(env)
    if isinstance(env, AECEnv):
        return EqualArmsAEC(env)
    raise TypeError(
        f"equal_arms wraps a parallel or AEC environment, not a {type(env).__name__}. "
        "For a batch, use vector_env(..., equal_arms=True)."
    )


class _EqualSpaces(ShowsGame):
    """What the wrappers of both forms share."""

    def __init__(self, env: ParallelEnv | AECEnv) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self.env = env
        self._arms = {name: int(env.action_space(name).n) for name in env.possible_agents}
        self._actions = equal_action_count(tuple(self._arms.values()))
        self.action_spaces = {name: Discrete(self._actions) for name in self._arms}

    @property
    def game(self) -> Any:
        return self.env.unwrapped

    def action_space(self, agent: str) -> Discrete[np.int64]:
        return self.action_spaces[agent]


class EqualArms(_EqualSpaces, BaseParallelWrapper):  # type: ignore[misc]
    def step(self, actions: Mapping[str, Any]) -> Any:
        # What is not a known player's action goes through, for the environment to explain.
        if isinstance(actions, Mapping):
            actions = dict(actions) | {
                name: arm_of(name, actions[name], self._actions, arms)
                for name, arms in self._arms.items()
                if name in actions
            }
        return self.env.step(actions)


class EqualArmsAEC(_EqualSpaces, BaseWrapper):  # type: ignore[misc]
    def step(self, action: Any) -> None:
        # Outside an episode the action goes through, for the environment to take or refuse.
        if self.env.agents and not self.env.truncations[name := self.env.agent_selection]:
            action = arm_of(name, action, self._actions, self._arms[name])
        self.env.step(action)
