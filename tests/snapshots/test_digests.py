"""A learner's digest must change with all that can change its play, and with little else."""

import os
import pickle
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from study_helpers import working_folder, write  # noqa: F401

import mmab_agents
import mmab_env as mm
from mmab_agents.table import kl_ucb
from mmab_env.compiled.digests import digest_of
from mmab_env.experiments.study.identity import Identity
from mmab_env.experiments.study.user_code import importing_from
from mmab_env.snapshots import NoSnapshot, Snapshot, origins

FILES = {
    "agent.py": '''
import dataclasses, enum, functools, logging, threading, types
import numpy as np, pydantic
import helper, tools
from base import Base

LIMITS = {"top": [101], "names": {"x", "y", "z"}, "pairs": {*map(frozenset, ["ab", "ac", "bd"])}}
TARGET = "tools.Named"
LOCK, LOG = threading.Lock(), logging.getLogger("agent")
PROXY = types.MappingProxyType({"value": 116})
horizon = 901

class Mood(enum.Enum):
    CALM = 102

@dataclasses.dataclass
class Config:
    width: int = 103

class Settings(pydantic.BaseModel):
    depth: int = 114

    @pydantic.field_validator("depth")
    def checked(cls, depth):
        return min(depth, 118)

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
        self.rest = TARGET, LIMITS, LOCK, LOG, Mood.CALM, Config(), cached(), rules.horizon

    def nested(self):
        """Doc 906."""
        # Comment 907.
        class Inner:
            """Doc 908."""
            size = 115

        Settings().depth = PROXY["value"]
        return Inner

    @property
    def size(self):
        return [108 for _ in range(2)]

    @functools.cached_property
    def once(self):
        return 109 + tools.used()

    @classmethod
    def make(cls):
        from late import value
        return value + 110

class Unrelated:
    number = 905
''',
    "base.py": "class Base:\n    def act(self):\n        return self.tools.pick() + 111",
    "helper.py": "def pick():\n    return 112",
    "late.py": "value = 113\nother = 909",
    "tools.py": "def used(): return 117\nclass Named: size = 119\nclass Unrelated: number = 910",
}


def digest_after(old="", new="", prior=(1,)):
    for name, text in FILES.items():
        write(name, text.replace(old, new))
    np.save("prior.npy", prior)
    with importing_from([Path()]) as find:
        return Identity.of(find("agent:Agent")).digest


@pytest.mark.parametrize("number", range(101, 120))
def test_edits_that_count(number):
    assert digest_after(str(number), "777") != digest_after()


@pytest.mark.parametrize("number", range(901, 911))
def test_edits_that_do_not(number):
    assert digest_after(str(number), "777") == digest_after()


def test_a_data_file_counts():
    assert digest_after(prior=[2]) != digest_after()


def test_digests_hold_across_processes_and_use():
    digest_after()
    script = """
import mmab_env as mm, mmab_agents, sys, agent
from mmab_env.compiled.digests import digest_of
from mmab_env.snapshots import Snapshot
from mmab_env.experiments.study import catalogue
if sys.argv[1] == "1":
    mm.simulate(mm.problems.figure1(), mmab_agents.Thompson, horizon=5)
    agent.Agent.nested(None), agent.cached()
learners = (agent.Agent, *catalogue.built_in_learners().values())
print([Snapshot(agent.Agent).digest, *map(digest_of, learners)])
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


@pytest.mark.parametrize("name", ["prior.csv", "prior.parquet"])
def test_a_file_that_a_library_opens_by_itself_counts(name):
    folder = Path("data").absolute()
    folder.mkdir()

    def prior():
        return pyarrow.memory_map(str(folder / name))

    write(folder / name, "1")
    first = Identity.of(prior).digest
    write(folder / "other.csv", "1")
    assert Identity.of(prior).digest == first
    write(folder / name, "2")
    assert Identity.of(prior).digest != first


@pytest.mark.parametrize(
    "source",
    [
        "def rate(): return globals().get('RATE')",
        "def rate(): return eval('RATE')",
        "def rate(): return __import__('settings').RATE",
        "import importlib\ndef rate(): return importlib.import_module('settings').RATE",
        "from importlib import import_module as load\ndef rate(): return load('settings').RATE",
        "import sys\ndef rate(): return sys.modules['settings'].RATE",
        "def rate():\n    'The rate is 1'\n    return int(rate.__doc__[-1])",
        "RATES = (n for n in range(9))\ndef rate(): return next(RATES)",
        "class One:\n    def __reduce__(self): return 'ONE'\nONE = One()\nrate = lambda: ONE.rate",
    ],
)
def test_code_that_reaches_what_it_does_not_name_is_never_taken_for_the_same(source):
    write("odd.py", source)
    with importing_from([Path()]) as find:
        rate = find("odd:rate")
        with pytest.raises(NoSnapshot):
            Snapshot(rate)
        assert Identity.of(rate).digest != Identity.of(rate).digest


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize(
    "source",
    [
        "lazy import settings\ndef rate(): return settings.RATE",
        "lazy from settings import RATE\ndef rate(): return RATE",
        "import outer\ndef rate(): return outer.RATE",
        "import outer\ndef rate(): return getattr(outer, 'RATE')",
    ],
)
def test_what_is_imported_lazily_counts(source, is_loaded):
    def digest(rate):
        write("lazily.py", source)
        write("outer.py", "lazy from settings import RATE")
        write("settings.py", f"RATE = {rate}")
        with importing_from([Path()]) as find:
            if is_loaded:
                find("settings:RATE")
            return Snapshot(find("lazily:rate")).digest

    assert digest(6) == digest(6) != digest(9)


def test_a_library_counts_by_its_installed_version(monkeypatch):
    import rich.text

    assert not hasattr(rich, "__version__")
    assert origins.installed_version("rich") == (metadata.version("rich"),)
    assert origins.installed_version("yaml") == (metadata.version("PyYAML"),)
    before = Snapshot(rich.text.Text).digest
    monkeypatch.setattr("mmab_env.snapshots.snapshot.installed_version", lambda _: ("0.1",))
    assert Snapshot(rich.text.Text).digest != before


def test_a_constant_that_is_patched_into_a_library_counts(monkeypatch):
    def rate():
        return np.e

    before = Snapshot(rate).digest
    monkeypatch.setattr(np, "e", 3.0)
    assert Snapshot(rate).digest != before


def test_a_patch_to_a_library_counts(monkeypatch):
    before = Snapshot(mm.Bernoulli).digest
    monkeypatch.setattr(mm.Bandit, "best_move", lambda self: 0, raising=False)
    assert Snapshot(mm.Bernoulli).digest != before


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (mmab_agents.KLUCB, "lock_step", False),
        (mmab_agents.KLUCB, "unheard_of", 1),
        (mm.JointAgent, "commit", lambda self, last_round: None),
        (kl_ucb, "log_f", lambda t: 1.0),
        (kl_ucb.log_f, "__code__", (lambda t: 1.0).__code__),
    ],
)
def test_a_patch_to_our_own_code_changes_what_is_compiled(owner, name, value, monkeypatch):
    before = digest_of(mmab_agents.KLUCB)
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, value, raising=False)
        assert digest_of(mmab_agents.KLUCB) != before
    assert digest_of(mmab_agents.KLUCB) == before


def test_what_is_too_deep_to_pickle_has_no_snapshot():
    chain = []
    for _ in range(1_000_000):
        chain = [chain]
    with pytest.raises(NoSnapshot):
        Snapshot(chain)


plain_data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(plain_data, plain_data)
def test_different_data_differ_and_a_copy_keeps_its_digest(one, other):
    snapshot = Snapshot(one)
    copy, _ = pickle.loads(bytes(snapshot))
    assert (repr(copy), Snapshot(copy).digest) == (repr(one), snapshot.digest)
    assert repr(one) == repr(other) or Snapshot(other).digest != snapshot.digest


def test_the_digest_of_our_code_does_not_depend_on_which_modules_are_loaded():
    # A worker loads fewer than its caller, and takes no job if their digests differ.
    script = """
import importlib, pkgutil
import mmab_agents, mmab_env as mm
from mmab_env.simulation.job import Job
from mmab_env.snapshots import our_code

code = Job, mm.Gaussian, mm.Factored, mm.Collision, mm.TeamAgent, mmab_agents.recommended
print(our_code.our_digest(code))
for module in pkgutil.walk_packages(mm.__path__, "mmab_env.", onerror=len):
    if not any(word in module.name for word in ("integrations", "jax", "__main__")):
        importlib.import_module(module.name)
our_code._known.clear()
print(our_code.our_digest(code))
"""
    before, after = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert before == after
