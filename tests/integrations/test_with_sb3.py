import csv

import numpy as np
import pytest
import supersuit
from games import CONTEXTS, EVERY_MODEL, LATE, LATE_REWARDS, PAYOFFS, Clock
from gymnasium.wrappers import TimeLimit
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecMonitor

import mmab_env as mm
from mmab_env.integrations.sb3 import LogRegret, SB3Env

NOISY = mm.Gaussian([[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]], std=0.1)


def test_the_example_learns(assert_example_learns):
    assert_example_learns("sb3_ppo.py", ["PPO"], brief=5)


def logged(model, steps, folder, **options):
    model.set_logger(configure(str(folder), ["csv"]))
    model.learn(steps, LogRegret(), **options)
    with (folder / "progress.csv").open() as log:
        return [{key: float(x or "nan") for key, x in row.items()} for row in csv.DictReader(log)]


def test_one_network_learns_different_arms_where_all_players_see_the_same(tmp_path):
    env = SB3Env(mm.Gaussian([[0, 1], [0, 0]], 0), "symmetric", 4, 25)
    model = PPO("MlpPolicy", env, 0.003, n_steps=25, batch_size=100, n_epochs=4, gamma=0, seed=0)
    regret = logged(model, 25 * 200, tmp_path)[-1]["rollout/ep_regret_mean"]
    # Players who draw alike but independently find (0, 1) in a quarter of the rounds at most.
    assert regret < 0.75 * 25 / 2


def test_the_logged_regret_is_what_the_episodes_lost(tmp_path):
    # Without noise, regret and return add up to the best mean times the rounds.
    model = PPO("MlpPolicy", VecMonitor(SB3Env(PAYOFFS, None, 3, 10)), n_steps=20, batch_size=60)
    row = logged(model, 120, tmp_path)[0]
    assert 0 < row["rollout/ep_regret_mean"] == pytest.approx(9 - row["rollout/ep_rew_mean"], 1e-4)

    model = DQN("MlpPolicy", mm.gym_env(PAYOFFS, max_cycles=10, flat_actions=True))
    row = logged(model, 41, tmp_path, log_interval=4)[0]
    assert 0 < row["rollout/ep_regret_mean"] == pytest.approx(9 - row["rollout/ep_rew_mean"], 1e-4)


def test_regret_that_is_not_reported_is_not_silently_left_out():
    with pytest.raises(ValueError, match="LogRegret needs SB3Env"):
        PPO("MlpPolicy", batch(1), n_steps=32).learn(64, LogRegret())


def test_an_episode_that_is_cut_short_is_not_logged_as_free_of_regret():
    env = TimeLimit(mm.gym_env(PAYOFFS, max_cycles=20), 5)
    with pytest.raises(ValueError, match="last for max_cycles rounds"):
        PPO("MlpPolicy", env, n_steps=64).learn(64, LogRegret())


def test_an_episode_ends_as_stable_baselines_expects():
    env = SB3Env(PAYOFFS, "symmetric", num_envs=2, max_cycles=2)
    first, actions = env.reset(), np.array([0, 1, 5, 4])
    assert env.step(actions)[3] == [{}] * 4
    observations, rewards, dones, infos = env.step(actions)
    assert dones.all()
    np.testing.assert_array_equal(observations, first)
    np.testing.assert_allclose(rewards, [0.2, 0.2, 0.5, 0.5])
    np.testing.assert_allclose([info["regret"] for info in infos], [1.4, 1.4, 0.8, 0.8])
    assert all(info["TimeLimit.truncated"] for info in infos)
    last = [info["terminal_observation"][-3:] for info in infos]
    np.testing.assert_allclose(last, [[1, 0, 0.2], [0, 1, 0.2], [1, 0, 0.5], [0, 1, 0.5]])


@pytest.mark.parametrize("bandit", EVERY_MODEL)
def test_a_model_trains_on_every_bandit_and_can_be_scored(bandit):
    model = PPO("MlpPolicy", SB3Env(bandit, max_cycles=4), n_steps=8, batch_size=8).learn(1)
    network = model.policy
    agent = mm.from_policy(lambda seen: network.predict(seen)[0], equal_arms=True, player_id=True)
    assert mm.simulate(bandit, agent, horizon=50, runs=1, workers=1).final_regret[0] > 0


def test_the_models_seed_fixes_the_first_episode_and_later_ones_differ():
    def instances(env):
        env.reset()
        return [bandit.means.tolist() for bandit in env.copies.bandits]

    envs = [SB3Env(mm.problems.random_bernoulli(), num_envs=2) for _ in range(3)]
    for env, seed in zip(envs, (3, 3, 4), strict=True):
        PPO("MlpPolicy", env, seed=seed)
    first, again, other = map(instances, envs)
    assert first == again != instances(envs[0])
    assert not any(means in first for means in other)


def test_attributes_belong_to_all_copies_together():
    env = SB3Env(PAYOFFS, num_envs=2)
    env.set_attr("max_cycles", 7)
    assert env.get_attr("max_cycles", [0, 3]) == [7, 7]
    assert len(env.env_method("state")) == 4
    with pytest.raises(ValueError, match="play together"):
        env.set_attr("max_cycles", 8, indices=0)


def batch(copies):
    env = supersuit.pettingzoo_env_to_vec_env_v1(
        mm.equal_arms(mm.parallel_env(NOISY, max_cycles=20))
    )
    return supersuit.concat_vec_envs_v1(env, copies, base_class="stable_baselines3")


def test_supersuits_clones_draw_their_own_noise():
    env = batch(4)
    env.reset()
    rewards = env.step(np.zeros(8, int))[1].reshape(4, 2)
    assert (rewards[:, 0] == rewards[:, 1]).all()
    assert len(set(rewards[:, 0])) == 4


def test_a_model_trained_on_equal_arms_can_be_scored():
    model = PPO("MlpPolicy", batch(2), n_steps=32).learn(128)
    agent = mm.from_policy(lambda observation: model.predict(observation)[0], equal_arms=True)
    pulls = mm.simulate(NOISY, agent, horizon=300, workers=1).pulls
    assert pulls.sum() == 300
    assert pulls.all()


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_the_conformance_kit_passes_supersuits_wrappers(setting):
    env = supersuit.frame_stack_v1(mm.parallel_env(setting=setting, max_cycles=10), 3)
    mm.testing.check_env(supersuit.agent_indicator_v0(env), setting)


def test_the_conformance_kit_catches_a_wrapper_that_hides_actions():
    env = supersuit.delay_observations_v0(mm.parallel_env(NOISY, "symmetric", 10), 1)
    with pytest.raises(mm.testing.ConformanceError, match="hides"):
        mm.testing.check_env(env, "symmetric")


@pytest.mark.filterwarnings("error")
def test_the_centralised_form_passes_the_checker():
    check_env(mm.gym_env(NOISY))


def test_dqn_finds_the_best_joint_arm():
    env = mm.gym_env(NOISY, max_cycles=50, flat_actions=True)
    model = DQN("MlpPolicy", env, 0.003, gamma=0, exploration_fraction=1, seed=0).learn(2000)
    assert model.predict(env.reset()[0], deterministic=True)[0] == 5


def test_a_game_shows_its_contexts_from_the_start_and_pays_late():
    env = SB3Env(Clock(), LATE, max_cycles=2, player_id=False)
    observations = env.reset()
    for context, reward in 2 * [*zip(CONTEXTS, LATE_REWARDS, strict=True)]:
        assert observations[:, -3:-1].tolist() == context
        assert observations[1] in env.observation_space
        observations, rewards, _, infos = env.step(np.zeros(2, int))
        assert rewards == pytest.approx([reward] * 2)
    assert (infos[1]["regret"], infos[1]["terminal_observation"][-3]) == (2, 3)
