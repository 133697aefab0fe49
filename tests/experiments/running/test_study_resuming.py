"""Stored runs count only if running again would give them, and an unchanged study resumes."""

import contextlib
import functools
import json
import os
import shutil
import sqlite3
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from catalogue import assert_same
from exhaustive import crossed
from study_helpers import small_study, started_runs, write

import mmab_agents
import mmab_env as mm
from mmab_env.experiments import LearnersFailed, StudyError
from mmab_env.simulation import version

run = functools.partial(mm.run_study, out="out", workers=1, figures=())

# The first run never asks for its arm, so replaying that run alone shows no change.
LEARNER = """
import functools, importlib, itertools, json, os, random, sqlite3, time
from pathlib import Path
import numpy as np, pydantic
import mmab_env as mm
{}
class Mine(mm.Agent):
    def __init__(self, rules, player, seed, source="arm.csv"):
        super().__init__(rules, player, seed)
        if player == 0:
            with open("started.log", "a") as file:
                print(os.getpid(), seed, file=file)
        self.arm = 0 if seed == {} else int({})
    def act(self):
        return self.arm
    def observe(self, observation, reward):
        pass

class Other(mm.Agent):
    def act(self):
        return 1
    def observe(self, observation, reward):
        pass
"""
STUDY = small_study(learners=["mine:Mine"])
# Over 50 rounds, (0, 0) costs 25 and (1, 1) costs 50.
ALL_ZERO, THEN_ONE = [25] * 6, [25] + [50] * 5


def learner(choice, before="", spare_first=True):
    first = mm.seeding.run_seeds(0, range(1))[1].item() if spare_first else None
    write("mine.py", LEARNER.format(textwrap.dedent(before), first, choice))


def put_arm(arm):
    os.environ["MMAB_ARM"] = str(arm)
    np.save("policy.npy", arm)
    write("arm.csv", str(arm))
    write("helper.py", f"ARM = {arm}")
    write("loader.py", "import json\nARM = json.load(open('arm.csv'))")
    Path("arm.db").unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect("arm.db")) as database:
        database.execute(f"pragma user_version = {arm}")


def raw_files():
    return set(Path("out/raw").iterdir())


CACHED = "@functools.cache\ndef load(name):\n    return Path(name).read_text()"
SOURCES = {
    "beside the module": ("np.load(Path(__file__).parent / ('policy' + '.NPY'.lower()))", ""),
    "named by a parameter": ("np.loadtxt(source)", ""),
    "cached": ("load(source)", CACHED),
    "in a thread": (
        "ThreadPoolExecutor(1).submit(np.loadtxt, source).result()",
        "from concurrent.futures import ThreadPoolExecutor",
    ),
    "named by a URI": (
        "sqlite3.connect('file:arm.db?mode=ro', uri=True).execute(QUERY).fetchone()[0]",
        "QUERY = 'pragma user_version'",
    ),
    "read at import": ("ARM", "ARM = json.load(open('arm.csv'))"),
    "behind a proxy": (
        "ARM['arm']",
        "import types\nARM = types.MappingProxyType({'arm': json.load(open('arm.csv'))})",
    ),
    "imported late": ("late()", "def late():\n    import loader\n    return loader.ARM"),
    "an environment variable": ("os.environ['MMAB_' + 'arm'.upper()]", ""),
    "a variable through getenv": ("os.getenv('MMAB_ARM', 0)", ""),
}
if sys.version_info >= (3, 15):
    SOURCES["imported lazily"] = ("helper.ARM", "lazy import helper")
UNKNOWN_SOURCES = {
    "named module": ("importlib.import_module('helper').ARM", ""),
    "computed module": ("importlib.import_module('HELPER'.lower()).ARM", ""),
    "read by a computed module": ("importlib.import_module('LOADER'.lower()).ARM", ""),
    "an iterator": ("next(ARMS)", "ARMS = itertools.cycle([json.load(open('arm.csv'))])"),
}


@pytest.fixture(autouse=True)
def arm_variable(monkeypatch):
    monkeypatch.setenv("MMAB_ARM", "0")


@crossed(source=list(UNKNOWN_SOURCES), workers=[1, 2])
def test_code_without_a_snapshot_is_computed_again(source, workers, caplog):
    learner(*UNKNOWN_SOURCES[source])
    put_arm(0)
    for _ in range(2):
        assert run(STUDY, workers=workers).get().final_regret.tolist() == ALL_ZERO
    assert "Mine is computed anew each time" in caplog.text
    put_arm(1)
    with pytest.raises(StudyError, match="changed"):
        run(STUDY, workers=workers)
    assert run(STUDY, replace=True).get().final_regret.tolist() == THEN_ONE


@pytest.mark.parametrize(
    ("source", "workers"),
    [*((name, 1) for name in SOURCES), ("imported late", 2), ("an environment variable", 2)],
)
def test_a_change_to_what_a_learner_reads_is_seen(source, workers):
    learner(*SOURCES[source])
    put_arm(0)
    assert run(STUDY, workers=workers).get().final_regret.tolist() == ALL_ZERO
    stored = raw_files()
    run(STUDY)
    assert raw_files() == stored
    put_arm(1)
    with pytest.raises(StudyError, match="changed"):
        run(STUDY, workers=workers)
    assert mm.load_results("out").get().final_regret.tolist() == ALL_ZERO
    assert run(STUDY, replace=True).get().final_regret.tolist() == THEN_ONE
    stored = raw_files()
    put_arm(0)
    assert run(STUDY, replace=True).get().final_regret.tolist() == ALL_ZERO
    assert raw_files() == stored


@pytest.mark.parametrize(
    ("choice", "before"),
    [
        ("load(source)", CACHED),
        ("SEEN.get(source) or SEEN.setdefault(source, Path(source).read_text())", "SEEN = {}"),
    ],
)
def test_a_file_counts_for_every_cell_that_recalls_it_and_for_no_other(choice, before):
    learner(choice, before)
    put_arm(0)
    study = STUDY | {"learners": ["MUCB", "mine:Mine"], "horizon": [50, 100]}
    keys = [cell.key for cell in run(study).cells]
    put_arm(1)
    results = run(study, replace=True)
    assert [cell.key in keys for cell in results.cells] == [True, False, True, False]
    assert results.get(learner="Mine", horizon=100).final_regret.tolist() == [50] + [100] * 5


@crossed(
    listing=["Path().glob('*.txt')", "(x for x in os.listdir() if 'txt' in x)"], workers=[1, 2]
)
def test_a_new_file_among_those_that_a_learner_lists_is_seen(listing, workers):
    learner(f"np.loadtxt(max({listing}))")
    write("1.txt", "0")
    assert run(STUDY, workers=workers).get().final_regret.tolist() == ALL_ZERO
    stored = raw_files()
    write("notes.md", "of another kind")
    run(STUDY)
    assert raw_files() == stored
    write("2.txt", "1")
    with pytest.raises(StudyError, match=r"\*\.txt, which it reads, has changed"):
        run(STUDY, workers=workers)
    assert run(STUDY, replace=True).get().final_regret.tolist() == THEN_ONE


def test_editing_one_learner_of_a_file_leaves_the_others_runs():
    study = STUDY | {"learners": ["mine:Mine", "mine:Other"]}
    learner("0")
    mine, other = run(study).cells
    learner("1")
    now = run(study, replace=True).cells
    assert (now[0].key == mine.key, now[1].key == other.key) == (False, True)


def test_a_change_that_leaves_no_trace_is_seen_by_the_replay():
    learner("Path(source).exists()", spare_first=False)
    run(STUDY)
    write("arm.csv", "")
    with pytest.raises(StudyError, match="no longer come out the same"):
        run(STUDY)
    assert run(STUDY, replace=True).get().final_regret.tolist() == [50] * 6


@pytest.mark.usefixtures("compiled_if_exhaustive")
def test_a_shipped_learner_that_plays_differently_is_seen(monkeypatch):
    study = small_study(learners=["UCBSM"])
    run(study)
    monkeypatch.setitem(mmab_agents.UCBSM.__init__.__kwdefaults__, "L", 0.01)
    with pytest.raises(StudyError, match="no longer come out the same"):
        run(study)


def test_a_copied_project_sees_its_own_files(monkeypatch, tmp_path_factory):
    learner("(Path(__file__).parent / source).read_text()")
    put_arm(0)
    run(STUDY)
    copy = shutil.copytree(".", tmp_path_factory.mktemp("copy") / "project")
    monkeypatch.chdir(copy)
    stored = raw_files()
    run(STUDY)
    assert raw_files() == stored
    put_arm(1)
    with pytest.raises(StudyError, match=r"arm\.csv, which it reads, has changed"):
        run(STUDY)


def test_a_file_that_changes_during_a_study_fails_the_cell():
    learner("len(Path(source).read_text()) % 2 + os.system(f'echo >> {source}')", spare_first=False)
    put_arm(0)
    with pytest.raises(LearnersFailed, match=r"arm\.csv changed while the study was running"):
        run(STUDY)


def test_a_learner_that_now_fails_has_no_results_until_it_is_mended():
    learner("np.loadtxt(source)", spare_first=False)
    put_arm(0)
    run(STUDY)
    Path("arm.csv").unlink()
    with pytest.raises(LearnersFailed, match=r"arm\.csv"):
        run(STUDY)
    assert mm.load_results("out").cells == []
    assert not Path("out/summary.parquet").exists()
    put_arm(0)
    stored = raw_files()
    assert run(STUDY).get().final_regret.tolist() == ALL_ZERO
    assert raw_files() == stored


@pytest.mark.parametrize(
    ("choice", "before"),
    [
        ("Settings().arm", "class Settings(pydantic.BaseModel):\n    arm: int = 1"),
        ("np.random.randint(2)", ""),
        ("random.random() < 0.5", ""),
        ("choice([0, 1])", "from random import choice"),
        (
            "one()",
            "if False:\n    from x import Arm\ndef one(arm: Arm = 1) -> Arm:\n    return arm",
        ),
        ("stats.bernoulli(0.5).rvs()", "from scipy import stats"),
    ],
)
def test_an_unchanged_study_resumes_without_computing(choice, before):
    learner(choice, before, spare_first=False)
    first = run(STUDY).get()
    stored = raw_files()
    assert_same(run(STUDY).get(), first)
    assert raw_files() == stored


def test_global_generators_are_seeded_for_each_run_and_then_put_back():
    learner("np.random.randint(2) * random.randrange(2)", spare_first=False)
    np.random.seed(5)  # noqa: NPY002
    here = run(STUDY, runs=30).get()
    assert np.random.random() == np.random.RandomState(5).random()  # noqa: NPY002
    assert len(np.unique(here.pulls, axis=0)) > 2
    assert_same(run(STUDY, out="spread", runs=30, workers=2).get(), here)


def test_a_study_resumes_although_its_code_holds_the_time():
    learner("STARTED > 0", "STARTED = time.time_ns()")
    run(STUDY)
    assert run(STUDY, runs=7).get().final_regret.tolist() == [*THEN_ONE, 50]


def test_a_new_simulator_version_is_refused_only_where_the_numbers_differ(monkeypatch):
    old = run(small_study()).cells
    monkeypatch.setattr(version, "SIMULATOR_VERSION", 99)
    assert {cell.key for cell in run(small_study()).cells}.isdisjoint(cell.key for cell in old)
    monkeypatch.setattr(version, "SIMULATOR_VERSION", 100)
    monkeypatch.setattr(mm.seeding, "STEP", np.uint64(7))
    with pytest.raises(StudyError, match="the simulator has changed"):
        run(small_study())


def test_a_folder_of_the_second_format_resumes():
    shutil.copytree(Path(__file__).parents[1] / "format2", "out")
    stored = json.loads(Path("out/study.json").read_text())["study"]
    before = mm.load_results("out").get(problem="table")
    after = run(stored, runs=4).get(problem="table")
    assert after.regret[:2].tolist() == before.regret.tolist()
    assert len(after.regret) == 4


def test_a_folder_of_the_first_release_resumes():
    shutil.copytree(Path(__file__).parents[1] / "format1", "out")
    stored = json.loads(Path("out/study.json").read_text())["study"]
    before = mm.load_results("out").get(learner="Greedy", std=0.5)
    after = run(stored, runs=4).get(learner="Greedy", std=0.5)
    assert after.regret[:3].tolist() == before.regret.tolist()
    assert len(after.regret) == 4


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("choice", "before"),
    [
        ("MADE.append(0) or len(MADE) > 2", "MADE = []"),
        ("next(COUNT) > 1", "COUNT = (n for n in itertools.count())"),
    ],
)
def test_runs_that_depend_on_earlier_ones_fail(choice, before, workers):
    learner(choice, before, spare_first=False)
    with pytest.raises(LearnersFailed, match="the runs are not independent"):
        run(STUDY, workers=workers)


def test_a_shared_generator_fails_the_cell_even_if_the_first_run_repeats():
    learner("HELD[0].random() < 0.5", "HELD = [np.random.default_rng(0)]")
    with pytest.raises(LearnersFailed, match="draws from a random generator"):
        run(STUDY)


@pytest.mark.parametrize(
    "source", ["shared = random.Random(0).random", "shared = np.random.default_rng(0)"]
)
def test_a_generator_that_runs_would_share_is_refused(source):
    learner("bool(shared)", source)
    with pytest.raises(StudyError, match="draws from a random generator"):
        run(STUDY)


def test_learners_that_differ_only_out_of_sight_share_no_runs():
    def following(arm, rules, player, seed):
        agent = sys.modules["mine"].Other(rules, player, seed)
        agent.act = arm.__next__
        return agent

    def forever(arm):
        while True:
            yield arm

    learner("0")
    arms = [{"name": functools.partial(following, forever(x)), "label": f"{x}"} for x in (0, 1)]
    results = run(STUDY | {"learners": ["mine:Other", *arms]})
    assert [results.get(learner=label).final_regret[0] for label in "01"] == [25, 50]
    assert started_runs() == []
