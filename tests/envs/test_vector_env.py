import copy
import pickle

import numpy as np
import pytest
from catalogue import FAMILIES
from gymnasium.vector import AutoresetMode, VectorEnv
from hypothesis import given
from hypothesis import strategies as st

import mmab_env as mm

PAYOFFS = mm.Gaussian([[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]], std=0)


def started(*arguments, seed=0, **keywords):
    env = mm.vector_env(*arguments, **keywords)
    env.reset(seed=seed)
    return env


def rewards_of(env, actions, rounds):
    """Return rewards[round, copy, player] for one action throughout."""
    actions = np.broadcast_to(actions, env.action_space.shape)
    return np.array([env.step(actions)[1] for _ in range(rounds)])


@pytest.mark.parametrize(
    ("setting", "first_copy"),
    [
        ("action_asymmetry", [[0, 0, 1, 1, 0, 0, 0, 0.4], [1, 0, 0, 0, 1, 0, 0, 0.4]]),
        ("full_asymmetry", [[0, 0, 1, 1, 0, 0, 0, 0.4], [1, 0, 0, 0, 1, 0, 0, 0.4]]),
        ("reward_asymmetry", [[0, 0, 1, 0, 1, 0, 0, 0.4]] * 2),
        ("symmetric", [[0, 0, 1, 0, 1, 0, 0, 0.4]] * 2),
    ],
)
def test_a_round_worked_out_by_hand(setting, first_copy):
    env = mm.vector_env(PAYOFFS, setting=setting, num_envs=3)
    observations, infos = env.reset(seed=0)
    assert observations.tolist() == [[[1, 0, 0, 1, 0, 0, 0, 0]] * 2] * 3
    assert env.state().tolist() == [[1, 0, 0, 1, 0, 0, 0]] * 3

    observations, rewards, terminated, truncated, infos = env.step([[1, 0], [0, 2], [1, 2]])
    np.testing.assert_array_equal(observations[0], np.float32(first_copy))
    assert observations in env.observation_space
    assert rewards.tolist() == [[0.4, 0.4], [0.3, 0.3], [0.9, 0.9]]
    assert terminated.tolist() == truncated.tolist() == [False] * 3
    assert infos == {}
    assert env.regret == pytest.approx([0.5, 0.6, 0])
    assert env.state()[1].tolist() == [0, 1, 0, 0, 0, 0, 1]
    assert env.state() in env.state_space


@given(
    family=st.sampled_from(sorted(FAMILIES)),
    setting=st.sampled_from(mm.SETTINGS),
    arms=st.lists(st.integers(1, 4), min_size=1, max_size=3).map(tuple),
    fresh=st.booleans(),
    seed=st.integers(0, 2**64 - 1),
)
def test_one_copy_is_the_parallel_environment(family, setting, arms, fresh, seed):
    rng = np.random.default_rng(seed)
    bandit = (lambda rng: FAMILIES[family](rng, arms)) if fresh else FAMILIES[family](rng, arms)
    batch = started(bandit, setting, 1, 12, seed=seed)
    single = mm.parallel_env(bandit, setting, 12)
    single.reset(seed=seed)
    for _ in range(3):
        while single.agents:
            actions = rng.integers(arms)
            observations, rewards, _, truncated, _ = batch.step(actions[None])
            expected = single.step(dict(zip(single.agents, actions, strict=True)))
            np.testing.assert_array_equal(observations[0], list(expected[0].values()))
            assert rewards[0].tolist() == list(expected[1].values())
            assert truncated[0] == expected[3]["player_0"]
            assert batch.regret[0] == single.regret
            np.testing.assert_array_equal(batch.state()[0], single.state())
        batch.step(actions[None])
        single.reset()


def mixed_families(rng):
    means = rng.uniform(0.2, 0.8, (2, 3))
    return [
        mm.Bernoulli(means),
        mm.Gaussian(means, 0.1),
        mm.Uniform(means, 0.2),
        mm.Markov.two_state(means, 1 - means),
    ][rng.integers(4)]


@pytest.mark.parametrize("family", [*FAMILIES, "mixed"])
def test_each_copy_pays_by_its_own_instance(family):
    def problem(rng):
        return mixed_families(rng) if family == "mixed" else FAMILIES[family](rng, (2, 3))

    env = started(problem, "full_asymmetry", 24, 4000)
    actions = np.random.default_rng(0).integers((2, 3), size=(24, 2))
    rewards = rewards_of(env, actions, 4000)
    pairs = zip(env.bandits, actions, strict=True)
    means, best = np.array([(one.means[*arms], one.means.max()) for one, arms in pairs]).T
    assert len(set(means)) == 24
    # Averages over blocks are nearly independent, even for chains.
    blocks = rewards.reshape(40, 100, 24, 2).mean(axis=(1, 3))
    assert (abs(blocks.mean(0) - means) < 4.5 * blocks.std(0) / np.sqrt(40)).all()
    assert env.regret == pytest.approx(4000 * (best - means))


def test_a_family_whose_noise_depends_on_the_instance_keeps_it():
    class Shifted(mm.Gaussian):
        def fill_noise(self, rng, out):
            out[:] = self.means[0]

    env = started(lambda rng: Shifted(rng.random(2), 1), num_envs=5)
    assert env.step([[0]] * 5)[1][:, 0].tolist() == [2 * one.means[0] for one in env.bandits]


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_copies_are_independent_and_players_as_the_setting_says(setting):
    env = started(mm.Gaussian(np.zeros((2, 2)), 1), setting, 3, 4000)
    correlations = np.corrcoef(rewards_of(env, 0, 4000).reshape(4000, 6).T)
    players = np.ones((2, 2)) if setting in ("action_asymmetry", "symmetric") else np.eye(2)
    np.testing.assert_allclose(correlations, np.kron(np.eye(3), players), atol=0.07)


@pytest.mark.parametrize("fresh", [False, True])
def test_chains_rest_and_belong_to_one_copy_and_player(fresh):
    alternating = mm.Markov.two_state(np.ones((2, 2)), 1)
    env = started((lambda rng: alternating) if fresh else alternating, "full_asymmetry", 200)
    first = rewards_of(env, [0, 1], 1)[0]
    rewards_of(env, [1, 0], 3)
    np.testing.assert_array_equal(rewards_of(env, [0, 1], 2), [1 - first, first])
    assert 0.35 < (first[:, 0] == first[:, 1]).mean() < 0.65
    assert 0.35 < first.mean() < 0.65


def test_the_autoreset_step_plays_nothing():
    env = started(PAYOFFS, num_envs=2, max_cycles=2)
    assert isinstance(env, VectorEnv)
    assert env.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    worst = np.zeros((2, 2), int)
    for _ in range(2):
        assert not env.step(worst)[3].any()
        _, rewards, terminated, truncated, _ = env.step(worst)
        assert (rewards.min(), terminated.any(), truncated.all()) == (0.1, False, True)
        final_regret = env.regret

        observations, rewards, terminated, truncated, _ = env.step(worst)
        assert observations.tolist() == [[[1, 0, 0, 1, 0, 0, 0, 0]] * 2] * 2
        assert not any(array.any() for array in (rewards, terminated, truncated, env.regret))
        assert final_regret == pytest.approx([1.6, 1.6])


def test_no_instance_repeats_between_copies_episodes_or_neighbouring_seeds():
    seen = []
    for seed in (0, 1):
        env = started(mm.problems.random_bernoulli(), num_envs=8, max_cycles=1, seed=seed)
        seen += env.bandits
        rewards_of(env, 0, 2)
        seen += env.bandits
    assert len({bandit.means.tobytes() for bandit in seen}) == 32


def test_a_seed_restarts_the_noise_and_unseeded_clones_differ():
    new = mm.vector_env(mm.Gaussian([0.0, 1.0], 1), num_envs=4)

    def first_rewards(env, seed):
        env.reset(seed=seed)
        return rewards_of(env, 0, 1).tolist()

    assert first_rewards(copy.deepcopy(new), None) != first_rewards(copy.deepcopy(new), None)
    assert first_rewards(new, 5) == first_rewards(new, np.int64(5)) != first_rewards(new, None)


def test_it_pickles_mid_episode():
    env = started(mm.problems.random_markov(2, 2), "reward_asymmetry", 6, 10)
    rewards_of(env, 1, 4)
    twin = pickle.loads(pickle.dumps(env))
    np.testing.assert_array_equal(rewards_of(env, 1, 20), rewards_of(twin, 1, 20))
    np.testing.assert_array_equal(env.regret, twin.regret)


def test_results_and_actions_are_not_aliased():
    env = started(PAYOFFS, num_envs=1)
    actions = np.array([[1, 1]])
    kept = [*env.step(actions)[:2], env.regret]
    expected = copy.deepcopy(kept)
    actions[:] = 0
    assert env.state().tolist() == [[0, 0, 1, 0, 0, 1, 0]]
    env.step(actions)
    np.testing.assert_equal(kept, expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.uint64])
def test_any_integer_array_is_read_correctly(dtype):
    actions = np.array([[1, 0, 1], [0, 2, 2]], dtype).T
    actions.flags.writeable = False
    assert started(PAYOFFS, num_envs=3).step(actions)[1][:, 0].tolist() == [0.4, 0.3, 0.9]


def test_only_the_observation_clips_a_reward():
    class Wild(mm.Gaussian):
        def fill_noise(self, rng, out):
            out[:] = np.resize([100, -100], out.shape)

    observations, rewards, *_ = started(Wild([0.5], 1), num_envs=2).step([[0], [0]])
    assert rewards.ravel().tolist() == [100.5, -99.5]
    assert observations[:, 0, -1].tolist() == [7, -6]


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([[0, 0], [2, 0]], "player_0's action in copy 1 must be an integer from 0 to 1: 2"),
        ([[0, -1], [0, 0]], "player_1's action in copy 0"),
        (np.full((2, 2), 2**64 - 1, np.uint64), "player_0's action in copy 0"),
        ([0, 0], r"shape \(2, 2\)"),
        ([[0.5, 0], [0, 0]], "not float64"),
    ],
)
def test_bad_actions_change_nothing(actions, message):
    env, twin = (started(mm.Gaussian(PAYOFFS.means, 1), num_envs=2) for _ in range(2))
    with pytest.raises(ValueError, match=message):
        env.step(actions)
    np.testing.assert_array_equal(rewards_of(env, 1, 3), rewards_of(twin, 1, 3))
    np.testing.assert_array_equal(env.regret, twin.regret)


def test_other_misuse_is_named():
    with pytest.raises(RuntimeError, match="before reset"):
        mm.vector_env().step([[0, 0, 0]])
    with pytest.raises(ValueError, match="num_envs"):
        mm.vector_env(num_envs=0)
    with pytest.raises(ValueError, match="GiB"):
        mm.vector_env(num_envs=10**12)
    with pytest.raises(ValueError, match="reset_mask"):
        mm.vector_env(num_envs=2).reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(ValueError, match="keep the arm counts"):
        started(lambda rng: mm.Bernoulli(np.zeros(rng.integers(1, 9))), num_envs=20)
