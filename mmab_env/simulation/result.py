"""What a simulation returns."""

import contextlib
import functools
import pickle
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit, Problem
from ..bandits.source import seeded_instance
from ..bandits.stack import Stack
from ..core.checks import Floats, whole_number
from ..seeding import run_seeds, seeded_run
from ..snapshots import dumps

Counts = NDArray[np.int64]
# A result's arrays by name, each with a row per run, or with one row that holds for all.
Columns = dict[str, NDArray[Any]]
# Some consecutive runs, and their arrays.
Part = tuple[range, Columns]

METRIC = "metrics/"
_ARRAYS = ("regret", "pulls", "ranks", "last_arms", "ends_optimal", "fingerprints")


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome of a simulation. All arrays but `rounds` have a first axis over the runs.

    Results that a study stored in its first format have None for what that did not keep.

    Attributes:
        rounds: The checkpoints, which are the rounds at which regret was recorded. The last is
            the horizon.
        regret: `regret[run, i]` is the regret after `rounds[i]` rounds. It sums the best mean minus
            the mean of each joint arm played, so the rewards' noise is not part of it.
        pulls: `pulls[run]` counts the plays of each joint arm, with one axis per player.
        metrics: What `record` asked for, by name. Each is indexed like `regret`, and then by
            player if each player has its own.
        by_player: Whether `pulls[run]` is indexed by player and arm instead, as it is for
            `Factored` and `Collision` bandits.
        ranks: In a study's result, how many joint arms are better than each entry of `pulls`, up
            to 127. With `by_player`, it is 0 for a part of a best joint arm and otherwise 1.
        last_arms: `last_arms[run]` holds each player's arm in the last round.
        ends_optimal: Whether those arms were a best joint arm.
        fingerprints: A checksum of each run's means, with which `instance` checks its bandit.
        instances: The function with which `instance` draws a run's bandit again.
    """

    rounds: Counts
    regret: Floats
    pulls: Counts
    metrics: Mapping[str, Floats] = field(default_factory=dict)
    by_player: bool = False
    ranks: NDArray[np.int8] | None = None
    last_arms: Counts | None = None
    ends_optimal: NDArray[np.bool_] | None = None
    fingerprints: Counts | None = None
    instances: Callable[[int], Bandit] | None = None

    @classmethod
    def of(cls, rounds: Counts, columns: Columns, **others: Any) -> Result:
        """Return the result that has these arrays. It is the reverse of `columns`."""
        metrics = {x.removeprefix(METRIC): columns[x] for x in columns if x.startswith(METRIC)}
        arrays = {name: columns[name] for name in _ARRAYS if name in columns}
        return cls(rounds, metrics=metrics, **arrays, **others)  # type: ignore[arg-type]

    def columns(self) -> Columns:
        arrays = {name: x for name in _ARRAYS if (x := getattr(self, name)) is not None}
        return arrays | {METRIC + name: curve for name, curve in self.metrics.items()}

    @property
    def final_regret(self) -> Floats:
        """Each run's regret at the horizon."""
        return self.regret[:, -1]

    def instance(self, run: int) -> Bandit:
        """Return the bandit of the run in this row, counted from 0. A random one is drawn again."""
        run = whole_number("run", run, 0, len(self.regret) - 1)
        if self.instances is None:
            raise ValueError("this result does not know its problem")
        bandit = self.instances(run)
        if self.fingerprints is not None and fingerprint(bandit) != self.fingerprints[run]:
            raise ValueError(f"the problem no longer gives the instance that run {run} played")
        return bandit

    def __repr__(self) -> str:
        return (
            f"<Result: runs={len(self.regret):,}, horizon={self.rounds[-1]:,}, "
            f"mean regret {self.final_regret.mean():,.2f}>"
        )


def run_bytes(curves: int, checkpoints: int, players: int, pulls: int, *, ranks: bool) -> int:
    """Return the size of one run's arrays in a `Result`.

    Args:
        curves: The numbers that are kept at each checkpoint, regret among them.
        pulls: The entries of one run's `pulls`.
        ranks: Whether it has `ranks`, as a study's result does.
    """
    return 8 * (curves * checkpoints + players + 2) + (8 + ranks) * pulls


def joined(parts: Sequence[Part]) -> Part:
    """Return consecutive parts as one, where every array has a row for each run."""
    columns = {name: np.concatenate([one[name] for _, one in parts]) for name in parts[0][1]}
    return range(parts[0][0].start, parts[-1][0].stop), columns


def same_runs(one: Columns, other: Columns) -> bool:
    """Return whether the two agree, in the arrays and the leading runs that both have."""
    return all(
        np.array_equal(
            one[name].ravel()[: other[name].size], other[name].ravel()[: one[name].size], True
        )
        for name in one.keys() & other.keys()
    )


def fingerprints_of(instances: Stack) -> list[int]:
    """Return a checksum of each instance's model and means."""
    start = zlib.crc32(repr((instances[0].arms, instances[0].outline)).encode())
    return [zlib.crc32(means, start) for means in instances.numbers()]


# Every batch of runs on a fixed bandit asks, and its table may be large.
@functools.lru_cache(maxsize=1)
def fingerprint(bandit: Bandit) -> int:
    return fingerprints_of(Stack([bandit]))[0]


class Instances:
    """The bandits of a simulation's runs. A result must pickle and load, whatever these need."""

    def __init__(self, problem: Problem | bytes | None, seed: int, first_run: int) -> None:
        self.problem, self.seed, self.first_run = problem, seed, first_run

    def __call__(self, row: int) -> Bandit:
        problem = pickle.loads(x) if isinstance(x := self.problem, bytes) else x
        if problem is None:
            raise ValueError("this result was pickled without its problem")
        run = self.first_run + row
        with seeded_run(self.seed, run):
            return seeded_instance(problem, run_seeds(self.seed, range(run, run + 1))[0].item())

    def __reduce__(self) -> tuple[Any, ...]:
        saved = self.problem if isinstance(self.problem, bytes) else None
        with contextlib.suppress(Exception):
            saved = saved or dumps(self.problem)
        return Instances, (saved, self.seed, self.first_run)
