"""Games that neither branch on values nor write into arrays, as users write them."""

import dataclasses
import math
from math import cos

import numpy as np

import mmab_env as mm

MOVES = ((0, 1), (1, 0), (1, 1))
LEVELS = np.array([[0.1, 0.9], [0.5, 0.3]])


class Switching(mm.Game):
    def __init__(self, means, period=7):
        super().__init__(means[0].shape, reward_values=(0, 1))
        self.means, self.period = means, period

    def mean(self, t, arms):
        return self.means[t // self.period % 2][arms]

    def reward(self, t, arms, rng):
        return float(rng.random() < self.mean(t, arms))

    def gap(self, t, arms):
        return self.means[t // self.period % 2].max() - self.mean(t, arms)


class Walk(mm.Game):
    """A Markov decision process that shows its state, and pays each player in its own way."""

    def __init__(self, rng, states=4):
        super().__init__((2, 3, 2), (0, 3), context_size=states + 1, context_range=(0, 1))
        self.transitions = rng.dirichlet(np.ones(states), (states, 2, 3, 2))
        self.means, self.states = rng.random((states, 2, 3, 2)), states
        self.visits, self.earned = np.zeros(states, int), 0

    def start(self, rng):
        self.state = rng.choice(self.states, p=np.full(self.states, 1 / self.states))

    def context(self, t, player):
        here = np.arange(self.states) == self.state
        return np.concatenate([here, [self.visits[player] / t]])

    def reward(self, t, arms, rng):
        return self.means[self.state, arms[0], arms[1], arms[2]] + rng.uniform(0, 0.5)

    def own_reward(self, t, arms, player, rng):
        return super().own_reward(t, arms, player, rng) + min(self.earned / 100, player / 2)

    def gap(self, t, arms):
        return np.max(self.means[self.state]) - self.means[self.state][arms]

    def move(self, t, arms, rng):
        self.earned += self.means[(self.state, *arms)]
        self.visits = self.visits + (np.arange(self.states) == self.state)
        self.state = int(rng.choice(self.states, p=self.transitions[self.state][arms]))


@dataclasses.dataclass(frozen=True)
class Wave:
    period: float
    phases: np.ndarray

    def at(self, t, arm):
        return math.sin(2 * math.pi * t / self.period + self.phases[arm])


def squashed(x, floor=0.05):
    return np.clip(0.5 + x / 4, floor, 0.7)


class Medley(mm.Game):
    """It draws nothing, and uses much of what Python offers."""

    bonus = 0.125

    def __init__(self):
        super().__init__((3, 2), (-9, 9))
        self.wave, self.options = Wave(11.0, np.arange(3.0)), {"drifts": True}
        self.last, self.score = (0, 0), lambda arms: LEVELS[MOVES[arms[0]]]

    @property
    def players(self):
        return len(self.arms)

    def reward(self, t, arms, rng):
        total = squashed(self.wave.at(t, arms[0])) if self.options["drifts"] else 0.0
        for player in range(self.players):
            total += self.bonus * (arms[player] == self.last[player])
        total -= np.where(any(arm > 1 for arm in arms) & (t % 3 == 0), cos(t), 0)
        return total + self.score(arms) + max(arms) + (-1) ** t + int(-t / 49) % 2

    def gap(self, t, arms):
        return abs(np.array([arms[0], 0.5]) @ LEVELS[:, -arms[1]]) + round(t / 2) % 2

    def move(self, t, arms, rng):
        self.last = arms


class Formula(mm.Game):
    """It pays what a function of the game, the round, the arms and the generator returns."""

    def __init__(self, formula, reward_range=(-1e6, 1e6), **attributes):
        super().__init__((3, 2), reward_range)
        vars(self).update(attributes, formula=formula)

    def reward(self, t, arms, rng):
        return self.formula(self, t, arms, rng)

    def gap(self, t, arms):
        return 1
