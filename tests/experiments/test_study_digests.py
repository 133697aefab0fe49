"""A learner's digest must change with all that can change its play, and with little else."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from study_helpers import write

from mmab_env.core.identity import digest
from mmab_env.experiments.user_code import importing_from

FILES = {
    "agent.py": '''
import dataclasses, enum, functools, logging, threading
import numpy as np
import helper
from base import Base

LIMITS = {"top": [101], "names": {"x", "y", "z"}}
LOCK, LOG = threading.Lock(), logging.getLogger("agent")
horizon = 901

class Mood(enum.Enum):
    CALM = 102

@dataclasses.dataclass
class Config:
    width: int = 103

@functools.cache
def cached():
    return 104

def scaled(factor):
    return lambda x: factor * x

class Agent(Base):
    """Doc 902."""
    rate = 105
    scale = staticmethod(scaled(106))

    def __init__(self, rules, player, seed, *, c=107):
        """Doc 903."""
        self.tools, self.prior = helper, np.load("prior.npy")  # Comment 904.
        self.rest = LIMITS, LOCK, LOG, Mood.CALM, Config(), cached(), rules.horizon

    @property
    def size(self):
        return [108 for _ in range(2)]

    @functools.cached_property
    def once(self):
        return 109

    @classmethod
    def make(cls):
        from late import value
        return value + 110

class Unrelated:
    number = 905
''',
    "base.py": "class Base:\n    def act(self):\n        return self.tools.pick() + 111",
    "helper.py": "def pick():\n    return 112",
    "late.py": "value = 113",
}


def digest_after(old="", new="", prior=(1,)):
    for name, text in FILES.items():
        write(name, text.replace(old, new))
    np.save("prior.npy", prior)
    with importing_from([Path()]) as find:
        return digest(find("agent:Agent"), set())


@pytest.mark.parametrize("number", range(101, 114))
def test_edits_that_count(number):
    assert digest_after(str(number), "777") != digest_after()


@pytest.mark.parametrize("number", range(901, 906))
def test_edits_that_do_not(number):
    assert digest_after(str(number), "777") == digest_after()


def test_a_data_file_counts():
    assert digest_after(prior=[2]) != digest_after()


def test_digests_hold_across_processes_and_use():
    digest_after()
    script = """
import mmab_env as mm, mmab_agents, sys, agent
from mmab_env.core import identity
from mmab_env.experiments import catalogue
if sys.argv[1] == "1":
    mm.simulate(mm.problems.figure1(), mmab_agents.MUCB, horizon=5)
learners = (agent.Agent, *catalogue.built_in_learners().values())
print([identity.digest(x, set()) for x in learners])
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, seed], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert len(set(first.split())) == len(first.split())


@pytest.mark.parametrize(
    "source", ["from random import choice as source", "source = np.random.default_rng(0)"]
)
def test_a_generator_that_runs_would_share_is_refused(source):
    with pytest.raises(ValueError, match="cached draws from a random generator"):
        digest_after("return 104", f"return source\n{source}")
