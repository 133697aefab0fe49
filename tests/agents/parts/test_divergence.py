"""The KL bounds, against SciPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy_bounds import kl, root

from mmab_agents.parts.divergence import bernoulli_kl, bernoulli_lower, bernoulli_upper


def assert_bounds_match(p, budget):
    assert bernoulli_upper(p, budget) == pytest.approx(root(p, budget, 1 - 1e-15), abs=1e-9)
    assert bernoulli_lower(p, budget) == pytest.approx(root(p, budget, 1e-15), abs=1e-9)


@pytest.mark.parametrize("p", [0, 1e-12, 1e-6, 0.001, 0.3, 0.5, 0.97, 1 - 1e-6, 1 - 1e-12, 1])
def test_kl_bounds_on_a_grid(p):
    for budget in np.geomspace(1e-12, 1e3, 61).tolist():
        assert_bounds_match(p, budget)
    assert bernoulli_upper(p, 0) == p


@settings(max_examples=300)
@given(st.floats(0, 1), st.floats(-11, 2))
def test_kl_bounds_anywhere(p, exponent):
    assert_bounds_match(p, 10**exponent)


@given(st.integers(0, 50), st.integers(0, 50))
def test_the_divergence(p, q):
    assert bernoulli_kl(p / 50, q / 50) == pytest.approx(kl(p / 50, q / 50))
