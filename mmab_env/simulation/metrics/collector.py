"""Gathers all that a simulation keeps of some consecutive runs, however they are played."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...bandits import Bandit
from ...bandits.stack import Stack
from ...core.checks import Floats
from ..job import Job
from ..result import Columns, Counts, fingerprint, fingerprints_of
from .log import Block, arms_in

_WORST_RANK = 127


class Collector:
    """`instances` has one bandit for each run, or one for all."""

    def __init__(self, job: Job, instances: Sequence[Bandit], runs: int) -> None:
        self.job, self.instances, self.runs = job, Stack.of(instances), runs
        self.readers = [one.reader(job.rules, job.rounds, instances, runs) for one in job.record]

    def read(self, block: Block) -> None:
        for reader in self.readers:
            reader.read(block)

    def columns(self, regret: Floats, pulls: Counts, joints: Counts, gaps: Floats) -> Columns:
        """Return the runs' arrays, given the last round's `joints` and `gaps`."""
        instances, first = self.instances, self.instances[0]
        columns: Columns = {
            "regret": regret,
            "pulls": pulls.reshape(self.runs, *first.pulls_shape),
            "last_arms": arms_in(joints.reshape(self.runs, -1), self.job.rules),
            "ends_optimal": gaps == 0,
            "fingerprints": np.array(
                fingerprints_of(instances) if len(instances) > 1 else [fingerprint(first)]
            ),
        }
        if self.job.ranks and first.has_optimum:
            ranks = ranks_of_each(instances) if len(instances) > 1 else ranks_of(first)
            columns["ranks"] = ranks.reshape(-1, *first.pulls_shape)
        for reader in self.readers:
            columns |= reader.columns()
        return columns


def ranks_of_each(instances: Stack) -> NDArray[np.int8]:
    """Return `Result.ranks`, with a row for each instance."""
    if instances[0].by_player:
        return np.array([~bandit.best_parts() for bandit in instances], np.int8)
    least = gaps = instances.gaps()
    if gaps.shape[1] > _WORST_RANK:
        least = np.partition(gaps, _WORST_RANK)[:, :_WORST_RANK]
    return np.array(list(map(np.ndarray.searchsorted, np.sort(least), gaps, strict=True)), np.int8)


# Every batch of runs on a fixed bandit asks, and its table may be large.
@functools.lru_cache(maxsize=1)
def ranks_of(bandit: Bandit) -> NDArray[np.int8]:
    """Return one instance's `Result.ranks`."""
    return ranks_of_each(Stack([bandit])).reshape(bandit.pulls_shape)
