"""Many independent copies of the environment, stepped together on arrays."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ..bandits import Bandit
from ..bandits.source import RandomProblem, draw_instance, seeded_instance
from ..bandits.stack import Stack
from ..core.checks import Floats, fits_in_memory, whole_number
from ..core.observations import Observation
from ..core.rounds import waiting_bytes
from ..core.rules import Rules
from ..core.setting import SettingLike
from ..entries import ProblemLike, as_problem
from .actions import as_integers
from .attributes import SettingAndLength, fixed
from .equal_arms import equal_action_count
from .parallel import DEFAULT_BANDIT, RENDERING
from .pickling import PicklesFunctions
from .spaces import require_observable, reward_bounds
from .streams import GymnasiumSeeding, Streams
from .vector_round import Group, Integers, all_exist
from .views import Views

Flags = NDArray[np.bool_]


class BanditVectorEnv(
    PicklesFunctions, SettingAndLength, GymnasiumSeeding, VectorEnv[Any, Any, Any]
):
    """Many independent copies of the game, as a Gymnasium vector environment.

    Its arrays have a first axis over the copies and a second over the players. All copies end
    together. The next `step` then ignores its actions, pays nothing, and returns the first
    observations of a new episode, as Gymnasium's next-step autoreset prescribes.

    Args:
        bandit: A bandit or a `Game`, or a function `rng -> bandit` that draws one for each copy and
            episode. It may also be a name or a mapping that `as_problem` accepts.
        setting: A `Setting`, its name or a mapping, which says whether players see each other's
            actions and whether they share a reward. The default is "action_asymmetry", or
            "full_asymmetry" for a `Collision`.
        num_envs: The number of copies.
        max_cycles: The number of rounds in an episode, which then ends by truncation.
        equal_arms: Whether all players get the same number of actions, as from `equal_arms`.
        player_id: Whether each observation also holds the observer's number in one-hot form, as
            players who share a network's weights need.

    Attributes:
        round: The number of rounds played in this episode.
        action_counts: Each player's number of actions.
        player_observation_space: The space of one player's observation in one copy.
    """

    def __init__(
        self,
        bandit: ProblemLike = DEFAULT_BANDIT,
        setting: SettingLike | None = None,
        num_envs: int = 1,
        max_cycles: int = 1000,
        *,
        equal_arms: bool = False,
        player_id: bool = False,
    ) -> None:
        self.metadata = RENDERING | {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs = whole_number("num_envs", num_envs)
        self.max_cycles = max_cycles
        bandit = as_problem(bandit)
        sample = seeded_instance(bandit, seed=0)
        rules = sample.rules(setting, self.max_cycles)
        self._setting = str(rules.setting)
        self._layout = layout = rules.layout
        self._views = Views(layout, player_id)
        _require_memory(self.num_envs, sample, rules, self._views, fresh=callable(bandit))

        self._problem = bandit
        self._reward_bounds = reward_bounds(bandit, sample)
        self.action_counts = (
            (equal_action_count(rules.arms),) * rules.players if equal_arms else rules.arms
        )
        self._limits = np.tile(self.action_counts, self.num_envs)
        self.single_action_space = MultiDiscrete(list(self.action_counts))
        self.player_observation_space = self._views.space(self._reward_bounds)
        self.single_observation_space = batch_space(self.player_observation_space, rules.players)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.state_space = Box(0, 1, (self.num_envs, layout.state_size), np.float32)

        self._bandits = Stack([sample] * self.num_envs)
        self.round = 0
        self._regret = np.zeros(self.num_envs)
        self._last_arms = np.full((self.num_envs, rules.players), -1)
        self._groups: list[Group] = []
        self._streams = Streams()

    @property
    def streams(self) -> Streams:
        return self._streams

    @fixed
    def bandits(self) -> tuple[Bandit, ...]:
        """Each copy's bandit. Like `regret`, they must not be shown to the players."""
        return self._bandits.bandits

    @fixed
    def bandit(self) -> Bandit:
        """The first copy's instance."""
        bandit: Bandit = self._bandits[0]
        return bandit

    @fixed
    def rules(self) -> Rules:
        """The `Rules` that the players of the first copy may know."""
        return self.bandit.rules(self.setting, self.max_cycles)

    @fixed
    def regret(self) -> Floats:
        """Each copy's regret so far in this episode."""
        return self._regret.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start an episode in all copies, and return the first observations and an empty info.

        An integer `seed` restarts the random streams, and None continues them. The copies draw from
        one stream, since seeding copy i with `seed + i` would make the batches of neighbouring
        seeds almost the same.
        """
        if not np.all((options or {}).get("reset_mask", True)):
            raise ValueError("reset_mask is not supported: all copies start and end together")
        restarts = self._streams.at_reset(seed)
        self._draw_instances(self._streams.instances, restarts)
        self._seed_gymnasium(seed)
        self.round = 0
        self._regret = np.zeros(self.num_envs)
        self._last_arms = np.full_like(self._last_arms, -1)
        observations = self._views.blanks(self.num_envs)
        for group in self._groups if self.rules.context_size else ():
            group.begin(observations)
        return observations, {}

    def step(self, actions: ArrayLike) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        """Play `actions[copy, player]`. Bad actions raise an error and change nothing.

        Returns observations `[copy, player, entry]`, rewards `[copy, player]`, terminations and
        truncations `[copy]`, and infos. These are empty until the last round, and then hold each
        copy's `regret`. No action can depend on it, since the next step's are ignored.
        """
        if not self._groups:
            self.require_running()
        if self.round >= self._max_cycles:
            observations, rewards = self.reset()[0], np.zeros(self._last_arms.shape)
        else:
            rewards = np.empty(self._last_arms.shape)
            arms = self._checked(actions)
            observations = np.zeros((*arms.shape, self._views.size), np.float32)
            if self._views.player_id:
                self._views.write_ids(observations)
            # A batch of one draws ahead just as the parallel environment does.
            ahead = self._max_cycles - self.round if self.num_envs == 1 else 1
            for group in self._groups:
                group.play(self._streams.noise, ahead, arms, observations, rewards, self._regret)
            self._last_arms = arms
            self.round += 1
        terminations = np.zeros(self.num_envs, bool)
        if self.round < self._max_cycles:
            return observations, rewards, terminations, terminations.copy(), {}
        # Gymnasium pairs each key with a mask of the copies that have it.
        infos = {"regret": self.regret, "_regret": ~terminations}
        return observations, rewards, terminations, ~terminations, infos

    def require_running(self) -> None:
        """Raise an error unless the next `step` will play a round."""
        if not self._groups:
            raise RuntimeError("step() was called before reset()")
        if self.round >= self._max_cycles:
            raise RuntimeError("step() was called after the episode ended: call reset()")

    def state(self) -> Observation:
        """Return every player's last arm in one-hot form, with a row for each copy."""
        return self._layout.states(self._last_arms)

    def _saved_attributes(self) -> dict[str, object]:
        if self.round < self._max_cycles and any(group.is_opaque for group in self._groups):
            raise TypeError(
                "a vector environment cannot be copied within an episode of a compiled game, whose "
                "state only the machine code holds. Copy it before reset, or drop @mm.jit."
            )
        return super()._saved_attributes()

    def _draw_from(self, rng: np.random.Generator) -> None:
        super()._draw_from(rng)
        for group in self._groups:
            group.noise_left = np.empty(0)

    def _draw_instances(self, rng: np.random.Generator, restarts: bool) -> None:
        if isinstance(self._problem, Bandit):
            if self._groups and not restarts and self._groups[0].is_reusable:
                return
            group = Group(
                range(self.num_envs),
                [self._problem],
                self.rules,
                self._reward_bounds,
                self._streams.keys,
            )
            if self._groups and not restarts:
                group.noise_left = self._groups[0].noise_left
            self._groups = [group]
            return
        if isinstance(self._problem, RandomProblem):
            self._bandits = self._problem.in_turn(rng, self.num_envs)
        else:
            drawn = [draw_instance(self._problem, rng, self.bandit) for _ in range(self.num_envs)]
            for bandit in drawn:
                require_observable(bandit, self._reward_bounds)
            self._bandits = Stack(drawn)
        # A bandit function may mix families.
        self._groups = [
            Group(copies, alike, self.rules, self._reward_bounds, self._streams.keys)
            for copies, alike in self._bandits.by_form()
        ]

    def _checked(self, actions: ArrayLike) -> Integers:
        """Return the arms that `actions` play."""
        given = as_integers(actions)
        if given.shape != self._last_arms.shape or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be integers of shape {self._last_arms.shape}, one per copy and "
                f"player, not {given.dtype.name} of shape {given.shape}"
            )
        arms = given.astype(np.int64, order="C")
        if not all_exist(arms.ravel(), self._limits):
            copy, player = np.argwhere((arms < 0) | (arms >= self.action_counts))[0]
            raise ValueError(
                f"player_{player}'s action in copy {copy} must be an integer from 0 to "
                f"{self.action_counts[player] - 1}: {given[copy, player]}"
            )
        if self.action_counts != self._layout.arms:
            arms %= self._layout.arms
        return arms


def _require_memory(copies: int, sample: Bandit, rules: Rules, views: Views, fresh: bool) -> None:
    # The batched space holds about five arrays of the observations' size.
    per_copy = rules.players * (24 * views.size + 64)
    per_copy += sample.model_bytes(rules, fresh) + waiting_bytes(rules)
    fits_in_memory(f"num_envs={copies:,}", copies * per_copy, "Use fewer copies or joint arms.")


vector_env = BanditVectorEnv
