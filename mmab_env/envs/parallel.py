"""The PettingZoo parallel environment. The settings differ only in what it exposes."""

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from ..bandits import Bandit, Bernoulli, Problem
from ..bandits.law import draw_reward
from ..bandits.source import draw_instance, seeded_instance
from ..core.checks import Floats, one_of, whole_number
from ..core.observations import Observation
from ..core.rules import Rules
from ..core.seeding import INSTANCE, checked_seed, generator, noise_generator
from .moves import Moves
from .pickling import PicklesFunctions
from .spaces import require_observable, reward_bounds

DEFAULT_BANDIT = Bernoulli([[[0.5, 0.2], [0.3, 0.6]], [[0.1, 0.9], [0.4, 0.7]]])
RENDER_MODES = ["human", "ansi", "rgb_array"]

_NOISE_BLOCK = 512

Step = tuple[
    dict[str, Observation],
    dict[str, float],
    dict[str, bool],
    dict[str, bool],
    dict[str, dict[str, Any]],
]


class BanditEnv(PicklesFunctions, ParallelEnv):  # type: ignore[misc]
    """A cooperative bandit in which all players act at once.

    Args:
        bandit: A bandit, or a function `rng -> bandit` that is called at each reset.
        setting: What players see: one of `SETTINGS`.
        max_cycles: The rounds in an episode, which then ends by truncation.
        render_mode: "ansi", "rgb_array", "human" or None.

    Attributes:
        regret: The sum of the gaps of the joint arms played since the last reset.
        bandit: The instance being played. Like `regret`, it is not for the players' eyes.
        joint_arm: The number of the joint arm played last, or None.
        round: The rounds played since the last reset.
    """

    def __init__(
        self,
        bandit: Problem = DEFAULT_BANDIT,
        setting: str = "action_asymmetry",
        max_cycles: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        self.metadata = {"name": "mmab_v0", "render_modes": RENDER_MODES, "is_parallelizable": True}
        self.render_mode = render_mode and one_of("render_mode", render_mode, RENDER_MODES)
        self.max_cycles = whole_number("max_cycles", max_cycles)
        self.bandit = seeded_instance(bandit, seed=0)
        rules = self.bandit.rules(setting, self.max_cycles)
        self.setting = rules.setting
        self.possible_agents = [f"player_{player}" for player in range(rules.players)]
        self.agents: list[str] = []
        self.regret = 0.0
        self.round = 0
        self.joint_arm: int | None = None

        self._problem = bandit
        self._moves = Moves(rules, self.possible_agents)
        layout = self._moves.layout
        self._reward_bounds = reward_bounds(bandit, self.bandit)
        self.observation_spaces = {
            name: layout.space(self._reward_bounds) for name in self.possible_agents
        }
        self.action_spaces = {
            name: Discrete(count)
            for name, count in zip(self.possible_agents, rules.arms, strict=True)
        }
        self.state_space = Box(0, 1, (layout.reward_slot,), np.float32)

        # Made at the first reset, so that copies of a new environment get different noise.
        self._noise_rng: np.random.Generator | None = None
        self._noise: list[float] = []
        self._chains = self.bandit.new_chains(0)
        self._rewards_per_round = rules.rewards_per_round
        self._all_false = dict.fromkeys(self.possible_agents, False)
        self._view_tables()

    @property
    def rules(self) -> Rules:
        """What the players may know of the current instance."""
        return self.bandit.rules(self.setting, self.max_cycles)

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        """Start an episode. An integer `seed` restarts the random streams; None continues them."""
        if seed is None and self._noise_rng is None:
            seed = secrets.randbits(64)
        if seed is not None:
            seed = checked_seed(seed)
        if callable(self._problem):
            rng = self._instance_rng if seed is None else generator(seed, INSTANCE)
            self._switch_to(draw_instance(self._problem, rng, self.bandit.arms))
            self._instance_rng: np.random.Generator = rng
        if seed is not None:
            self._noise_rng, self._noise = noise_generator(seed), []
        self._chains = self.bandit.new_chains(self._rewards_per_round)
        self._chain_cells = self._chains.data
        self.agents = self.possible_agents.copy()
        self.regret, self.round, self.joint_arm = 0.0, 0, None
        return (
            {name: self._moves.layout.blank() for name in self.agents},
            {name: {} for name in self.agents},
        )

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Play one round. Bad actions raise an error and change nothing."""
        # Helper calls and comprehensions are kept out of this method: each adds a tenth.
        moves = self._moves
        try:
            move = moves.known.get(moves.key(actions))
        except (LookupError, TypeError):
            move = None
        if move is None or len(actions) != len(self.agents):
            if not self.agents:
                self.require_running()
            move = moves.add(actions)
        joint_arm, views = move
        self.joint_arm = joint_arm
        self.regret += self._gaps[joint_arm]
        self.round += 1

        noise = self._noise or self._refill_noise()
        low, high = self._reward_bounds
        observations, rewards = {}, {}
        infos: dict[str, dict[str, Any]] = {}
        for name, view, chain in views:
            if chain is not None:
                reward = draw_reward(self._law, joint_arm, noise.pop(), self._chain_cells, chain)
                clipped = low if reward < low else high if reward > high else reward
            observations[name] = observation = view.copy()
            observation[-1] = clipped
            rewards[name] = reward
            infos[name] = {}

        truncations = self._all_false.copy()
        if self.round >= self.max_cycles:
            truncations = dict.fromkeys(truncations, True)
            self.agents = []
        if self.render_mode == "human":
            self.render()
        return observations, rewards, self._all_false.copy(), truncations, infos

    def state(self) -> Observation:
        """Return the last joint action in the observation's one-hot form, for central critics."""
        if self.joint_arm is None:
            return self._moves.layout.blank()[:-1]
        arms = [int(arm) for arm in np.unravel_index(self.joint_arm, self.bandit.arms)]
        return self._moves.layout.showing(arms, range(len(arms)))[:-1]

    def render(self, mode: str | None = None) -> Any:
        """Show the payoff table and where the team plays. RLlib passes `mode`."""
        from .rendering import render

        return render(self, mode or self.render_mode)

    def check_action(self, name: str, action: Any) -> int:
        """Return `action` as an int, if it is one of this player's arms."""
        return self._moves.checked_arm(name, action)

    def require_running(self) -> None:
        if self._noise_rng is None:
            raise RuntimeError("step() was called before reset()")
        if not self.agents:
            raise RuntimeError("step() was called after the episode ended: call reset()")

    def _switch_to(self, bandit: Bandit) -> None:
        require_observable(bandit, self._reward_bounds)
        # Noise that was drawn ahead may follow another family's law.
        self.bandit, self._noise = bandit, []
        self._view_tables()

    def _refill_noise(self) -> list[float]:
        assert self._noise_rng is not None
        rounds = min(max(self.max_cycles - self.round + 1, 1), _NOISE_BLOCK)
        block = np.empty(rounds * self._rewards_per_round)
        self.bandit.fill_noise(self._noise_rng, block)
        self._noise.extend(block[::-1].tolist())
        return self._noise

    def _view_tables(self) -> None:
        values, weights, outcomes, rows = self.bandit.law
        self._law = (_quick_to_index(values), _quick_to_index(weights), outcomes, rows)
        self._gaps = _quick_to_index(self.bandit.gaps.ravel())

    def _saved_attributes(self) -> dict[str, object]:
        rebuilt = ("_law", "_gaps", "_chain_cells")
        return {name: value for name, value in vars(self).items() if name not in rebuilt}

    def __setstate__(self, state: bytes) -> None:
        super().__setstate__(state)
        self._chain_cells = self._chains.data
        self._view_tables()


def _quick_to_index(table: Floats) -> Any:
    """Lists are the quickest, but take four times the memory and long to build."""
    return table.tolist() if len(table) <= 1024 else table.data
