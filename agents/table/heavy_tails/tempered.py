"""Makes heavy-tailed rewards fit for a learner of light ones. This project's own design."""

import dataclasses
from collections.abc import Callable

import numpy as np

from mmab_env import JointAgent, Rules, jit

# As shares of the noise's size, v^(1/(1+ε)): the σ that the learner is told, and for an arm's first
# reward, how far past the range it may reach and what is added to it.
_NOISE, _REACH, _ALLOWANCE = 0.5, 0.3, 0.3


@jit(checks=False)
class Tempered(JointAgent):
    """Plays as `learner` does on tempered rewards.

    An arm's n-th reward is clipped to the range, widened by a reach that grows as n^(1/(1+ε)), so
    that no outlier condemns an arm or its rivals. It is then raised by an allowance that falls as
    n^(-ε/(1+ε)), as the most that clipping can take from a mean does. So an arm whose mean lies in
    rare large rewards is not given up early, and the tempered means tend to the true ones.
    """

    assumes_light_tails = False
    lock_step = True

    def __init__(
        self, rules: Rules, player: int, seed: int, learner: Callable[[Rules, int, int], JointAgent]
    ) -> None:
        super().__init__(rules, player, seed)
        if rules.heavy_tails is None:
            raise ValueError("only rewards whose rules declare heavy_tails can be tempered")
        epsilon, v = rules.heavy_tails
        self.power = 1 / (1 + epsilon)
        self.size, (self.low, self.high) = v**self.power, rules.reward_range
        light = dataclasses.replace(rules, heavy_tails=None, noise_scale=_NOISE * self.size)
        self.learner, self.pulls = learner(light, player, seed), np.zeros(rules.joint_arms)
        # The learner rescales rewards itself, but late ones reach it matched to their rounds.
        self.rescale(0, 1)
        self.learner._awaited_ring = None

    def choose(self, t: int) -> int:
        choice = self.learner._decide(t)
        # The commitment moves here, or it would make the learner skip earlier rounds' rewards.
        self.commit(self.learner._committed_until)
        self.learner.commit(0)
        return choice

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        self.pulls[joint_arm] += 1
        n = float(self.pulls[joint_arm])
        growth = self.size * n**self.power
        clipped = min(max(reward, self.low - _REACH * growth), self.high + _REACH * growth)
        self.learner._absorb(t, joint_arm, clipped + _ALLOWANCE * growth / n)
