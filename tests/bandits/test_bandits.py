import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from catalogue import FAMILIES, random_chains
from hypothesis import given
from hypothesis import strategies as st

import mmab_env as mm

NAN = float("nan")
FLIP = [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: mm.Bernoulli([[0.1, NAN]]), r"means\[0, 1\] must be finite"),
        (lambda: mm.Bernoulli([0.1, 1.2]), r"means\[1\] must be a probability"),
        (lambda: mm.Bernoulli([[0.1, 0.2], [0.3]]), "means is ragged"),
        (lambda: mm.Bernoulli(["0.1", "0.2"]), "means must hold real numbers"),
        (lambda: mm.Bernoulli([0.1, None]), "means must hold real numbers"),
        (lambda: mm.Bernoulli("payoff.csv"), "not the text 'payoff.csv'. Read a file first"),
        (lambda: mm.Gaussian([0, 1], Path("std.npy")), "std must be a table.*'std.npy'"),
        (lambda: mm.Markov("chains.csv", [0, 1]), "transitions must be a table"),
        (lambda: mm.Bernoulli([[0.1, "high"]]), "not text such as"),
        (lambda: mm.Bernoulli(np.zeros((1,) * 33)), "1 to 32 players"),
        (lambda: mm.Markov.two_state(np.ones((1,) * 33), 1), "1 to 32 players"),
        (lambda: mm.Bernoulli(0.5), "axis per player"),
        (lambda: mm.Bernoulli([]), "non-empty"),
        (lambda: mm.Gaussian([0, 1], -1), r"std\[0\] must be at least 0"),
        (lambda: mm.Gaussian([0, np.inf], 1), r"means\[1\]"),
        (lambda: mm.Gaussian([0, 1], [1, 1, 1]), "std of shape"),
        (lambda: mm.Gaussian([0, 1], [[1], [1]]), "std of shape"),
        (lambda: mm.Gaussian([0, 2], 1, reward_range=(0, 1)), "must hold every mean"),
        (lambda: mm.Gaussian([0, 1], 1, reward_range=(1, 0)), "reward_range"),
        (lambda: mm.Uniform([0, 1], -0.1), "half_width"),
        (lambda: mm.Categorical([0, 1], [[0.5, 0.5], [0.5, 0.4]]), r"probabilities\[1\].*sum to 1"),
        (lambda: mm.Categorical([0, 1], [[1.5, -0.5]]), "probability"),
        (lambda: mm.Markov([FLIP, np.eye(2)], [0, 1]), r"(?s)transitions\[1\].*irreducible"),
        (lambda: mm.Markov([[[0.5, 0.5], [0, 1]]], [0, 1]), "irreducible"),
        (lambda: mm.Markov([[[0.5, 0.6], [1, 0]]], [0, 1]), "sum to 1"),
        (lambda: mm.Markov(FLIP, [0, 1]), "axis per player"),
        (lambda: mm.Markov([FLIP], [0, 1, 2]), "values has shape"),
        (lambda: mm.Markov([FLIP], [0, 1], initial=[0.5, 0.2]), "initial"),
        (lambda: mm.Markov.two_state([0.5, 0], 0.5), r"p01\[1\].*irreducible"),
        (lambda: mm.Bernoulli(np.broadcast_to(0.5, (10**4,) * 3)), "limit is 10,000,000"),
        (lambda: mm.problems.random_bernoulli(10, players=12), "limit is 10,000,000"),
        (lambda: mm.problems.random_bernoulli((2, 2), players=3), "players is 3"),
        (lambda: mm.problems.spectrum_sharing(np.full((12, 12), 0.5)), "limit"),
    ],
)
def test_bad_parameters_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_bandits_and_their_copies_are_immutable(family):
    original = family(np.random.default_rng(0), (2, 3))
    for bandit in (original, copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
        assert bandit.arms == (2, 3)
        np.testing.assert_array_equal(bandit.means, original.means)
        with pytest.raises(ValueError, match="read-only"):
            bandit.means[0, 0] = 0
        with pytest.raises(AttributeError, match="immutable"):
            bandit.means = None


def test_a_bandit_keeps_its_own_copy_in_lexicographic_order():
    table = np.array([[0.1, 0.2], [0.3, 0.4]]).T
    env = mm.parallel_env(mm.Gaussian(table, 0))
    table[:] = 0
    env.reset(seed=0)
    assert env.step({"player_0": 0, "player_1": 1})[1]["player_0"] == 0.3


def test_stationary_means_worked_out_by_hand():
    np.testing.assert_allclose(mm.Markov.two_state([0.3, 1e-13], [0.1, 3e-13]).means, [0.75, 0.25])
    # Balance gives the stationary law (1/4, 1/2, 1/4).
    walk = [[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]]
    np.testing.assert_allclose(mm.Markov([walk], [0, 1, 10]).means, [3])
    cycle = np.roll(np.eye(5), 1, axis=1)
    np.testing.assert_allclose(mm.Markov([cycle], range(5)).means, [2])


@given(st.integers(0, 10**6), st.integers(1, 7))
def test_the_stationary_law_is_a_fixed_point(seed, states):
    bandit = random_chains(np.random.default_rng(seed), (2, 2), states)
    moved = np.einsum("...i,...ij->...j", bandit.stationary, bandit.transitions)
    np.testing.assert_allclose(moved, bandit.stationary)
    np.testing.assert_allclose(bandit.stationary.sum(-1), 1)


def test_means_equal_up_to_rounding_have_no_gap():
    bandit = mm.Markov.two_state([0.1, 0.3, 0.07, 0.1], [0.2, 0.6, 0.14, 0.9])
    assert bandit.gaps[:3].tolist() == [0, 0, 0]
    assert bandit.min_gap == pytest.approx(1 / 3 - 0.1)


def test_a_forbidden_cell_does_not_hide_the_other_gaps():
    assert mm.Gaussian([-1e30, 0.5, 0.75], 0.1).gaps[1:].tolist() == [0.25, 0]


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_every_family_takes_32_players(family):
    bandit = family(np.random.default_rng(0), (1,) * 31 + (2,))
    env = mm.parallel_env(bandit, "full_asymmetry")
    env.reset(seed=0)
    assert len(env.step(dict.fromkeys(env.agents, 0))[1]) == 32
    assert env.regret == bandit.means.max() - bandit.means.ravel()[0]


def test_only_tables_limit_the_players_and_joint_arms():
    assert mm.Rules((10,) * 40, "symmetric", 1).joint_arms == 10**40


def test_rules_do_not_depend_on_the_means():
    for build in (mm.Bernoulli, lambda means: mm.Gaussian(means, 0.1)):
        one, other = (build(means).rules("symmetric", 9) for means in ([0.1, 0.2], [0.9, 0.5]))
        assert one == other
        assert one.reward_range == (0, 1)


@given(st.lists(st.floats(-1e6, 1e6).map(lambda x: round(x, 3)), min_size=1, max_size=5))
def test_the_default_range_holds_the_means_without_naming_the_best(means):
    low, high = mm.Gaussian(means, 1).reward_range
    assert low <= min(means)
    assert max(means) < high or high == 1


def test_what_each_family_declares():
    assert mm.Gaussian([10, 90], 3).reward_range == (0, 100)
    assert not mm.Gaussian([0.5], 0.1).rules("symmetric", 1).bounded
    assert mm.problems.figure1().rules("symmetric", 1).bounded
    assert mm.problems.climbing().reward_range == (-40, 20)
    chains = mm.Markov([FLIP], [0.2, 0.8]).rules("symmetric", 1)
    assert (chains.markovian, chains.binary, chains.reward_values) == (True, True, (0.2, 0.8))
    assert not mm.problems.climbing().rules("symmetric", 1).binary


def test_the_named_games():
    problems = mm.problems
    climbing = [[11, -30, 0], [-30, 7, 6], [0, 0, 5]]
    for variant in ("no", "partly", "fully"):
        assert problems.climbing(variant).means.tolist() == climbing
    assert problems.climbing("partly").values[1, 1].tolist() == [14, 0]
    assert problems.penalty(7).means.tolist() == [[-7, 0, 10], [0, 2, 0], [10, 0, -7]]
    assert problems.non_monotonic().means.tolist() == [[8, -12, -12], [-12, 0, 0], [-12, 0, 0]]
    spectrum = problems.spectrum_sharing([[0.9, 0.6], [0.8, 0.4], [0.3, 0.3]]).means
    np.testing.assert_allclose(spectrum * 3, [[[0, 0.3], [0.4, 0.9]], [[0.6, 0.8], [0.3, 0]]])


@pytest.mark.parametrize(
    ("name", "switching"), [("sticky", 0.2), ("alternating", 1.4), ("iid", 1.0)]
)
def test_the_markov_scenarios_differ_only_in_memory(name, switching):
    bandit = getattr(mm.problems, f"markov_{name}")()
    np.testing.assert_allclose(bandit.means, mm.problems.markov_mixed().means)
    np.testing.assert_allclose(bandit.transitions[:, 0, 1] + bandit.transitions[:, 1, 0], switching)


def test_the_papers_random_instances():
    bandit = mm.problems.random_gaussian(10)(np.random.default_rng(0))
    assert bandit.arms == (10, 10, 10)
    assert 0.1 <= bandit.means.min() < 0.11 < 0.89 < bandit.means.max() <= 0.9
    assert 0 < bandit.std.min() < 0.001 < 0.029 < bandit.std.max() <= 0.03
