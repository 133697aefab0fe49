"""Rules as users write them, natural mistakes included."""

import math
import random
from functools import partial

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MUCB, IndexAgent
from mmab_env.compiled import CompileWarning, draws

run = partial(mm.simulate, mm.Bernoulli([[0.2, 0.5], [0.7, 0.4]]), horizon=500, runs=3)


def rule(index, **attributes):
    return type("Rule", (IndexAgent,), {"index": staticmethod(index), **attributes})


def test_negative_powers_of_the_round_and_of_whole_parameters():
    by_round = rule(lambda me, arm, t: arm.mean + math.sqrt(2 * math.log(1 / t**-2) / arm.pulls))
    np.testing.assert_array_equal(run(by_round).pulls, run(MUCB).pulls)
    fixed = rule(
        lambda me, arm, t: arm.mean + math.sqrt(2 * math.log(1 / me.scale**-2) / arm.pulls),
        parameters={"scale": 500},
    )
    np.testing.assert_array_equal(run(fixed).pulls, run(partial(MUCB, delta="horizon")).pulls)


def test_private_draws_are_not_shared_by_the_compiled_loop():
    private = rule(lambda me, arm, t: arm.mean + draws.normal(me.private) / math.sqrt(arm.pulls))
    np.testing.assert_array_equal(run(private).regret, run(private, compiled=False).regret)


@pytest.mark.parametrize(
    "index",
    [
        lambda me, arm, t: np.random.normal(arm.mean),  # noqa: NPY002
        lambda me, arm, t: random.random(),
    ],
)
def test_a_global_generator_is_not_compiled(index):
    with pytest.warns(CompileWarning, match="global random"):
        run(rule(index))


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (rule(lambda me, arm, t: arm.mean + 1 / t, rises=True), "its index fell"),
        (rule(lambda me, arm, t: arm.means), "no attribute 'means'"),
        (rule(lambda self, me, arm, t: 0.0), r"index\(self, arm, t\)"),
        (rule(lambda me, arm, t: 0.0, parameters={"c": None}), "c must be a finite number"),
        (partial(rule(lambda me, arm, t: 0.0), c=1), r"not \['c'\]"),
    ],
)
@pytest.mark.filterwarnings("ignore::mmab_env.compiled.CompileWarning")
def test_mistakes_are_named(learner, message):
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        run(learner)


def test_parameters_and_attributes_are_the_users_own_whatever_their_names():
    class Mine(IndexAgent):
        parameters = {"count": 2, "scale": 2, "stride": 1, "t": 1}

        def index(self, arm, t):
            weight = self.count * self.scale * self.stride * self.t
            return arm.mean + math.sqrt(weight * math.log(t) / arm.pulls)

    np.testing.assert_array_equal(run(Mine).pulls, run(MUCB).pulls)


def test_a_new_index_inherits_no_promise_about_the_old_one():
    class Falling(MUCB):
        def index(self, arm, t):
            return math.cos(t * arm.pulls)

    literal = rule(lambda me, arm, t: math.cos(t * arm.pulls))
    np.testing.assert_array_equal(run(Falling).pulls, run(literal, compiled=False).pulls)
