"""An edit must take effect, and an unchanged learner must not be compiled again."""

import os
import subprocess
import sys

import pytest

import mmab_env as mm
from mmab_agents import KLUCB, IndexAgent
from mmab_agents.table import kl_ucb

LEARNER = """
import helper
import mmab_env as mm
from mmab_agents import IndexAgent

class Rule(IndexAgent):
    @staticmethod
    def index(me, arm, t):
        return helper.score(arm.mean)

print(mm.simulate(mm.Gaussian([0.1, 0.9], 0), Rule, horizon=10).pulls.tolist())
"""
SIGN = 1


def launch(folder, helper, **variables):
    (folder / "helper.py").write_text(helper)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | variables
    command = [sys.executable, "-B", "-c", LEARNER]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def cache_files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.machine")}


def test_the_disk_cache_is_shared_reused_and_never_stale(tmp_path):
    original = "SIGN = 1\ndef score(mean):\n    return SIGN * mean\n"
    at_once = [launch(tmp_path, original) for _ in range(2)]
    assert [process.communicate()[0] for process in at_once] == ["[[1, 9]]\n"] * 2
    stored = cache_files(tmp_path)
    assert len(stored) == 1
    assert launch(tmp_path, original).communicate()[0] == "[[1, 9]]\n"
    assert cache_files(tmp_path) == stored
    for edited in (original.replace("= 1", "= -1"), original.replace("* mean", "- mean")):
        assert launch(tmp_path, edited).communicate()[0] == "[[9, 1]]\n"


@pytest.mark.parametrize(
    "helper",
    [
        "import enum\nclass S(enum.Enum):\n    V = +1.0\ndef score(x):\n    return S.V.value * x",
        "import numba\n@numba.vectorize\ndef score(x):\n    return +1.0 * x",
    ],
    ids=["enum", "vectorize"],
)
def test_an_edit_inside_another_kind_of_object_takes_effect(tmp_path, helper):
    assert launch(tmp_path, helper).communicate()[0] == "[[1, 9]]\n"
    assert launch(tmp_path, helper.replace("+", "-")).communicate()[0] == "[[9, 1]]\n"


def test_a_built_in_learner_that_is_reloaded_takes_effect(monkeypatch):
    def pulls():
        return mm.simulate(mm.Gaussian([0.4, 0.6], 0.1), KLUCB, horizon=100).pulls.tolist()

    assert pulls()[0][0] < 20
    monkeypatch.setattr(kl_ucb.log_f, "__code__", (lambda t: 1e12).__code__)
    assert pulls() == [[50, 50]]


@pytest.mark.parametrize("compiled", [True, False])
def test_a_constant_changed_in_the_same_process_takes_effect(monkeypatch, compiled):
    class Rule(IndexAgent):
        @staticmethod
        def index(me, arm, t):
            return SIGN * arm.mean

    def pulls():
        bandit = mm.Gaussian([0.1, 0.9], 0)
        return mm.simulate(bandit, Rule, horizon=10, compiled=compiled).pulls.tolist()

    assert pulls() == [[1, 9]]
    monkeypatch.setitem(globals(), "SIGN", -1)
    assert pulls() == [[9, 1]]


PLAIN = "def score(mean):\n    return mean"


def test_a_damaged_entry_is_compiled_again(tmp_path):
    launch(tmp_path, PLAIN).communicate()
    (entry,) = cache_files(tmp_path)
    whole = entry.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + bytes(64) + whole[middle + 64 :]):
        entry.write_bytes(damaged)
        assert launch(tmp_path, PLAIN).communicate()[0] == "[[1, 9]]\n"
        assert entry.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert launch(tmp_path, PLAIN).communicate()[0] == "[[1, 9]]\n"


@pytest.mark.skipif(os.name != "posix", reason="sets a POSIX limit")
def test_a_full_disk_leaves_no_part_of_an_entry(tmp_path):
    full = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n" + PLAIN
    assert launch(tmp_path, full).communicate()[0] == "[[1, 9]]\n"
    assert list((tmp_path / "cache" / "mmab-env").iterdir()) == []


def test_the_processor_and_numbas_checks_are_part_of_an_entrys_name(tmp_path):
    settings = [{}, {"NUMBA_CPU_NAME": "generic"}, {"NUMBA_BOUNDSCHECK": "1"}]
    for count, variables in enumerate(settings, start=1):
        assert launch(tmp_path, PLAIN, **variables).communicate()[0] == "[[1, 9]]\n"
        assert len(cache_files(tmp_path)) == count


def test_everything_runs_with_numba_turned_off():
    script = """
import numpy as np, mmab_env as mm, mmab_agents
problem = mm.problems.random_gaussian()
print(mm.simulate(problem, mmab_agents.Thompson, horizon=200, runs=2).pulls.tolist())
envs = mm.vector_env(problem, num_envs=1300)
envs.reset(seed=0)
print(envs.step(np.ones((1300, 3), int))[1].sum())
"""
    on, off = (
        subprocess.check_output(
            [sys.executable, "-Werror", "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": flag}
        )
        for flag in "01"
    )
    assert on == off
