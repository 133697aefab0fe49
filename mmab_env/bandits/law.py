"""The reward logic. Environments interpret it, and the compiled loops inline it."""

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


def draw_reward(
    law: tuple[Any, Any, int, int], arm: int, noise: float, chains: Any, chain: int
) -> Any:
    """Return the reward of joint `arm`. A Markov arm also moves `chains[chain]`, its row."""
    values, weights, outcomes, rows = law
    if outcomes == 0:
        return values[arm] + weights[arm] * noise
    start = (arm if rows == 1 else arm * rows + chains[chain]) * outcomes
    # The first comparison is arithmetic so that two-valued arms cost no mispredicted branch.
    place = start + (noise >= weights[start])
    while noise >= weights[place]:
        place += 1
    if rows == 1:
        return values[place]
    chains[chain] = place - start + 1
    return values[arm * outcomes + place - start]
