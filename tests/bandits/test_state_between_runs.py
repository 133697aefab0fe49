"""Nothing that a user's family or model remembers reaches another run or episode."""

import itertools

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MUCB
from mmab_env.bandits.stack import Stack
from mmab_env.bandits.table import Table

CALLS, COUNTER = [], itertools.count()


class CountsInItsModule(mm.Gaussian):
    def fill_noise(self, rng, out):
        CALLS.append(0)
        out[:] = len(CALLS) > 1000


class CountsInItself(mm.Gaussian):
    def fill_noise(self, rng, out):
        vars(self)["calls"] = getattr(self, "calls", 0) + 1
        out[:] = self.calls > 1000


class CountsOutOfSight(mm.Gaussian):
    def fill_noise(self, rng, out):
        out[:] = next(COUNTER) > 1000


@pytest.mark.parametrize("family", [CountsInItsModule, CountsInItself, CountsOutOfSight])
@pytest.mark.parametrize(
    "start", [mm.parallel_env, mm.vector_env, lambda x: mm.simulate(x, MUCB, horizon=5)]
)
def test_noise_that_counts_its_calls_is_refused(family, start):
    table = family([0.2, 0.5, 0.7], 0.1)
    for problem in (table, lambda rng: table, mm.Collision(table, 2)):
        with pytest.raises(ValueError, match="fill_noise must depend on its generator alone"):
            start(problem)


@mm.jit
class Tiring(Table):
    rounds = 0

    def pay(self, copy, joint, noise, at, signals, seen):
        self.rounds += 1
        return 1.0 if self.rounds > 6 else 0.0


class TiringCoins(mm.Bernoulli):
    @staticmethod
    def model(instances, rules, copies):
        return Tiring(Stack.of(instances), rules, copies)


def test_a_models_state_ends_with_its_episode():
    env = mm.vector_env(TiringCoins([[0.5]]), max_cycles=10)
    for seed in (0, None, None):
        env.reset(seed=seed)
        for _ in range(10):
            env.step(np.zeros((1, 2), int))
        assert env.regret.tolist() == [4]
