"""Plays planned actions in an environment, and records what it shows."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete, flatten
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from ..bandits import Categorical
from ..core.checks import Floats
from ..envs.parallel import BanditEnv
from ..envs.streams import Streams
from .failure import ConformanceError

Plan = NDArray[np.int64]

STATE = "state()"


class Episode(NamedTuple):
    """`actions` and `rewards` are indexed `[round, player]`.

    `views` has each player's flattened observations, and the states if there are any. Each has a
    row for the reset and then one per round.
    """

    actions: Plan
    rewards: Floats
    views: dict[str, Floats]


class Stage:
    """Runs an environment for the checks, and refuses what is wrong in a single step."""

    def __init__(self, env: ParallelEnv, allowed_infos: Collection[str]) -> None:
        self.env, self._allowed_infos = env, allowed_infos
        self.players: list[str] = list(env.possible_agents)
        spaces = [env.action_space(name) for name in self.players]
        if not all(isinstance(space, Discrete) and space.start == 0 for space in spaces):
            raise ConformanceError(f"every action space must be Discrete(arms), not {spaces}")
        self.arms = tuple(int(space.n) for space in spaces)
        self.wraps_ours = isinstance(env.unwrapped, BanditEnv)
        if self.wraps_ours and len(self.arms) == len(env.unwrapped.bandit.arms):
            # Under `equal_arms`, the further actions are other names for the same arms.
            self.arms = tuple(map(min, self.arms, env.unwrapped.bandit.arms))

    def random_plan(self, rng: np.random.Generator, rounds: int) -> Plan:
        return rng.integers(self.arms, size=(rounds, len(self.arms)))

    def play(self, plan: Plan, seed: int, spread: float | None = None) -> Episode:
        """Play until the plan or the episode ends.

        Our own environment is made to end with the plan. Given a `spread`, it also plays a
        two-valued bandit, whose chances lie that far around one half: then many joint actions
        lead to the same rewards, and whatever else tells them apart stands out.
        """
        if not self.wraps_ours:
            return self._record(plan, seed)
        # No copy is played: a wrapper's closure would still read the original, and hide its leak.
        base = self.env.unwrapped
        attributes = vars(base).copy()
        try:
            base.streams = Streams()
            base.max_cycles = min(base.max_cycles, len(plan))
            if spread is not None:
                _use_coins(base, spread)
            return self._record(plan, seed)
        finally:
            base.__dict__ = attributes

    def _record(self, plan: Plan, seed: int) -> Episode:
        env = self.env
        observations, infos = env.reset(seed=seed)
        views, paid = [self._views(observations, infos, "reset()")], []
        for t, arms in enumerate(plan.tolist(), 1):
            step = env.step(dict(zip(self.players, arms, strict=True)))
            observations, rewards, terminations, truncations, infos = step
            views.append(self._views(observations, infos, f"round {t}"))
            paid.append([rewards[name] for name in self.players])
            if any(terminations.values()):
                raise ConformanceError(
                    f"round {t} reports a termination, but a bandit only ends by truncation"
                )
            if any(truncations.values()):
                break
        stacked = {name: np.array([view[name] for view in views]) for name in views[0]}
        return Episode(plan[: len(paid)], np.array(paid, float), stacked)

    def _views(
        self, observations: Mapping[str, Any], infos: Mapping[str, Any], when: str
    ) -> dict[str, Floats]:
        for name, info in infos.items():
            keys = list(info) if name in self.players else [name]
            if leaked := [key for key in keys if key not in self._allowed_infos]:
                raise ConformanceError(
                    f"the infos of {when} leak {leaked}: trainers hand infos to the players. "
                    "Remove them, or list harmless keys in allowed_infos."
                )
        if set(observations) != set(self.players):
            raise ConformanceError(
                f"{when} has observations for {list(observations)}, not for {self.players}"
            )
        views = {}
        for name in self.players:
            space = self.env.observation_space(name)
            if not space.contains(observations[name]):
                raise ConformanceError(
                    f"{name}'s observation of {when} lies outside its space: "
                    f"{observations[name]!r} is not in {space}"
                )
            views[name] = np.array(flatten(space, observations[name]), float)
        try:
            return views | {STATE: np.array(self.env.state(), float).ravel()}
        except NotImplementedError:
            return views


def _use_coins(env: BanditEnv, spread: float) -> None:
    sides, arms = env.bandit.reward_range, env.bandit.arms

    def coins(rng: np.random.Generator) -> Categorical:
        chances = 0.5 + spread * rng.uniform(-1, 1, arms)
        return Categorical(sides, np.stack([1 - chances, chances], -1), reward_range=sides)

    env._problem = coins
