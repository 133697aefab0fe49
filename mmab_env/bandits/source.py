"""A problem is a fixed bandit, or a function that draws a fresh one."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.checks import Floats
from ..core.game import Game
from ..core.many_generators import first_uniforms
from ..core.seeding import INSTANCE, Words, generator, keyed_generator
from .base import Bandit
from .noise import require_stateless_noise
from .stack import Stack

Problem = Bandit | Callable[[np.random.Generator], Bandit]


class Draws:
    """Stands for the generators of many instances: each draw has a first axis over them.

    It hands out the columns of `uniforms` in turn, as NumPy's methods of the same names would.
    """

    def __init__(self, uniforms: Floats) -> None:
        self._left = uniforms

    def random(self, shape: tuple[int, ...]) -> Floats:
        size = math.prod(shape)
        taken, self._left = self._left[:, :size], self._left[:, size:]
        return taken.reshape(len(taken), *shape)

    def uniform(self, low: float, high: float, shape: tuple[int, ...]) -> Floats:
        # Like NumPy's `uniform`, this multiplies and adds in one expression of C, which some
        # processors round only once.
        return np.interp(self.random(shape), (0.0, 1.0), (float(low), float(high)))


class RandomProblem[Instance: Bandit]:
    """A function `rng -> bandit` that can also draw many instances at once, as arrays.

    All its instances declare one reward range.

    Args:
        function: Turns `Draws` into the stack of their instances.
        uniforms: How many uniform numbers one instance takes.
        same_rules: False if each instance declares a noise scale of its own.
    """

    def __init__(
        self, function: Callable[[Draws], Stack], uniforms: int, same_rules: bool = True
    ) -> None:
        functools.update_wrapper(self, function)
        self.function, self.uniforms, self.same_rules = function, uniforms, same_rules

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.function, self.uniforms, self.same_rules)

    def __call__(self, rng: np.random.Generator) -> Instance:
        bandit: Instance = self.in_turn(rng, 1)[0]
        return bandit

    def in_turn(self, rng: np.random.Generator, count: int) -> Stack:
        """Return the instances that `count` calls with this generator would give."""
        return self._stack(rng.random((count, self.uniforms)))

    def keyed(self, keys: Words) -> Stack:
        """Return the instance that a call with `keyed_generator(key)` would give, for each key."""
        return self._stack(first_uniforms(keys, self.uniforms))

    def _stack(self, uniforms: Floats) -> Stack:
        stack: Stack = self.function(Draws(uniforms))
        # The first bandit is always built, and alone it holds all that is needed.
        return stack if len(stack) > 1 else Stack([stack[0]])


def as_bandit(game: Game) -> Bandit:
    """Return the bandit that plays a game of the user's."""
    from ..games.adapter import GameBandit

    return GameBandit(game)


def draw_instance(problem: Problem, rng: np.random.Generator, like: Bandit | None = None) -> Bandit:
    """Return the problem's next bandit, which players must be able to treat `like` another."""
    bandit: object = problem(rng) if callable(problem) else problem
    if isinstance(bandit, Game):
        bandit = as_bandit(bandit)
    if not isinstance(bandit, Bandit):
        found = "it returned" if callable(problem) else "it is"
        raise TypeError(
            "bandit must be a bandit such as Bernoulli(means), a Game, or a function "
            f"rng -> bandit, but {found} a {type(bandit).__name__}"
        )
    if type(bandit) is not type(like):
        require_stateless_noise(bandit)
    if like is not None and bandit.arms != like.arms:
        raise ValueError(
            "the bandit function must keep the arm counts, "
            f"but gave {like.arms} and then {bandit.arms}"
        )
    if like is not None and bandit.outline != like.outline:
        raise ValueError(
            "the bandit function must keep the model, the graph, the feedback and the size of a "
            f"context, which are public, but gave {like!r} and then {bandit!r}"
        )
    return bandit


def seeded_instance(problem: Problem, seed: int, like: Bandit | None = None) -> Bandit:
    """Return the bandit that an environment plays after `reset(seed=seed)`."""
    if isinstance(problem, Bandit):
        if problem is not like:
            require_stateless_noise(problem)
        return problem
    return draw_instance(problem, generator(seed, INSTANCE), like)


def keyed_instances(problem: Problem, keys: Words, like: Bandit) -> Stack:
    """Return the instance that the problem draws from `keyed_generator(key)`, for each key."""
    if isinstance(problem, RandomProblem):
        return problem.keyed(keys)
    return Stack([draw_instance(problem, keyed_generator(key), like) for key in keys.tolist()])
