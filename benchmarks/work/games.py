"""Problems and teams as plain data, which become objects only when their case is measured."""

import functools
import math
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

import mmab_env as mm


def _empirical(means):
    arms = np.indices(means.shape).reshape(means.ndim, -1).T.repeat(4, axis=0)
    rewards = means.ravel().repeat(4) + np.random.default_rng(0).uniform(-0.1, 0.1, len(arms))
    return mm.Empirical(arms, rewards)


FAMILIES = {
    "Bernoulli": lambda means: mm.Bernoulli(means),
    "Gaussian": lambda means: mm.Gaussian(means, 0.03),
    "Uniform": lambda means: mm.Uniform(means, 0.1),
    "Categorical": lambda means: mm.Categorical(
        [0, 0.5, 1], np.stack([0.9 - 0.9 * means, 0.1 + 0 * means, 0.9 * means], axis=-1)
    ),
    "Markov": lambda means: mm.Markov.two_state(means / 2, (1 - means) / 2),
    "Pareto": lambda means: mm.Pareto(means, 2),
    "Poisson": lambda means: mm.Poisson(10 * means),
    "Empirical": _empirical,
}
_OTHERS = {
    "default": lambda: mm.parallel_env().bandit,
    "game": lambda: mm.as_problem(resolve_name(f"{__package__}.own_games:Switching")()),
    "own": lambda: lambda rng: mm.Bernoulli(rng.uniform(0.1, 0.9, (2, 2, 2))),
}
_OWN = f"{__package__}.own_learners"
_PARAMETERS = {"DisCo": {"min_gap": 0.05}}


class Problem(NamedTuple):
    """`maker` is a reward family, a key of `_OTHERS`, or a function of `mm.problems`."""

    name: str
    maker: str
    arguments: tuple = ()
    keywords: tuple = ()

    def make(self):
        if self.maker in FAMILIES:
            arms, seed = self.arguments
            return FAMILIES[self.maker](np.random.default_rng(seed).uniform(0.1, 0.9, arms))
        maker = _OTHERS.get(self.maker) or getattr(mm.problems, self.maker)
        return maker(*self.arguments, **dict(self.keywords))


DEFAULT = Problem("the default 2x2x2 arms", "default")
GAME = Problem("a game of your own, whose means switch", "game")


def _shape(arms):
    return "x".join(map(str, arms)) if len(arms) <= 3 else f"{math.prod(arms):,}"


def table(arms, family="Bernoulli", seed=0):
    return Problem(f"{_shape(arms)} {family} arms", family, (arms, seed))


def fresh(arms, family="Bernoulli"):
    return Problem(f"fresh {_shape(arms)} {family} arms", f"random_{family.lower()}", (arms,))


def chain(players, feedback="all"):
    return Problem(f"a chain of {players:,} ({feedback})", "chain", (players, feedback))


def nine_channels(players, feedback="sensing"):
    return Problem(f"{players} on 9 channels ({feedback})", "nine_channels", (players, feedback))


def channels(players, count, feedback="sensing", shared=True):
    name = f"{players} on {count:,} random channels ({feedback}{', own means' * (not shared)})"
    return Problem(name, "random_channels", (players, count, feedback), (("shared", shared),))


def named(name):
    """Return a shipped learner, or a class of `own_learners`."""
    module = "mmab_agents" if hasattr(resolve_name("mmab_agents"), name) else _OWN
    found = resolve_name(f"{module}:{name}")
    return functools.partial(found, **_PARAMETERS[name]) if name in _PARAMETERS else found


def team(learners):
    """Return what `simulate` takes for a learner's name, or for several joined by " + "."""
    factories = list(map(named, learners.split(" + ")))
    return factories if len(factories) > 1 else factories[0]
