"""An index rule of one's own. It gets lock-step coordination and the compiled loop."""

import math

import mmab_env as mm
from mmab_agents import MUCB, IndexAgent


class AnytimeMOSS(IndexAgent):
    """UCB with no bonus for arms that have had their fair share of the rounds."""

    parameters = {"weight": 0.5}
    rises = True  # The index never falls while an arm waits, which allows a faster search.

    def index(self, arm, t):
        shortfall = max(1.0, t / (self.joint_arms * arm.pulls))
        return arm.mean + math.sqrt(self.weight * math.log(shortfall) / arm.pulls)


for learner in (AnytimeMOSS, MUCB):
    result = mm.simulate(mm.problems.random_bernoulli(), learner, horizon=100_000, runs=100)
    print(f"{learner.__name__:12} {result.final_regret.mean():8.1f}")
