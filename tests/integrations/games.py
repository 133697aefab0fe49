"""What the tests of several trainers share."""

import mmab_env as mm

PAYOFFS = mm.Gaussian([[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]], std=0)

EVERY_MODEL = [
    PAYOFFS,
    mm.Factored([((0, 1), PAYOFFS), ((1, 2), mm.Bernoulli([[0.2, 0.7]] * 3))], feedback="own"),
    mm.Collision(mm.Bernoulli([0.2, 0.5, 0.8]), players=2, feedback="sensing"),
]


class Clock(mm.Game):
    """A context is the round and the player's number. The reward is a tenth of the round."""

    def __init__(self):
        super().__init__((2, 2), context_size=2, context_range=(0, 10))

    def context(self, t, player):
        return [t, player]

    def reward(self, t, arms, rng):
        return t / 10

    def gap(self, t, arms):
        return 1


LATE = {"name": "symmetric", "delay": 1}
# Each player's context before each of two rounds, and what it is paid in those rounds.
CONTEXTS, LATE_REWARDS = [[[1, 0], [1, 1]], [[2, 0], [2, 1]]], [0, 0.1]
