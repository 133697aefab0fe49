"""Thompson sampling, kept in lock step by the team's shared seed."""

import math

import numpy as np

from mmab_env import JointAgent, Rules, jit
from mmab_env.compiled import draws
from mmab_env.core.many import Many

from ..parts.arm import Arm
from ..parts.divergence import rescaled_variance
from ..parts.settings import COMMON_REWARD


@jit(checks=False)
class Thompson(JointAgent):
    """Thompson sampling (Thompson 1933): plays the greatest draw from the arms' posteriors.

    It is for a table with a common reward. The players draw the same numbers from the team's seed,
    and so agree. If rewards take two values, a joint arm's posterior is Beta(1 + wins, 1 + losses).
    Otherwise every joint arm is played once, and its posterior is then N(mean, σ²/pulls), where σ
    is the declared noise scale.
    """

    settings = COMMON_REWARD
    lock_step = True

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        self.rescale(*rules.reward_values or rules.reward_range)
        self.binary, self.variance = rules.binary, rescaled_variance(rules)
        self.statistics, self.samples = Many(Arm, rules.joint_arms), np.zeros(rules.joint_arms)
        # The two parameters of each arm's posterior: Beta(a, b), or else N(a, b²).
        self.a = np.full(rules.joint_arms, 1.0 if self.binary else math.inf)
        self.b = np.ones(rules.joint_arms)

    def choose(self, t: int) -> int:
        if self.binary:
            draws.fill_with_betas(self.shared, self.a, self.b, self.samples)
        elif t <= len(self.samples) + self._rules_delay:
            return (t - 1) % len(self.samples)
        else:
            draws.fill_with_normals(self.shared, self.a, self.b, self.samples)
        return int(self.samples.argmax())

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        arm = self.statistics[joint_arm]
        arm.record(reward)
        if self.binary:
            # The floors matter only if a caller hands over rewards that the rules exclude.
            self.a[joint_arm] = max(1.0, 1 + arm.total)
            self.b[joint_arm] = max(1.0, 1 + arm.pulls - arm.total)
        else:
            self.a[joint_arm], self.b[joint_arm] = arm.mean, math.sqrt(self.variance / arm.pulls)
