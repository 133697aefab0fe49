"""A learner's digest must change with all that can change its play, and with little else."""

import collections
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from study_helpers import working_folder, write  # noqa: F401

import mmab_agents
import mmab_env as mm
from mmab_env.experiments.study.user_code import importing_from
from mmab_env.snapshots.identity import Survey

FILES = {
    "agent.py": '''
import dataclasses, enum, functools, importlib, logging, threading
import numpy as np, pydantic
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

class Settings(pydantic.BaseModel):
    depth: int = 114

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

    def nested(self):
        """Doc 906."""
        # Comment 907.
        class Inner:
            """Doc 908."""
            size = 115

        Settings().depth = importlib.import_module("named").value
        return Inner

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
    "named.py": "value = 116",
}


def digest_after(old="", new="", prior=(1,)):
    for name, text in FILES.items():
        write(name, text.replace(old, new))
    np.save("prior.npy", prior)
    with importing_from([Path()]) as find:
        return Survey(find("agent:Agent")).digest


@pytest.mark.parametrize("number", range(101, 117))
def test_edits_that_count(number):
    assert digest_after(str(number), "777") != digest_after()


@pytest.mark.parametrize("number", range(901, 909))
def test_edits_that_do_not(number):
    assert digest_after(str(number), "777") == digest_after()


def test_a_data_file_counts():
    assert digest_after(prior=[2]) != digest_after()


def test_digests_hold_across_processes_and_use():
    digest_after()
    script = """
import mmab_env as mm, mmab_agents, sys, agent
from mmab_env.snapshots import identity
from mmab_env.experiments.study import catalogue
if sys.argv[1] == "1":
    mm.simulate(mm.problems.figure1(), mmab_agents.Thompson, horizon=5)
    agent.Agent.nested(None), agent.cached()
learners = (agent.Agent, *catalogue.built_in_learners().values())
ours = ("mmab_agents", "mmab_env.core", "mmab_env.compiled.draws")
print([identity.Survey(x, ours).digest for x in learners])
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, seed], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert len(set(first.split())) == len(first.split())


def test_lines_that_move_a_nested_class_do_not_count():
    assert digest_after("# Comment 907.", "# One.\n\n        # Two.") == digest_after()


def test_an_environment_variable_that_is_read_counts(monkeypatch):
    def rate():
        return os.environ.get("RATE")

    unset = Survey(rate).digest
    monkeypatch.setenv("OTHER", "1")
    assert Survey(rate).digest == unset
    monkeypatch.setenv("RATE", "1")
    assert Survey(rate).digest != unset


def test_a_variable_counts_wherever_its_name_is_spelt(monkeypatch):
    def setting(name):
        return os.environ.get(name)

    def rate():
        return setting("RATE")

    unset = Survey(rate).digest
    monkeypatch.setenv("RATE", "1")
    assert Survey(rate).digest != unset


@pytest.mark.parametrize("name", ["prior.csv", "prior.parquet"])
def test_a_file_that_a_library_opens_by_itself_counts(name):
    folder = Path("data").absolute()
    folder.mkdir()

    def prior():
        return pyarrow.memory_map(str(folder / name))

    write(folder / name, "1")
    first = Survey(prior).digest
    write(folder / "other.csv", "1")
    assert Survey(prior).digest == first
    write(folder / name, "2")
    assert Survey(prior).digest != first


def test_a_global_that_is_looked_up_by_name_counts():
    source = "def rate():\n    return globals().get('RATE')\nRATE = {}"
    spaces = [{"__name__": "__main__"} for _ in range(3)]
    for space, rate in zip(spaces, (1, 1, 2), strict=True):
        exec(source.format(rate), space)
    one, same, other = (Survey(space["rate"]).digest for space in spaces)
    assert one == same != other


def test_a_patch_to_a_library_counts(monkeypatch):
    before = Survey(mm.Bernoulli).digest
    monkeypatch.setattr(mm.Bandit, "best_move", lambda self: 0, raising=False)
    assert Survey(mm.Bernoulli).digest != before


def test_a_patch_is_noticed_without_a_walk():
    class Learner:
        rate = 1

    survey = Survey(Learner)
    assert survey.is_current()
    Learner.rate = 2
    assert not survey.is_current()


def test_what_is_too_deep_to_walk_is_never_taken_for_the_same():
    chain = []
    for _ in range(5000):
        chain = [chain]
    assert Survey(chain).digest != Survey(chain).digest


def test_a_plain_object_is_watched_and_one_with_hidden_state_is_not_trusted():
    class Config:
        rate = 1

    config = Config()
    survey = Survey(config)
    assert survey.is_current()
    config.rate = 2
    assert not survey.is_current()
    assert not Survey(collections.deque([1])).is_current()


@pytest.mark.parametrize("learner", [mmab_agents.MUCB, mmab_agents.Thompson])
def test_a_shipped_learner_needs_no_second_walk(learner):
    ours = ("mmab_agents", "mmab_env.core", "mmab_env.compiled.draws")
    assert Survey(learner, ours).is_current()
