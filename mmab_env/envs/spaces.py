"""The bounds of an observation's reward entry."""

import numpy as np

from ..bandits import Bandit, Problem
from ..bandits.source import seeded_instance
from ..core.origins import is_built_in

# Gaussian noise passes this many standard deviations twice in 10^9 draws.
_TAIL = 6


def reward_bounds(problem: Problem, sample: Bandit) -> tuple[float, float]:
    """Return the interval that an observation's reward entry is clipped to.

    It holds 0, which the first observation shows. A space cannot change at a reset, so where
    the declared range may differ between instances, it spans several and adds a margin.
    """
    bandits = [sample]
    if callable(problem) and sample.reward_range != (0, 1):
        bandits = [seeded_instance(problem, seed, sample.arms) for seed in range(16)]
    bounds = np.array([_own_bounds(bandit) for bandit in bandits])
    low, high = bounds.min(), bounds.max()
    margin = (high - low) / 2 if np.ptp(bounds, axis=0).any() else 0
    if len(bandits) == 1 and callable(problem) and not is_built_in(problem):
        # This sample's means may lie in [0, 1] by chance.
        margin = 0 if sample.law.outcomes else 1
    return float(low - margin), float(high + margin)


def require_observable(bandit: Bandit, bounds: tuple[float, float]) -> None:
    """Refuse a fresh instance whose means the observation space would clip."""
    low, high = bandit.reward_range
    if bounds[0] <= low and high <= bounds[1]:
        return
    if bandit.means.min() < bounds[0] or bandit.means.max() > bounds[1]:
        raise ValueError(
            f"the bandit function gave means outside the observation bounds {bounds}: "
            "give all its instances the same reward_range"
        )


def _own_bounds(bandit: Bandit) -> tuple[float, float]:
    """Use what is declared and nothing else, because players can read the space."""
    rules = bandit.rules("symmetric", 1)
    low, high = rules.reward_range
    if rules.bounded:
        return min(low, 0), max(high, 0)
    if bandit.law.outcomes:
        return min(low, bandit.support[0], 0), max(high, bandit.support[1], 0)
    margin = _TAIL * rules.noise_scale
    return min(low - margin, 0), max(high + margin, 0)
