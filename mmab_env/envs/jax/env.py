"""The environment as pure functions, with JaxMARL's interface."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, final

import jax
import jax.numpy as jnp
import numpy as np
from jaxmarl.environments import spaces
from jaxmarl.environments.multi_agent_env import MultiAgentEnv

from ...bandits import Bandit, Problem
from ...bandits.source import seeded_instance
from ...core.checks import whole_number
from ...core.rounds import new_round
from ...core.rules import Rules
from ...core.setting import Setting, SettingLike
from ...entries import ProblemLike, as_problem
from ..attributes import fixed
from ..equal_arms import equal_action_count
from ..pickling import PicklesFunctions
from ..spaces import reward_bounds
from ..views import Views
from .arrivals import Arrivals, Rings
from .instances import Episode, Instances
from .noise import Noise
from .observing import Observer
from .sums import added

# JaxMARL has an array for each player, and the time to compile them grows with their number.
MAX_PLAYERS = 1000
MAX_CYCLES = 2**31 - 1

ByName = dict[str, jax.Array]
jitted = functools.partial(jax.jit, static_argnums=0)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class State:
    """All that one copy of the environment knows. It is not for a policy's or a critic's eyes.

    `arms` were played in the last round. `signals`, and the arms as they are `read`, arrived in it.
    """

    step: jax.Array
    done: jax.Array
    arms: jax.Array
    signals: jax.Array
    regret: jax.Array
    lost_regret: jax.Array
    seed: jax.Array | None
    episode: Episode
    read: jax.Array | None
    rings: Rings | None


Step = tuple[ByName, State, ByName, ByName, dict[str, Any]]


@final
class BanditJaxEnv(PicklesFunctions, MultiAgentEnv):  # type: ignore[misc]
    """A cooperative bandit in JAX. `jax_env` builds one, and describes the arguments.

    To change what it shows or pays, wrap it.

    Attributes:
        state_size: The length of the observation "world_state".
    """

    def __init__(
        self,
        bandit: ProblemLike,
        setting: SettingLike | None,
        max_cycles: int,
        player_id: bool,
        equal_arms: bool,
        world_state: bool,
    ) -> None:
        for name, flag in (("equal_arms", equal_arms), ("world_state", world_state)):
            if flag not in (False, True):
                raise TypeError(f"{name} must be True or False, not {flag!r}")
        self._problem = problem = as_problem(bandit)
        sample = seeded_instance(problem, seed=0)
        horizon = whole_number("max_cycles", max_cycles, 1, MAX_CYCLES)
        self._rules = rules = sample.rules(setting, horizon)
        super().__init__(whole_number("jax_env's number of players", rules.players, 1, MAX_PLAYERS))
        self.agents = [f"player_{player}" for player in range(rules.players)]

        self._bounds = bounds = reward_bounds(problem, sample)
        self._instances = Instances(problem, rules, bounds)
        model = sample.model([sample], rules, 1)
        self._draws, self._signals = self._instances.draws, model.signals
        self._arrivals = Arrivals(rules, self._signals)
        views = Views(rules.layout, player_id)
        self._observer = Observer(new_round(model, rules, bounds).exposure, views)
        self._world_state, self.state_size = world_state, rules.layout.state_size

        box = views.space(bounds)
        self._action_counts = (
            (equal_action_count(rules.arms),) * rules.players if equal_arms else rules.arms
        )
        for name, count in zip(self.agents, self._action_counts, strict=True):
            self.observation_spaces[name] = spaces.Box(box.low, box.high, box.shape)
            self.action_spaces[name] = spaces.Discrete(count)

    @fixed
    def problem(self) -> Problem:
        """The bandit, or the function that draws one. It is not for the players' eyes."""
        return self._problem

    @fixed
    def rules(self) -> Rules:
        """What the players may know. For a bandit function, these are one instance's."""
        return self._rules

    @fixed
    def setting(self) -> Setting:
        return self._rules.setting

    @fixed
    def max_cycles(self) -> int:
        return self._rules.horizon

    @fixed
    def max_steps(self) -> int:
        """The name under which JaxMARL and Mava look for `max_cycles`."""
        return self._rules.horizon

    @property
    def agent_classes(self) -> dict[str, list[str]]:
        return {"player": self.agents}

    @property
    def unwrapped(self) -> BanditJaxEnv:
        return self

    @jitted
    def reset(self, key: jax.Array) -> tuple[ByName, State]:
        """Return the first observations and the state of a new episode.

        For a bandit function, `key` decides the instance.
        """
        state = self._shown_first(jnp.array(True), self._blank(key))
        return self.get_obs(state), state

    @jitted
    def step(
        self, key: jax.Array, state: State, actions: ByName, reset_state: State | None = None
    ) -> Step:
        """Play a round, and return observations, a state, rewards, dones and infos.

        After an episode's last round, the observations and the state are those that start the next.

        Args:
            key: A random key that no other step has had.
            state: What `reset` or the step before returned.
            actions: A dict from each player's name to its arm.
            reset_state: The state to start the next episode from, in place of a new one.
        """
        _, state, rewards, dones, infos = self.step_env(key, state, actions)
        if (restart := reset_state) is None:
            # An episode writes these before it reads them, so they need not be copied in each step.
            restart = dataclasses.replace(
                self._blank(key), episode=state.episode, rings=state.rings
            )
        regret = jnp.where(restart.step == 0, state.regret, restart.regret)
        state = jax.tree.map(
            lambda new, old: old if new is old else jnp.where(dones["__all__"], new, old),
            dataclasses.replace(restart, regret=regret),
            state,
        )
        if reset_state is None:
            state = self._shown_first(dones["__all__"], state)
        return self.get_obs(state), state, rewards, dones, infos

    @jitted
    def step_env(self, key: jax.Array, state: State, actions: ByName) -> Step:
        """Play a round as `step` does, but never start another episode.

        In both, an action that does not exist makes the rewards and the regret NaN.
        """
        arms, exist = self._arms(actions)
        first = state.step == 0
        episode = state.episode
        if not self._rules.context_size:
            episode = self._instances.begun(first, state.seed, episode)
        signals, gap, episode = self._instances.pay(episode, arms, self._noise(key))
        signals, gap = jnp.where(exist, signals, jnp.nan), jnp.where(exist, gap, jnp.nan)
        regret, lost = added(jnp.where(first, 0, state.regret), state.lost_regret, gap)
        done = self._is_last(state.step + 1)
        rings, arrived, signals = self._arrivals.passed(state.rings, state.step, arms, signals)
        read = self._arrivals.read(arrived, Noise.drawn(key, self._arrivals.draws, self._draws))
        state = State(
            state.step + 1, done, arms, signals, regret, lost, state.seed, episode, read, rings
        )
        paid = zip(self.agents, self._observer.exposure.paid, strict=True)
        rewards = {name: signals[place] for name, place in paid}
        dones = dict.fromkeys([*self.agents, "__all__"], done)
        return self.get_obs(state), state, rewards, dones, {}

    def get_obs(self, state: State) -> ByName:
        views = self._observer.views_of(state.arms, state.signals, state.read)
        if (contexts := self._instances.contexts(state.episode)) is not None:
            views = [*map(self._observer.with_context, views, contexts, strict=True)]
        observations = dict(zip(self.agents, views, strict=True))
        if self._world_state:
            observations["world_state"] = self._observer.joint_action(state.arms)
        return observations

    def get_avail_actions(self, state: Any) -> ByName:
        return {name: jnp.ones(space.n, bool) for name, space in self.action_spaces.items()}

    def regret(self, state: Any) -> jax.Array:
        """Return the regret so far, of the episode that the last step belonged to.

        The state may be batched, or lie inside a wrapper's.
        """
        return _own(state).regret

    def bandit_of(self, state: Any) -> Bandit:
        """Return the instance that the next step of one copy plays. Call it outside `jit`."""
        if _own(state).step.ndim:
            raise ValueError("bandit_of takes one copy: jax.tree.map(lambda x: x[copy], states)")
        return self._instances.bandit(_own(state).seed)

    def _shown_first(self, due: jax.Array, state: State) -> State:
        """Begin the episode before its first step, if the first observations depend on that."""
        if not self._rules.context_size:
            return state
        return dataclasses.replace(
            state, episode=self._instances.begun(due, state.seed, state.episode)
        )

    def _blank(self, key: jax.Array) -> State:
        return State(
            step=jnp.int32(0),
            done=jnp.array(False),
            arms=jnp.full(self.num_agents, -1, jnp.int32),
            signals=jnp.zeros(self._signals, jnp.float32),
            regret=jnp.float32(0),
            lost_regret=jnp.float32(0),
            seed=self._instances.seed(key),
            episode=self._instances.blank(),
            read=self._arrivals.nothing_read(),
            rings=self._arrivals.empty_rings(),
        )

    def _noise(self, key: jax.Array) -> Noise:
        return Noise.drawn(key, self._draws)

    def _is_last(self, step: jax.Array) -> jax.Array:
        return step >= self.max_cycles

    def _arms(self, actions: ByName) -> tuple[jax.Array, jax.Array]:
        """Return the arms that `actions` play, and whether all those actions exist."""
        if not isinstance(actions, Mapping) or set(actions) != set(self.agents):
            found = list(actions) if isinstance(actions, Mapping) else "an array or a list"
            raise ValueError(f"actions must be a dict with the keys {self.agents}, not {found}")
        for name in self.agents:
            if np.size(actions[name]) != 1:
                raise ValueError(
                    f"{name}'s action must be one number, not an array of shape "
                    f"{np.shape(actions[name])}. For many copies, use jax.vmap(env.step)."
                )
        given = jnp.concatenate([jnp.asarray(actions[name]).ravel() for name in self.agents])
        whole = given.astype(jnp.int32).clip(0, np.array(self._action_counts, np.int32) - 1)
        exist = (whole == given).all()
        if self._action_counts == self.rules.arms:
            return whole, exist
        return whole % np.array(self.rules.arms, np.int32), exist


def _own(state: Any) -> State:
    leaves = jax.tree.leaves(state, is_leaf=lambda node: isinstance(node, State))
    found = [leaf for leaf in leaves if isinstance(leaf, State)]
    if len(found) != 1:
        raise TypeError(f"state must hold one state of jax_env, but it holds {len(found)}")
    return found[0]
