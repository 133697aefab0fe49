"""The public parts, against SciPy, in plain Python and inside a compiled learner."""

import functools
import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import integrate, optimize, special, stats
from scipy_bounds import kl, root

import mmab_agents
import mmab_env as mm
from mmab_agents import tools
from mmab_agents.tools import best_assignment

BUDGETS = st.floats(-11, 2).map(lambda exponent: 10**exponent)
SHAPES = st.tuples(st.integers(0, 6), st.integers(0, 3)).map(lambda x: (x[0], sum(x)))
TABLES = arrays(float, SHAPES, elements=st.floats(-1e6, 1e6) | st.integers(0, 2))


@given(st.floats(0, 1), st.floats(0, 1, allow_subnormal=False))
def test_the_bernoulli_divergence(p, q):
    assert tools.bernoulli_kl(p, q) == pytest.approx(kl(p, q))


@given(st.floats(0, 1), BUDGETS)
@example(0.3, math.inf)
@example(1e-90, 1e308)
@example(1 - 1e-16, 1e308)
def test_the_bernoulli_bounds(p, budget):
    lower, upper = tools.bernoulli_kl_lower(p, budget), tools.bernoulli_kl_upper(p, budget)
    assert 0 <= lower <= p <= upper <= 1
    assert lower == pytest.approx(root(p, budget, 1e-15), abs=1e-9)
    assert upper == pytest.approx(root(p, budget, 1 - 1e-15), abs=1e-9)


@pytest.mark.parametrize(("mean", "other", "variance"), [(0, 1, 1), (-3.5, 2, 9), (0.4, 0.3, 0.04)])
def test_the_gaussian_divergence_and_its_bounds(mean, other, variance):
    one, two = (stats.norm(x, math.sqrt(variance)) for x in (mean, other))
    exact, _ = integrate.quad(
        lambda x: special.rel_entr(one.pdf(x), two.pdf(x)), *one.interval(1 - 1e-14)
    )
    assert tools.gaussian_kl(mean, other, variance) == pytest.approx(exact)
    distance = abs(mean - other)
    assert tools.gaussian_kl_upper(mean, exact, variance) == pytest.approx(mean + distance)
    assert tools.gaussian_kl_lower(mean, exact, variance) == pytest.approx(mean - distance)


@given(TABLES)
def test_the_best_assignment(values):
    chosen = best_assignment(values)
    best = values[optimize.linear_sum_assignment(values, maximize=True)].sum()
    assert len(set(chosen.tolist())) == len(values)
    assert values[np.arange(len(values)), chosen].sum() == pytest.approx(best, abs=1e-7)


def test_an_assignment_takes_lists_and_narrow_integers():
    values = [[200, 190, 0], [195, 10, 0]]
    assert best_assignment(values).tolist() == [1, 0]
    assert best_assignment(np.array(values, np.uint8)).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("bernoulli_kl", (math.nan, 0.5), "p must be"),
        ("bernoulli_kl", (0.5, 1.01), "q must be"),
        ("bernoulli_kl", (0.5, math.nan), "q must be"),
        ("bernoulli_kl_upper", (-0.1, 1), "p must be"),
        ("bernoulli_kl_upper", (0.5, math.nan), "budget must be"),
        ("bernoulli_kl_lower", (2, 1), "p must be"),
        ("bernoulli_kl_lower", (0.5, -1), "budget must be"),
        ("gaussian_kl", (0, math.inf, 1), "mean must be"),
        ("gaussian_kl", (0, 1, 0), "variance must be"),
        ("gaussian_kl_upper", (math.nan, 1, 1), "mean must be"),
        ("gaussian_kl_lower", (0, -1, 1), "budget must be"),
        ("gaussian_kl_lower", (0, 1, math.nan), "variance must be"),
        ("best_assignment", ([1, 2],), "a row for each player"),
        ("best_assignment", ([[1], [2]],), "more players"),
        ("best_assignment", ([[1, math.nan]],), "must be finite"),
        ("best_assignment", ([[1, math.inf]],), "must be finite"),
    ],
)
def test_bad_input_is_named(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(tools, name)(*arguments)


def test_the_parts_are_not_listed_as_learners():
    assert not {"tools", *tools.__all__} & set(mmab_agents.__all__)


@mm.jit
class Examinee(mm.JointAgent):
    """Answers one case in each round, and plays arm 1 if its answers are the expected ones."""

    def __init__(self, rules, player, seed=0, *, cases, tables, expected, assignments):
        super().__init__(rules, player, seed)
        self.cases, self.tables = cases, tables
        self.expected, self.assignments = expected, assignments

    def choose(self, t):
        p, q, budget = self.cases[t - 1, 0], self.cases[t - 1, 1], self.cases[t - 1, 2]
        answers = [
            tools.bernoulli_kl(p, q),
            tools.bernoulli_kl_lower(p, budget),
            tools.bernoulli_kl_upper(p, budget),
            tools.gaussian_kl(p, q, 2),
            tools.gaussian_kl_lower(p, budget, 2),
            tools.gaussian_kl_upper(p, budget, 2),
        ]
        for place in range(len(answers)):
            if not abs(answers[place] - self.expected[t - 1, place]) < 1e-9:
                return 0
        chosen = best_assignment(self.tables[t - 1])
        for player in range(len(chosen)):
            if chosen[player] != self.assignments[t - 1, player]:
                return 0
        return 1

    def learn(self, t, joint_arm, reward):
        pass


@pytest.fixture
def exam():
    rng = np.random.default_rng(0)
    cases, tables = rng.random((500, 3)), rng.normal(size=(500, 4, 6))
    cases[:20, 0] = cases[:20, 0].round()
    expected = [
        [
            kl(p, q),
            root(p, x, 1e-15),
            root(p, x, 1 - 1e-15),
            (p - q) ** 2 / 4,
            p - 2 * x**0.5,
            p + 2 * x**0.5,
        ]
        for p, q, x in cases
    ]
    assignments = [optimize.linear_sum_assignment(x, maximize=True)[1] for x in tables]
    return {
        "cases": cases,
        "tables": tables,
        "expected": np.array(expected),
        "assignments": np.array(assignments),
    }


def right_answers(exam):
    learner = functools.partial(Examinee, **exam)
    return mm.simulate(mm.Bernoulli([0, 1]), learner, horizon=500).pulls[0, 1]


# A warning would mean that the learner was interpreted after all.
@pytest.mark.filterwarnings("error")
def test_a_compiled_learner_gets_scipys_answers(exam):
    assert right_answers(exam) == 500
    exam["expected"][400, 2] += 1e-6
    assert right_answers(exam) == 499


@pytest.mark.parametrize(
    ("array", "place", "value", "message"),
    [
        ("cases", (450, 0), math.nan, "p must be"),
        ("cases", (450, 2), -1.0, "budget must be"),
        ("tables", (450, 3, 5), math.inf, "must be finite"),
    ],
)
def test_a_compiled_learner_is_told_of_bad_input(exam, array, place, value, message):
    exam[array][place] = value
    with pytest.raises(ValueError, match=message):
        right_answers(exam)
