"""What the default learners for a table rest on, and what `recommended` picks."""

import dataclasses
from functools import partial

import numpy as np
import pytest
from catalogue import FAMILIES, history_of, play, start
from hypothesis import given
from hypothesis import strategies as st

import mmab_env as mm
from mmab_agents import (
    MarkovIMED,
    PooledIMED,
    SharpIMED,
    TacitElimination,
    TacitTrials,
    UniformRandom,
    recommended,
)

shapes = st.lists(st.integers(1, 4), min_size=1, max_size=4).map(tuple)
bandits = st.builds(
    lambda family, seed, arms: FAMILIES[family](np.random.default_rng(seed), arms),
    st.sampled_from(list(FAMILIES)),
    st.integers(0, 2**32),
    shapes,
)


@given(bandits)
def test_pooling_players_agree_on_every_public_statistic(bandit):
    env, team = start(bandit, PooledIMED, "reward_asymmetry", 300)
    for _ in range(10):
        play(env, team, 30)
        for agent in team[1:]:
            assert [*map(vars, agent.statistics)] == [*map(vars, team[0].statistics)]
            assert [arm.pulls for arm in agent.own] == [arm.pulls for arm in team[0].own]
            assert agent.subject == team[0].subject
            for name in ("base", "step", "declared"):
                assert getattr(agent.lines[0], name) == getattr(team[0].lines[0], name)
    assert team[0].reports > 0


@given(st.integers(0, 2**32), st.sampled_from([(2, 2, 2), (3, 1, 2), (2, 5)]))
def test_a_public_total_is_the_speakers_average_to_within_half_a_step(seed, arms):
    bandit = mm.Gaussian(np.random.default_rng(seed).random(arms), 0.3)
    env, team = start(bandit, PooledIMED, "reward_asymmetry", 500)
    history = play(env, team, 400)
    averages = history.rewards[:, np.array(arms) > 1].mean(1)
    assert min(arm.pulls for arm in team[0].statistics) > 0
    for number, arm in enumerate(team[0].statistics):
        being_reported = team[0].lines[0].step != 0 and number == team[0].subject
        if not being_reported:
            truth = averages[history.joint_arms == number][: int(arm.pulls)].sum()
            assert abs(arm.total - truth) <= 0.75 * 0.3 * np.sqrt(arm.pulls) + 1e-9


@given(st.data(), shapes)
def test_without_noise_tacit_players_settle_on_an_optimum_however_many_there_are(data, arms):
    size = int(np.prod(arms))
    payoffs = data.draw(st.lists(st.integers(0, 3), min_size=size, max_size=size))
    bandit = mm.Gaussian(np.reshape(payoffs, arms) / 3, 0)
    history = history_of(bandit, TacitElimination, "full_asymmetry", 3 * size)
    assert not bandit.gaps.ravel()[history.joint_arms[size:]].any()


def test_a_new_epoch_undoes_the_loss_of_the_best_arm():
    bandit = mm.Gaussian([[0.9, 0.1], [0.1, 0.6]], 0.01)
    env, team = start(bandit, partial(TacitElimination, first_epoch=50), "full_asymmetry", 400)
    observations, rewards, *_ = env.step({"player_0": team[0].act(), "player_1": team[1].act()})
    team[0].observe(observations["player_0"], 0.0)
    team[1].observe(observations["player_1"], rewards["player_1"])
    assert 0 not in play(env, team, 199).joint_arms
    assert set(play(env, team, 200).joint_arms[4:]) == {0}


@pytest.mark.parametrize("learner", [SharpIMED, MarkovIMED, PooledIMED, TacitElimination])
def test_the_horizon_is_not_used(learner):
    bandit = FAMILIES["two_state"](np.random.default_rng(0), (2, 3))
    run = partial(mm.simulate, bandit, learner, learner.settings[0], runs=3, workers=1)
    short, long = (run(horizon=horizon, checkpoints=[2000]) for horizon in (2000, 50_000))
    np.testing.assert_array_equal(short.regret[:, 0], long.regret[:, 0])


@pytest.mark.parametrize(
    "learner", [SharpIMED, MarkovIMED, PooledIMED, TacitElimination, TacitTrials]
)
@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_teammates_who_play_at_random_corrupt_nothing(learner, setting):
    bandit = FAMILIES["two_state"](np.random.default_rng(0), (3, 2, 2))
    env, team = start(bandit, UniformRandom, setting, 1500)
    team[0] = learner(env.rules, 0, 0)
    play(env, team, 1500)
    assert np.isfinite([arm.mean for arm in team[0].statistics]).all()
    assert sum(arm.pulls for arm in team[0].statistics) > 0


@pytest.mark.parametrize(
    ("setting", "changes", "expected"),
    [
        ("action_asymmetry", {}, SharpIMED),
        ("symmetric", {"reward_values": (0, 1)}, SharpIMED),
        ("symmetric", {"markovian": True}, SharpIMED),
        ("action_asymmetry", {"markovian": True, "reward_values": (0, 1)}, MarkovIMED),
        ("reward_asymmetry", {}, PooledIMED),
        ("reward_asymmetry", {"markovian": True, "reward_values": (0, 1)}, PooledIMED),
        ("full_asymmetry", {}, TacitTrials),
        ("full_asymmetry", {"markovian": True}, TacitTrials),
        ("full_asymmetry", {"noise_scale": 0.011}, TacitTrials),
        ("full_asymmetry", {"noise_scale": 0.009}, TacitElimination),
        ("full_asymmetry", {"noise_scale": 0}, SharpIMED),
        ("full_asymmetry", {"arms": (4,)}, SharpIMED),
        ("reward_asymmetry", {"arms": (1, 4, 1)}, SharpIMED),
    ],
)
def test_recommended_follows_the_rules(setting, changes, expected):
    rules = dataclasses.replace(mm.Rules((2, 3), setting, 100), **changes)
    assert type(recommended(rules, 0)) is expected


def test_bad_arguments_are_named():
    rules = mm.Gaussian([0.1, 0.2], 1).rules("full_asymmetry", 10)
    with pytest.raises(TypeError, match=r"env\.rules"):
        recommended("full_asymmetry", 0)
    for learner in (TacitElimination, TacitTrials):
        with pytest.raises(ValueError, match="first_epoch"):
            learner(rules, 0, first_epoch=0)
    with pytest.raises(ValueError, match="MarkovIMED needs rewards that take only two values"):
        MarkovIMED(rules, 0)
