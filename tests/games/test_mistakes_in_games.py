"""Slips in a game that would otherwise pass in silence."""

import pickle

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MUCB


class Counts(mm.Game):
    def __init__(self, prices=(0.5,), **declared):
        super().__init__([1], **declared)
        self.prices = list(prices)

    def reward(self, t, arms, rng):
        return t / 2

    def gap(self, t, arms):
        return 0


@pytest.mark.parametrize(
    ("written", "meant"),
    [("own_rewards", "own_reward"), ("reset", "start"), ("step", "move"), ("moves", "move")],
)
def test_a_misnamed_method_is_refused(written, meant):
    game = type("Slip", (Counts,), {written: lambda self, *arguments: None})()
    with pytest.raises(TypeError, match=rf"nothing calls Slip.{written}. Did you mean {meant}\?"):
        mm.parallel_env(game)


def test_a_helper_may_have_such_a_name():
    class Helped(Counts):
        def step(self):
            return 0.25

        def reward(self, t, arms, rng):
            return self.step()

    env = mm.parallel_env(Helped())
    env.reset()
    assert env.step({"player_0": 0})[1] == {"player_0": 0.25}


def test_an_episode_does_not_go_on_after_its_game_failed():
    env = mm.parallel_env(Counts())
    env.reset()
    env.step({"player_0": 0})
    env.step({"player_0": 0})
    with pytest.raises(ValueError, match="round 3"):
        env.step({"player_0": 0})
    with pytest.raises(RuntimeError, match="reset the environment"):
        env.step({"player_0": 0})
    env.reset()
    assert env.step({"player_0": 0})[1] == {"player_0": 0.5}


def test_a_context_may_pass_its_range_by_a_rounding_error():
    class Rounded(Counts):
        def context(self, t, player):
            return [0.1 * 3]

    env = mm.parallel_env(Rounded(context_size=1, context_range=(0, 0.3)))
    assert env.reset()[0]["player_0"] in env.observation_space("player_0")


def test_an_instance_that_differs_within_a_list_is_noticed():
    def unseeded(rng):
        return Counts([np.random.default_rng().random()])

    result = mm.simulate(unseeded, MUCB, horizon=1, compiled=False)
    with pytest.raises(ValueError, match="instance"):
        result.instance(0)


def test_a_pickled_setting_still_suits_one_size_of_team():
    setting = pickle.loads(pickle.dumps(mm.Setting(rewards=["a", "b"])))
    with pytest.raises(ValueError, match="for 2 players, not 1"):
        mm.parallel_env(Counts(), setting)
