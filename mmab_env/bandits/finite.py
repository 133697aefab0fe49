"""I.i.d. rewards with finitely many values."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.checks import Floats
from .base import Bandit
from .law import Law, table_law
from .tables import distributions, read_tables, require_probabilities


class Bernoulli(Bandit):
    """Rewards of 1 with probability `means`, and 0 otherwise."""

    def __init__(
        self, means: ArrayLike, *, reward_range: tuple[float, float] | None = None
    ) -> None:
        (means,) = read_tables(means=means)
        require_probabilities("means", means)
        values, thresholds = np.zeros((2, 2 * means.size))
        values[1::2] = 1
        thresholds[::2], thresholds[1::2] = 1 - means.ravel(), np.inf
        super().__init__(
            means,
            Law(values, thresholds, outcomes=2),
            support=(0, 1),
            noise_scale=0.5,
            reward_range=reward_range,
            reward_values=(0.0, 1.0),
        )


class Categorical(Bandit):
    """Joint arm `a` pays `values[a][i]` with probability `probabilities[a][i]`.

    Both have one axis per player and a last axis over the outcomes, and they broadcast.
    """

    values: Floats
    probabilities: Floats

    def __init__(
        self,
        values: ArrayLike,
        probabilities: ArrayLike,
        *,
        reward_range: tuple[float, float] | None = None,
    ) -> None:
        values, probabilities = read_tables(1, values=values, probabilities=probabilities)
        probabilities = distributions("probabilities", probabilities)
        super().__init__(
            expected_values(values, probabilities),
            table_law(values, probabilities[..., None, :]),
            reward_range=reward_range,
            values=values,
            probabilities=probabilities,
            **declaration(values),
        )


def expected_values(values: Floats, probabilities: Floats) -> Floats:
    # The clip undoes rounding, which could push a mean of 1 out of [0, 1].
    means: Floats = np.clip((values * probabilities).sum(-1), values.min(-1), values.max(-1))
    return means


def declaration(values: Floats) -> dict[str, Any]:
    """Return what a table of possible rewards declares, whatever their probabilities are."""
    least, greatest = float(values.min()), float(values.max())
    two_valued = least < greatest and ((values == least) | (values == greatest)).all()
    return {
        "support": (least, greatest),
        "noise_scale": np.ptp(values, axis=-1).max() / 2,
        "reward_values": (least, greatest) if two_valued else None,
    }
