"""How a family describes its rewards to the `Table` model."""

from typing import Any, NamedTuple

import numpy as np

from ..core.checks import Floats


class Law(NamedTuple):
    """Every joint arm's reward law as flat tables, in one of two forms.

    With `outcomes == 0`, a reward is `values[arm] + weights[arm] * noise`.

    Otherwise each arm has `outcomes` values and `rows` rows of cumulative probabilities in
    `weights`, and the noise is uniform. An i.i.d. arm has one row. A chain has row 0 for its
    starting state and row s + 1 for leaving state s.
    """

    values: Any
    weights: Any
    outcomes: int = 0
    rows: int = 1


def table_law(values: Floats, rows: Floats) -> Law:
    """Build a law from `values[..., outcome]` and probabilities `rows[..., row, outcome]`."""
    thresholds = np.cumsum(rows, axis=-1)
    # Rounding must never let a draw run past the last possible outcome.
    thresholds[thresholds >= thresholds[..., -1:]] = np.inf
    return Law(values.flatten(), thresholds.ravel(), rows.shape[-1], rows.shape[-2])
