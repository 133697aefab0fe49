"""Games as users write them, which several tests play."""

import numpy as np

import mmab_env as mm

FIRST = np.array([[0.9, 0.2, 0.3], [0.1, 0.4, 0.5]])
SECOND = np.array([[0.1, 0.2, 0.3], [0.4, 0.5, 0.8]])


@mm.jit
class Switch(mm.Game):
    """Two tables of coins take turns."""

    def __init__(self, first=FIRST, second=SECOND, period=20):
        super().__init__(np.shape(first), reward_values=(0, 1))
        self.first, self.second, self.period = np.array(first), np.array(second), period
        self.best = self.first.max(), self.second.max()

    def means(self, t):
        return self.second if (t - 1) // self.period % 2 else self.first

    def reward(self, t, arms, rng):
        return 1.0 if rng.random() < self.means(t)[arms] else 0.0

    def gap(self, t, arms):
        return self.best[(t - 1) // self.period % 2] - self.means(t)[arms]


@mm.jit
class Signals(mm.Game):
    """Each player should play the arm that its context names. A right guess moves the target."""

    def __init__(self, players=2):
        super().__init__((3,) * players, noise_scale=0.1, context_size=2, context_range=(0, 100))
        self.targets, self.hits = np.zeros(players, int), 0

    def start(self, rng):
        self.targets = rng.integers(3, size=len(self.targets))

    def context(self, t, player):
        return np.array([float(self.targets[player]), float(min(self.hits, 100))])

    def share(self, arms):
        right = 0
        for player in range(len(self.targets)):
            right += int(arms[player] == self.targets[player])
        return right / len(self.targets)

    def reward(self, t, arms, rng):
        return self.share(arms) + 0.1 * rng.standard_normal()

    def own_reward(self, t, arms, player, rng):
        return float(arms[player] == self.targets[player])

    def gap(self, t, arms):
        return 1 - self.share(arms)

    def move(self, t, arms, rng):
        if arms[0] == self.targets[0]:
            self.hits += 1
            self.targets[t % len(self.targets)] = rng.integers(3)


def fresh_switch(rng):
    return Switch(rng.random((2, 3)), rng.random((2, 3)))
