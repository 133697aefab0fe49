"""Nothing of a game is drawn as the best."""

import numpy as np
import pytest
from own_games import Switch, fresh_switch
from plot_helpers import faults, new_axes, texts

import mmab_env as mm
from mmab_env import plots


class Fixed(mm.Agent):
    def act(self):
        return 0

    def observe(self, observation, reward):
        pass


class Crowd(mm.Game):
    def reward(self, t, arms, rng):
        return 0

    def gap(self, t, arms):
        return -1 - t % 2 * self.arms[0]


@pytest.mark.parametrize("game", [Switch(), fresh_switch, Crowd([2] * 80)])
def test_pulls_have_no_stars_or_ranks(game):
    result = mm.simulate(game, Fixed, horizon=5, runs=2, compiled=False)
    ax = plots.pulls(result, new_axes())
    assert ax.images[0].get_array()[0, 0] == 100
    assert ax.get_xlabel() in ("joint arm", "player's arm")
    assert "*" not in "".join(texts([*ax.get_xticklabels(), *ax.texts]))
    with pytest.raises(ValueError, match="Those of a Game never do"):
        plots.pulls(result, new_axes(), by_rank=True)


def test_a_timeline_shows_the_rounds_that_added_regret():
    ax = plots.timeline(mm.replay(Switch(period=2), Fixed, horizon=6, compiled=False), new_axes())
    whole, part = (ax.patches[n].get_data() for n in (0, 1))
    assert (part.values == whole.values).tolist() == [0, 0, 1, 1, 0, 0]
    assert faults(ax.figure) == []
    assert texts(ax.get_legend().texts)[:2] == ["no regret", "regret"]
    assert texts(ax.get_yticklabels()) == ["team", "0", "1"]


def test_a_timeline_calls_no_player_of_a_large_team_the_worst():
    ax = plots.timeline(mm.replay(Crowd([2] * 80), Fixed, horizon=6), new_axes())
    assert ax.get_ylabel().startswith("the first")
    assert texts(ax.get_yticklabels())[:3] == ["team", "0", "1"]


def test_the_band_of_a_regret_below_0_lies_around_it():
    regret = np.array([[-1.0, -5.0], [-1.0, -5.2]])
    result = mm.Result(np.array([1, 2]), regret, np.ones((2, 2), int))
    band = plots.regret(result, new_axes(), band="2sd").collections[0]
    assert band.get_paths()[0].vertices[:, 1].max() == -1
    bar = plots.sweep({"a": {1: result}}, new_axes()).collections[0]
    assert bar.get_segments()[0][:, 1].mean() == pytest.approx(-5.1)
