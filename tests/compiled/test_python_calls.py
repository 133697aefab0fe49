"""Compiled code calls a function under `mm.python`, and plays as it does interpreted."""

import os
import pickle
import subprocess
import sys
from typing import TYPE_CHECKING

import numpy as np
import pytest
from catalogue import assert_compiles_alike, assert_same
from compiling import BANDIT, agent_that, compiled, interpreted
from scipy import special

import mmab_env as mm
from mmab_env.compiled import CompileError, CompileWarning

if TYPE_CHECKING:
    from decimal import Decimal

    from numpy.typing import NDArray


@mm.python
def quantile(q: Decimal, a: float, b: float = 1.0) -> float:
    return special.betaincinv(a, b, q)


@mm.jit
class BayesUCB(mm.JointAgent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.wins, self.losses = np.ones((2, rules.joint_arms))

    def choose(self, t):
        arms = range(len(self.wins))
        return np.argmax([quantile(1 - 1 / t, self.wins[x], b=self.losses[x]) for x in arms])

    def learn(self, t, joint_arm, reward):
        self.wins[joint_arm] += reward
        self.losses[joint_arm] += 1 - reward


def test_a_learner_calls_scipy_from_several_threads():
    options = {"horizon": 150, "runs": 24}
    expected = mm.simulate(BANDIT, BayesUCB, compiled=False, workers=1, **options)
    assert_same(mm.simulate(BANDIT, BayesUCB, workers=3, **options), expected)
    assert len(set(expected.final_regret)) > 5


def test_the_function_stays_plain_and_its_mark_travels():
    assert quantile(0.25, 1) == 0.25
    assert type(quantile) is type(lambda: 0)

    @mm.python
    def pair() -> tuple[int, NDArray[np.int64]]: ...

    assert pickle.loads(pickle.dumps(vars(pair))) == {
        "__in_python__": ("tuple", (("int64", 0), ("int64", 1)))
    }


@mm.python
def several(
    grid, shape, nothing, flag
) -> tuple[int, bool, np.ndarray, np.ndarray[tuple[int, int], np.dtype[np.int64]], None]:
    return (
        np.int64(sum(shape)),
        flag and nothing is None,
        grid[:, 1] + 0,
        grid.astype(int).T * 2,
        None,
    )


@mm.python
def spoil(values, other=None) -> None:
    values[0] += 0.5


def test_all_that_goes_in_and_comes_out():
    def act(x, a, b):
        x.grid[0, 1] = a
        spoil(x.values[1::2])
        spoil(x.grid.T[2])
        count, flag, column, doubled, _ = several(x.grid.T, x.grid.shape, x.nothing, a > 1)
        return count + flag + x.values[1] + x.grid[0, 2] + column[0] + doubled[0, 1]

    run, expected = compiled(act), interpreted(act)
    assert [run(a) for a in range(4)] == [expected(a) for a in range(4)]


KEPT = []


@mm.python
def keeps(values, how) -> np.ndarray:
    if how == 0:
        KEPT.append(values[1:])
    return values if how == 1 else values * 2


def test_an_array_that_is_kept_or_returned_is_refused_and_stays_readable():
    run = compiled(lambda x, a, b: keeps(x.values, a)[3])
    assert run(2) == 6
    for how in (0, 1):
        with pytest.raises(ValueError, match="keeps or returns an array"):
            run(how)
    del run
    assert KEPT.pop().tolist() == [1, 2, 3]


def test_a_change_to_overlapping_arrays_is_refused():
    def act(x, a, b):
        spoil(x.values[:2], x.values[a:])
        return x.values[0]

    run = compiled(act)
    assert run(2) == 0.5
    with pytest.raises(ValueError, match="overlaps"):
        run(1)


ANSWERS = [0.5, "text", None, np.float32(1), np.zeros(1), 2**70, 1.5, np.zeros(2, int), (1.0,)]


@mm.python
def real(place) -> float:
    return ANSWERS[place]


@mm.python
def whole(place) -> int:
    return ANSWERS[place]


@mm.python
def vector(place) -> np.ndarray:
    return ANSWERS[place]


def test_a_value_that_breaks_the_annotation():
    run = compiled(lambda x, a, b: real(a) if b == 0 else whole(a) if b == 1 else vector(a)[0])
    assert (run(0, 0), run(4, 2)) == (0.5, 0)
    for place in (1, 2, 3, 4, 8):
        with pytest.raises(TypeError, match=r"real returned .* declares float"):
            run(place, 0)
    with pytest.raises(TypeError, match=r"whole returned 1\.5, but its annotation declares int"):
        run(6, 1)
    with pytest.raises(OverflowError):
        run(5, 1)
    with pytest.raises(TypeError, match=r"1-D array of int64, but .* 1-D array of float64"):
        run(7, 2)


def test_what_cannot_be_marked():
    def unannotated(): ...
    def listing() -> list[float]: ...

    for function, advice in {unannotated: "-> float", listing: "Declare", len: "def"}.items():
        with pytest.raises(TypeError, match=advice):
            mm.python(function)


@pytest.mark.parametrize(
    "function", [lambda x, a, b: real(x.rng), lambda x, a, b: real(x), lambda x, a, b: real([a])]
)
def test_only_numbers_and_arrays_go_in(function):
    with pytest.raises(CompileError, match="takes numbers and arrays"):
        compiled(function)


def picker(arm):
    @mm.python
    def pick(t) -> int:
        if t == 999:
            raise KeyError("the thousandth round")
        return arm

    return pick


def test_the_live_function_is_called_and_its_error_keeps_its_traceback():
    pick = picker(0)
    agent = agent_that(lambda self: pick(self.t))
    assert mm.simulate(BANDIT, agent, horizon=5).pulls[0, 0, 0] == 5
    pick = picker(1)
    assert mm.simulate(BANDIT, agent, horizon=5).pulls[0, 1, 1] == 5
    with pytest.raises(KeyError, match="thousandth") as raised:
        mm.simulate(BANDIT, agent, horizon=1000, runs=4, workers=2)
    assert "compiled code" in raised.value.__notes__[0]
    assert "the thousandth round" in str(raised.traceback[-1].statement)


def test_each_run_calls_the_function_of_its_own_team():
    def init(self, rules, player, seed):
        mm.Agent.__init__(self, rules, player, seed)
        self.pick = picker(seed % 2)

    agent = agent_that(lambda self: self.pick(self.t), __init__=init)
    assert_compiles_alike(mm.Bernoulli([0.1, 0.9]), agent, horizon=5, runs=8)
    with pytest.warns(CompileWarning, match="2 functions under @mm.python"):
        mm.simulate(BANDIT, agent, horizon=5)


def test_cached_code_calls_the_function_of_the_process_that_loads_it(tmp_path):
    script = """
import os, mmab_env as mm
from mmab_env.compiled.machine import machine_for

@mm.python
def process() -> int:
    return os.getpid()

def entry():
    return process()

assert machine_for(entry).bound([])() == os.getpid()
"""
    variables, stored = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, []
    for _ in range(2):
        subprocess.run([sys.executable, "-c", script], env=variables, check=True)
        stored.append([file.stat().st_mtime_ns for file in tmp_path.rglob("*.machine")])
    assert stored[0] == stored[1] != []
