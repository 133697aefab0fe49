"""A learner as an ordinary class. With `@mm.jit`, `simulate` runs it compiled."""

import numpy as np

import mmab_env as mm
from mmab_agents import UniformRandom


@mm.jit
class ExploreThenCommit(mm.Agent):
    """Plays every joint arm `repeats` times, and then its part of the best one."""

    def __init__(self, rules, player, seed, repeats=30):
        super().__init__(rules, player, seed)
        self.totals = np.zeros(rules.joint_arms)
        self.exploring_rounds = repeats * rules.joint_arms
        self.round = 0

    def act(self):
        exploring = self.round < self.exploring_rounds
        self.joint_arm = self.round % len(self.totals) if exploring else self.totals.argmax()
        return np.unravel_index(self.joint_arm, self.rules.arms)[self.player]

    def observe(self, observation, reward):
        if self.round < self.exploring_rounds:
            self.totals[self.joint_arm] += reward
        self.round += 1


for learner in (ExploreThenCommit, UniformRandom):
    result = mm.simulate(mm.problems.random_bernoulli(), learner, horizon=3000, runs=20)
    print(f"{learner.__name__:18} {result.final_regret.mean():8.1f}")
