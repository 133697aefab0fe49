"""Plays planned actions in an environment, and records what it shows."""

import contextlib
import functools
import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete, flatten
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from ..bandits import Bandit, Bernoulli, Categorical
from ..core.checks import Floats
from ..envs.parallel import BanditEnv
from ..envs.streams import Streams
from ..games.adapter import GameBandit
from .failure import ConformanceError
from .stand_in import StandIn, StandInWithContexts

Plan = NDArray[np.int64]

STATE = "state()"
# How far the chances of two-valued bandits lie around one half.
SPREAD = 0.2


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
        self._instances: dict[int, Bandit] = {}
        self.wraps_ours = isinstance(env.unwrapped, BanditEnv)
        self.plays_game = self.wraps_ours and isinstance(env.unwrapped.bandit, GameBandit)
        if self.wraps_ours and len(self.arms) == len(env.unwrapped.bandit.arms):
            # Under `equal_arms`, the further actions are other names for the same arms.
            self.arms = tuple(map(min, self.arms, env.unwrapped.bandit.arms, strict=True))

    def random_plan(self, rng: np.random.Generator, rounds: int) -> Plan:
        return rng.integers(self.arms, size=(rounds, len(self.arms)))

    def random_heads(self, rng: np.random.Generator, rounds: int) -> NDArray[np.bool_]:
        """Return a script for `play_scripted`."""
        draws = len(self.arms) if self.plays_game else self.env.unwrapped._game.model.draws
        return rng.random((rounds, draws)) < 0.5

    def play(
        self, plan: Plan, seed: int, spread: float | None = None, viewers: list[str] | None = None
    ) -> Episode:
        """Play until the plan or the episode ends.

        Our own environment is made to end with the plan. Given a `spread`, it also plays a
        two-valued bandit, whose chances lie that far around one half: then many joint actions
        lead to the same rewards, and whatever else tells them apart stands out. Its observations
        are kept only for the `viewers`, who by default are all players.
        """
        if not self.wraps_ours:
            return self._record(plan, seed, self.players)
        with self._borrowed(len(plan), Streams()) as base:
            if spread is not None:
                base._problem = functools.partial(_two_valued_like, base.bandit, spread)
            return self._record(plan, seed, self.players if viewers is None else viewers)

    def play_scripted(self, plan: Plan, heads: Any, instance: int, *viewers: str) -> Episode:
        """Play one of two two-valued bandits, in which `heads` decides every reward's draw.

        The seed is always the same, and so are the rounds that are misread.
        """
        if self.plays_game:
            return self.play_stand_in(plan, instance, list(viewers), heads=heads)
        with self._borrowed(len(plan), _Scripted(heads)) as base:
            if instance not in self._instances:
                self._instances[instance] = _two_valued_like(
                    base.bandit, SPREAD, np.random.default_rng(instance)
                )
            base._problem = lambda rng: self._instances[instance]
            return self._record(plan, 0, list(viewers))

    def play_stand_in(self, plan: Plan, instance: int, viewers: list[str], **cues: Any) -> Episode:
        """Do the same for a user's game. The `cues` are for its `StandIn`."""
        with self._borrowed(len(plan), Streams()) as base:
            game = _two_valued_like(base.bandit, SPREAD, np.random.default_rng(instance), **cues)
            base._problem = lambda rng: game
            return self._record(plan, 0, viewers)

    @contextlib.contextmanager
    def _borrowed(self, rounds: int, streams: Streams) -> Iterator[Any]:
        """Yield our environment under the wrappers, to change, and then put all of it back."""
        # No copy is played: a wrapper's closure would still read the original, and hide its leak.
        base = self.env.unwrapped
        attributes = vars(base).copy()
        try:
            base.streams, base.max_cycles = streams, min(base.max_cycles, rounds)
            yield base
        finally:
            base.__dict__ = attributes

    def _record(self, plan: Plan, seed: int, viewers: list[str]) -> Episode:
        env = self.env
        observations, infos = env.reset(seed=seed)
        views, paid = [self._views(observations, infos, viewers, "reset()")], []
        for t, arms in enumerate(plan.tolist(), 1):
            step = env.step(dict(zip(self.players, arms, strict=True)))
            observations, rewards, terminations, truncations, infos = step
            views.append(self._views(observations, infos, viewers, f"round {t}"))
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
        self,
        observations: Mapping[str, Any],
        infos: Mapping[str, Any],
        viewers: list[str],
        when: str,
    ) -> dict[str, Floats]:
        """Check one step's output, and return what these `viewers` see, with the state."""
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
        if not viewers:
            return {}
        views = {}
        for name in viewers:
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


def _two_valued_like(bandit: Any, spread: float, rng: np.random.Generator, **cues: Any) -> Bandit:
    """Return a game like `bandit` whose tables pay two values, within its observations' bounds."""

    def table(arms: tuple[int, ...], sides: tuple[float, float]) -> Bandit:
        chances = 0.5 + spread * rng.uniform(-1, 1, arms)
        # The same law, and far quicker to build for a large table.
        if sides == (0, 1):
            return Bernoulli(chances)
        return Categorical(sides, np.stack([1 - chances, chances], -1), reward_range=sides)

    if isinstance(bandit, GameBandit):
        rules = bandit.rules(None, 1)
        kind = StandInWithContexts if rules.context_size else StandIn
        return GameBandit(kind(rules, spread, rng, **cues))
    if not bandit.parts:
        return table(bandit.arms, bandit.reward_range)
    # A power of two, so that sums are exact in any order.
    terms = len(bandit.arms) if bandit.rewards_add_up else len(bandit.parts)
    high = 2.0 ** min(math.floor(math.log2(max(bandit.reward_range[1], 1) / terms)), 0)
    return bandit.with_parts([table(part.arms, (0, high)) for part in bandit.parts])  # type: ignore[no-any-return]


class _Scripted(Streams):
    """Its noise lies beyond all chances of `_two_valued_like`, on the side that `heads` says."""

    def __init__(self, heads: Any) -> None:
        super().__init__()
        self.heads = heads.ravel()

    def at_reset(self, seed: int | None) -> bool:
        super().at_reset(seed)
        self.noise, self.left = self, self.heads  # type: ignore[assignment]
        return True

    def random(self, out: Floats) -> None:
        out[:], self.left = 0.05 + 0.9 * self.left[: len(out)], self.left[len(out) :]
