import numpy as np
import pytest
import torch
from games import CONTEXTS, EVERY_MODEL, LATE, LATE_REWARDS, PAYOFFS, Clock
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import mmab_env as mm
from mmab_env.integrations.tianshou import TianshouEnv


def collector(env, gamma=0.0):
    torch.manual_seed(0)
    learners = [
        DQN(
            policy=DiscreteQLearningPolicy(
                model=Net(state_shape=env.observation_space[0].shape, action_shape=actions.n),
                action_space=actions,
            ),
            optim=AdamOptimizerFactory(lr=0.02),
            gamma=gamma,
        )
        for actions in env.action_space[: len(env.agents)]
    ]
    team = MultiAgentOffPolicyAlgorithm(algorithms=learners, env=env)
    found = Collector(team, env, VectorReplayBuffer(100 * len(env), len(env)))
    found.reset()
    return team, found


def test_the_example_learns(assert_example_learns):
    assert_example_learns("tianshou_dqn.py", ["DQN"], brief=2)


def test_each_player_has_a_trajectory_of_its_own():
    env = TianshouEnv(PAYOFFS, "action_asymmetry", num_envs=2, max_cycles=3)
    _, found = collector(env)
    found.collect(n_step=6 * len(env), random=True)
    steps = found.buffer[found.buffer.sample_indices(0)]

    def by_seat(array):
        return array.reshape(2, 2, 6, *array.shape[1:])  # copy, player, round

    arms, before, after = by_seat(steps.act), by_seat(steps.obs.obs), by_seat(steps.obs_next.obs)
    paid = PAYOFFS.means[arms[:, 0], arms[:, 1]]
    for player, start in enumerate([0, 3]):
        assert set(by_seat(steps.obs.agent_id)[:, player].flat) == {f"player_{player}"}
        assert np.array_equal(by_seat(steps.rew)[:, player, :, player], paid)
        assert np.array_equal(
            after[:, player, :, start : start + 3 + player].argmax(-1) - 1, arms[:, player]
        )
        assert after[:, player, :, 3 - start].all()
    assert np.array_equal(before[:, :, [1, 2, 4, 5]], after[:, :, [0, 1, 3, 4]])
    assert not before[:, :, [0, 3], -1].any()
    assert (by_seat(steps.truncated) == [False, False, True] * 2).all()
    assert not steps.terminated.any()
    assert not steps.info.get_keys()


def test_every_player_learns_what_its_arm_adds():
    # Each player's second arm adds 0.3. Through the AEC form only the last player finds that.
    env = TianshouEnv(mm.Gaussian(0.3 * np.indices((2, 2, 2)).sum(0), 0), None, 8, 100, seed=0)
    team, found = collector(env)
    found.collect(n_step=100 * len(env), random=True)
    with policy_within_training_step(team.policy):
        for _ in range(100):
            team.update(found.buffer, 0)
    seen = found.buffer[found.buffer.sample_indices(0)].obs
    for name in env.agents:
        values, _ = team.get_algorithm(name).policy.model(seen.obs[seen.agent_id == name])
        assert (values[:, 1] - values[:, 0]).mean().item() == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("bandit", EVERY_MODEL)
def test_whole_episodes_are_collected(bandit):
    env = TianshouEnv(bandit, num_envs=2, max_cycles=4, player_id=True)
    _, found = collector(env)
    assert found.collect(n_episode=2 * len(env)).lens.tolist() == [4] * 2 * len(env)
    assert all(row in env.observation_space[0] for row in found.buffer[:].obs_next.obs)


def test_part_of_a_team_cannot_play():
    env = TianshouEnv(PAYOFFS, num_envs=2, max_cycles=2)
    with pytest.raises(ValueError, match=r"multiple of len\(env\), which is 4"):
        collector(env)[1].collect(n_episode=5)


def test_a_seed_fixes_the_first_episode_and_later_ones_differ():
    def instances(env):
        env.reset()
        return [bandit.means.tolist() for bandit in env.copies.bandits]

    env = TianshouEnv(mm.problems.random_bernoulli(), num_envs=2, seed=3)
    first = instances(env)
    assert instances(env) != first
    env.seed(3)
    assert instances(env) == first


def test_a_game_shows_its_contexts_from_the_start_and_pays_late():
    _, found = collector(TianshouEnv(Clock(), LATE, max_cycles=2))
    found.collect(n_step=8, random=True)
    steps = found.buffer[found.buffer.sample_indices(0)]
    assert steps.obs.obs[:, -3:-1].reshape(2, 4, 2).swapaxes(0, 1).tolist() == CONTEXTS * 2
    assert steps.rew[:, 0].tolist() == LATE_REWARDS * 4
