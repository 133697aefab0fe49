"""Lets `check_env` play `jax_env`, with all its wrappers, as a parallel environment.

The checks stage their episodes on `unwrapped`, a parallel environment that never plays. The JAX
environment takes its cues from that one through callbacks: the instance, any scripted noise, and
the episode's length. So the wrappers stay compiled, and see what they would see in training.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import jax
import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from ..envs.jax.env import BanditJaxEnv
from ..envs.jax.instances import Instances
from ..envs.jax.noise import Noise
from ..envs.parallel import BanditEnv
from ..envs.streams import Streams
from ..games.adapter import GameBandit
from .failure import ConformanceError

# Its value is part of every `jit` cache's key, so staged code is never mistaken for the real one.
_STAGING = jax.make_user_context(None)


class AsParallel(ParallelEnv):  # type: ignore[misc]
    """A player's action mask counts as part of its observation, and other entries as the state."""

    def __init__(self, env: Any) -> None:
        if not isinstance(base := getattr(env, "unwrapped", None), BanditJaxEnv):
            raise TypeError(f"a JaxMARL environment must wrap one from jax_env, unlike {env!r}")
        self._env, self._base = env, base
        self._director = BanditEnv(base.problem, base.setting, base.max_cycles)
        if isinstance(self._director.bandit, GameBandit):
            raise ValueError(
                "check_env cannot stage episodes of a Game in JAX. Use check_game(game, setting) "
                "for the game, and check your wrappers around the jax_env of a table."
            )
        self._staged_instances: Instances | None = None
        self._token, self._ending = object(), False
        self.possible_agents = list(env.agents)
        self.action_spaces = {x: Discrete(env.action_space(x).n) for x in env.agents}
        self.observation_spaces = {
            x: _with_mask(env.observation_space(x), env.action_space(x).n) for x in env.agents
        }
        self._reset, self._step = jax.jit(self._traced_reset), jax.jit(self._traced_step)

    @property
    def unwrapped(self) -> BanditEnv:
        return self._director

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int = 0, options: Any = None) -> tuple[Any, Any]:
        self._director.reset(seed=seed)
        self._round = 0
        with self._cued():
            self._carried, shown = self._reset(seed)
            self._first = self._shown = jax.device_get(shown)
        return self._shown[0], {}

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, ...]:
        rewards, ended, infos = self._play(actions)
        if ended:
            raise ConformanceError(f"round {self._round} ends the episode before max_cycles")
        last = self._round == self._director.max_cycles
        if last:
            infos = [*infos, *self._end(actions)]
        flags = (dict.fromkeys(self.possible_agents, flag) for flag in (False, last))
        return self._shown[0], rewards, *flags, {self.possible_agents[0]: dict.fromkeys(infos)}

    def state(self) -> Any:
        if not self._shown[1]:
            raise NotImplementedError
        return np.concatenate(jax.tree.leaves(self._shown[1]), None)

    def _end(self, actions: Mapping[str, Any]) -> Any:
        """Play one more round. JaxMARL's last shows the next episode's start, and not itself."""
        shown, self._ending = self._shown, True
        _, ended, infos = self._play(actions)
        if not ended:
            raise ConformanceError("the episode does not end after max_cycles rounds")
        for first, again in zip(self._first, self._shown, strict=True):
            for name in first:
                if not jax.tree.all(jax.tree.map(np.array_equal, first[name], again[name])):
                    raise ConformanceError(
                        f"the observation {name!r} leaks something into the next episode, such as "
                        "the regret: after the last round it differs from that of reset()"
                    )
        self._shown, self._ending = shown, False
        return infos

    def _play(self, actions: Mapping[str, Any]) -> Any:
        self._round += 1
        with self._cued():
            self._carried, outcome = self._step(self._carried, dict(actions))
            self._shown, *outcome = jax.device_get(outcome)
        return outcome

    def _traced_reset(self, seed: Any) -> Any:
        key, own = jax.random.split(jax.random.key(seed))
        observations, state = self._env.reset(own)
        return (key, state), self._sorted(observations, state)

    def _traced_step(self, carried: Any, actions: Any) -> Any:
        key, own = jax.random.split(carried[0])
        observations, state, rewards, dones, infos = self._env.step(own, carried[1], actions)
        return (key, state), (self._sorted(observations, state), rewards, dones["__all__"], infos)

    def _sorted(self, observations: Any, state: Any) -> Any:
        """Return the players' observations with their masks, and whatever else is observed."""
        rest, masks = dict(observations), self._env.get_avail_actions(state)
        own = {x: jax.numpy.append(rest.pop(x), masks[x]) for x in self.possible_agents}
        return jax.tree.map(lambda x: x.astype(np.float32), own), rest

    @contextlib.contextmanager
    def _cued(self) -> Iterator[None]:
        base, director = self._base, self._director
        staged = director._problem is not base.problem
        if staged and self._staged_instances is None:
            self._staged_instances = Instances(lambda _: director.bandit, base.rules, base._bounds)
        attributes = base.__dict__
        cues = {"_instances": self._staged_instances, "_noise": self._noise} if staged else {}
        try:
            base.__dict__ = attributes | cues | {"_is_last": self._is_last}
            with _STAGING((self._token, staged)):
                yield
        finally:
            base.__dict__ = attributes

    def _is_last(self, step: jax.Array) -> Any:
        return jax.pure_callback(lambda _: np.array(self._ending), np.array(False), step)

    def _noise(self, key: jax.Array) -> Any:
        def scripted(drawn: Noise) -> Noise:
            streams = self._director.streams
            if type(streams) is Streams or self._ending:
                return drawn
            streams.noise.random(out=(uniform := np.empty(drawn.high.shape)))
            return Noise.of(uniform)

        drawn = BanditJaxEnv._noise(self._base, key)
        return jax.pure_callback(scripted, drawn, drawn)


def _with_mask(space: Any, actions: int) -> Box:
    low, high = (
        np.append(np.broadcast_to(end, space.shape), [bit] * actions).astype(np.float32)
        for end, bit in ((space.low, 0), (space.high, 1))
    )
    return Box(low, high, dtype=np.float32)
