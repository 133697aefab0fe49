"""mUCB as a researcher might write it, in three styles, and a recorder of their own."""

import math

import numpy as np

import mmab_env as mm


@mm.jit
class NaiveMUCB(mm.Agent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.pulls, self.totals, self.t = np.zeros(rules.joint_arms), np.zeros(rules.joint_arms), 0

    def act(self):
        self.t += 1
        if self.t <= len(self.pulls):
            self.choice = self.t - 1
        else:
            indices = self.totals / self.pulls + np.sqrt(4 * math.log(self.t) / self.pulls)
            self.choice = np.argmax(indices)
        return self.own_part(self.choice)

    def observe(self, observation, reward):
        self.pulls[self.choice] += 1
        self.totals[self.choice] += reward


@mm.jit
class LiteralMUCB(NaiveMUCB):
    """A loop, with two divisions and a root for each arm in each round."""

    def act(self):
        self.t += 1
        self.choice = self.t - 1
        if self.t > len(self.pulls):
            best, level = -math.inf, 4 * math.log(self.t)
            for arm in range(len(self.pulls)):
                index = self.totals[arm] / self.pulls[arm] + math.sqrt(level / self.pulls[arm])
                if index > best:
                    best, self.choice = index, arm
        return self.own_part(self.choice)


@mm.jit
class LoopedMUCB(NaiveMUCB):
    """A loop that keeps each arm's mean and width, as LOOP does."""

    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.means, self.widths = np.zeros(rules.joint_arms), np.zeros(rules.joint_arms)

    def act(self):
        self.t += 1
        self.choice = self.t - 1
        if self.t > len(self.pulls):
            best, level = -math.inf, math.sqrt(4 * math.log(self.t))
            for arm in range(len(self.pulls)):
                index = self.means[arm] + level * self.widths[arm]
                if index > best:
                    best, self.choice = index, arm
        return self.own_part(self.choice)

    def observe(self, observation, reward):
        super().observe(observation, reward)
        self.means[self.choice] = self.totals[self.choice] / self.pulls[self.choice]
        self.widths[self.choice] = 1 / math.sqrt(self.pulls[self.choice])


@mm.jit
class Streak(mm.Recorder):
    streak = 0

    def record(self, t, actions, rewards, gap):
        self.streak = self.streak + 1 if gap == 0 else 0

    def value(self):
        return self.streak


@mm.python
def _arm_after(arm: int) -> int:
    return 1 - arm


@mm.jit
class CallsPython(mm.JointAgent):
    """It makes one call into the interpreter in each round, and does nothing else."""

    lock_step, arm = True, 0

    def choose(self, t):
        self.arm = _arm_after(self.arm)
        return self.arm

    def learn(self, t, joint_arm, reward):
        pass
