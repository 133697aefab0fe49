"""An episode's regret is reported once, when no action is left that could depend on it."""

import gymnasium
import numpy as np
import pytest

import mmab_env as mm

PAYOFFS = mm.Gaussian([[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]], std=0.1)
# Both players on the first channel collide, where the best team earns 0.8 + 0.5.
CHANNELS = mm.Collision(mm.Bernoulli([0.2, 0.5, 0.8]), players=2)
GAMES = pytest.mark.parametrize(("bandit", "gap"), [(PAYOFFS, 0.8), (CHANNELS, 1.3)])


@GAMES
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "also"), [("centralised", {}), ("gymma_symmetric", {"episode_limit": True})]
)
def test_the_gymnasium_forms_report_it_in_the_last_info(bandit, gap, name, also):
    env = gymnasium.make(f"mmab/{name}-v0", bandit=bandit, max_cycles=3)
    env.reset(seed=0)
    for _ in range(2):
        infos = [env.reset()[1], *(env.step([0, 0])[-1] for _ in range(3))]
        assert infos == [{}, {}, {}, {"regret": pytest.approx(3 * gap), **also}]


def test_the_vector_form_reports_each_copys_and_ignores_the_actions_that_follow():
    env = mm.vector_env(PAYOFFS, num_envs=2, max_cycles=2)
    env.reset(seed=0)
    infos = [env.step([[0, 0], [1, 1]])[-1] for _ in range(6)]
    assert [bool(info) for info in infos] == [False, True, False] * 2
    for last in infos[1::3]:
        np.testing.assert_allclose(last["regret"], [1.6, 0.8])
        assert last["_regret"].tolist() == [True, True]


def test_gymnasium_can_read_the_vector_forms_infos():
    env = gymnasium.wrappers.vector.DictInfoToList(mm.vector_env(PAYOFFS, None, 2, 1))
    env.reset(seed=0)
    assert env.step([[1, 2], [1, 1]])[-1] == [{"regret": 0}, {"regret": pytest.approx(0.4)}]


def test_the_pettingzoo_form_keeps_it_out_of_the_infos():
    env = mm.parallel_env(PAYOFFS, max_cycles=1)
    env.reset(seed=0)
    assert env.step({"player_0": 0, "player_1": 0})[-1] == {"player_0": {}, "player_1": {}}


@pytest.mark.parametrize("name", ["centralised", "gymma_symmetric"])
def test_an_episode_that_a_wrapper_cuts_short_reports_none(name):
    env = gymnasium.wrappers.TimeLimit(gymnasium.make(f"mmab/{name}-v0", bandit=PAYOFFS), 1)
    env.reset(seed=0)
    assert env.step([0, 0])[-2:] == (True, {})
    assert env.unwrapped.regret == pytest.approx(0.8)


def test_gymma_warns_of_a_time_limit_that_it_was_not_told_of():
    env = gymnasium.wrappers.TimeLimit(gymnasium.make("mmab/gymma_symmetric-v0"), 1)
    env.reset(seed=0)
    assert env.step([0, 0, 0])[-2:] == (True, {})
    with pytest.warns(UserWarning, match=r"after 1 of 1000 rounds.*env_args\.max_cycles"):
        env.reset()
