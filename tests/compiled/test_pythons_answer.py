"""Compiled code gives Python's result or an error, and never another number."""

import contextlib
import math
import subprocess
import sys
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pytest
from catalogue import assert_compiles_alike
from compiling import BANDIT, Holder, agent_that, compiled
from exhaustive import exhaustive
from hypothesis import given, settings
from hypothesis import strategies as st

import mmab_env as mm
from mmab_agents import MUCB
from mmab_env.bandits.stack import Stack
from mmab_env.bandits.table import Table
from mmab_env.compiled import CompileError, CompileWarning
from mmab_env.core.declarations import Primitive
from mmab_env.testing import ConformanceError, check_agent

if TYPE_CHECKING:
    from decimal import Decimal


def unbound(x, a, b):
    for i in range(a):
        last = i
    return last


def adds_in_place(x, a, b):
    x.values += np.ones(a)
    return 0


def overfills(x, a, b):
    np.arange(2)[0] = a * 1e30
    return 0


def late(x, a, b):
    if a:
        x.late = 1
    return x.late


@pytest.mark.parametrize(
    ("function", "a", "b", "error"),
    [
        (lambda x, a, b: x.values[a], 4, 0, IndexError),
        (lambda x, a, b: x.values[a], -5, 0, IndexError),
        (lambda x, a, b: x.grid[a, b], 0, 3, IndexError),
        (lambda x, a, b: x.items[a], 2, 0, IndexError),
        (lambda x, a, b: [1, 2][a], 2, 0, IndexError),
        (lambda x, a, b: (1, 2)[a], 2, 0, IndexError),
        (lambda x, a, b: x.values[np.arange(a)].sum(), 5, 0, IndexError),
        (lambda x, a, b: x.values[np.arange(a) > 0].sum(), 5, 0, IndexError),
        (lambda x, a, b: a // b, 5, 0, ZeroDivisionError),
        (lambda x, a, b: a % b, 5, 0, ZeroDivisionError),
        (lambda x, a, b: 1.0 / b, 5, 0, ZeroDivisionError),
        (lambda x, a, b: math.log(a), 0, 0, ValueError),
        (lambda x, a, b: math.sqrt(a), -1, 0, ValueError),
        (lambda x, a, b: math.exp(a), 1000, 0, ValueError),
        (lambda x, a, b: a**0.5, -1, 0, ValueError),
        (lambda x, a, b: a**3, 2_100_000, 0, OverflowError),
        (lambda x, a, b: a**b, 2, -1, ValueError),
        (lambda x, a, b: a >> b, 1, 64, OverflowError),
        (lambda x, a, b: int(a * 1e300), 1, 0, OverflowError),
        (lambda x, a, b: x.rng.beta(a, b), 0, 1, ValueError),
        (lambda x, a, b: x.rng.integers(a), 0, 0, ValueError),
        (lambda x, a, b: x.rng.normal(x.values, 1, a)[0], 3, 0, ValueError),
        (lambda x, a, b: x.values.sum(axis=a), 1, 0, IndexError),
        (lambda x, a, b: x.values[[0, a]].sum(), 4, 0, IndexError),
        (lambda x, a, b: x.grid[np.ones((a, b)) > 0].sum(), 3, 2, IndexError),
        (lambda x, a, b: x.values[:a].max(), 0, 0, ValueError),
        (lambda x, a, b: len([x.values[i] for i in range(a) if i % 2]), 6, 0, IndexError),
        (adds_in_place, 2, 0, ValueError),
        (overfills, 321, 0, OverflowError),
        (unbound, 0, 0, UnboundLocalError),
        (late, 0, 0, AttributeError),
    ],
)
def test_an_error_and_not_a_number(function, a, b, error):
    with pytest.raises(error):
        compiled(function)(a, b)


WHOLE = st.integers(-5, 70) | st.integers(-(2**63), 2**63 - 1)
ARITHMETIC = [
    lambda x, a, b: a + b,
    lambda x, a, b: a - b,
    lambda x, a, b: a * b,
    lambda x, a, b: a // b,
    lambda x, a, b: a % b,
    lambda x, a, b: a / b,
    lambda x, a, b: a**-1,
    lambda x, a, b: a ** (b % 100),
    lambda x, a, b: a << b % 100,
    lambda x, a, b: a >> b % 63,
    lambda x, a, b: max(a, b / 2, 3),
    lambda x, a, b: round(a / 2) + math.floor(b / 3),
]


@pytest.mark.parametrize("function", ARITHMETIC, ids=range(len(ARITHMETIC)))
def test_arithmetic(function):
    run = compiled(function)

    @settings(max_examples=300)
    @given(WHOLE, WHOLE)
    def compare(a, b):
        try:
            expected = function(None, a, b)
        except ZeroDivisionError:
            with pytest.raises((ZeroDivisionError, ValueError)):
                run(a, b)
            return
        # Only a whole number that 64 bits can hardly hold may be refused.
        may_overflow = isinstance(expected, int) and abs(expected) >= 2**62
        with contextlib.suppress(*[OverflowError] * may_overflow):
            assert run(a, b) == pytest.approx(expected, rel=1e-15)

    compare()


DRAWS = [
    lambda x, a, b: x.rng.random() + x.rng.random(3).sum() + x.rng.uniform(-1, 3),
    lambda x, a, b: x.rng.integers(7) + x.rng.integers(1) + x.rng.integers(-3, 2**40) / 2**40,
    lambda x, a, b: x.rng.integers(1, 3, size=(2, 2), endpoint=True)[1, 0],
    lambda x, a, b: x.rng.standard_normal() + x.rng.normal(x.values, 2)[3],
    lambda x, a, b: x.rng.beta(0.5, 0.3) + x.rng.beta(1 + x.values, 2 + x.values)[2],
    lambda x, a, b: x.rng.gamma(0.3, 2) + x.rng.gamma(shape=3) + x.rng.exponential(2),
    lambda x, a, b: x.rng.binomial(5, 0.3) + x.rng.binomial(500, 0.7) + x.rng.binomial(9, 0.9),
    lambda x, a, b: x.rng.choice(5) + x.rng.choice(x.items) + x.rng.choice(4, p=x.values / 6),
    lambda x, a, b: x.rng.permutation(5)[1] + x.rng.permutation(x.values)[2],
    lambda x, a, b: x.rng.choice(4, 3, p=x.values / 6)[2] + x.rng.choice(x.values, size=2)[1],
    lambda x, a, b: x.rng.choice(9, 4) @ x.values + x.rng.gumbel(size=2)[1],
    lambda x, a, b: x.rng.beta(0.001, 0.002) + x.rng.beta(1, 1) + x.rng.beta(1e-200, 2e-200),
    lambda x, a, b: x.rng.normal(x.grid.T[:, :1], x.values[1:3]).ravel() @ np.arange(6),
]


@pytest.mark.parametrize("function", DRAWS, ids=range(len(DRAWS)))
def test_generators_draw_what_numpy_draws(function):
    run, holder = compiled(function), Holder(function)
    expected = [function(holder, 0, 0) for _ in range(2000)]
    np.testing.assert_allclose([run() for _ in range(2000)], expected, rtol=1e-12)


def sweeps(x, a, b):
    """Draws with parameters of every size. A draw that is off moves all the later ones."""
    total = 0.0
    for _ in range(b):
        size, other = 10.0 ** x.rng.uniform(-4, 9), 10.0 ** x.rng.uniform(-4, 9)
        if a == 0:
            total += x.rng.beta(size, other) + x.rng.beta(1 / (1 + size), 1 / (1 + other))
        elif a == 1:
            total += x.rng.gamma(size, other) / size / other + x.rng.exponential(size) / size
        elif a == 2:
            chance, trials = min(1.0, size / 1e8), int(other)
            total += x.rng.binomial(trials, chance) + x.rng.binomial(trials, 1 - chance)
            total += x.rng.binomial(x.rng.integers(300), x.rng.random())
        elif a == 3:
            total += x.rng.integers(-int(size), 2 ** x.rng.integers(62), endpoint=size > 1) % 999
        else:
            total += x.rng.normal(size, other) / other + x.rng.gumbel(size, other) / other
    return total


@pytest.mark.parametrize("draws", [5000, exhaustive(1_000_000)])
@pytest.mark.parametrize("law", range(5), ids=["beta", "gamma", "binomial", "integers", "normal"])
def test_draws_keep_to_numpys_stream_over_their_whole_range(law, draws):
    assert compiled(sweeps)(law, draws) == sweeps(Holder(sweeps), law, draws)


def changes_an_operand(x, a, b):
    x.values += a
    first = (x.values / 100 + x.restart()).sum()
    return first + (np.sqrt(x.values + a) * x.bumped - x.values).sum()


def writes_beside_a_generator(x, a, b):
    row = x.row()
    row[0] = max(v + a for v in range(2))
    return x.grid[0, 0]


def writes_through_views(x, a, b):
    x.cube[0].ravel()[a % 4] += 1
    x.grid.reshape(-1)[a % 6] += 2
    x.grid.flatten()[0] = -5
    return x.cube.sum() + x.grid.sum()


def indexes_by_itself(x, a, b):
    mask = x.values > a % 3
    mask[mask[::-1]] = False
    return mask.sum()


def reads_float32(x, a, b):
    x.values[0] += x.seen[0]
    wide = x.seen * x.values[:2] + x.seen.astype(float) / a
    return x.values[0] + wide[0] + (x.seen[1] >= 0.5) + float(x.seen[0]) / 3


def annotated(number: Decimal) -> Decimal:
    return number + 1


def overlaps(x, a, b):
    grid = x.rng.random((3, 4))
    grid -= grid[0]
    grid[:, 1:] += grid[:, :-1]
    return grid[2, 3]


def grows(x, a, b):
    x.empty += [x.rng.random()]
    x.rng.shuffle(x.empty)
    return x.empty[0]


def compares_with_none(x, a, b):
    arm = x.rng.integers(2)
    result = 1 * (arm == x.nothing) + 2 * (arm != x.nothing) + (x.nothing or 4)
    x.nothing = arm if x.rng.random() < 0.5 else None
    return result


def masks_a_table(x, a, b):
    table = x.rng.random((3, 4))
    with np.errstate(divide="ignore"):
        table[table < 0.3] = np.log(table[table < 0.3].size * np.ones(1))[0]
    table[table > 0.5] += 1
    return table.sum()


def empties(x, a, b):
    x.items = [item for item in x.items if item > 0.2]
    if a % 7 == 0:
        x.items = []
    x.items.append(x.rng.random())
    return len(x.items) + x.items[-1]


NUMPY = [
    masks_a_table,
    empties,
    changes_an_operand,
    writes_beside_a_generator,
    writes_through_views,
    reads_float32,
    indexes_by_itself,
    lambda x, a, b: annotated(a) + (lambda number: number * a)(2),
    lambda x, a, b: abs(x.values - a)[[1, 3]].sum() + np.concatenate([x.values, x.grid[0]])[a % 7],
    lambda x, a, b: np.isnan(np.array([1, np.nan, 2]).max()) + np.min(x.rng.random(a)),
    lambda x, a, b: math.isclose(a, 7.0001, rel_tol=1e-4) + 2 * math.isclose(a, math.inf),
    lambda x, a, b: x.rng.random(a).sum() - np.mean(x.rng.random(a)[::2]) + np.sum(x.items),
    lambda x, a, b: x.rng.random((3, a)).sum(axis=1)[2] + x.rng.random((a, 3)).mean(0)[1],
    lambda x, a, b: x.rng.random(a + 1).std(ddof=1) + np.var(x.rng.random((2, a)), axis=-1)[1],
    lambda x, a, b: x.rng.random((2, 3, 4)).max(axis=1, keepdims=True)[1, 0, 3],
    lambda x, a, b: (x.rng.random((2, 3)) > 0.7).any(axis=0).astype(int).sum() + all([a, a - 1]),
    lambda x, a, b: np.clip(np.arange(3), 0.5, 2)[0] + np.clip(a, 0, 9) + x.values.clip(1, 2)[3],
    lambda x, a, b: np.array([0.2, a])[1] + np.array(x.items)[1] + np.zeros(2, dtype=bool).sum(),
    lambda x, a, b: np.array([v * a for v, _ in zip(x.items, x.items)]).max(),  # noqa: B905
    lambda x, a, b: min([1 / n for n in x.values]) + math.log(a, 2) + CONFIG["c"],
    overlaps,
    grows,
    compares_with_none,
]
CONFIG = {"c": 0.25}


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("function", NUMPY, ids=range(len(NUMPY)))
def test_numpy_gives_the_same_bits(function):
    run, holder = compiled(function), Holder(function)
    lengths = [*range(1, 300), 1000, 5001]
    assert [run(a) for a in lengths] == [function(holder, a, 0) for a in lengths]


CLOSURES = [
    lambda x, a, b: sum(int(v) * a for v in x.values if v != a % 4) + min(v - a for v in x.items),
    lambda x, a, b: max(i * j % 7 for i in range(a) for j in range(3)) + len(list(x.items)),
    lambda x, a, b: list(v * a for v in x.items)[1],  # noqa: C400
    lambda x, a, b: any(x.rng.random() < 0.2 for _ in range(a)) + x.rng.random(),
    lambda x, a, b: all(x.rng.random() < 0.9 for _ in range(a)) + x.rng.random(),
    lambda x, a, b: sorted(x.rng.random() for _ in range(a))[0] + math.prod(i for i in (2, a)),
    lambda x, a, b: max(range(a), key=lambda arm: arm * a % 5) + min(x.items, key=math.cos),
    lambda x, a, b: min(range(a), key=lambda arm: (arm % 3, x.rng.random())),
    lambda x, a, b: max([i for i in range(a) if i % 2 == 0], key=lambda i: x.values[i % 4]),
    lambda x, a, b: sorted(range(a), key=lambda arm: arm * a % 5)[a // 2],
    lambda x, a, b: sorted(range(a), key=lambda arm: arm * a % 5, reverse=True)[a // 2],
]


@pytest.mark.parametrize("function", CLOSURES, ids=range(len(CLOSURES)))
def test_generator_expressions_and_keys_keep_ties_and_stop_early(function):
    run, holder = compiled(function), Holder(function)
    assert [run(a) for a in range(1, 60)] == [function(holder, a, 0) for a in range(1, 60)]


@pytest.mark.filterwarnings("ignore::mmab_env.compiled.CompileWarning")
def test_a_plain_fault_has_pythons_own_traceback():
    with pytest.raises(AttributeError, match="typo") as raised:
        mm.simulate(BANDIT, agent_that(lambda self: self.typo), horizon=10, workers=1)
    assert raised.traceback[-1].name == "<lambda>"


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_choice_that_is_not_one_number(is_compiled):
    @mm.jit
    class Pair(mm.JointAgent):
        def choose(self, t):
            return 0, 1

        def learn(self, t, joint_arm, reward):
            pass

    options = {"horizon": 3, "compiled": is_compiled}
    with pytest.raises(TypeError, match=r"joint_arm_of.* returned \(0, 1\)"):
        mm.simulate(BANDIT, Pair, **options)
    with pytest.raises(ValueError, match=r"player_0.*\[0, 1\]"):
        mm.simulate(BANDIT, agent_that(lambda self: [0, 1]), **options)


def raises(x, a, b):
    if a:
        raise ValueError("its own")
    return 1 / b


@pytest.mark.parametrize("a", [0, 1])
def test_a_compiled_error_names_no_file_since_another_copy_may_have_filled_the_cache(a):
    with pytest.raises((ValueError, ZeroDivisionError), match=r"its own|in raises") as raised:
        compiled(raises)(a)
    assert ".py" not in str(raised.value)
    assert raised.traceback[-1].name == "run"


class Costly(Table):
    def pay(self, copy, joint, noise, at, signals, seen):
        return super().pay(copy, joint, noise, at, signals, seen) + 1


class WithCosts(mm.Bernoulli):
    @staticmethod
    def model(instances, rules, copies):
        return Costly(Stack.of(instances), rules, copies)


def test_a_model_that_overrides_pay_is_not_skipped():
    bandit = WithCosts([[0.5, 0.5], [0.5, 0.5]])
    assert mm.simulate(bandit, MUCB, horizon=600).final_regret == 600
    assert_compiles_alike(bandit, MUCB, horizon=600)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="has lazy imports")
def test_lazy_imports(tmp_path):
    (tmp_path / "tuning.py").write_text("EXPLORE = 500\ndef twice(x):\n    return 2 * x")
    script = """
lazy import math, tuning
lazy from tuning import EXPLORE, twice
from mmab_env.compiled.machine import machine_for

def entry():
    return twice(EXPLORE) + tuning.EXPLORE + math.floor(1.5)

assert machine_for(entry).run() == 1501
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_an_index_past_the_end_late_in_a_run():
    agent = agent_that(lambda self: int(self.table[self.t // 1000]), table=np.zeros(2))
    with pytest.raises(IndexError):
        mm.simulate(BANDIT, agent, horizon=3000)
    with pytest.raises(IndexError):
        check_agent(agent, "symmetric")


class TwoFaced(Primitive):
    """Stands for a fault of the compiler."""

    function = staticmethod(lambda number: int(number >= 0))

    def __call__(self, number):
        return 0


two_faced = TwoFaced()


def test_a_difference_names_the_round_and_the_player():
    early = agent_that(lambda self: two_faced(self.t * self.player - 41))
    for _ in range(2):
        with pytest.warns(CompileWarning, match="round 42, player_1 plays arm 0 interpreted"):
            assert mm.simulate(BANDIT, early, horizon=100).pulls[0, 0, 0] == 100
    with pytest.raises(ConformanceError, match="round 3001, player_0"):
        check_agent(agent_that(lambda self: two_faced(self.t - 3000)), "symmetric")


def test_a_recorder_that_differs_is_interpreted():
    @mm.jit
    class Differs(mm.Recorder):
        def record(self, t, actions, rewards, gap):
            pass

        def value(self):
            return two_faced(1)

    with pytest.warns(CompileWarning, match="gives 1.0 compiled and 0.0 interpreted") as caught:
        result = mm.simulate(BANDIT, MUCB, horizon=9, runs=40, record=[Differs], workers=1)
    assert len(caught) == 1
    assert not result.metrics["Differs"].any()


def test_a_difference_in_the_last_bit_is_let_pass():
    def act(self):
        return int(self.share + 1e-16 * two_faced(0) > 0.1 * 3)

    # Interpreted it plays arm 0, and compiled arm 1.
    result = mm.simulate(BANDIT, agent_that(act, share=0.1 * 3, __init__=init), horizon=9)
    assert result.pulls.tolist() == [[[0, 0], [0, 9]]]


def init(self, rules, player, seed, shared=None):
    mm.Agent.__init__(self, rules, player, seed)
    self.share, self.board = 0.1 * 3, np.zeros(2) if shared is None else shared
    self.integers, self.floats = [0], [0.0]


def writes_late(self):
    self.board[0] += self.t == 500
    return 0


def draws_late(self):
    return self.board.integers(2) if self.t > 500 else 0


@pytest.mark.parametrize("runs", [1, 5])
@pytest.mark.parametrize(
    ("act", "make"), [(writes_late, np.zeros), (draws_late, np.random.default_rng)]
)
def test_a_change_to_what_all_teams_share_is_refused(act, make, runs):
    agent = agent_that(act, __init__=init)
    mm.simulate(BANDIT, lambda *given: agent(*given, shared=make(2)), horizon=600, runs=runs)
    # A generator is noticed before the runs, and a change to an array only after one.
    noticed = pytest.raises(CompileError) if make is np.zeros else pytest.warns(CompileWarning)
    with noticed as caught:
        mm.simulate(BANDIT, partial(agent, shared=make(2)), horizon=600, runs=runs)
    assert "all runs share" in str(caught.value if make is np.zeros else caught[0].message)


def test_what_all_teams_share_may_be_read():
    agent = agent_that(lambda self: int(self.board[self.player]), __init__=init)
    result = mm.simulate(BANDIT, partial(agent, shared=np.array([1.0, 0])), horizon=9, runs=3)
    assert result.pulls.tolist() == [[[0, 0], [9, 0]]] * 3


def test_a_closure_over_the_agent_is_refused():
    def with_closure(self, *given):
        init(self, *given)
        self.exploring = lambda: self.t < 500

    agent = agent_that(lambda self: int(self.exploring()), __init__=with_closure)
    with pytest.warns(CompileWarning, match="closure over self"):
        mm.simulate(BANDIT, agent, horizon=10)


@pytest.mark.filterwarnings("ignore:Mine runs as Python, since building it changes")
def test_a_constant_that_each_constructor_sets():
    @mm.jit
    class Mine(agent_that(None)):
        pick = 0

        def __init__(self, rules, player, seed):
            super().__init__(rules, player, seed)
            Mine.pick = seed % 2

        def act(self):
            return Mine.pick

    run = partial(mm.simulate, BANDIT, Mine, horizon=5, runs=8)
    assert len(set(run().final_regret)) == 2
    np.testing.assert_array_equal(run().pulls, run(compiled=False).pulls)


def test_a_large_global_array_counts_by_its_contents(monkeypatch):
    agent = agent_that(lambda self: LARGE[0])
    assert mm.simulate(BANDIT, agent, horizon=3).pulls[0, 0, 0] == 3
    LARGE[:] = 1
    assert mm.simulate(BANDIT, agent, horizon=3).pulls[0, 1, 1] == 3
    monkeypatch.setitem(globals(), "LARGE", np.zeros_like(LARGE))
    assert mm.simulate(BANDIT, agent, horizon=3).pulls[0, 0, 0] == 3


LARGE = np.zeros(200_000, int)
