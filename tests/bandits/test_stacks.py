"""Instances that are drawn together as arrays are those that plain NumPy draws one at a time."""

import functools
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mmab_env as mm
from mmab_agents import KLUCB, MUCB, UCBSM, UniformRandom
from mmab_env.bandits import array_stacks
from mmab_env.core.many_generators import first_uniforms
from mmab_env.simulation.result import same_runs

RING = [(0, 1), (1, 2), (2, 3), (3, 0)]
GRID = [(0, 1), (0, 2), (1, 3), (2, 3)]


def gaussian(low, high, max_std, **declared):
    return lambda rng: mm.Gaussian(
        rng.uniform(low, high, (2, 2)), max_std * (1 - rng.random((2, 2))), **declared
    )


def graph(edges, arms, feedback, low=0.1, high=0.9):
    return lambda rng: mm.Factored(
        [(edge, mm.Bernoulli(rng.uniform(low, high, (arms, arms)))) for edge in edges], feedback
    )


def channels(shape):
    return lambda rng: mm.Collision(mm.Bernoulli(rng.uniform(0.1, 0.9, shape)), 3)


# Each built-in problem, and its plain definition.
TABLES = {
    "bernoulli": (
        mm.problems.random_bernoulli((2, 3)),
        lambda rng: mm.Bernoulli(rng.uniform(0.1, 0.9, (2, 3))),
    ),
    "gaussian": (
        mm.problems.random_gaussian((2, 2)),
        gaussian(0.1, 0.9, 0.03, reward_range=(0, 1)),
    ),
    "one noise scale": (
        mm.problems.random_gaussian((2, 2), low=-3, max_std=0.5, noise_scale=0.6),
        gaussian(-3, 0.9, 0.5, reward_range=(-3, 1), noise_scale=0.6),
    ),
    "gaps at rounding level": (
        mm.problems.random_gaussian((2, 2), low=1, high=1 + 3e-14, reward_range=(0, 2)),
        gaussian(1, 1 + 3e-14, 0.03, reward_range=(0, 2)),
    ),
    "markov": (
        mm.problems.random_markov((2, 2)),
        lambda rng: mm.Markov.two_state(*rng.uniform(0.05, 0.95, (2, 2, 2))),
    ),
}
PROBLEMS = TABLES | {
    "ring": (mm.problems.random_ring(4, 3, "own"), graph(RING, 3, "own")),
    "grid": (mm.problems.random_grid(2, 2), graph(GRID, 2, "all")),
    "ties": (mm.problems.random_ring(4, low=0.5, high=0.5), graph(RING, 2, "all", 0.5, 0.5)),
    "no choice": (mm.problems.random_ring(4, 1), graph(RING, 1, "all")),
    "shared channels": (mm.problems.random_channels(3, 5), channels(5)),
    "own channels": (mm.problems.random_channels(3, 4, shared=False), channels((3, 4))),
}


def contents(value):
    """Return all that an object holds, as plain containers."""
    if isinstance(value, list | tuple):
        return [*map(contents, value)]
    if hasattr(value, "__dict__"):
        return type(value), {name: contents(item) for name, item in vars(value).items()}
    return value


@settings(max_examples=20)
@given(st.lists(st.integers(0, 2**64 - 1), max_size=30), st.integers(1, 20))
def test_many_generators_give_numpys_numbers(keys, count):
    keys += [0, 1, 2**32 - 1, 2**32, 2**63, 2**64 - 1, *range(7, 2**64, 2**59 + 12345)]
    expected = [np.random.default_rng(key).random(count).tolist() for key in keys]
    assert first_uniforms(np.array(keys, np.uint64), count).tolist() == expected


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_call_gives_the_plain_instance_and_leaves_the_generator_alike(name):
    rngs = [np.random.default_rng(5) for _ in range(2)]
    for _ in range(3):
        built_in, plain = (problem(rng) for problem, rng in zip(PROBLEMS[name], rngs, strict=True))
        np.testing.assert_equal(contents(built_in), contents(plain))
    assert rngs[0].random() == rngs[1].random()


@pytest.mark.parametrize("piece", [7, 2**18])
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_vector_environment_plays_the_plain_instances(name, piece, monkeypatch):
    monkeypatch.setattr(array_stacks, "_PIECE", piece)
    envs = [mm.vector_env(problem, "reward_asymmetry", 20, 3) for problem in PROBLEMS[name]]
    for env in envs:
        env.reset(seed=2)
    envs[0] = pickle.loads(pickle.dumps(envs[0]))
    rules = envs[0].rules
    for actions in np.random.default_rng(0).integers(rules.arms, size=(10, 20, rules.players)):
        np.testing.assert_equal(*[(env.step(actions), env.regret) for env in envs])
    np.testing.assert_equal(*[contents(env.bandits[-1]) for env in envs])
    assert envs[0].rules == envs[1].rules


@pytest.mark.parametrize("name", [*TABLES, "grid", "own channels"])
def test_a_simulation_plays_the_plain_instances(name):
    agent = MUCB if name in TABLES else UniformRandom
    run = functools.partial(mm.simulate, agent=agent, horizon=12, runs=120, first_run=3, workers=1)
    built_in, plain = run(PROBLEMS[name][0]), run(PROBLEMS[name][1], compiled=False)
    assert same_runs(built_in.columns(), plain.columns())
    assert built_in.instance(119).best_mean == plain.instance(119).best_mean


@pytest.mark.parametrize(
    "bandit", [mm.problems.chain(20), mm.Collision(mm.Bernoulli(np.linspace(0, 1, 70)), 3)]
)
def test_a_large_model_is_copied_within_an_episode(bandit):
    env = mm.parallel_env(bandit)
    env.reset(seed=0)
    actions = {name: player % 2 for player, name in enumerate(env.agents)}
    copied = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(*[(one.step(actions), one.regret) for one in (env, copied)])


def test_a_team_that_ignores_the_noise_scale_is_not_built_for_every_run():
    seen = []

    class Counted(MUCB):
        same_start = True

        def __init__(self, rules, player, seed):
            seen.append(player)
            super().__init__(rules, player, seed)

    for problem in TABLES["gaussian"]:
        seen.clear()
        mm.simulate(problem, Counted, horizon=5, runs=500, workers=1)
        assert len(seen) < 60


def by_noise(rules, player, seed):
    return UCBSM(rules, player, seed, L=5 if rules.noise_scale < 0.015 else 0.01)


def by_noise_if_it_can(rules, player, seed):
    try:
        return UCBSM(rules, player, seed, L=100 * rules.noise_scale)
    except TypeError:
        return UCBSM(rules, player, seed)


@mm.jit
class ReadsNoiseWhilePlaying(mm.JointAgent):
    def choose(self, t):
        return 1 if self.rules.noise_scale < 0.015 else 0

    def learn(self, t, joint_arm, reward):
        pass


@pytest.mark.parametrize("agent", [KLUCB, by_noise, by_noise_if_it_can, ReadsNoiseWhilePlaying])
def test_a_team_that_reads_the_noise_scale_gets_that_of_its_own_instance(agent):
    run = functools.partial(mm.simulate, TABLES["gaussian"][0], agent, horizon=20, runs=100)
    assert same_runs(run().columns(), run(compiled=False).columns())
