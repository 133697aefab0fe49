"""The round of a player on shared channels, and what the rules let it learn there."""

import math
from abc import abstractmethod

from mmab_env import Agent, Rules, jit
from mmab_env.core.observations import Observation

from ..parts.settings import refuse_delay


def require_channels(rules: Rules, learner: str) -> None:
    if not rules.channels:
        raise ValueError(f"{learner} needs a Collision bandit, such as problems.nine_channels()")


def gets_own_draws(rules: Rules) -> bool:
    """Return whether a player who is alone on a channel learns its draw."""
    return not rules.common_reward or rules.feedback == "sensing" or rules.players == 1


def knows_collisions(rules: Rules) -> bool:
    """Return whether a player can always tell a collision from a draw of 0."""
    channel = rules.local[0]
    low, high = channel.reward_range
    if channel.reward_values:
        never_zero = 0 not in channel.reward_values
    elif channel.bounded:
        # A draw may leave its range by a rounding error.
        never_zero = low > 1e-9 * high
    else:
        # A draw of 0 then has a chance below e^-50.
        never_zero = low > 10 * channel.noise_scale and not channel.heavy_tails
    return rules.feedback != "reward" or rules.sees_actions or never_zero


@jit(checks=False)
class ChannelPlayer(Agent):
    """Define `choose` and `learn`, in place of `act` and `observe`. It refuses a delay.

    Attributes:
        channel: The channel last chosen, or -1.
        reads_sensed_draw: Whether the draw is taken from the observation, and not the reward.
    """

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        require_channels(rules, type(self).__name__)
        refuse_delay(self)
        self.channels, self.channel = rules.channels, -1
        self.reads_sensed_draw = rules.feedback == "sensing"
        self.has_collision_bit = rules.feedback != "reward"
        self.__t, self.__has_chosen = 1, False

    @abstractmethod
    def choose(self, t: int) -> int:
        """Return a channel for round t = 1, 2, ..."""

    @abstractmethod
    def learn(self, t: int, draw: float, collided: bool) -> None:
        """Learn from the rescaled draw of `self.channel`, or unless it is sensed, the reward."""

    @abstractmethod
    def rescaled(self, draw: float) -> float:
        """Return a draw on the scale that `learn` works with."""

    def seems_collided(self, observation: Observation, draw: float) -> bool:
        """Return the collision bit, or False if there is none."""
        return self.has_collision_bit and bool(observation[self._feedback_end - 1] > 0)

    def act(self) -> int:
        if not self.__has_chosen:
            self.channel, self.__has_chosen = self.choose(self.__t), True
        return self.channel

    def observe(self, observation: Observation, reward: float) -> None:
        draw = float(observation[self._feedback_start]) if self.reads_sensed_draw else float(reward)
        if not math.isfinite(draw):
            raise ValueError("a player's reward and observation must be finite numbers")
        if not self.__has_chosen:
            raise ValueError("a player must act before it observes")
        self.learn(self.__t, self.rescaled(draw), self.seems_collided(observation, draw))
        self.__t, self.__has_chosen = self.__t + 1, False
