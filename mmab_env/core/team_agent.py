"""A learner that picks an arm for every player, and plays its own."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from .agent import Agent
from .declarations import jit
from .observations import Observation
from .rules import Rules

Arms = NDArray[np.int64]


@jit(checks=False)
class TeamAgent(Agent):
    """The base of a learner that picks an arm for every player, and plays its own.

    Define `choose` and `learn`, in place of `act` and `observe`. It takes the arguments of `Agent`.
    Unlike a `JointAgent` it never numbers the joint arms, so it suits any number of players.

    Attributes:
        lock_step: Set it to True if the learner does not usually need to know which player it is,
            so that all players compute the same. `simulate` then saves time by running one of
            them for all, if they get the same reward and feedback and do start alike.
        context: In a game with contexts, this player's for the round that `choose` is asked about.
            Without a delay, `learn` finds that round's context here too.
    """

    lock_step: ClassVar[bool] = False

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        self._team_arms = np.zeros(rules.players, np.int64)
        self._reads_actions = rules.sees_actions
        # Under a delay, a ring of its recent choices.
        self._rules_delay = rules.delay
        self._awaited_ring = (
            np.zeros((rules.delay + 1, rules.players), np.int64) if rules.delay else None
        )
        if rules.context_size:
            self.context = self._context_buffer = np.zeros(rules.context_size)
        self.__t, self.__has_chosen = 1, False

    @abstractmethod
    def choose(self, t: int, arms: Arms) -> None:
        """Write every player's arm for round `t` into `arms`, where the first round is 1.

        The array still holds the arms of the round before, or zeros at first.
        """

    @abstractmethod
    def learn(self, t: int, arms: Arms, reward: float, feedback: Observation) -> None:
        """Learn from round `t`.

        Args:
            t: The round that was just played, or under a delay the one whose reward has arrived.
            arms: Each player's arm. If the others' actions are hidden, these are the arms that
                this player chose for them.
            reward: This player's reward, which is not rescaled.
            feedback: What else it was shown. See `Agent.feedback`.
        """

    def act(self) -> int:
        if not self.__has_chosen:
            self.choose(self.__t, self._team_arms)
            self.__has_chosen = True
        return int(self._team_arms[self.player])

    def observe(self, observation: Observation, reward: float) -> None:
        if not math.isfinite(reward):
            raise ValueError("a player's reward must be a finite number")
        if not self.__has_chosen:
            self.act()
        t, arms = self.__t - self._rules_delay, self._arms_due(self.__t)
        if t > 0:
            if self._reads_actions:
                own = arms[self.player]
                self._read_actions(observation, arms)
                if self._rules_delay:
                    # It is shown its own last arm, and not that of the late round.
                    arms[self.player] = own
            self.learn(t, arms, float(reward), self.feedback(observation))
        self._keep_context(observation)
        self.__t, self.__has_chosen = self.__t + 1, False

    def observe_start(self, observation: Observation) -> None:
        self._keep_context(observation)

    def is_unused(self) -> bool:
        """Return whether it has not yet been asked to act."""
        return self.__t == 1 and not self.__has_chosen

    def _arms_due(self, t: int) -> Arms:
        """Note the arms chosen for round `t`, and return those of the round whose reward is due."""
        if self._awaited_ring is not None:
            self._awaited_ring[t % len(self._awaited_ring)] = self._team_arms
            due: Arms = self._awaited_ring[(t + 1) % len(self._awaited_ring)]
            return due
        return self._team_arms

    def _read_actions(self, observation: Observation, arms: Arms) -> None:
        arms[:] = np.array(Agent.seen_actions(self, observation), np.int64)
