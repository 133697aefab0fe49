from functools import partial
from math import e, log, sqrt

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MDSEE
from mmab_env import theory

EVEN = [[0.5, 0.5], [0.5, 0.5]]


class Heavy(mm.Gaussian):
    def fill_noise(self, rng, out):
        out[:] = rng.standard_t(3, out.shape)


def kl(p, q):
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def test_theorems_1_and_2_by_hand():
    bandit = mm.Bernoulli([[0.9, 0.4], [0.9, 0.89]])
    expected = [3 * 0.51, 3 * 0.51 + 11.656854 * (2 + 100)]
    np.testing.assert_allclose(theory.mucb_gap_dependent(bandit, [1, e]), expected)
    # sqrt(ln T / T) is 0.21 and then 0.0037, so one gap counts and then two.
    expected = [12 + 12.656854 * sqrt(100 * log(100)), 12 + 24.313708 * sqrt(1e6 * log(1e6))]
    np.testing.assert_allclose(theory.mucb_gap_free(bandit, [100, 1e6]), expected)


@pytest.mark.parametrize("bound", [theory.mucb_gap_dependent, theory.mucb_gap_free])
def test_bounds_scale_with_the_rewards(bound):
    small, large = mm.Gaussian([0.1, 0.9], 0.1), mm.Gaussian([10, 90], 10, reward_range=(0, 100))
    assert bound(large, 1000) == pytest.approx(100 * bound(small, 1000))


def test_lai_robbins_by_hand():
    assert theory.lai_robbins(mm.Bernoulli([0.8, 0.9]), e) == pytest.approx(0.1 / 0.0444030)
    assert theory.lai_robbins(mm.Gaussian([0, 0.5, 1], [1, 2, 3]), e) == pytest.approx(2 + 16)
    assert theory.lai_robbins(mm.Bernoulli([0, 1]), e) == 0


def test_the_slides_bounds_by_hand():
    bandit = mm.Markov.two_state([0.6, 0.1, 0.3], [0.2, 0.2, 0.5])
    gaps = [3 / 4 - 1 / 3, 3 / 4 - 3 / 8]
    lower = [
        1 / (2 / 3 * kl(0.1, 0.6) + 1 / 3 * kl(0.2, 0.2)),
        1 / (5 / 8 * kl(0.3, 0.6) + 3 / 8 * kl(0.5, 0.2)),
    ]
    # For the last arm 0.6 * 0.5 >= 0.2, so the theorem's indicator drops its first term.
    upper = [2 / kl(0.1, 0.6) + 2 / kl(0.2, 0.1 / 3), 2 / kl(0.5, 0.1)]
    assert theory.markov_lower_bound(bandit, e) == pytest.approx(np.dot(gaps, lower))
    assert theory.tv_kl_ucb_upper_bound(bandit, e) == pytest.approx(np.dot(gaps, upper))
    relabelled = mm.Markov(bandit.transitions[:, ::-1, ::-1], [1, 0])
    assert theory.tv_kl_ucb_upper_bound(relabelled, e) == pytest.approx(np.dot(gaps, upper))


def test_chains_without_memory_have_the_lai_robbins_bound():
    chains = mm.problems.markov_iid()
    expected = theory.lai_robbins(mm.Bernoulli(chains.means), 1000)
    assert theory.markov_lower_bound(chains, 1000) == pytest.approx(expected)


@pytest.mark.parametrize("bound", [theory.mucb_gap_dependent, theory.lai_robbins])
def test_chains_without_memory_count_as_iid(bound):
    chains = mm.problems.markov_iid()
    assert bound(chains, 1000) == pytest.approx(bound(mm.Bernoulli(chains.means), 1000))


def test_mdsee_explores_each_of_8_arms_105_times():
    bandit = mm.Bernoulli(np.linspace(0.1, 0.8, 8).reshape(2, 2, 2))
    assert theory.mdsee_exploration_cost(bandit, 100_000) == pytest.approx(105 * 2.8)


@pytest.mark.parametrize("schedule", [1, 2.5, lambda phase: phase**2])
def test_without_noise_exploration_is_all_of_mdsees_regret(schedule):
    bandit = mm.Gaussian([[0.3, 0.9, 0.1], [0.5, 0.2, 0.7]], 0)
    learner = partial(MDSEE, schedule=schedule)
    result = mm.simulate(bandit, learner, "full_asymmetry", horizon=3000, checkpoints=3000)
    cost = theory.mdsee_exploration_cost(bandit, result.rounds, schedule)
    np.testing.assert_allclose(result.regret[0], cost)


@pytest.mark.parametrize(
    ("bound", "bandit", "rounds", "message"),
    [
        (theory.lai_robbins, mm.problems.figure1(), 10, "Bernoulli or Gaussian"),
        (theory.lai_robbins, mm.problems.markov_sticky(), 10, "Bernoulli or Gaussian"),
        (theory.markov_lower_bound, mm.Bernoulli([0.5]), 10, "two-state"),
        (theory.tv_kl_ucb_upper_bound, mm.problems.markov_mixed(), 10, "every arm"),
        (theory.mucb_gap_dependent, mm.Gaussian([0.2, 0.8], 3, reward_range=(0, 1)), 10, "noise"),
        (theory.mucb_gap_dependent, mm.problems.markov_sticky(), 10, "i.i.d."),
        (theory.mucb_gap_free, mm.problems.markov_mixed(), 10, "i.i.d."),
        (theory.mucb_gap_free, mm.Markov.two_state([0.4], 0.6, initial=[1, 0]), 10, "i.i.d."),
        (theory.lai_robbins, Heavy([0, 1], 1), 10, "Bernoulli or Gaussian"),
        (theory.markov_lower_bound, mm.Markov.two_state([0.1, 0.4], [0.1, 0.4]), 10, "one best"),
        (theory.markov_lower_bound, mm.Markov([EVEN] * 2, [[0, 1], [1, 1]]), 10, "two-state"),
        (theory.mucb_gap_free, mm.Bernoulli([0.5]), [5, 0], r"rounds\[1\]"),
        (theory.mucb_gap_free, mm.problems.random_bernoulli(), 10, "fixed bandit"),
    ],
)
def test_a_bound_refuses_what_it_does_not_cover(bound, bandit, rounds, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bound(bandit, rounds)
