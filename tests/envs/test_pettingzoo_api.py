"""PettingZoo's own conformance tests."""

import warnings
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from catalogue import FAMILIES
from pettingzoo import test as zoo
from pettingzoo.test.state_test import state_test

import mmab_env as mm

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("setting", mm.SETTINGS)]


def run_zoo_tests(problem, setting):
    parallel = partial(mm.parallel_env, problem, setting, max_cycles=30)
    aec = partial(mm.env, problem, setting, max_cycles=30)
    zoo.parallel_api_test(parallel(), num_cycles=50)
    zoo.api_test(aec(), num_cycles=50)
    zoo.parallel_seed_test(parallel)
    zoo.seed_test(aec)
    state_test(aec(), parallel())
    zoo.max_cycles_test(SimpleNamespace(env=aec, parallel_env=parallel))


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_equal_arm_counts(setting, family):
    run_zoo_tests(family(np.random.default_rng(0), (2, 2, 2)), setting)


def test_one_player_and_fresh_instances(setting):
    run_zoo_tests(mm.problems.random_bernoulli(4, players=1), setting)


def test_unequal_arm_counts(setting):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*different action space sizes")
        run_zoo_tests(mm.problems.random_gaussian((2, 1, 4)), setting)


def test_rendering_and_the_defaults(setting):
    zoo.render_test(partial(mm.env, setting=setting))
    zoo.max_cycles_test(mm)
