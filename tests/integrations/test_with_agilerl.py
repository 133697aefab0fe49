import numpy as np
import pytest
from agilerl.algorithms import IPPO
from games import CONTEXTS, EVERY_MODEL, LATE, LATE_REWARDS, PAYOFFS, Clock

import mmab_env as mm
from mmab_env.integrations.agilerl import AgileRLEnv


def test_the_example_learns(assert_example_learns):
    assert_example_learns("agilerl_ippo.py", ["IPPO"], brief=5)


@pytest.mark.parametrize("bandit", EVERY_MODEL)
def test_each_player_gets_a_network_of_its_own_and_can_play(bandit):
    env = AgileRLEnv(bandit, num_envs=3, max_cycles=4)
    team = IPPO(
        [env.single_observation_space(name) for name in env.agents],
        [env.single_action_space(name) for name in env.agents],
        env.agents,
    )
    assert len({id(actor) for actor in team.actors.values()}) == len(bandit.arms)
    assert team.test(env, loop=2) >= 0
    observations, _ = env.reset()
    assert all(observations[name] in env.observation_space(name) for name in env.agents)


def test_the_last_round_is_paid_and_starts_the_next_episode():
    env = AgileRLEnv(PAYOFFS, num_envs=2, max_cycles=2)
    first, _ = env.reset()
    actions = {"player0": np.array([0, 1]), "player1": np.array([[1], [2]])}
    for last in (False, True, False, True):
        observations, rewards, terminations, truncations, infos = env.step(actions)
        for name in env.agents:
            assert rewards[name].tolist() == [0.2, 0.9]
            assert (terminations[name].tolist(), truncations[name].tolist()) == ([0, 0], [last] * 2)
            assert np.array_equal(observations[name], first[name]) == last
            assert infos[name] == {}


def test_a_seed_fixes_the_first_episode_and_later_ones_differ():
    def instances(env, **seed):
        env.reset(**seed)
        return [bandit.means.tolist() for bandit in env.copies.bandits]

    env = AgileRLEnv(mm.problems.random_bernoulli(), num_envs=2, seed=3)
    first = instances(env)
    assert instances(env) != first
    assert instances(env, seed=3) == first


def test_a_game_shows_its_contexts_from_the_start_and_pays_late():
    env = AgileRLEnv(Clock(), LATE, max_cycles=2)
    observations, _ = env.reset()
    for context, reward in 2 * [*zip(CONTEXTS, LATE_REWARDS, strict=True)]:
        assert [observations[name][0, -3:-1].tolist() for name in env.agents] == context
        observations, rewards, *_ = env.step(dict.fromkeys(env.agents, np.zeros(1, int)))
        assert rewards["player1"].tolist() == [reward]
