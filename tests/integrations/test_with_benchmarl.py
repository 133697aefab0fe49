import dataclasses
import pickle

import numpy as np
import pytest
from benchmarl.algorithms import IppoConfig, MappoConfig
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from games import CONTEXTS, EVERY_MODEL, LATE, PAYOFFS, Clock
from torchrl.envs import StepCounter, check_env_specs

import mmab_env as mm
from mmab_env.integrations.benchmarl import BanditTask, LogEvaluationRegret


def test_the_example_learns(assert_example_learns):
    assert_example_learns("benchmarl_mappo_qmix.py", ["MAPPO", "QMIX"], brief=6)


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_a_saved_task_builds_copies_with_instances_of_their_own(setting):
    task = BanditTask(mm.problems.random_bernoulli((2, 3)), setting, 20, equal_arms=True)
    restored = pickle.loads(pickle.dumps(task))
    assert restored == task != BanditTask(setting=setting, max_cycles=20, equal_arms=True)

    env = restored.get_env_fun(4, False, 0, "cpu")()
    check_env_specs(env)
    assert len({bandit.means.tobytes() for bandit in env.copies.bandits}) == 4
    assert env.copies.setting == setting
    assert restored.max_steps(env) == 20
    assert restored.action_spec(env)["player", "action"].n == 6
    assert list(restored.observation_spec(env).keys(True, True)) == [("player", "observation")]


def train(task, folder, iterations, algorithm=IppoConfig):
    """Return a function that reads a column of the experiment's own log."""
    config = dataclasses.replace(
        ExperimentConfig.get_from_yaml(),
        max_n_iters=iterations,
        max_n_frames=None,
        gamma=0.0,
        lr=0.01,
        on_policy_collected_frames_per_batch=200,
        on_policy_minibatch_size=200,
        on_policy_n_minibatch_iters=4,
        evaluation_interval=200,
        render=False,
        loggers=["csv"],
        create_json=False,
        save_folder=str(folder),
    )
    model = dataclasses.replace(MlpConfig.get_from_yaml(), num_cells=[16])
    callbacks = [LogEvaluationRegret()]
    Experiment(task, algorithm.get_from_yaml(), model, 0, config, callbacks=callbacks).run()
    return lambda name: np.loadtxt(next(folder.rglob(f"{name}.csv")), delimiter=",", ndmin=2)[:, 1]


def test_shared_weights_learn_different_arms_where_all_players_see_the_same(tmp_path):
    log = train(BanditTask(mm.Gaussian([[0, 1], [0, 0]], 0), "symmetric", 10), tmp_path, 15)
    # Players who act alike find (0, 1) in a quarter of the rounds at most.
    assert log("collection_regret_mean")[-1] < 0.75 * 10 / 2


def test_players_with_unequal_arms_learn_in_a_group_each_and_regret_is_logged(tmp_path):
    log = train(BanditTask(PAYOFFS, max_cycles=10), tmp_path, 15)
    # Any other joint arm loses at least 4 an episode.
    assert log("collection_regret_mean")[-1] < 2
    for stage in ("collection", "eval"):
        # Without noise, regret and return add up to the best mean times the rounds.
        returns = log(f"{stage}_player_1_reward_episode_reward_mean")
        np.testing.assert_allclose(log(f"{stage}_regret_mean"), 9 - returns, atol=1e-4)


class CutShort(BanditTask):
    def get_env_transforms(self, env):
        return [StepCounter(5)]


def test_episodes_that_are_cut_short_log_no_number_for_their_regret(tmp_path):
    log = train(CutShort(PAYOFFS, max_cycles=10), tmp_path, 1)
    for stage in ("collection", "eval"):
        assert np.isnan(log(f"{stage}_regret_mean")).tolist() == [True]


@pytest.mark.parametrize("bandit", EVERY_MODEL)
def test_a_central_critic_trains_on_every_model_and_is_not_given_the_regret(bandit, tmp_path):
    task = BanditTask(bandit, max_cycles=10)
    assert train(task, tmp_path, 1, MappoConfig)("collection_regret_mean") > 0
    env = task.get_env_fun(2, False, 0, "cpu")()
    assert list(task.observation_spec(env).keys()) == list(task.group_map(env))
    assert list(task.state_spec(env).keys()) == ["state"]


@pytest.mark.parametrize("static", [False, True])
def test_evaluation_meets_other_instances_than_training(static, tmp_path):
    task = BanditTask(mm.problems.random_bernoulli((2, 2)), max_cycles=5)
    config = dataclasses.replace(
        ExperimentConfig.get_from_yaml(),
        evaluation_static=static,
        render=False,
        loggers=[],
        create_json=False,
        save_folder=str(tmp_path),
    )

    def instances():
        algorithm, model = IppoConfig.get_from_yaml(), MlpConfig.get_from_yaml()
        experiment = Experiment(task, algorithm, model, seed=0, config=config)
        experiment.evaluate()
        training = experiment.env_func()
        training.reset()
        envs = (training, experiment.test_env)
        found = [{bandit.means.tobytes() for bandit in env.copies.bandits} for env in envs]
        experiment.close()
        return found

    trained, evaluated = instances()
    assert len(trained) == len(evaluated) == 10
    assert not trained & evaluated
    assert instances() == [trained, evaluated]


def test_a_task_takes_a_function_whose_annotations_only_a_type_checker_knows():
    def problem(rng: Unknown) -> Unknown:  # noqa: F821
        return mm.Bernoulli(rng.random((2, 2)))

    restored = pickle.loads(pickle.dumps(BanditTask(problem)))
    assert len(restored.get_env_fun(3, False, 0, "cpu")().copies.bandits) == 3


def test_a_game_shows_its_contexts_from_the_start_and_its_setting_is_plain_text():
    task = pickle.loads(pickle.dumps(BanditTask(Clock(), LATE, 2, player_id=False)))
    assert type(task.config["setting"]) is str
    assert task.name == "symmetric-delay-1"
    env = task.get_env_fun(2, False, 0, "cpu")()
    check_env_specs(env)
    assert env.copies.rules.delay == 1
    rollout = env.rollout(4, break_when_any_done=False)[1]
    assert rollout["player", "observation"][..., -3:-1].tolist() == CONTEXTS * 2
