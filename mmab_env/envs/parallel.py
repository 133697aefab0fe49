"""The PettingZoo parallel environment. The settings differ only in what it exposes."""

import functools
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from ..bandits import Bandit, Bernoulli
from ..bandits.noise import block_rounds
from ..bandits.source import draw_instance, seeded_instance
from ..core.checks import fits_in_memory, one_of
from ..core.observations import Observation
from ..core.round import Round
from ..core.rounds import new_round
from ..core.rules import Rules
from ..core.setting import SettingLike
from ..entries import ProblemLike, as_problem
from .attributes import SettingAndLength, fixed
from .moves import Move, Moves
from .pickling import PicklesFunctions
from .spaces import require_observable, reward_bounds
from .streams import Streams
from .views import Views

DEFAULT_BANDIT = Bernoulli([[[0.5, 0.2], [0.3, 0.6]], [[0.1, 0.9], [0.4, 0.7]]])
RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDERING = {"render_modes": RENDER_MODES, "render_fps": 4}

Step = tuple[
    dict[str, Observation],
    dict[str, float],
    dict[str, bool],
    dict[str, bool],
    dict[str, dict[str, Any]],
]


class BanditEnv(PicklesFunctions, SettingAndLength, ParallelEnv):  # type: ignore[misc]
    """The PettingZoo parallel environment, in which all players act at once.

    The players are named "player_0", "player_1" and so on, and an action is an arm's number.

    Args:
        bandit: A bandit or a `Game`, or a function `rng -> bandit` that draws one at each reset. It
            may also be a name or a mapping that `as_problem` accepts.
        setting: A `Setting`, its name or a mapping, which says whether players see each other's
            actions and whether they share a reward. The default is "action_asymmetry", or
            "full_asymmetry" for a `Collision`.
        max_cycles: The number of rounds in an episode, which then ends by truncation.
        render_mode: What `render` gives: text for "ansi" and a picture for "rgb_array". With
            "human", the text is printed after each round.
        player_id: Whether each observation also holds the observer's number in one-hot form, as
            players who share a network's weights need.

    Attributes:
        regret: The best mean minus that of the joint arm played, summed since the last reset.
        last_gap: What the last round added to the regret.
        joint_arm: The joint arm played last, or None. For a `Factored` or `Collision` bandit it is
            a tuple of arms, and otherwise the joint arm's number.
        round: The number of rounds played since the last reset.
    """

    def __init__(
        self,
        bandit: ProblemLike = DEFAULT_BANDIT,
        setting: SettingLike | None = None,
        max_cycles: int = 1000,
        render_mode: str | None = None,
        *,
        player_id: bool = False,
    ) -> None:
        self.metadata = {"name": "mmab_v0", "is_parallelizable": True, **RENDERING}
        self.render_mode = render_mode and one_of("render_mode", render_mode, RENDER_MODES)
        self.max_cycles = max_cycles
        bandit = as_problem(bandit)
        self._bandit = seeded_instance(bandit, seed=0)
        rules = self.bandit.rules(setting, self.max_cycles)
        self._setting = str(rules.setting)
        self.possible_agents = [f"player_{player}" for player in range(rules.players)]
        self.agents: list[str] = []
        self.regret = self.last_gap = 0.0
        self.round = 0

        self._problem = bandit
        self._reward_bounds = reward_bounds(bandit, self.bandit)
        model = self.bandit.model([self.bandit], rules, 1)
        shown = self.as_shown(rules)
        self._game, layout = new_round(model, shown, self._reward_bounds), shown.layout
        # Only then does a joint action always show the players the same, which `Moves` remembers.
        self._is_plain = model.numbered and type(self._game) is Round and not rules.context_size
        self._compiled: Any = None
        self._views = Views(layout, player_id)
        self._moves = Moves(self._game.exposure, self._views, self.possible_agents)
        self._last: Move | None = None
        # A space has four arrays of bounds, and a step makes two copies of each observation.
        size = 18 * rules.players * (layout.size + rules.players * player_id)
        fits_in_memory("this environment", size, "Use fewer players, or show them less.")
        self.observation_spaces = {
            name: self._views.space(self._reward_bounds) for name in self.possible_agents
        }
        self.action_spaces = {
            name: Discrete(count)
            for name, count in zip(self.possible_agents, rules.arms, strict=True)
        }
        self.state_space = Box(0, 1, (layout.state_size,), np.float32)

        self.streams, self._was_reset = Streams(), False
        self._noise: list[float] = []
        self._noise_left: list[int] = []
        self._all_false = dict.fromkeys(self.possible_agents, False)

    @fixed
    def bandit(self) -> Bandit:
        """The bandit of this episode. Like `regret`, it must not be shown to the players."""
        return self._bandit

    @property
    def joint_arm(self) -> Any:
        return self._last and self._last[0]

    @fixed
    def rules(self) -> Rules:
        """The `Rules`, which are all that the players may know of this episode's bandit."""
        return self._bandit.rules(self._setting, self._max_cycles)

    @property
    def has_one_view(self) -> bool:
        """Whether all players get the same reward and the same feedback."""
        return self._game.model.one_view

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        """Start an episode, and return each player's first observation and an empty info.

        Args:
            seed: An integer restarts the random streams, and None continues them.
            options: It is ignored.
        """
        if self.streams.at_reset(seed):
            self._forget_noise()
        if callable(self._problem):
            self._switch_to(draw_instance(self._problem, self.streams.instances, self._bandit))
        bandit = self._bandit
        if self._is_plain:
            self._game = Round(bandit.model([bandit], self.rules, 1), self._game.exposure)
            if self._game.draws_for_itself:
                self._game.seed(self.streams.keys(1))
        elif self._compiled is None or callable(self._problem) or not self._compiled.is_reusable:
            self._compile_episode()
        self.agents, self._was_reset = self.possible_agents.copy(), True
        self.regret, self.last_gap, self.round, self._last = 0.0, 0.0, 0, None
        views, blank = self._views, self._views.layout.blank
        first = {name: views.of(player, blank()) for player, name in enumerate(self.agents)}
        if self._compiled is not None and self.rules.context_size:
            self._compiled.begin(shown := views.blanks(1))
            first = dict(zip(self.agents, map(np.ndarray.copy, shown[0]), strict=True))
        return first, {name: {} for name in self.agents}

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Play one round. Bad actions raise an error and change nothing.

        Args:
            actions: Each player's arm, by the player's name.

        Returns:
            The observations, rewards, terminations, truncations and infos, each by player. An
            episode never terminates, but is truncated after `max_cycles` rounds.
        """
        # Helper calls and comprehensions are kept out of this method: each adds a tenth.
        moves = self._moves
        try:
            move = moves.known.get(moves.key(actions))
        except LookupError, TypeError:
            move = None
        if move is None or len(actions) != len(self.agents):
            if not self.agents:
                self.require_running()
            if self._compiled is not None:
                return self._step_compiled(moves.checked_arms(actions))
            move = moves.add(actions, self._game.model)
        game = self._game
        at = (self._noise_left or self._draw_noise()).pop()
        self.last_gap = gap = game.play(0, move[0], self._noise, at, True)
        self.regret += gap
        self._last = move
        self.round += 1

        signals = game.signals
        low, high = self._reward_bounds
        observations, rewards = {}, {}
        infos: dict[str, dict[str, Any]] = {}
        for name, view, paid in move[2]:
            if paid is not None:
                reward = signals[paid]
                clipped = reward if low <= reward <= high else game.exposure.clipped(reward)
            observations[name] = observation = view.copy()
            observation[-1] = clipped
            rewards[name] = reward
            infos[name] = {}
        if self.round >= self._max_cycles or self.render_mode:
            return self._finish(observations, rewards, infos)
        return observations, rewards, self._all_false.copy(), self._all_false.copy(), infos

    def _step_compiled(self, arms: list[int]) -> Step:
        """Play a round as the vector environment does, since such teams seldom repeat a move."""
        names, (arrays, views) = self.possible_agents, self._buffers
        given, shown, paid, gap = arrays
        given[0], gap[0] = arms, 0.0
        shown.fill(0)
        if self._views.player_id:
            self._views.write_ids(shown)
        self._compiled.play(self.streams.noise, max(self._max_cycles - self.round, 1), *arrays)
        model = self._game.model
        self._last = model.locate(arms) if model.numbered else tuple(arms), arms, []
        self.last_gap = gap.item()
        self.regret += self.last_gap
        self.round += 1
        # Copies, since a row of an array leads back to the other players' rows.
        observations = {name: view.copy() for name, view in views}
        rewards = dict(zip(names, paid.tolist()[0]))  # noqa: B905
        return self._finish(observations, rewards, {name: {} for name in names})

    @functools.cached_property
    def _buffers(self) -> tuple[tuple[Any, ...], list[tuple[str, Observation]]]:
        """The arrays that `_step_compiled` works in, and each player's row of observations."""
        row = 1, len(self.possible_agents)
        shown = np.zeros((*row, self._views.size), np.float32)
        arrays = np.zeros(row, np.int64), shown, np.zeros(row), np.zeros(1)
        return arrays, [*zip(self.possible_agents, shown[0], strict=True)]

    def _saved_attributes(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_buffers"}

    def _finish(self, observations: Any, rewards: Any, infos: Any) -> Step:
        truncations = self._all_false.copy()
        if self.round >= self._max_cycles:
            truncations = dict.fromkeys(truncations, True)
            self.agents = []
        if self.render_mode == "human":
            self.render()
        return observations, rewards, self._all_false.copy(), truncations, infos

    def state(self) -> Observation:
        """Return every player's last arm in one-hot form, for a critic that may see them all."""
        arms = self._last[1] if self._last else [-1] * len(self.possible_agents)
        return self._views.layout.state(arms)

    def render(self, mode: str | None = None) -> Any:
        """Return text or a picture that shows the means, and where the team played last.

        Args:
            mode: It replaces `render_mode` for this call. With "human", the text is printed.
        """
        if not (mode := mode or self.render_mode):
            warnings.warn("render() shows nothing unless render_mode is set", stacklevel=2)
            return None
        mode = one_of("render_mode", mode, RENDER_MODES)
        title = f"{self.setting}: round {self.round} of {self.max_cycles}, regret {self.regret:.4g}"
        shown = self.bandit.render(self.joint_arm, title, self.possible_agents, mode != "rgb_array")
        return print(shown) if mode == "human" else shown

    def count_last(self, pulls: Any) -> None:
        """Add the last round to a flat array of counts, of the bandit's `pulls_shape`."""
        self._game.model.count(self.joint_arm, pulls)

    def check_action(self, name: str, action: Any) -> int:
        """Return `action` as an int, if it is one of this player's arms."""
        return self._moves.checked_arm(name, action)

    def draw_from(self, rng: np.random.Generator) -> None:
        """Draw all further noise and instances from `rng`."""
        self.streams.use(rng)
        self._forget_noise()

    def require_running(self) -> None:
        """Raise an error unless an episode is under way."""
        if not self._was_reset:
            raise RuntimeError("step() was called before reset()")
        if not self.agents:
            raise RuntimeError("step() was called after the episode ended: call reset()")

    def as_shown(self, rules: Rules) -> Rules:
        """Return the rules that decide what observations hold."""
        return rules

    def _switch_to(self, bandit: Bandit) -> None:
        require_observable(bandit, self._reward_bounds)
        self._bandit = bandit
        # Noise that was drawn ahead may follow another family's law.
        self._forget_noise()

    def _forget_noise(self) -> None:
        self._noise_left = []
        if self._compiled is not None:
            self._compiled.noise_left = np.empty(0)

    def _compile_episode(self) -> None:
        # Not before, since a table needs no compiler.
        from .vector_round import Group

        # A user's game stays in Python here, where it can be debugged and copied.
        bandit, shown = self._bandit, self.as_shown(self.rules)
        group = Group(
            [0], [bandit], shown, self._reward_bounds, self.streams.keys, bandit.has_optimum
        )
        if self._compiled is not None:
            group.noise_left = self._compiled.noise_left
        self._compiled = group

    def _draw_noise(self) -> list[int]:
        """Draw a block of noise, and return where each round's starts, the next round's last."""
        draws = self._game.model.draws
        block = np.empty(draws * min(max(self._max_cycles - self.round, 1), block_rounds(draws)))
        self._bandit.fill_noise(self.streams.noise, block)
        self._noise, self._noise_left = block.tolist(), list(range(len(block) - draws, -1, -draws))
        return self._noise_left
