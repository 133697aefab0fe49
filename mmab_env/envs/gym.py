"""The Gymnasium form, in which one controller chooses every player's arm."""

from math import fsum
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete

from ..core.observations import Layout, Observation
from ..core.rules import MAX_JOINT_ARMS, Rules
from ..core.setting import SettingLike
from ..entries import ProblemLike
from .actions import checked_action
from .gym_base import GymView
from .parallel import DEFAULT_BANDIT, BanditEnv


class _ActionsHidden(BanditEnv):
    """The controller reads the joint action from `state`, so no player needs a copy of it."""

    def as_shown(self, rules: Rules) -> Rules:
        hidden = rules.setting.replaced(sees=False, misread=0)
        return self.bandit.rules(hidden, rules.horizon)


class BanditGymEnv(GymView):
    """The Gymnasium environment, in which one controller chooses every player's arm.

    An observation shows each player's last arm, and ends with the reward. For a `Factored` or
    `Collision` bandit, each player's feedback stands between the two, or only one player's if all
    are shown the same. For a `Game`, each player's context does.

    Args:
        bandit: A bandit or a `Game`, or a function `rng -> bandit` that draws one at each reset. It
            may also be a name or a mapping that `as_problem` accepts.
        setting: A `Setting`, its name or a mapping. Where players draw independent rewards, the
            controller gets their average, or on shared channels their sum.
        max_cycles: The number of rounds in an episode, which then ends by truncation.
        render_mode: What `render` gives: text for "ansi" and a picture for "rgb_array". With
            "human", the text is printed after each round.
        flat_actions: Whether an action is a joint arm's number in one `Discrete` space, as DQN
            needs. Otherwise it lists one arm for each player.
    """

    def __init__(
        self,
        bandit: ProblemLike = DEFAULT_BANDIT,
        setting: SettingLike = "symmetric",
        max_cycles: int = 1000,
        render_mode: str | None = None,
        *,
        flat_actions: bool = False,
    ) -> None:
        super().__init__(game := _ActionsHidden(bandit, setting, max_cycles, render_mode))
        rules = self.rules
        if flat_actions and rules.joint_arms > MAX_JOINT_ARMS:
            raise ValueError(f"flat_actions can number at most {MAX_JOINT_ARMS:,} joint arms")
        self.action_space = (
            Discrete(rules.joint_arms) if flat_actions else MultiDiscrete(list(rules.arms))
        )
        # Where all players are shown the same, one stands for them all.
        sizes = rules.feedback_sizes[: 1 if self.game.has_one_view else None]
        start = game.as_shown(rules).layout.feedback_start
        self._feedback = [slice(start, start + size) for size in sizes]
        start = game.as_shown(rules).layout.context_start
        self._contexts = slice(start, -1) if rules.context_size else None
        contexts = rules.players * rules.context_size
        self._layout = Layout.of(rules.arms, False, sum(sizes), contexts, rules.context_range)
        space = self.game.observation_space("player_0")
        self._reward_bounds = space.low[-1].item(), space.high[-1].item()
        self.observation_space = self._layout.space(self._reward_bounds)
        self._flat_actions, self._drawers = flat_actions, rules.drawers
        self._divisor = 1 if self.bandit.rewards_add_up else len(self._drawers)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start an episode, and return the first observation and an empty info.

        An integer `seed` restarts the random streams, and None continues them.
        """
        observation = self._layout.blank()
        self._show_contexts(observation, self._restart(seed))
        return observation, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play one round, and return the observation, reward, termination, truncation and info.

        An episode never terminates, but is truncated after `max_cycles` rounds. The info is empty
        until then, and the last one holds the episode's `regret`.
        """
        if self._flat_actions:
            joint_arm = checked_action("action", action, self.rules.joint_arms)
            action = np.unravel_index(joint_arm, self.bandit.arms)
        observations, rewards, truncated = self._play(action)
        reward = fsum(map(rewards.__getitem__, self._drawers)) / self._divisor
        low, high = self._reward_bounds
        observation, end = np.empty(self._layout.size, np.float32), self._layout.state_size
        observation[:end] = self._game.state()
        for player, part in enumerate(self._feedback):
            start, end = end, end + part.stop - part.start
            observation[start:end] = observations[player][part]
        self._show_contexts(observation, observations)
        observation[-1] = min(max(reward, low), high)
        return observation, reward, False, truncated, {"regret": self.regret} if truncated else {}

    def _show_contexts(self, observation: Observation, own: list[Observation]) -> None:
        if self._contexts:
            contexts = [view[self._contexts] for view in own]
            observation[self._layout.context_start : -1] = np.concatenate(contexts)


gym_env = BanditGymEnv
