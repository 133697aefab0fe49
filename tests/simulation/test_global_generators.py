"""Code that draws from a global generator gets a seed for each run, wherever it is played."""

import functools
import random

import numpy as np
import pytest
from catalogue import assert_same

import mmab_env as mm
from mmab_agents import MUCB, UCBSM

BANDIT = mm.Bernoulli([[0.25, 0.5], [0.5, 0.75]])


class Tosses(mm.Agent):
    def act(self):
        return random.randrange(2) * np.random.randint(2)  # noqa: NPY002

    def observe(self, observation, reward):
        pass


class TossesRarely(Tosses):
    def act(self):
        return super().act() if self.seed % 4 == 3 else 0


def tossed_rate(rules, player, seed):
    return UCBSM(rules, player, seed, L=5 * random.random())


def tossed_means(rng):
    return mm.Bernoulli(np.random.random((2, 2)))  # noqa: NPY002


CASES = {
    "in play": (BANDIT, Tosses),
    "in some runs": (BANDIT, TossesRarely),
    "in a compiled team's factory": (BANDIT, tossed_rate),
    "in the problem": (tossed_means, MUCB),
}


@pytest.mark.parametrize("case", CASES)
def test_a_run_depends_only_on_the_seed_and_its_number(case, tmp_path):
    run = functools.partial(mm.simulate, *CASES[case], horizon=30, seed=3)
    random.seed(1)
    whole = run(runs=12)
    assert random.random() == random.Random(1).random()
    assert len(set(whole.final_regret)) > 2
    assert_same(run(runs=12, compiled=False, workers=1), whole)
    assert run(runs=4, first_run=8).regret.tolist() == whole.regret[8:].tolist()
    assert run(runs=12, seed=4).regret.tolist() != whole.regret.tolist()
    assert mm.replay(*CASES[case], horizon=30, seed=3, run=7).regret[-1] == whole.final_regret[7]
    assert whole.instance(7).arms == (2, 2)
    study = {"problems": [CASES[case][0]], "learners": [CASES[case][1]], "horizon": 30}
    stored = mm.run_study(study, tmp_path / "out", runs=12, seed=3, workers=1, figures=())
    assert_same(stored.get(), whole)
    assert stored.replay(run=7).regret[-1] == whole.final_regret[7]
