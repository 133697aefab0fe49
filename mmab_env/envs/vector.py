"""Many independent copies of the environment, stepped together on arrays."""

import secrets
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ..bandits import Bandit, Problem
from ..bandits.source import draw_instance, seeded_instance
from ..compiled.jit import Compiled, compile_function
from ..compiled.noise import fill_noise
from ..core.checks import Floats, fits_in_memory, whole_number
from ..core.observations import Layout, Observation
from ..core.rules import Rules
from ..core.seeding import INSTANCE, checked_seed, generator, noise_generator
from .equal_arms import equal_action_count
from .parallel import DEFAULT_BANDIT
from .pickling import PicklesFunctions
from .spaces import require_observable, reward_bounds
from .vector_round import Group, Integers, grouped, number_joint_arms, pay, shared_group, show

Flags = NDArray[np.bool_]


class BanditVectorEnv(PicklesFunctions, VectorEnv[Any, Any, Any]):
    """A Gymnasium vector environment whose arrays have a second axis over the players.

    All copies end together. The next `step` then ignores its actions, pays nothing, and returns
    the first observations of a new episode, as Gymnasium's next-step autoreset prescribes.

    Args:
        bandit: A bandit, or a function `rng -> bandit` that is called per copy and episode.
        setting: What players see: one of `SETTINGS`.
        num_envs: The number of copies.
        max_cycles: The rounds in an episode, which then ends by truncation.
        equal_arms: Give all players the same number of actions, as `equal_arms` does.

    Attributes:
        bandits: Each copy's instance. Like `regret`, it is not for the players' eyes.
        round: The rounds played in this episode.
    """

    def __init__(
        self,
        bandit: Problem = DEFAULT_BANDIT,
        setting: str = "action_asymmetry",
        num_envs: int = 1,
        max_cycles: int = 1000,
        *,
        equal_arms: bool = False,
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs = whole_number("num_envs", num_envs)
        self.max_cycles = whole_number("max_cycles", max_cycles)
        sample = seeded_instance(bandit, seed=0)
        rules = sample.rules(setting, self.max_cycles)
        self.setting = rules.setting
        self._layout = layout = Layout(rules.arms)
        _require_memory(self.num_envs, sample, rules, layout, fresh=callable(bandit))

        self._problem = bandit
        self._reward_bounds = reward_bounds(bandit, sample)
        self._sees_actions, self._draws = rules.sees_actions, rules.rewards_per_round
        self._starts = tuple(layout.starts)
        self._action_counts = (
            (equal_action_count(rules.arms),) * rules.players if equal_arms else rules.arms
        )
        self.single_action_space = MultiDiscrete(list(self._action_counts))
        self.single_observation_space = batch_space(
            layout.space(self._reward_bounds), rules.players
        )
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.state_space = Box(0, 1, (self.num_envs, layout.reward_slot), np.float32)

        self.bandits: tuple[Bandit, ...] = (sample,) * self.num_envs
        self.round = 0
        self._regret = np.zeros(self.num_envs)
        self._last_arms = np.full((self.num_envs, rules.players), -1)
        self._groups: list[Group] = []
        # Made at the first reset, so that copies of a new environment get different noise.
        self._streams: tuple[np.random.Generator, np.random.Generator] | None = None
        self._compiled: dict[Callable[..., Any], Compiled] = {}

    @property
    def rules(self) -> Rules:
        """What the players of the first copy may know."""
        return self.bandits[0].rules(self.setting, self.max_cycles)

    @property
    def regret(self) -> Floats:
        """Each copy's sum of the gaps of the joint arms played in this episode."""
        return self._regret.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start an episode. An integer `seed` restarts the random streams; None continues them.

        The copies draw from one stream. Seeding copy i with `seed + i` would make the batches
        of neighbouring seeds almost the same.
        """
        if not np.all((options or {}).get("reset_mask", True)):
            raise ValueError("reset_mask is not supported: all copies start and end together")
        streams = self._streams
        if seed is not None or streams is None:
            seed = secrets.randbits(64) if seed is None else checked_seed(seed)
            streams = generator(seed, INSTANCE), noise_generator(seed)
        self._draw_instances(streams[0])
        super().reset(seed=seed)
        self._streams, self.round = streams, 0
        self._regret = np.zeros(self.num_envs)
        self._last_arms = np.full_like(self._last_arms, -1)
        return np.tile(self._layout.blank(), (*self._last_arms.shape, 1)), {}

    def step(self, actions: ArrayLike) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        """Play `actions[copy, player]`. Bad actions raise an error and change nothing.

        Returns observations `[copy, player, entry]`, rewards `[copy, player]`, terminations and
        truncations `[copy]`, and empty infos.
        """
        if self._streams is None:
            raise RuntimeError("step() was called before reset()")
        rewards = np.zeros(self._last_arms.shape)
        if self.round >= self.max_cycles:
            observations, _ = self.reset()
        else:
            arms, joint_arms = self._checked(actions)
            for group in self._groups:
                fill_noise(self.bandits[group.copies[0]], self._streams[1], group.noise.ravel())
                self._run(pay, group, joint_arms, rewards, self._regret)
            observations = np.zeros((*arms.shape, self._layout.size), np.float32)
            view = self._starts, self._sees_actions, self._reward_bounds
            self._run(show, observations, arms, rewards, *view)
            self._last_arms = arms
            self.round += 1
        truncations = np.full(self.num_envs, self.round >= self.max_cycles)
        return observations, rewards, np.zeros(self.num_envs, bool), truncations, {}

    def state(self) -> Observation:
        """Return each copy's last joint action in one-hot form, for central critics."""
        state = np.zeros((self.num_envs, self._layout.reward_slot), np.float32)
        np.put_along_axis(state, self._last_arms + 1 + self._starts, 1, axis=1)
        return state

    def _draw_instances(self, rng: np.random.Generator) -> None:
        if isinstance(self._problem, Bandit):
            self._groups = [shared_group(self._problem, self.num_envs, self._draws)]
            return
        bandits = tuple(draw_instance(self._problem, rng, self._layout.arms) for _ in self.bandits)
        for bandit in bandits:
            require_observable(bandit, self._reward_bounds)
        self.bandits, self._groups = bandits, grouped(bandits, self._draws)

    def _checked(self, actions: ArrayLike) -> tuple[Integers, Integers]:
        """Return the arms that `actions` play, and each copy's joint arm."""
        given = np.asarray(actions)
        if given.shape != self._last_arms.shape or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be integers of shape {self._last_arms.shape}, one per copy and "
                f"player, not {given.dtype.name} of shape {given.shape}"
            )
        arms, joint_arms = given.astype(np.int64, order="C"), np.empty(self.num_envs, np.int64)
        if not self._run(number_joint_arms, arms, self._action_counts, joint_arms):
            copy, player = np.argwhere((arms < 0) | (arms >= self._action_counts))[0]
            raise ValueError(
                f"player_{player}'s action in copy {copy} must be an integer from 0 to "
                f"{self._action_counts[player] - 1}: {given[copy, player]}"
            )
        if self._action_counts != self._layout.arms:
            arms %= self._layout.arms
            self._run(number_joint_arms, arms, self._layout.arms, joint_arms)
        return arms, joint_arms

    def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if function not in self._compiled:
            self._compiled[function] = compile_function(function, arguments)
        return self._compiled[function](arguments)

    def _saved_attributes(self) -> dict[str, object]:
        return vars(self) | {"_compiled": {}}


def _require_memory(copies: int, sample: Bandit, rules: Rules, layout: Layout, fresh: bool) -> None:
    # The batched space holds about five arrays of the observations' size.
    per_copy = rules.players * (24 * layout.size + 64)
    per_copy += sample.new_chains(1).nbytes * rules.rewards_per_round
    if fresh:
        per_copy += 2000 + 4 * (sample.law.values.nbytes + sample.law.weights.nbytes)
    fits_in_memory(f"num_envs={copies:,}", copies * per_copy, "Use fewer copies or joint arms.")


vector_env = BanditVectorEnv
