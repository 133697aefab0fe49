"""A learner that thinks in joint arms, and plays its own part of the one that it picks."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np

from .agent import Agent, one_number
from .declarations import jit
from .observations import Observation, decoded
from .rules import MAX_JOINT_ARMS, Rules


@jit(checks=False)
class JointAgent(Agent):
    """The base of a learner that picks a joint arm by its number, and plays its own part of it.

    Define `choose` and `learn`, in place of `act` and `observe`. It takes the arguments of `Agent`.

    Attributes:
        lock_step: Set it to True if the learner does not usually need to know which player it is,
            so that all players compute the same. `simulate` then saves time by running one of
            them for all, if the reward is common and they do start alike.
        independent: Set it to True if the learner ignores the other players. It then chooses among
            its own arms in place of the joint arms, and suits any number of players.
        context: In a game with contexts, this player's for the round that `choose` is asked about.
            Without a delay, `learn` finds that round's context here too.
    """

    lock_step: ClassVar[bool] = False
    independent: ClassVar[bool] = False

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        self._choices = self._arm_count if self.independent else rules.joint_arms
        if self._choices > MAX_JOINT_ARMS:
            raise ValueError(
                f"{type(self).__name__} keeps one table of all joint arms, and these "
                f"{rules.players:,} players have about 10^{math.log10(self._choices):.0f}; the "
                f"limit is {MAX_JOINT_ARMS:,}. Use a learner for this model, or `recommended`."
            )
        if self.independent:
            self._stride = 1
        self._reads_actions = rules.sees_actions and rules.players > 1 and not self.independent
        self.__t, self._committed_until, self._chosen, self.__own_arm = 1, 0, 0, -1
        # Under a delay, a ring of its recent choices. Those of committed rounds are -1.
        self._rules_delay, self.__place = rules.delay, 0
        self._awaited_ring = np.full(rules.delay, -1) if rules.delay else None
        if rules.context_size:
            self.context = self._context_buffer = np.zeros(rules.context_size)
        self.rescale(*rules.reward_range)

    @abstractmethod
    def choose(self, t: int) -> int:
        """Return the number of the joint arm to play in round `t`, where the first round is 1."""

    @abstractmethod
    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        """Learn from round `t`.

        Args:
            t: The round that was just played, or under a delay the one whose reward has arrived.
            joint_arm: The joint arm that was played. If the others' actions are hidden, it is the
                one that this player chose.
            reward: This player's reward, rescaled so that `rules.reward_range` becomes [0, 1].
        """

    def rescale(self, low: float, high: float) -> None:
        """Have `learn` get a reward of `low` as 0 and one of `high` as 1, whatever the range."""
        self.__reward_low, self.__reward_scale = float(low), 1 / (high - low)

    def commit(self, last_round: int) -> None:
        """Keep this round's choice through `last_round`. Call it from `choose`.

        Neither `choose` nor `learn` is called for the rounds up to that one.
        """
        self._committed_until = last_round

    def act(self) -> int:
        if self.__own_arm < 0:
            self.__own_arm = self._decide(self.__t) // self._stride % self._arm_count
        return self.__own_arm

    def observe(self, observation: Observation, reward: float) -> None:
        reads = self._reads_actions and self.__t > self._rules_delay
        played = self._checked(observation, reward, reads)
        if self.__own_arm < 0:
            self.act()
        self._absorb(self.__t, played if reads else self._chosen, float(reward))
        self._keep_context(observation)
        self.__t += 1
        self.__own_arm = -1

    def observe_start(self, observation: Observation) -> None:
        self._keep_context(observation)

    def is_unused(self) -> bool:
        """Return whether it has not yet been asked to act."""
        return self.__t == 1 and self.__own_arm < 0

    # The simulator calls the next two directly, and so builds no observations.

    def _decide(self, t: int) -> int:
        if t > self._committed_until:
            self._chosen = one_number(self.choose(t))
            if not 0 <= self._chosen < self._choices:
                raise IndexError("the learner chose a joint arm that does not exist")
        return self._chosen

    def _absorb(self, t: int, joint_arm: int, reward: float) -> None:
        is_due = t > self._committed_until
        if self._awaited_ring is not None:
            place = self.__place
            chosen, self._awaited_ring[place] = (
                int(self._awaited_ring[place]),
                self._chosen if is_due else -1,
            )
            self.__place = place + 1 if place + 1 < self._rules_delay else 0
            t, joint_arm, is_due = (
                t - self._rules_delay,
                self._as_played(chosen, joint_arm),
                chosen >= 0,
            )
        if is_due:
            self.learn(t, joint_arm, (reward - self.__reward_low) * self.__reward_scale)

    def _as_played(self, chosen: int, shown: int) -> int:
        """Return a late round's joint arm, of which only the others' parts are shown."""
        if shown == chosen or not self._reads_actions:
            return chosen
        stride, count = self._stride, self._arm_count
        return shown + (chosen // stride % count - shown // stride % count) * stride

    def _checked(self, observation: Observation, reward: float, reads: bool) -> int:
        """Return the joint arm that is shown, or -1 unless it `reads` that."""
        try:
            finite = math.isfinite(reward)
        except TypeError:
            finite = False
        if not finite:
            raise ValueError(f"player_{self.player}'s reward must be a finite number: {reward!r}")
        played = decoded(self.rules.layout, observation, 0)[1] if reads else -1
        if played is None:
            raise ValueError(
                f"player_{self.player}'s observation does not show every action, "
                f"though its rules are those of {self.rules.setting}"
            )
        return played
