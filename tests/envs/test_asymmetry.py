"""What each setting exposes, and the laws of its rewards."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mmab_env as mm

HIDDEN, SEEN = ("action_asymmetry", "full_asymmetry"), ("reward_asymmetry", "symmetric")
COMMON, INDEPENDENT = ("action_asymmetry", "symmetric"), ("reward_asymmetry", "full_asymmetry")
JOINT_ACTIONS = st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(0, 3))


def step(env, arms):
    return env.step(dict(zip(env.possible_agents, arms, strict=True)))


def rewards_of(bandit, setting, arms, rounds=4000):
    env = mm.parallel_env(bandit, setting, rounds)
    env.reset(seed=1)
    return np.array([list(step(env, arms)[1].values()) for _ in range(rounds)])


def all_received(setting, player, plays):
    """Every joint arm has the same law here, so rewards cannot carry the others' actions."""
    env = mm.parallel_env(mm.Gaussian(np.full((2, 3, 4), 0.5), 0.1), setting, len(plays))
    name = env.possible_agents[player]
    received = [[part[name] for part in env.reset(seed=0)]]
    for arms in plays:
        received.append([part[name] for part in step(env, arms)])
        received.append([env.observation_space(name), env.action_space(name), env.rules])
    return repr(received), [row[0].tobytes() for row in received[1::2]]


@given(st.lists(st.tuples(JOINT_ACTIONS, JOINT_ACTIONS), min_size=1), st.integers(0, 2))
def test_others_actions_reach_a_player_only_where_they_are_seen(pairs, player):
    plays = [one for one, _ in pairs]
    varied = [(*other[:player], one[player], *other[player + 1 :]) for one, other in pairs]
    for setting in mm.SETTINGS:
        same = all_received(setting, player, plays) == all_received(setting, player, varied)
        assert same == (setting in HIDDEN or plays == varied)


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_the_observation_layout(setting):
    env = mm.parallel_env(mm.Gaussian([[0, 0, 0], [0, 0, 0.25]], 0), setting)
    observations, infos = env.reset(seed=0)
    assert observations["player_1"].tolist() == [1, 0, 0, 1, 0, 0, 0, 0]
    step(env, (0, 1))
    observations, _, _, _, infos = step(env, (1, 2))
    if setting in SEEN:
        expected = [[0, 0, 1, 0, 0, 0, 1, 0.25]] * 2
    else:
        expected = [[0, 0, 1, 1, 0, 0, 0, 0.25], [1, 0, 0, 0, 0, 0, 1, 0.25]]
    assert [observation.tolist() for observation in observations.values()] == expected
    assert infos == {"player_0": {}, "player_1": {}}
    assert env.state().tolist() == [0, 0, 1, 0, 0, 0, 1]


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_what_is_handed_out_is_never_shared_or_changed(setting):
    env = mm.parallel_env(setting=setting)
    outputs = [env.reset(seed=0)]
    snapshots = [repr(outputs[0])]
    for arms in itertools.product(range(2), repeat=3):
        outputs.append(step(env, arms))
        snapshots.append(repr(outputs[-1]))
    env.reset()
    assert [repr(output) for output in outputs] == snapshots
    arrays = [array for output in outputs for array in output[0].values()]
    assert all(array.base is None for array in arrays)
    containers = [part for output in outputs for part in (*output, *output[-1].values())]
    assert len({id(item) for item in arrays + containers}) == len(arrays + containers)


def test_rules_hold_plain_public_values_only():
    rules = mm.parallel_env(mm.Gaussian([[0.123, 0.777]], 0.25)).rules
    assert rules == mm.Rules((1, 2), "action_asymmetry", 1000, (0, 1), 0.25, bounded=False)
    assert b"numpy" not in pickle.dumps(rules)


CONTINUOUS = [
    (mm.Gaussian([[[0, 0.98]]], [[[1, 0.4]]]), stats.norm(0.98, 0.4)),
    (mm.Uniform([[[0, 0.98]]], [[[1, 0.4]]]), stats.uniform(0.58, 0.8)),
]
FINITE = [
    (mm.Bernoulli([[[0.9, 0.3]]]), {0: 0.7, 1: 0.3}),
    (
        mm.Categorical([-5, 0, 2, 7, 9], [[[[1, 0, 0, 0, 0], [0.2, 0, 0.5, 0.3, 0]]]]),
        {-5: 0.2, 2: 0.5, 7: 0.3},
    ),
]


@pytest.mark.parametrize("setting", mm.SETTINGS)
@pytest.mark.parametrize(("bandit", "law"), CONTINUOUS + FINITE)
def test_rewards_follow_their_law_and_are_common_or_independent(setting, bandit, law):
    rewards = rewards_of(bandit, setting, (0, 0, 1))
    for own in rewards.T:
        if isinstance(law, dict):
            values, counts = np.unique(own, return_counts=True)
            assert values.tolist() == list(law)
            assert stats.chisquare(counts, np.multiply(list(law.values()), len(own))).pvalue > 1e-4
        else:
            assert stats.kstest(own, law.cdf).pvalue > 1e-4
    if setting in COMMON:
        assert (rewards == rewards[:, :1]).all()
    else:
        with_previous = np.hstack([rewards[1:], rewards[:-1]])
        np.testing.assert_allclose(np.corrcoef(with_previous.T), np.eye(6), atol=0.07)


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_chains_follow_their_transitions(setting):
    transitions = np.array([[0.1, 0.9, 0], [0.3, 0.3, 0.4], [0.5, 0, 0.5]])
    states = rewards_of(mm.Markov([[transitions]], range(3)), setting, (0, 0), 9000).astype(int)
    for own in states.T:
        counts = np.zeros((3, 3))
        np.add.at(counts, (own[:-1], own[1:]), 1)
        np.testing.assert_allclose(counts / counts.sum(1, keepdims=True), transitions, atol=0.04)
        assert (counts[transitions == 0] == 0).all()
    correlation = np.corrcoef(states.T)[0, 1]
    assert correlation == pytest.approx(1 if setting in COMMON else 0, abs=0.06)


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_chains_rest_and_restart(setting):
    cycles = np.broadcast_to(np.roll(np.eye(3), 1, axis=1), (2, 1, 3, 3))
    env = mm.parallel_env(mm.Markov(cycles, [10, 20, 30], initial=[0, 1, 0]), setting)
    for _ in range(2):
        env.reset()
        paid = [set(step(env, (arm, 0))[1].values()) for arm in (0, 1, 1, 1, 0, 1)]
        assert paid == [{20}, {20}, {30}, {10}, {30}, {20}]


def test_chains_start_from_their_stationary_law():
    env = mm.parallel_env(mm.Markov.two_state([0.02], [0.08]))
    env.reset(seed=0)
    first = []
    for _ in range(3000):
        env.reset()
        first.append(step(env, (0,))[1]["player_0"])
    assert np.mean(first) == pytest.approx(0.2, abs=0.03)
