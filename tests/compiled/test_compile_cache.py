"""An edit must take effect, and an unchanged learner must not be compiled again."""

import importlib
import os
import subprocess
import sys

import pytest
from exhaustive import exhaustive

import mmab_env as mm
from mmab_agents import KLUCB, IndexAgent
from mmab_agents.table import kl_ucb
from mmab_env.compiled import machine

# Each script finds the one of two numbers that `helper.score` prefers.
LEARNER = """
import helper
import mmab_env as mm
from mmab_agents import IndexAgent

class Rule(IndexAgent):
    @staticmethod
    def index(me, arm, t):
        return helper.score(arm.mean)

best = mm.simulate(mm.Gaussian([0.1, 0.9], 0), Rule, horizon=10).pulls.argmax()
"""
# This one compiles in a twentieth of the time.
METHOD = """
import helper
from mmab_env.compiled.description import Description
from mmab_env.compiled.machine import machine_for

class Rule:
    def index(self, mean):
        return helper.score(mean)

def choose(rule):
    return 1 if rule.index(0.9) > rule.index(0.1) else 0

machine = machine_for(choose, [Description(Rule())])
memory = machine.image(0, Rule()).load()
best = machine.run(memory.address)
"""
PLAIN = "SIGN = +1\ndef score(mean):\n    return SIGN * mean\n"
SIGN = 1


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path


@pytest.fixture
def best_here(folder, monkeypatch):
    """Runs `METHOD` in this process, which then knows only the machine code on the disk."""
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def best(helper):
        (folder / "helper.py").write_text(helper)
        (folder / "script.py").write_text(METHOD)
        monkeypatch.setattr(machine, "_machines", {})
        importlib.invalidate_caches()
        try:
            return importlib.import_module("script").best
        finally:
            del sys.modules["script"], sys.modules["helper"]

    return best


def launch(folder, helper, script=METHOD, **variables):
    (folder / "helper.py").write_text(helper)
    command = [sys.executable, "-B", "-c", script + "print(best)"]
    return subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE)


def best_in(process):
    return int(process.communicate()[0])


def cache_files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.machine")}


@pytest.mark.parametrize("script", [METHOD, exhaustive(LEARNER)], ids=["method", "learner"])
def test_processes_share_an_entry_while_the_code_the_processor_and_the_checks_stay(folder, script):
    at_once = [launch(folder, PLAIN, script) for _ in range(2)]
    assert list(map(best_in, at_once)) == [1, 1]
    stored = cache_files(folder)
    assert len(stored) == 1
    assert best_in(launch(folder, PLAIN, script)) == 1
    assert cache_files(folder) == stored
    assert best_in(launch(folder, PLAIN.replace("+", "-"), script)) == 0
    for count, variable in {
        3: {"NUMBA_CPU_NAME": "generic"},
        4: {"NUMBA_BOUNDSCHECK": "1"},
    }.items():
        assert best_in(launch(folder, PLAIN, script, **variable)) == 1
        assert len(cache_files(folder)) == count


@pytest.mark.parametrize(
    "helper",
    [
        PLAIN,
        "def score(x):\n    return 1.0 + x",
        "import enum\nclass S(enum.Enum):\n    V = +1.0\ndef score(x):\n    return S.V.value * x",
    ],
    ids=["constant", "code", "enum"],
)
def test_an_edit_to_a_helper_takes_effect(best_here, folder, helper):
    assert (best_here(helper), best_here(helper.replace("+", "-"))) == (1, 0)
    assert len(cache_files(folder)) == 2


def test_a_damaged_entry_is_compiled_again(best_here, folder):
    best_here(PLAIN)
    (entry,) = cache_files(folder)
    whole = entry.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + b"?" * 64 + whole[middle + 64 :]):
        entry.write_bytes(damaged)
        assert best_here(PLAIN) == 1
        assert entry.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_is_done_without(best_here, folder):
    (folder / "cache").write_text("a file where the folder should be")
    assert best_here(PLAIN) == 1


@pytest.mark.skipif(os.name != "posix", reason="sets a POSIX limit")
def test_a_full_disk_leaves_no_part_of_an_entry(folder):
    full = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n" + PLAIN
    assert best_in(launch(folder, full)) == 1
    assert list((folder / "cache" / "mmab-env").iterdir()) == []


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
