"""A game that JAX could play wrongly is refused when the environment is built, with its line."""

import inspect
import math
import random
import time

import jax
import numpy as np
import pytest
from jax_helpers import by_name, keys
from own_games import Signals, Switch
from traceable_games import Formula, Switching, Wave

import mmab_env as mm

CALLS, HISTORY, COUNTER = 0, [], iter([1, 2])


def writes(game, t, arms, rng):
    game.counts[arms[0]] = 1


def adds_in_place(game, t, arms, rng):
    game.counts += 1


def counts_in_a_global(game, t, arms, rng):
    global CALLS
    CALLS += 1


def imports(game, t, arms, rng):
    import secrets

    return secrets.randbelow(2)


def grows(game, t, arms, rng):
    game.counts = np.concatenate([game.counts, [t]])
    return 0


def appears(game, t, arms, rng):
    game.novel = t
    return 0


def changes_its_class(game, t, arms, rng):
    Formula.total = t
    return 0


def changes_a_helper(game, t, arms, rng):
    game.helper.count += 1
    return 0


def becomes_a_bound(game, t, arms, rng):
    game.size = sum(1 for _ in range(game.size + 1))
    return 0


def counter():
    count = 0

    def counts_in_a_cell(game, t, arms, rng):
        nonlocal count
        count += 1

    return counts_in_a_cell


class Helper:
    count = 0


@pytest.mark.parametrize(
    ("formula", "offset", "reason"),
    [
        (lambda game, t, arms, rng: 1 if t > 3 else 0, 0, "branches on a value"),
        (lambda game, t, arms, rng: arms == (0, 1), 0, "branches on a value"),
        (lambda game, t, arms, rng: {(0, 1): 1}.get(arms, 0), 0, "in a dict"),
        (lambda game, t, arms, rng: len(range(t)), 0, "needs a fixed number"),
        (lambda game, t, arms, rng: (arms[0] == 0) + (t == 1), 0, "on bools"),
        (lambda game, t, arms, rng: sum([1] * t), 0, "with a list"),
        (lambda game, t, arms, rng: game.counts[game.counts > t].sum(), 0, "a mask"),
        (lambda game, t, arms, rng: game.counts[3] + t, 0, "out of bounds"),
        (lambda game, t, arms, rng: game.narrow[t % 2], 0, "int8"),
        (lambda game, t, arms, rng: np.exp(game.counts, game.counts), 0, "writes into"),
        (lambda game, t, arms, rng: game.log.append(t), 0, "changes a list"),
        (lambda game, t, arms, rng: HISTORY.append(t), 0, "changes a list"),
        (lambda game, t, arms, rng: next(COUNTER), 0, "uses next"),
        (lambda game, t, arms, rng: isinstance(t, int), 0, "uses isinstance"),
        (lambda game, t, arms, rng: rng.beta(1, 2), 0, "uses rng.beta"),
        (lambda game, t, arms, rng: np.random.random(), 0, "uses np.random.random"),  # noqa: NPY002
        (lambda game, t, arms, rng: random.random(), 0, "uses random.random"),
        (lambda game, t, arms, rng: time.time(), 0, "uses time.time"),
        (lambda game, t, arms, rng: math.gamma(t), 0, "uses math.gamma"),
        (writes, 1, "writes into an array"),
        (adds_in_place, 1, "writes into an array"),
        (counts_in_a_global, 2, "changes a global"),
        (counter(), 2, "changes a variable"),
        (imports, 1, "imports inside"),
        (grows, 1, "counts is assigned, but it changes its shape"),
        (appears, 1, "novel must be set by __init__ or start"),
        (changes_its_class, 1, "changes total"),
        (changes_a_helper, 1, "changes count"),
        (becomes_a_bound, 1, "needs a fixed number"),
    ],
)
def test_the_line_and_the_reason_are_named(formula, offset, reason):
    held = {"counts": np.zeros(3), "narrow": np.zeros(2, np.int8), "log": [], "size": 1}
    line = formula.__code__.co_firstlineno + offset
    with pytest.raises(TypeError, match=rf"test_jax_refusals.py, line {line}\): .*{reason}"):
        mm.jax_env(Formula(formula, **held, helper=Helper()))
    assert (CALLS, HISTORY, hasattr(Formula, "total")) == (0, [], False)


@pytest.mark.parametrize(("game", "text"), [(Switch(), "self.second if"), (Signals(), "if arms")])
def test_games_for_the_other_forms(game, text):
    lines, first = inspect.getsourcelines(type(game))
    line = first + next(place for place, one in enumerate(lines) if text in one)
    with pytest.raises(TypeError, match=rf"own_games.py, line {line}\): it branches"):
        mm.jax_env(game)


@pytest.mark.parametrize("result", [None, "1", np.ones(2)])
def test_a_reward_must_be_one_number(result):
    with pytest.raises(TypeError, match="reward must return one number"):
        mm.jax_env(Formula(lambda *_: result))


def test_rewards_that_float32_would_blur():
    with pytest.raises(ValueError, match="would blur"):
        mm.jax_env(Formula(lambda *_: 1e8, (1e8, 1e8 + 1)))


def closing_over(mean):
    return Formula(lambda *_: mean)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (lambda rng: closing_over(rng.random()), "formula, but it holds something other"),
        (lambda rng: Formula(max, wave=Wave(rng.random(), 0)), "wave, but it holds something"),
        (lambda rng: Formula(max, row=np.ones(rng.integers(3))), "row, but it changes its shape"),
    ],
)
def test_instances_must_differ_only_in_numbers(problem, message):
    with pytest.raises(ValueError, match=message):
        mm.jax_env(problem)


def test_a_later_instance_that_does_not_fit_stops_the_run():
    periods = [7]
    env = mm.jax_env(lambda rng: Switching(rng.random((2, 2, 2)), periods[0]))
    periods[0], key = 8, keys(1)[0]
    with pytest.raises(Exception, match="differ in their period"):
        jax.block_until_ready(env.step(key, env.reset(key)[1], by_name(env, [0, 0])))
