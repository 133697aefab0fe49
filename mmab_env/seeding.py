"""The seeds of a simulation's runs, with which one of them can be replayed by hand."""

import numpy as np

from .core.seeding import NOISE, SHARED, STEP, Words, checked_seed, mix, stream_keys


def run_seeds(seed: int, runs: range) -> tuple[Words, Words]:
    """Return the environment's seed and the team's seed for each of a simulation's `runs`.

    The two differ, so that a learner cannot rebuild the instance from its own seed. Team seeds
    fit in 32 bits, which every library accepts. Neither repeats within 2**32 runs.
    """
    numbers = np.arange(runs.start, runs.stop, runs.step, dtype=np.uint64)
    environment_key, team_key = stream_keys(checked_seed(seed), [NOISE, SHARED])
    offsets = STEP * numbers
    return mix(environment_key + offsets), (team_key + offsets) & np.uint64(2**32 - 1)
