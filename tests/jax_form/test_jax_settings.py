"""What the JAX form cannot share with the others under a setting: misreading, and restarts."""

import jax
import numpy as np
import pytest
from jax_helpers import episode, keys, random_plan

import mmab_env as mm

TABLE = mm.Gaussian(np.arange(1, 25).reshape(2, 3, 4) / 32, 0)


def arms_shown(seen, arms=TABLE.arms):
    """Return `[round, observer, player]`, with -1 for what is hidden."""
    blocks = np.split(np.asarray(seen), np.cumsum(np.add(arms, 1)), -1)[:-1]
    assert all((block.sum(-1) == 1).all() for block in blocks)
    return np.stack([block.argmax(-1) - 1 for block in blocks], -1)


@pytest.mark.parametrize("delay", [0, 2])
def test_each_observer_misreads_on_its_own(delay):
    sees = [[1, 1, 1], [0, 1, 1], [0, 0, 1]]
    env = mm.jax_env(TABLE, mm.Setting(sees, delay=delay, misread=0.4), 20_000, equal_arms=False)
    plan = random_plan(env, 20_000)
    shown = arms_shown(episode(env, plan)[0])
    np.testing.assert_equal(shown.diagonal(0, 1, 2), plan)
    assert (shown[:, [1, 2, 2], [0, 0, 1]] == -1).all()
    assert (shown[:delay, [0, 0, 1], [1, 2, 2]] == -1).all()
    shifts = (shown[delay:, :2, 2] - plan[: len(plan) - delay, 2:]) % 4
    pairs = np.bincount(shifts @ [4, 1]) / len(shifts)
    each = np.array([0.7, 0.1, 0.1, 0.1])
    np.testing.assert_allclose(pairs, np.outer(each, each).ravel(), atol=0.012)


def test_misreading_says_nothing_of_the_rewards_noise():
    env = mm.jax_env(mm.Bernoulli(np.full((2, 2), 0.5)), "reward_asymmetry(misread=0.5)", 20_000)
    seen, paid, *_ = episode(env, np.zeros((20_000, 2), int))
    shown = arms_shown(seen, (2, 2))
    columns = np.column_stack([shown[:, 0, 1], shown[:, 1, 0], paid])
    np.testing.assert_allclose(np.corrcoef(columns.T), np.eye(4), atol=0.03)


def test_nothing_on_its_way_reaches_the_next_episode():
    env = mm.jax_env(TABLE, "symmetric(delay=3)", 5, equal_arms=False)
    plan = random_plan(env, 15)
    seen, paid, regrets, _ = jax.vmap(lambda key: episode(env, plan, key, env.step))(keys(2))
    other = mm.parallel_env(TABLE, env.setting, 5, player_id=True)
    for t, arms in enumerate(plan):
        if t % 5 == 0:
            first = other.reset(seed=0)[0]
        theirs, rewards, *_ = other.step(dict(zip(env.agents, arms, strict=True)))
        np.testing.assert_array_equal(seen[1, t], [*(first if t % 5 == 4 else theirs).values()])
        np.testing.assert_array_equal(paid[1, t], [*rewards.values()])
        assert regrets[1, t] == other.regret


def test_a_missing_action_shows_at_once_under_a_delay():
    env = mm.jax_env(TABLE, "symmetric(delay=9)", 2)
    paid = episode(env, [[0, 0, 99], *[[0, 0, 0]] * 11], step=env.step)[1]
    assert np.isnan(paid[0]).all()
    assert (paid[1:] == 0).all()
