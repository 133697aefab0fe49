"""A game as a researcher might write it."""

import numpy as np

import mmab_env as mm


@mm.jit
class Switching(mm.Game):
    """Four tables of 2x2x2 coins take turns."""

    def __init__(self, period=5000):
        self.tables = np.random.default_rng(0).uniform(0.1, 0.9, (4, 2, 2, 2))
        super().__init__(self.tables.shape[1:], reward_values=(0, 1))
        self.period, self.best = period, self.tables.max(axis=(1, 2, 3))

    def reward(self, t, arms, rng):
        phase = t // self.period % 4
        return float(rng.random() < self.tables[phase, arms[0], arms[1], arms[2]])

    def gap(self, t, arms):
        phase = t // self.period % 4
        return self.best[phase] - self.tables[phase, arms[0], arms[1], arms[2]]
