"""The learners and reward families that the generic tests run through, and a plain game loop."""

from functools import partial
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest

import mmab_agents as agents
import mmab_env as mm


def random_chains(rng, arms, states):
    return mm.Markov(rng.dirichlet(np.ones(states), (*arms, states)), np.linspace(0, 1, states))


FAMILIES = {
    "bernoulli": lambda rng, arms: mm.Bernoulli(rng.uniform(0.1, 0.9, arms)),
    "gaussian": lambda rng, arms: mm.Gaussian(rng.random(arms), rng.uniform(0.01, 0.6, arms)),
    "uniform": lambda rng, arms: mm.Uniform(rng.uniform(0.2, 0.8, arms), 0.2),
    "categorical": lambda rng, arms: mm.Categorical([-20, 1, 9], rng.dirichlet([1, 1, 1], arms)),
    "two_state": lambda rng, arms: mm.Markov.two_state(*rng.uniform(0.05, 0.95, (2, *arms))),
    "three_state": lambda rng, arms: random_chains(rng, arms, 3),
}

_SHIPPED = {name: getattr(agents, name) for name in agents.__all__ if name != "IndexAgent"}
# The learners for other models refuse a table, and have generic tests of their own.
MODEL_LEARNERS = {
    name: learner
    for name, learner in _SHIPPED.items()
    if learner.__module__.split(".")[1] in ("collision", "factored")
}
LEARNERS = {name: x for name, x in _SHIPPED.items() if name not in MODEL_LEARNERS} | {
    "DisCo": partial(agents.DisCo, min_gap=0.5),
    "IndependentUCB-random": partial(agents.IndependentUCB, ties="random"),
    "MUCB-horizon": partial(agents.MUCB, delta="horizon"),
    "MUCBIntervals-kl": partial(agents.MUCBIntervals, intervals="kl", gamma=0.2),
    "EpsilonGreedy-decay": partial(agents.EpsilonGreedy, decay=3),
}
# By their papers, these follow one rule over the joint arms and draw nothing in private.
LOCK_STEP = (
    *("MUCB", "MUCB-horizon", "UCBSM", "KLUCB", "RoundRobinKLUCB", "KLUCBMC", "TVKLUCB", "MRUCB"),
    *("IMED", "SharpIMED", "MarkovIMED", "Thompson", "recommended"),
    *("Greedy", "EpsilonGreedy", "EpsilonGreedy-decay"),
)
TWO_VALUED_ONLY = ("KLUCBMC", "TVKLUCB", "MarkovIMED")


def families_for(name):
    return ("bernoulli", "two_state") if name in TWO_VALUED_ONLY else tuple(FAMILIES)


def _by_machine_code(name):
    # A lock-step learner compiles once for a common reward, and again for independent ones.
    if name not in LOCK_STEP or name in ("MUCB", "Thompson", "recommended"):
        return [pytest.param(name, mm.SETTINGS, id=name)]
    apart = "reward_asymmetry", "full_asymmetry"
    return [
        pytest.param(name, ("action_asymmetry", "symmetric"), id=name),
        pytest.param(name, apart, id=f"{name}-apart", marks=pytest.mark.exhaustive),
    ]


# Every learner in every setting. `make test` takes most of them only where they are meant to play.
every_learner_compiled = pytest.mark.parametrize(
    ("name", "settings"), [case for name in LEARNERS for case in _by_machine_code(name)]
)


class History(NamedTuple):
    actions: np.ndarray
    joint_arms: np.ndarray
    rewards: np.ndarray


def play(env, team, rounds):
    """Play with a list of agents, and return what happened round by round."""
    actions, rewards = [], []
    for _ in range(rounds):
        actions.append([agent.act() for agent in team])
        observed, paid, *_ = env.step(dict(zip(env.possible_agents, actions[-1], strict=True)))
        rewards.append([paid[name] for name in env.possible_agents])
        for name, agent in zip(env.possible_agents, team, strict=True):
            agent.observe(observed[name], paid[name])
    actions = np.array(actions)
    return History(actions, np.ravel_multi_index(actions.T, env.bandit.arms), np.array(rewards))


def start(bandit, learner, setting, rounds, seed=0):
    env = mm.parallel_env(bandit, setting=setting, max_cycles=rounds)
    env.reset(seed=seed)
    return env, [learner(env.rules, player, seed) for player in range(env.rules.players)]


def history_of(bandit, learner, setting, rounds, seed=0):
    return play(*start(bandit, learner, setting, rounds, seed), rounds)


def assert_same(result, expected, note=""):
    for name in ("rounds", "regret", "pulls"):
        np.testing.assert_array_equal(
            getattr(result, name), getattr(expected, name), note, strict=True
        )


def simulate_compiled(*arguments, **options):
    """Simulate, and fail if any run falls back on the interpreter."""
    with mock.patch("mmab_env.simulation.playing.episodes.BanditEnv", None):
        return mm.simulate(*arguments, workers=1, **options)


def assert_compiles_alike(*arguments, **options):
    interpreted = mm.simulate(*arguments, workers=1, compiled=False, **options)
    assert_same(simulate_compiled(*arguments, **options), interpreted, str(arguments))
