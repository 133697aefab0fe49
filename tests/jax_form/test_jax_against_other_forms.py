"""Given the same noise, the JAX form shows and pays what the parallel environment does."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from catalogue import FAMILIES, random_chains
from jax_helpers import by_name, episode, random_plan
from scipy.special import ndtr

import mmab_env as mm
from mmab_env.envs.jax.noise import Noise

ROUNDS = 300


def empirical(rng, arms):
    cells = np.indices(arms).reshape(len(arms), -1).T
    actions = cells.repeat(rng.integers(1, 9, len(cells)), 0)
    return mm.Empirical(actions, rng.random(len(actions)))


ALL_FAMILIES = FAMILIES | {
    "pareto": lambda rng, arms: mm.Pareto(rng.uniform(0.2, 0.9, arms), 1.5),
    "poisson": lambda rng, arms: mm.Poisson(rng.uniform(0, 20, arms)),
    "empirical": empirical,
    "eleven_states": lambda rng, arms: random_chains(rng, arms, 11),
    "certain": lambda rng, arms: mm.Bernoulli(rng.integers(2, size=arms)),
    "one_value": lambda rng, arms: mm.Categorical(rng.random((*arms, 1)), 1),
}


def mixed_graph(rng, feedback):
    arms = 2, 3, 2, 4, 2
    groups = [(0, 1), (2, 1), (3,), (0, 2, 3), (4, 3)] * 3
    return mm.Factored(
        [
            (group, family(rng, tuple(arms[x] for x in group)))
            for group, family in zip(groups, ALL_FAMILIES.values(), strict=False)
        ],
        feedback,
    )


def noise_of(bandit, draws, seed):
    """Return the noise that the parallel environment will draw, as uniform numbers."""
    noise = np.empty((ROUNDS, draws))
    bandit.fill_noise(np.random.default_rng(seed), noise.reshape(-1))
    normal = np.resize([isinstance(x, mm.Gaussian) for x in bandit.parts or [bandit]], draws)
    return np.where(normal, ndtr(noise), noise)


def require_alike(env, bandit, key=None, player_id=True):
    other = mm.parallel_env(bandit, env.setting, ROUNDS, player_id=player_id)
    # A bandit function's bounds are wider than those of one instance.
    other._reward_bounds = env._bounds
    other._game.exposure.low, other._game.exposure.high = env._bounds
    first, _ = other.reset(seed=0)
    other.draw_from(np.random.default_rng(1))
    plan, expected = random_plan(env, ROUNDS), []
    for actions in plan % bandit.arms:
        seen, paid, *_ = other.step(by_name(env, actions))
        expected.append((list(seen.values()), list(paid.values()), other.regret))

    def step(key, state, actions):
        env._noise = lambda _: jax.tree.map(lambda x: jnp.asarray(x)[state.step], noise)
        return type(env).step_env.__wrapped__(env, key, state, actions)

    noise = Noise.of(noise_of(bandit, env._draws, 1))
    *played, state = episode(env, plan, key, step)
    for ours, theirs in zip(played, zip(*expected, strict=True), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=2e-6, atol=1e-5)
    ours = env.reset(jax.random.key(0))[0]
    assert all(np.array_equal(ours[name], first[name]) for name in env.agents)
    return other, state


@pytest.mark.parametrize("family", ALL_FAMILIES)
def test_every_family(family):
    bandit = ALL_FAMILIES[family](np.random.default_rng(0), (2, 3))
    require_alike(mm.jax_env(bandit, "full_asymmetry", ROUNDS), bandit)


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_every_setting(setting):
    bandit = random_chains(np.random.default_rng(0), (2, 3, 2), 3)
    env = mm.jax_env(bandit, setting, ROUNDS, player_id=False, equal_arms=False, world_state=True)
    other, state = require_alike(env, bandit, player_id=False)
    np.testing.assert_equal(np.asarray(env.get_obs(state)["world_state"]), other.state())
    assert env.state_size == len(other.state())
    ours, theirs = env.observation_space("player_1"), other.observation_space("player_1")
    np.testing.assert_equal((ours.low, ours.high), (theirs.low, theirs.high))
    assert [env.action_space(name).n for name in env.agents] == [2, 3, 2]


@pytest.mark.parametrize(
    ("setting", "feedback"), list(zip(mm.SETTINGS, ["own", "all", "own", "team"], strict=True))
)
def test_a_graph_of_all_families(setting, feedback):
    bandit = mixed_graph(np.random.default_rng(0), feedback)
    require_alike(mm.jax_env(bandit, setting, ROUNDS), bandit)


@pytest.mark.parametrize(
    ("setting", "feedback", "family", "shape"),
    [
        ("full_asymmetry", "sensing", "three_state", (4,)),
        ("full_asymmetry", "sensing", "three_state", (3, 4)),
        ("action_asymmetry", "collision", "gaussian", (4,)),
        ("reward_asymmetry", "reward", "empirical", (3, 4)),
        ("symmetric", "sensing", "bernoulli", (4,)),
    ],
)
def test_collisions(setting, feedback, family, shape):
    bandit = mm.Collision(ALL_FAMILIES[family](np.random.default_rng(0), shape), 3, feedback)
    require_alike(mm.jax_env(bandit, setting, ROUNDS), bandit)


RING = np.roll(np.eye(5), 1, 1)


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        ("table", mm.Setting(RING[:3, :3], ["x", "y", "x"], delay=1)),
        ("table", "symmetric(delay=7)"),
        ("graph", mm.Setting(RING, [0, 1, 1, 2, 0])),
        ("graph", {"name": "full_asymmetry", "delay": 3}),
        ("channels", mm.Setting(RING, "independent", delay=2)),
        ("channels", mm.Setting(True, delay=ROUNDS + 1)),
    ],
)
def test_the_parts_of_a_setting(model, setting):
    rng = np.random.default_rng(0)
    bandit = {
        "table": lambda: random_chains(rng, (2, 3, 2), 3),
        "graph": lambda: mm.Factored(
            [((x, (x + 1) % 5), random_chains(rng, (2, 2), 2)) for x in range(5)], "own"
        ),
        "channels": lambda: mm.Collision(mm.Bernoulli(rng.random(6)), 5, "sensing"),
    }[model]()
    env = mm.jax_env(bandit, setting, ROUNDS, world_state=True)
    other, state = require_alike(env, bandit)
    np.testing.assert_equal(np.asarray(env.get_obs(state)["world_state"]), other.state())


def test_a_crowd_on_channels():
    bandit = mm.Collision(mm.Bernoulli(np.linspace(0.1, 0.9, 12)), 9)
    require_alike(mm.jax_env(bandit, max_cycles=ROUNDS), bandit)


def any_family(rng):
    family = rng.choice(["gaussian", "two_state", "three_state", "empirical"])
    return ALL_FAMILIES[family](rng, (2, 2))


@pytest.mark.parametrize(
    ("problem", "episodes"),
    [(any_family, 8), ("random_ring(players=4)", 1), ("random_channels(shared=False)", 1)],
)
def test_fresh_instances(problem, episodes):
    env, forms = mm.jax_env(problem, "full_asymmetry", ROUNDS), set()
    for key in map(jax.random.key, range(episodes)):
        bandit = env.bandit_of(env.reset(jax.random.split(key)[0])[1])
        if bandit.form not in forms:
            require_alike(env, bandit, key)
        forms.add(bandit.form)
    assert len(forms) >= min(episodes, 3)


def test_an_observed_reward_is_clipped_and_the_reward_is_not():
    env = mm.jax_env(mm.Gaussian([0.25, 0.5], 0.125, reward_range=(0, 0.5)))
    env._noise = lambda _: Noise.of(np.array([1 - 2.0**-40]))
    seen, paid, *_ = episode(env, [[1]])
    assert seen[0, 0, -1] == 0.5 + 6 * 0.125 < paid[0, 0]
