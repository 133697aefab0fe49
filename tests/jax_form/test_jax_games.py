"""A user's game plays in JAX as it does in the parallel environment."""

import dataclasses
import importlib
import math
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax_helpers import by_name, episode, keys, random_plan
from scipy import stats
from traceable_games import LEVELS, Formula, Medley, Switching, Walk

import mmab_env as mm
from mmab_env.envs.jax.noise import Noise

ROUNDS = 120
MEANS = np.random.default_rng(0).random((2, 2, 3))


class Replaying(np.random.Generator):
    """Gives the parallel environment's game the uniform numbers that JAX was given."""

    def __init__(self, uniforms):
        super().__init__(np.random.PCG64(0))
        self.left = iter(uniforms)

    def random(self, size=None, **_):
        return np.float64(next(self.left))

    def uniform(self, low, high):
        return low + (high - low) * self.random()


def require_alike(env, key):
    """Play on the same draws, from the state that JAX's `start` drew."""
    first, state = env.reset(jax.random.split(key)[0])
    uniforms = np.random.default_rng(1).random((ROUNDS, env._draws))
    start = [(np.argmax(first["player_0"][env.rules.layout.context_start :][:4]) + 0.5) / 4]
    rng = Replaying([*start * bool(env.rules.context_size), *uniforms.flat])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mmab_env.games.model.generators_of", lambda *_: [rng])
        other = mm.parallel_env(env.bandit_of(state), env.setting, ROUNDS, player_id=True)
        np.testing.assert_equal(jax.device_get(first), other.reset(seed=0)[0])
        plan, expected = random_plan(env, ROUNDS), []
        for actions in plan % env.rules.arms:
            seen, paid, *_ = other.step(by_name(env, actions))
            expected.append(([*seen.values()], [*paid.values()], other.regret))

    def step(key, state, actions):
        env._noise = lambda _: Noise(*(jnp.asarray(x)[state.step] for x in Noise.of(uniforms)))
        return type(env).step_env.__wrapped__(env, key, state, actions)

    for ours, theirs in zip(
        episode(env, plan, key, step), zip(*expected, strict=True), strict=False
    ):
        np.testing.assert_allclose(ours, theirs, rtol=3e-7, atol=1e-12)


@pytest.mark.parametrize(
    ("game", "setting"),
    [
        (Medley(), "symmetric"),
        (Switching([*MEANS]), "full_asymmetry"),
        (Walk, mm.Setting(np.tri(3), ["x", "x", "y"], delay=2)),
    ],
)
def test_every_round_is_that_of_the_parallel_environment(game, setting):
    problem = (lambda rng: Walk(rng)) if game is Walk else game
    require_alike(mm.jax_env(problem, setting, ROUNDS), jax.random.key(3))


def test_each_episode_and_copy_starts_afresh():
    env = pickle.loads(pickle.dumps(mm.jax_env(Walk(np.random.default_rng(0)), max_cycles=3)))
    plan = np.zeros((6, 3), int)
    play = jax.jit(jax.vmap(lambda key: episode(env, plan, key, env.step)[0]))
    contexts = np.asarray(play(keys(2000)))[:, :, 0, env.rules.layout.context_start :][..., :5]
    # The last entry counts the visits to state 0, and an episode's last step shows the next start.
    assert contexts[:, [1, 4], 4].any()
    assert not contexts[:, [2, 5], 4].any()
    starts = contexts[:, [2, 5], :4].argmax(-1)
    np.testing.assert_array_equal(contexts[:, 3, 4], (starts[:, 0] == 0) / 2)
    np.testing.assert_allclose(np.bincount(starts @ [4, 1]) / 2000, 1 / 16, atol=0.02)


def test_each_episode_has_a_fresh_instance():
    env = mm.jax_env(lambda rng: Switching(rng.random((2, 2, 3)), rng.integers(1, 3)), max_cycles=1)
    step, actions = jax.vmap(env.step, (0, 0, None)), by_name(env, [1, 2])
    states, gaps = jax.vmap(env.reset)(keys(3))[1], []
    for seed in 1, 2:
        games = [env.bandit_of(jax.tree.map(lambda x: x[row], states)).game for row in range(3)]  # noqa: B023
        states = step(keys(3, seed), states, actions)[1]
        gaps += [game.gap(1, (1, 2)) for game in games]
        np.testing.assert_allclose(env.regret(states), gaps[-3:], rtol=1e-6)
    assert len(set(gaps)) > 3


def test_a_game_from_an_installed_package(tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages" / "shelf").mkdir(parents=True)
    (folder / "shapes.py").write_text("from math import sqrt\nroot = lambda x: sqrt(x)")
    (folder / "__init__.py").write_text(
        "import mmab_env as mm\nfrom . import shapes\n"
        "class Roots(mm.Game):\n"
        "    def reward(self, t, arms, rng): return 1 / shapes.root(t)\n"
        "    def gap(self, t, arms): return float(arms[0])\n"
    )
    monkeypatch.syspath_prepend(folder.parent)
    shelf = importlib.import_module("shelf")
    paid = episode(mm.jax_env(shelf.Roots((2,))), [[0], [1]])[1]
    np.testing.assert_allclose(paid[:, 0], [1, 0.5**0.5])
    assert shelf.shapes.sqrt is math.sqrt


def test_state_that_follows_from_other_state():
    def lagging(game, t, arms, rng):
        game.third, game.second, game.first = game.second, game.first, game.first + 0.5
        return game.third

    env = mm.jax_env(Formula(lagging, first=0, second=0, third=0))
    np.testing.assert_array_equal(episode(env, [[0, 0]] * 5)[1][:, 0], [0, 0, 0.5, 1, 1.5])


class Draws(mm.Game):
    def __init__(self):
        super().__init__((2,), context_size=10)

    def start(self, rng):
        self.drawn = np.zeros(10)

    def move(self, t, arms, rng):
        self.drawn = np.array(
            [
                *rng.normal([1, 2], 3),
                rng.standard_normal(),
                rng.exponential(2),
                rng.uniform(-1, 3),
                rng.integers(5),
                rng.integers(-2, 2 + arms[0], size=1)[0],
                rng.binomial(4, 0.3),
                rng.choice([3, 5, 9]),
                rng.choice([3, 5, 9], p=[0.2, 0.8, 0]),
            ]
        )

    def context(self, t, player):
        return self.drawn

    def reward(self, t, arms, rng):
        return 0

    def gap(self, t, arms):
        return 0


def test_draws_have_numpys_laws_and_are_independent():
    env, game, rng = mm.jax_env(Draws(), max_cycles=5000), Draws(), np.random.default_rng(0)
    ours = np.asarray(episode(env, np.ones((5000, 1), int))[0])[:, 0, 3:13]
    theirs = np.array([game.move(1, (1,), rng) or game.drawn for _ in range(5000)])
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue.min() > 1e-3
    np.testing.assert_allclose(np.corrcoef(ours.T), np.eye(10), atol=0.06)


def late(game, t, arms, rng):
    return np.sin(t) + t * t % 7 + ((1e9 + t * 1e-3) - 1e9) % 1


def test_late_rounds_are_computed_in_64_bits():
    env, t = mm.jax_env(Formula(late), max_cycles=2**31 - 1), 2**31 - 2
    state = env.reset(keys(1)[0])[1]
    chains = state.episode.chains._replace(rounds=jnp.uint32(t - 1))
    episode = state.episode._replace(chains=chains)
    state = dataclasses.replace(state, step=jnp.int32(t - 1), episode=episode)
    paid = jax.vmap(env.step, (0, None, None))(keys(2), state, by_name(env, [0, 0]))[2]
    np.testing.assert_allclose(paid["player_0"], late(None, t, None, None), rtol=1e-6)


def faulty(game, t, arms, rng):
    """From the second round on, the arms choose a fault."""
    kind = np.where(t == 1, -1, 2 * arms[0] + arms[1])
    hidden = [
        LEVELS[0, 2 * (kind == 0)],
        1 // int(kind != 1),
        2 ** (70 * (kind == 2)),
        rng.choice(2, p=[0.5, 0.5 + (kind == 3)]),
    ]
    return 0 * (sum(hidden) > 0) + np.where(kind == 4, np.nan, 1.5 * (kind == 5))


def test_what_python_would_raise_for_is_nan_until_the_episode_ends():
    env = mm.jax_env(Formula(faulty, (0, 1)), max_cycles=3)
    plans = np.repeat([[divmod(kind, 2)] for kind in range(6)], 4, 1)
    _, paid, regrets, _ = jax.vmap(lambda plan: episode(env, plan, step=env.step))(plans)
    np.testing.assert_array_equal(paid[..., 0], [[0, np.nan, np.nan, 0]] * 6)
    np.testing.assert_array_equal(regrets, [[1, np.nan, np.nan, 1]] * 6)
