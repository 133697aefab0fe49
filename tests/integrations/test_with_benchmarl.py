import dataclasses
import pickle

import pytest
from benchmarl.algorithms import IppoConfig
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from torchrl.envs import check_env_specs

import mmab_env as mm
from mmab_env.integrations.benchmarl import BanditTask


def test_the_example_beats_random_play(run_example):
    regret = run_example("benchmarl_mappo_qmix.py")
    assert regret["MAPPO"] < regret["random"] / 2
    assert regret["QMIX"] < 0.75 * regret["random"]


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


def test_unequal_arms_are_refused_when_the_task_is_made():
    with pytest.raises(ValueError, match="equal_arms=True"):
        BanditTask(mm.problems.random_bernoulli((2, 3)))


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
