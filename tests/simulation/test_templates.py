"""One team serves many runs only if building a team for each would give the same numbers."""

import functools
import itertools
import random
import secrets

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MUCB, UCBSM, Thompson

# Without noise, only the team tells one run from another.
QUIET = mm.Gaussian([[0.2, 0.5], [0.4, 0.8]], 0)
NOISY = mm.Bernoulli(QUIET.means)


@functools.wraps(UCBSM, updated=())
def picks_from_its_seed(rules, player, seed):
    return UCBSM(rules, player, seed, L=5 if seed % 50 == 0 else 0.1)


def falls_back(rules, player, seed):
    return UCBSM(rules, player, seed, L=1 + seed % 7 if isinstance(seed, int) else 1)


class DrawsAtTheStart(UCBSM):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.L = self.shared_rng.random()


class RarelyOdd(UCBSM):
    def __init__(self, *arguments):
        super().__init__(*arguments, L=5 if secrets.randbelow(60) == 0 else 0.1)


@mm.jit
class RarelyRescaled(UCBSM):
    def rescale(self, low, high):
        super().rescale(low, high * (9 if secrets.randbelow(60) == 0 else 1))


class PassesThrough(Thompson):
    def __init__(self, *arguments):
        super().__init__(*arguments)


@pytest.mark.parametrize("agent", [picks_from_its_seed, falls_back, DrawsAtTheStart, PassesThrough])
def test_each_run_has_the_team_of_its_seed(agent):
    run = functools.partial(mm.simulate, NOISY, agent, horizon=60, runs=200, workers=1)
    expected = run(compiled=False).regret
    for _ in range(2):
        np.testing.assert_array_equal(run().regret, expected)


def test_a_class_that_declares_its_start_is_not_built_for_every_run():
    calls = itertools.count()

    class Counted(MUCB):
        same_start = True

        def __init__(self, *arguments):
            super().__init__(*arguments)
            next(calls)

    mm.simulate(NOISY, Counted, horizon=5, runs=500)
    assert next(calls) < 20


@pytest.mark.parametrize("source", ["global", "own", "system", "constructor", "helper"])
def test_a_factory_that_draws_elsewhere_is_called_for_every_run(source):
    own = random.Random(0)

    def draws_from(is_rare):
        return lambda rules, player, seed: UCBSM(rules, player, seed, L=5 if is_rare() else 0.1)

    agent = {
        "global": draws_from(lambda: random.random() < 0.01),
        "own": draws_from(lambda: own.random() < 0.01),
        "system": draws_from(lambda: secrets.randbelow(60) == 0),
        "constructor": RarelyOdd,
        "helper": RarelyRescaled,
    }[source]
    mm.simulate(QUIET, MUCB, "full_asymmetry", horizon=60)
    regret = mm.simulate(QUIET, agent, "full_asymmetry", horizon=60, runs=600).final_regret
    assert len(np.unique(regret[100:])) > 1


def test_a_commitment_binds_both_paths_alike():
    @mm.jit
    class Fickle(mm.JointAgent):
        total = 0.0

        def choose(self, t):
            self.commit(t + 3 * self.player if t % 5 == 0 else 0)
            return int(self.total + t) % 4

        def learn(self, t, joint_arm, reward):
            self.total += reward

    run = functools.partial(mm.simulate, NOISY, Fickle, "reward_asymmetry", horizon=2000, runs=3)
    np.testing.assert_array_equal(run().regret, run(compiled=False).regret)
