"""What is not on the list runs as Python, with one warning that names every line in the way."""

import enum
import inspect
import math
import random
import re
import statistics

import numba
import numpy as np
import pytest
from catalogue import assert_same
from compiling import BANDIT, agent_that, compiled

import mmab_env as mm
from mmab_env.compiled import CompileError, CompileWarning
from mmab_env.testing import check_agent

GLOBAL_RNG = np.random.default_rng(0)
doubled = numba.njit(lambda number: 2 * number)


class Phase(enum.Enum):
    FIRST = 1


def applied(function, values):
    return function(values)


def cuts_down(x, a, b):
    values = [0, 0]
    values[1] = 0.5  # here
    return values[1]


def counts_numpy_bools(x, a, b):
    found = False
    for entry in x.values:
        found += entry > 0  # here
    return found


def takes_other_items(x, a, b):
    x.items = x.empty  # here
    return x.items[0]


def recursive(x, a, b):
    return x.function(x, a - 1, b) if a else 0  # here


def writes_through_ravel(x, a, b):
    x.cube[0, :, :].ravel()[a] += 1  # here
    return 0


def keeps_a_float32(x, a, b):
    x.kept = x.seen[0]  # here
    return 0


def sometimes_a_float32(x, a, b):
    total = x.seen[0] if a else 0.1  # here
    return total * 3


def starts_again(x, a, b):
    x.__init__(None)  # here
    return 0


def counts_inside(x, a, b):
    def bump():
        nonlocal a
        a += 1  # here
        return a

    return a + bump()


def returns_either(x, a, b):
    if a:
        return x.seen[0]
    return 0.5  # here


def catches(x, a, b):
    try:
        return 1 / a
    except ZeroDivisionError:  # here
        return 0


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x, a, b: sum(x.items), "adds floats in two ways"),
        (lambda x, a, b: sum(v / 10 for v in range(a)), "adds floats in two ways"),
        (lambda x, a, b: x.narrow - 0.0001, "narrow, which holds a float32"),
        (lambda x, a, b: x.seen[0] - 0.0001, "convert it with float"),
        (lambda x, a, b: (x.seen > 0.1).sum(), "convert it with float"),
        (lambda x, a, b: x.seen.sum(), "convert it with float"),
        (lambda x, a, b: x.small[0] + x.small[1], "uint8"),
        (lambda x, a, b: np.zeros(2, np.int32)[0], "np.int32"),
        (lambda x, a, b: x.text == "upper", "text, which holds a str"),
        (lambda x, a, b: a == Phase.FIRST, "Phase"),
        (lambda x, a, b: x.rng.poisson(10), "poisson"),
        (lambda x, a, b: x.rng.choice(9, 4, replace=False)[0], "replace"),
        (lambda x, a, b: x.rng.dirichlet([1, 1])[0], "dirichlet"),
        (lambda x, a, b: random.randrange(2), "global random generator"),
        (lambda x, a, b: np.random.default_rng(a).random(), "make a generator"),
        (lambda x, a, b: GLOBAL_RNG.random(), "global random generator"),
        (lambda x, a, b: next(v for v in (0, 0)), "next"),
        (lambda x, a, b: np.einsum("i->", x.values), "np.einsum"),
        (lambda x, a, b: statistics.fmean(x.items), "statistics.fmean"),
        (lambda x, a, b: doubled(a), "doubled"),
        (lambda x, a, b: np.argsort(x.values)[0], "stable"),
        (lambda x, a, b: hasattr(x, "late"), "hasattr"),
        (lambda x, a, b: x.values.flat[a], "flat"),
        (lambda x, a, b: x.grid.T.reshape(6)[a], "reshape"),
        (lambda x, a, b: ((x.values > 0) + (x.values > 1))[0], "two bools"),
        (lambda x, a, b: ~(a > 0), "Write `not`"),
        (lambda x, a, b: round(a / 4, 1), "round"),
        (lambda x, a, b: len(range(a / 2)), r"range\(float"),
        (lambda x, a, b: np.sqrt(x.values, x.values)[0], "np.sqrt"),
        (lambda x, a, b: x.values.sum(dtype=int), "dtype="),
        (lambda x, a, b: (np.arange(2) ** a)[0], r"array of int \*\* int"),
        (lambda x, a, b: np.exp(x.values > 1)[0], r"np.exp\(1-D array of bool"),
        (lambda x, a, b: a is b, "int is int"),
        (lambda x, a, b: len({a, b}), "a set"),
        (lambda x, a, b: abs(1j * a), "complex"),
        (lambda x, a, b: applied(np.sum, x.seen), "library function"),
        (counts_numpy_bools, "two bools"),
        (takes_other_items, "other items"),
        (cuts_down, "start it from 0.0"),
        (recursive, "recurse"),
        (writes_through_ravel, "flatten"),
        (keeps_a_float32, "float32"),
        (sometimes_a_float32, "float32"),
        (starts_again, "__init__"),
        (counts_inside, "nonlocal"),
        (returns_either, "float32"),
        (catches, "except"),
    ],
)
def test_a_construct_is_named_with_its_line(function, reason):
    with pytest.raises(CompileError) as raised:
        compiled(function)
    lines, first = inspect.getsourcelines(function)
    line = first + next((at for at, text in enumerate(lines) if "# here" in text), 0)
    place = re.escape(f'File "{__file__}", line {line}, in {function.__name__}')
    assert re.search(f"{place}\n.*\n.*{reason}", str(raised.value)), str(raised.value)


def spread(values):
    low = np.percentile(values, 10)  # in the way
    return values.max() - low


@mm.jit
class Troubled(mm.JointAgent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.counts, self.totals, self.recent = {}, np.zeros(rules.joint_arms), [0.0]

    def choose(self, t):
        seen = self.counts.get(t % 4, 0)  # in the way
        level = math.sqrt(t) + self.bonus(seen)
        self.width = spread(self.totals)
        if t < 0:
            print(f"{level:.2f}")  # in the way
        return int(level + self.width) % 4

    def bonus(self, seen):
        scaled = np.full(2, seen) / 3
        return scaled.trace() if seen < 0 else math.cbrt(seen)  # in the way

    def learn(self, t, joint_arm, reward):
        self.totals[joint_arm] += reward + self.width
        self.counts[joint_arm] = t  # in the way
        self.recent.append(reward)
        self.totals[0] += sum(self.recent)  # in the way
        self.totals[1] += round(reward, 2)  # in the way

    def never_called(self):
        return {name: str(value) for name, value in vars(self).items()}


def test_one_warning_names_every_line_and_the_numbers_are_pythons(monkeypatch):
    options = {"horizon": 30, "runs": 5, "workers": 1}
    with pytest.warns(CompileWarning) as caught:
        result = mm.simulate(BANDIT, Troubled, **options)
    assert_same(result, mm.simulate(BANDIT, Troubled, compiled=False, **options))
    (message,) = (str(warning.message) for warning in caught)
    source = inspect.getsource(inspect.getmodule(spread)).splitlines()
    marked = {at: x.strip() for at, x in enumerate(source, 1) if x.endswith("# in the " + "way")}
    named = re.findall(rf'File "{re.escape(__file__)}", line (\d+), in \w+\n +(.*)', message)
    assert {int(line): text for line, text in named} == marked, message
    assert message.startswith("Troubled runs as Python, since these 7 lines")

    # It is not tried again, and `check_agent` says the same.
    monkeypatch.setattr("mmab_env.compiled.backend.program.build", None)
    monkeypatch.setattr("mmab_env.testing.agents._COMPARED_ROUNDS", 20)
    with pytest.warns(CompileWarning, match=re.escape(message)):
        check_agent(Troubled, "action_asymmetry", bandit=BANDIT, horizon=20)


def test_a_class_without_checks_is_held_to_the_list():
    agent = mm.jit(agent_that(lambda self: int(sum([0.1, 0.2 * self.t])) % 2), checks=False)
    with pytest.warns(CompileWarning, match="adds floats in two ways"):
        mm.simulate(BANDIT, agent, horizon=3)


def test_a_method_cannot_be_left_to_python():
    @mm.python
    def decide(self) -> int:
        return 1

    with pytest.warns(CompileWarning, match="cannot pass self"):
        assert mm.simulate(BANDIT, agent_that(decide), horizon=3).pulls[0, 1, 1] == 3
