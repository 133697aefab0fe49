"""The seeds of a simulation's runs, with which one of them can be replayed by hand."""

from contextlib import AbstractContextManager

import numpy as np

from .core.seeding import NOISE, SHARED, STEP, Words, checked_seed, mix, stream_keys
from .snapshots import global_generators, text_digest


def run_seeds(seed: int, runs: range) -> tuple[Words, Words]:
    """Return the seeds of a simulation's runs, with which one can be played again by hand.

    A run's two seeds differ, so that a learner cannot rebuild the bandit from its own. Team seeds
    fit in 32 bits, which every library accepts. Neither kind repeats within 2³² runs.

    Args:
        seed: The seed that `simulate` was given.
        runs: The numbers of the runs, such as `range(10)`.

    Returns:
        Two arrays with an entry for each run. The first holds the seeds for `env.reset`, and the
        second those for the players' agents.
    """
    numbers = np.arange(runs.start, runs.stop, runs.step, dtype=np.uint64)
    environment_key, team_key = stream_keys(checked_seed(seed), [NOISE, SHARED])
    offsets = STEP * numbers
    return mix(environment_key + offsets), (team_key + offsets) & np.uint64(2**32 - 1)


def seeded_run(seed: int, run: int) -> AbstractContextManager[None]:
    """Seed the global generators as `simulate` does for one run, and restore them afterwards."""
    return global_generators.seeded(int(text_digest(int(seed), int(run)), 16) % 2**32)
