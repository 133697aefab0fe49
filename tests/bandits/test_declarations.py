"""What a bandit declares suits its rewards, and does not give its best mean away."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmab_env as mm
from mmab_agents import MUCB

MEANS = np.array([[0.2, 0.5], [0.4, 0.8]])
units = st.floats(-12, 12).map(lambda exponent: 10**exponent)
payoffs = st.lists(st.integers(-1000, 1000), min_size=2, max_size=6, unique=True).map(np.array)

NOISELESS = {
    "categorical": lambda means: mm.Categorical(np.expand_dims(means, -1), 1),
    "one-hot": lambda means: mm.Categorical(means, np.eye(len(means))),
    "markov": lambda means: mm.Markov(np.ones((len(means), 1, 1)), np.expand_dims(means, -1)),
    "gaussian": lambda means: mm.Gaussian(means, 0),
    "uniform": lambda means: mm.Uniform(means, 0),
}


def public(bandit):
    env = mm.parallel_env(bandit)
    return env.rules, env.observation_space("player_0")


@pytest.mark.parametrize("build", NOISELESS.values(), ids=NOISELESS)
@given(table=payoffs)
def test_no_public_number_is_the_best_payoff(build, table):
    rules, space = public(build(3 * table))
    best = 3 * table.max()
    assert rules.reward_range[0] <= 3 * table.min() < best < rules.reward_range[1]
    assert space.high[-1] > best
    assert rules.reward_values is None


@pytest.mark.parametrize("build", NOISELESS.values(), ids=NOISELESS)
def test_games_with_quite_different_best_payoffs_look_alike(build):
    first, *others = (public(build(np.array([-30, 0, best]))) for best in (1, 11, 19))
    assert others == [first, first]


def test_the_noise_scale_does_not_lead_from_the_top_to_the_best_mean():
    def pairs(best, spread):
        return public(mm.Categorical(np.add.outer([-30, 0, best], [-spread, spread]), 0.5))

    assert pairs(5, 0.5) == pairs(11, 0.5)
    assert pairs(5, 25) == pairs(11, 25)
    assert public(mm.Uniform([-30, 5], 0.5)) == public(mm.Uniform([-30, 11], 0.5))


@given(payoffs, units, st.floats(-4, 4), st.sampled_from([mm.Gaussian, mm.Uniform]))
def test_the_range_is_as_wide_as_the_rewards_vary(table, unit, log_noise, family):
    bandit = family(table * unit, 10**log_noise * unit)
    low, high = bandit.reward_range
    variation = np.ptp(bandit.means) + 5 * bandit.noise_scale
    assert low <= bandit.means.min() <= bandit.means.max() <= high
    assert max(bandit.noise_scale, np.ptp(bandit.means)) <= high - low <= 3 * variation


@pytest.mark.parametrize("best_chance", [0.001, 0.01, 0.0101, 1])
def test_rare_large_rewards_have_their_own_range(best_chance):
    chances = np.array([0.0005, best_chance])
    bandit = mm.Categorical([0, 100], np.stack([1 - chances, chances], -1))
    assert bandit.rules("symmetric", 1) == mm.Rules(
        (2,), "symmetric", 1, (0, 100), 50, True, (0, 100)
    )


@pytest.mark.parametrize("unit", [1e-12, 1e-4, 0.3, 7, 1e12])
def test_mucb_plays_scaled_coins_as_it_plays_coins(unit):
    scaled = mm.Categorical([0, unit], np.stack([1 - MEANS, MEANS], -1))
    pulls = [mm.simulate(x, MUCB, horizon=3000).pulls for x in (scaled, mm.Bernoulli(MEANS))]
    np.testing.assert_array_equal(*pulls)


@pytest.mark.parametrize("never", [-1e6, 0.5, 1000])
def test_a_value_that_is_never_paid_does_not_count(never):
    chances = np.stack([1 - MEANS, 0 * MEANS, MEANS], -1)
    bandit = mm.Categorical([0, never, 1], chances)
    assert public(bandit) == public(mm.Bernoulli(MEANS))
    assert bandit.support == (0, 1)


def test_the_usual_bandits_declare_the_unit_interval():
    drawn = mm.problems.random_gaussian()(np.random.default_rng(0))
    usual = [mm.Bernoulli([1e-6, 0]), mm.Gaussian(MEANS, 1), mm.Uniform(MEANS, 0.3)]
    assert {x.reward_range for x in [*usual, mm.problems.figure1(), drawn]} == {(0, 1)}


def test_random_gaussians_declare_one_range_in_their_own_units():
    problem = mm.problems.random_gaussian(low=1e-7, high=9e-7, max_std=3e-8, noise_scale=3e-8)
    declared = {problem(np.random.default_rng(seed)).rules("symmetric", 1) for seed in range(9)}
    assert declared == {mm.Rules((2, 2, 2), "symmetric", 1, (0, 1e-6), 3e-8, bounded=False)}


@pytest.mark.parametrize(
    ("build", "std"),
    [
        (lambda **given: mm.Bernoulli([0.1, 0.98], **given), 0.3),
        (lambda **given: mm.Gaussian([0, 1], [0.1, 0.2], **given), 0.2),
        (lambda **given: mm.Uniform([0, 1], 3**0.5, **given), 1),
        (lambda **given: mm.Categorical([0, 10], [[0.9, 0.1]], **given), 3),
        (lambda **given: mm.Markov.two_state([0.1], 0.4, **given), 0.4),
    ],
)
def test_a_noise_scale_can_be_declared_down_to_the_standard_deviation(build, std):
    for scale in (std, 5 * std):
        assert build(noise_scale=scale).rules("symmetric", 1).noise_scale == scale
    for scale in (0.99 * std, -1, np.nan, "1"):
        with pytest.raises(ValueError, match="noise_scale must"):
            build(noise_scale=scale)


@pytest.mark.parametrize(
    "ends", [(-1e308, 1e308), (0, 1e39), (-1e30, 1e30), (-1e16, 1), (0, 1e-20)]
)
def test_a_range_that_learners_cannot_compute_in_is_refused(ends):
    with pytest.raises(ValueError, match="reward_range"):
        mm.Gaussian([0, 0], 1, reward_range=ends)


def test_wrapping_a_problem_changes_no_space():
    problem = mm.problems.random_gaussian()
    assert public(problem) == public(lambda rng: problem(rng))


def test_a_declared_range_and_noise_scale_are_all_that_the_space_shows():
    def problem(rng):
        return mm.Gaussian(rng.uniform(-1, 1, 3), rng.random(), reward_range=(-5, 5), noise_scale=2)

    space = public(problem)[1]
    assert (space.low[-1], space.high[-1]) == (-5 - 12, 5 + 12)


@pytest.mark.parametrize("coins", [0.25, 0.5, 0.75])
def test_a_problem_may_mix_families(coins):
    def problem(rng):
        return mm.Bernoulli([0.2, 0.8]) if rng.random() < coins else mm.Gaussian([0.2, 0.8], 0.25)

    # Six standard deviations about [0, 1] are 4 wide, and the margin adds as much on each side.
    space = public(problem)[1]
    assert (space.low[-1], space.high[-1]) == (-1.5 - 4, 2.5 + 4)
    mm.vector_env(problem, num_envs=100).reset(seed=0)


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        (functools.partial(mm.Bernoulli, [0.5]), functools.partial(mm.Gaussian, [0.9], 0.5)),
        (functools.partial(mm.Uniform, [0.5], 0.25), functools.partial(mm.Uniform, [1], 0.25)),
    ],
)
def test_no_rare_instance_is_refused_if_all_declare_alike(usual, rare):
    family = usual
    env = mm.parallel_env(lambda rng: family(reward_range=(0, 1), noise_scale=0.5))
    family = rare
    env.reset(seed=0)
    space = env.observation_space("player_0")
    assert (space.low[-1], space.high[-1]) == (0 - 3, 1 + 3)


def test_an_instance_whose_rewards_would_be_clipped_is_refused():
    instance = mm.Bernoulli([0.5])
    env = mm.parallel_env(lambda rng: instance)
    instance = mm.Gaussian([0.5], 3)
    with pytest.raises(ValueError, match="outside the observation bounds"):
        env.reset()
