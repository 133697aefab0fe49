"""Where a simulation runs changes neither its result nor whether it works."""

import decimal
import importlib
import multiprocessing
import os
import sys
import textwrap
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from catalogue import assert_same
from exhaustive import exhaustive
from study_helpers import working_folder, write  # noqa: F401

import mmab_agents
import mmab_env as mm
from mmab_env.simulation.workers import pools, spreading

# Playing (0, 0) costs 0.5 a round, and playing (1, 1) nothing.
BANDIT = mm.Bernoulli([[0.25, 0.5], [0.5, 0.75]])
LEARNER = """
import dataclasses, enum, functools, importlib, os, pickle, random, threading, typing
import numpy as np, pydantic
import mmab_env as mm
ARM = 0

class Base(mm.Agent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        with open("processes.log", "a") as file:
            print(os.getpid(), file=file)
        self.arm = self.choose()
    def act(self):
        return self.arm
    def observe(self, observation, reward):
        pass
{}
class Mine(Base):
    def choose(self):
        return {}
{}
"""


@pytest.fixture(autouse=True)
def every_job_is_large(monkeypatch, tmp_path):
    monkeypatch.setattr(spreading, "_MOVES_WORTH_PROCESSES", 0)
    monkeypatch.setattr(spreading, "_MOVES_PER_TASK", 50)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    for name in ("mine", "helper"):
        sys.modules.pop(name, None)


@pytest.fixture(params=[1, exhaustive(2)])
def pool_size(request, monkeypatch):
    """One worker is enough to show what a worker is sent, and each takes half a second to start."""
    monkeypatch.setattr(spreading, "process_pool", lambda _: pools.process_pool(request.param))


def load(choice, before="", inside=""):
    """Import a learner afresh, which plays the arm that the expression `choice` gives."""
    write("mine.py", LEARNER.format(textwrap.dedent(before), choice, inside))
    write("helper.py", "import mine\nARM = 0" if "circle" in before else "ARM = 0")
    for name in ("mine", "helper"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    return importlib.import_module("mine")


def simulate(learner, workers=2, bandit=BANDIT):
    return mm.simulate(bandit, learner, horizon=10, runs=8, workers=workers)


def runs_started_here():
    return Path("processes.log").read_text().split().count(str(os.getpid())) // 2


TYPED = "if typing.TYPE_CHECKING:\n    from mmab_env import Rules"
MANY_THINGS = """
import numba
LOCK = threading.Lock()
T = typing.TypeVar("T")
class Mood(enum.Enum):
    CALM = 0
@dataclasses.dataclass(frozen=True, slots=True)
class Config(typing.Generic[T]):
    mood: Mood = Mood.CALM
class Pair(typing.NamedTuple):
    zero: int = 0
class Settings(pydantic.BaseModel):
    zero: int = 0
def deep(depth):
    return deep(depth - 1) if depth else ARM
@numba.njit
def jitted():
    return 0
"""


@pytest.mark.usefixtures("pool_size")
@pytest.mark.parametrize(
    ("choice", "before", "inside"),
    [
        ("ARM", "", ""),
        ("self.once", "", "    @functools.cached_property\n    def once(self): return ARM"),
        ("helper.ARM", "import helper  # circle", ""),
        (
            "self.late()",
            "",
            "    def late(self):\n        import helper\n        return helper.ARM",
        ),
        ("self.typed()", TYPED, "    def typed(self, rules: Rules = None) -> Rules: return ARM"),
        (
            "LOCK and deep(2) + Config().mood.value + Pair().zero + Settings().zero + jitted()",
            MANY_THINGS,
            "",
        ),
    ],
    ids=["constant", "cached property", "module", "late import", "annotations", "many things"],
)
def test_workers_run_the_code_as_it_is_here(choice, before, inside, caplog):
    mine = load(choice, before, inside)
    mine.ARM = importlib.import_module("helper").ARM = 1
    write("mine.py", "raise RuntimeError('edited since')")
    assert simulate(mine.Mine).final_regret.tolist() == [0] * 8
    # One more run starts here if it uses a library, to be compared with a worker's.
    assert (runs_started_here(), caplog.text) == (2 if "numba" in before else 1, "")


@pytest.mark.usefixtures("pool_size")
@pytest.mark.parametrize(
    ("choice", "before"),
    [
        ("globals().get('ARM', 0)", ""),
        ("importlib.import_module('helper').ARM", ""),
        ("pydoc.locate('helper').ARM", "import pydoc"),
        ("arm()", "arm = functools.cache(lambda: ARM)"),
        ("next(ARMS)", "import itertools\nARMS = itertools.cycle([1])"),
        ("importlib.import_module('HELPER'.lower()).ARM", ""),
        ("getattr(importlib.import_module('MINE'.lower()), 'ARMS', [0])[0]", "ARMS = [1]"),
        ("ARM if FILE else 0", "FILE = open(os.devnull, 'w')"),
        ("getattr(np, 'x', None) or np.patched", ""),
    ],
)
def test_what_cannot_be_copied_runs_here(choice, before, caplog, monkeypatch):
    monkeypatch.setattr(np, "patched", 1, raising=False)
    mine = load(choice, before)
    mine.ARM = importlib.import_module("helper").ARM = 1
    assert simulate(mine.Mine).final_regret.tolist() == [0] * 8
    assert "This runs in one process" in caplog.text


@pytest.mark.usefixtures("pool_size")
def test_workers_round_decimals_as_this_process_does():
    # To two digits, 1 + 0.001 is 1.
    act = "    def act(self): return int(1 + Decimal('0.001') == 1)"
    mine = load("0", "from decimal import Decimal", act)
    with decimal.localcontext(prec=2):
        assert simulate(mine.Mine).final_regret.tolist() == [0] * 8
    assert runs_started_here() == 1


@pytest.mark.usefixtures("pool_size")
@pytest.mark.parametrize("is_changed", [False, True])
@pytest.mark.parametrize("in_a_study", [False, True])
def test_a_librarys_own_setting_is_obeyed(in_a_study, is_changed, caplog):
    import matplotlib

    act = "    def act(self): return int(matplotlib.rcParams['lines.linewidth'] > 5)"
    learner = load("0", "import matplotlib", act).Mine
    with matplotlib.rc_context({"lines.linewidth": 9 if is_changed else 1.5}):
        if in_a_study:
            study = {"problems": [{"name": BANDIT, "label": "b"}], "learners": [learner]}
            mm.run_study(study, "out", horizon=10, runs=8, workers=2, figures=())
            regret = pq.read_table("out/runs.parquet")["final_regret"].to_pylist()
        else:
            regret = simulate(learner).final_regret.tolist()
    assert regret == [0 if is_changed else 5] * 8
    assert ("a library's settings" in caplog.text) == is_changed


@pytest.mark.usefixtures("pool_size")
def test_a_set_is_gone_through_in_the_order_that_it_has_here(caplog):
    # Both numbers want the same slot, which goes to the one that was added first.
    mine = load("next(iter(ARMS)) // 8", "ARMS = set([8, 0])")
    assert simulate(mine.Mine).final_regret.tolist() == [0] * 8
    assert "the order of a set" in caplog.text


@pytest.mark.usefixtures("pool_size")
def test_what_a_cache_holds_here_decides():
    mine = load("arm()", "arm = functools.cache(lambda: ARM)")
    assert mine.arm() == 0
    mine.ARM = 1
    assert simulate(mine.Mine).final_regret.tolist() == [5] * 8


@pytest.mark.usefixtures("pool_size")
def test_a_module_that_is_only_looked_up_is_as_it_is_here():
    mine = load("getattr(sys.modules.get('helper'), 'ARM', 0)", "import sys")
    importlib.import_module("helper").ARM = 1
    assert simulate(mine.Mine).final_regret.tolist() == [0] * 8


@pytest.mark.usefixtures("pool_size")
def test_agents_that_note_the_time_still_spread():
    mine = load("setattr(self, 'born', time.perf_counter_ns()) or 1", "import time")
    assert simulate(mine.Mine).final_regret.tolist() == [0] * 8
    assert runs_started_here() == 1


@pytest.mark.usefixtures("pool_size")
@pytest.mark.parametrize("name", ["MUCB", "Thompson", "recommended"])
def test_shipped_learners_spread(name, caplog):
    problem, learner = mm.problems.random_gaussian(), getattr(mmab_agents, name)
    spread, compiled = (
        mm.simulate(problem, learner, horizon=30, runs=8, workers=2, compiled=x)
        for x in (False, True)
    )
    assert_same(spread, compiled)
    assert caplog.text == ""


@pytest.mark.usefixtures("pool_size")
def test_a_patched_shipped_learner_is_obeyed(monkeypatch):
    monkeypatch.setattr(mmab_agents.Greedy, "act", lambda self: 0)
    monkeypatch.setattr(mmab_agents.Greedy, "observe", lambda *_: None)
    result = mm.simulate(BANDIT, mmab_agents.Greedy, horizon=10, runs=8, workers=2, compiled=False)
    assert result.final_regret.tolist() == [5] * 8


@pytest.mark.parametrize(
    "before", ["MADE = []\nmade = lambda: MADE", "made = functools.cache(lambda: [])"]
)
def test_runs_that_share_a_counter_see_it_as_in_one_process(before):
    mine = load("made().append(0) or int(len(made()) > 2)", before)
    assert simulate(mine.Mine).final_regret.tolist() == [5, 0, 0, 0, 0, 0, 0, 0]
    assert len(mine.made()) == 16


@pytest.mark.parametrize(
    ("choice", "before"),
    [
        ("RNG.integers(2)", "RNG = np.random.default_rng(0)"),
        ("rng().integers(2)", "rng = functools.cache(lambda: np.random.default_rng(0))"),
    ],
)
def test_a_generator_that_runs_share_gives_the_draws_of_one_process(choice, before):
    assert_same(simulate(load(choice, before).Mine), simulate(load(choice, before).Mine, 1))


@pytest.mark.parametrize(
    ("choice", "before"),
    [
        ("np.random.randint(2)", ""),
        ("choice([0, 1])", "from random import choice"),
        ("np.random.seed(self.seed) or np.random.randint(2)", ""),
    ],
)
def test_a_learner_that_draws_from_a_global_generator_still_spreads(choice, before):
    mine = load(choice, before)
    spread = simulate(mine.Mine)
    assert runs_started_here() == 1
    assert len(set(spread.final_regret)) > 1
    assert_same(spread, simulate(mine.Mine, 1))


def test_a_problem_that_draws_from_a_global_generator_meets_the_same_instances():
    mine = load("0", "problem = lambda rng: mm.Bernoulli([[random.random(), 1], [0, 0]])")
    here, spread = (simulate(mine.Mine, workers, mine.problem) for workers in (1, 2))
    assert len(set(here.final_regret)) == 8
    assert_same(here, spread)


@pytest.mark.usefixtures("pool_size")
def test_an_error_in_a_worker_is_raised_as_it_is_here():
    mine = load("0 if self.seed == SEEDS[0] else np.float64(1) / 0 > 0", "SEEDS = []")
    mine.SEEDS.append(mm.seeding.run_seeds(0, range(1))[1].item())
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        simulate(mine.Mine)


def in_a_daemon(_):
    spreading._MOVES_WORTH_PROCESSES = 0
    simulated = simulate(load("0").Mine).final_regret.tolist()
    study = {"problems": BANDIT, "learners": "mine:Mine", "horizon": 10, "runs": 8}
    return simulated, mm.run_study(study, workers=2, figures=())


def test_a_daemon_process_does_the_work_itself():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        simulated, results = pool.apply(in_a_daemon, [None])
    assert simulated == results.get().final_regret.tolist() == [5] * 8


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ["1", "1"]),
        ({"OPENBLAS_NUM_THREADS": "3"}, ["1", "3"]),
        ({"OMP_NUM_THREADS": "2"}, ["2", None]),
    ],
)
def test_a_worker_has_one_thread_unless_the_user_chose(given, expected, monkeypatch):
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    for name in names:
        monkeypatch.delenv(name, raising=False)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    with pools.process_pool(1) as pool:
        assert list(pool.map(os.getenv, names)) == expected
