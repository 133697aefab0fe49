"""The names of a log's arms stay with the bandits that are built from it, and are shown."""

import numpy as np
import pytest
from plot_helpers import new_axes, texts

import mmab_env as mm
from mmab_agents import UniformRandom

NAMES = ("11", "15", "26")
SHARED = mm.Empirical.from_log({"channel": [26, 11, 15], "reward": [0.9, 0.5, 0.1]}, "channel")
OWN = mm.Empirical.from_log(
    {"who": [*"aaabbb"], "channel": [11, 15, 26] * 2, "reward": [0.1, 0.2, 0.9, 0.8, 0.2, 0.1]},
    ["who", "channel"],
)
# Matplotlib would refuse this as a formula.
AWKWARD = mm.Empirical([0, 1], [0.2, 0.8], arm_names=[[r"$\cheap$", "dear"]])


def rendered(bandit, mode="ansi"):
    env = mm.parallel_env(bandit, render_mode=mode)
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, 0))
    return env.render()


def played(bandit):
    return mm.simulate(bandit, UniformRandom, horizon=20, runs=2, compiled=False)


def column_names(results):
    ax = mm.plots.pulls(results, new_axes(), by_rank=False)
    return [name.rstrip("*") for name in texts(ax.get_xticklabels())]


@pytest.mark.parametrize("table", [SHARED, OWN], ids=["shared", "per player"])
def test_channels_keep_their_names(table):
    bandit = mm.Collision(table, 2)
    assert bandit.arm_names == (NAMES, NAMES)
    assert [bandit.arm_name(*pair) for pair in enumerate(bandit.best_arm)] == ["26", "11"]
    assert [line.split()[0] for line in rendered(bandit).splitlines()[-3:]] == [*NAMES]
    assert column_names(played(bandit)) == [*NAMES]
    assert column_names(played(lambda rng: bandit)) == [*NAMES]
    trace = mm.replay(bandit, UniformRandom, horizon=20, compiled=False)
    ax = mm.plots.timeline(trace, new_axes())
    assert texts(ax.get_legend().get_texts())[-3:] == [f"arm {name}" for name in NAMES]


def test_arms_without_names_go_by_their_numbers():
    bandit = mm.problems.nine_channels()
    assert (bandit.arm_names, bandit.arm_name(2, 8)) == (None, "8")
    with pytest.raises(ValueError, match="player_0's arm must be from 0 to 8"):
        bandit.arm_name(0, -1)


def test_a_table_shows_its_names():
    assert rendered(OWN).splitlines()[2].split() == [*NAMES]
    assert column_names(played(OWN)) == [f"{who},{name}" for who in "ab" for name in NAMES]
    trace = mm.replay(OWN, UniformRandom, horizon=20, compiled=False)
    ax = mm.plots.timeline(trace, new_axes())
    assert texts(ax.get_yticklabels())[1:] == ["0 (best a)", "1 (best 26)"]


def test_a_colour_bar_of_many_channels_shows_their_names():
    log = {"channel": range(11, 27), "reward": np.linspace(0, 1, 16)}
    bandit = mm.Collision(mm.Empirical.from_log(log, "channel"), 2)
    ax = mm.plots.timeline(mm.replay(bandit, UniformRandom, horizon=9, compiled=False), new_axes())
    assert texts(ax.figure.axes[-1].get_yticklabels()) == ["11", "15", "19", "23"]


def test_results_that_disagree_on_the_names_show_numbers():
    other = mm.Empirical.from_log({"channel": [1, 6, 11], "reward": [0.9, 0.5, 0.1]}, "channel")
    assert column_names({"here": played(SHARED), "there": played(other)}) == ["0", "1", "2"]


def test_a_graph_takes_the_names_from_its_groups():
    bandit = mm.Factored([((1, 2), mm.Bernoulli(np.eye(3))), ((0, 1), OWN), ((1,), SHARED)])
    assert bandit.arm_names == (("a", "b"), NAMES, ("0", "1", "2"))
    assert "a,11" in rendered(bandit)
    shifted = mm.Empirical.from_log({"channel": [15, 20, 26], "reward": [0, 1, 1]}, "channel")
    with pytest.raises(ValueError, match="arm 0 is named '11' in group 0, but '15' in group 1"):
        mm.Factored([((0, 1), OWN), ((1,), shifted)])


@pytest.mark.parametrize(
    "bandit", [AWKWARD, mm.Collision(AWKWARD, 1), mm.Factored([((0,), AWKWARD)])], ids=repr
)
def test_a_name_stays_text(bandit):
    assert rendered(bandit, "rgb_array").shape == (480, 640, 3)
    trace = mm.replay(bandit, UniformRandom, horizon=20, compiled=False)
    for ax in (mm.plots.timeline(trace, new_axes()), mm.plots.pulls(played(bandit), new_axes())):
        ax.figure.draw_without_rendering()
