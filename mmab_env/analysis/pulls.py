"""How learners shared their rounds among the arms."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit
from ..bandits.base import Names
from ..bandits.source import RandomProblem
from ..core.checks import Floats
from ..core.seeding import INSTANCE, stream_keys
from ..seeding import run_seeds
from ..simulation import Result
from ..simulation.metrics.collector import ranks_of, ranks_of_each
from ..simulation.result import Instances

# The counts may fill most of the memory, so work goes through about so many at a time.
_PIECE = 2**18


class Shares(NamedTuple):
    """Arrays by learner, player and arm. A table counts as one player, with the joint arms.

    Attributes:
        percent: The share of the rounds, averaged over the runs.
        best: Whether the arm is a best one in every run.
        by_rank: Whether each run's arms were first sorted from best to worst.
    """

    percent: Floats
    best: NDArray[np.bool_]
    by_rank: bool


def shares_of(results: Sequence[Result], by_rank: bool | None, most_players: int) -> Shares:
    """By default, arms go by rank if their ranks differ, or for more than `most_players`."""
    shapes = {(result.pulls.shape[1:], result.by_player) for result in results}
    if len(shapes) > 1:
        raise ValueError(f"the results have different arms: {sorted(x for x, _ in shapes)}")
    ranks = list(_arm_ranks(results))
    known = all(x is not None for x in ranks)
    if by_rank and not known:
        raise ValueError(
            "these results do not say how good each arm is, so they have no ranks. Those of a Game "
            "never do, since its best arms may change."
        )
    if by_rank is None:
        by_rank = known and (
            ranks[0].shape[1] > most_players or any((x != ranks[0][0]).any() for x in ranks)
        )
    percent = np.array(
        [_percent(result, x if by_rank else None) for result, x in zip(results, ranks, strict=True)]
    )
    best = np.zeros(percent.shape, bool)
    if known:
        best[:] = [((np.sort(x) if by_rank else x) == 0).all(axis=0) for x in ranks]
    return Shares(percent, best, by_rank)


def arm_names_of(results: Sequence[Result]) -> Names | None:
    """Return the arms' names, if every run of every result is known to have the same ones."""
    found = set()
    for result in results:
        # A stored study's bandits are not built again, since that would run its code.
        if not isinstance(source := result.instances, Instances):
            return None
        for run in range(1 if isinstance(source.problem, Bandit) else len(result.pulls)):
            try:
                found.add(result.instance(run).arm_names)
            except ValueError:
                return None
            if None in found or len(found) > 1:
                return None
    return found.pop()


def _by_player(result: Result, values: Any) -> Any:
    """Return an array like `pulls` as runs × players × arms."""
    return values if result.by_player else values.reshape(len(values), 1, -1)


def _arm_ranks(results: Sequence[Result]) -> Iterator[Any]:
    """Yield each result's stored ranks, or those of its instances, or None if it knows neither."""
    drawn: dict[Any, Any] = {}
    for result in results:
        ranks, source, runs = result.ranks, result.instances, len(result.pulls)
        if ranks is None and isinstance(source, Instances):
            # Learners on one problem and seed met the same instances, which are slow to draw.
            key = id(source.problem), source.seed, source.first_run, runs
            with contextlib.suppress(ValueError):
                if key not in drawn:
                    drawn[key] = _ranks_of_instances(result, source)
                ranks = drawn[key]
        yield None if ranks is None else _by_player(result, ranks)


def _ranks_of_instances(result: Result, source: Instances) -> Any:
    runs = len(result.pulls)
    if not isinstance(source.problem, RandomProblem):
        if not result.instance(0).has_optimum:
            return None
        return np.array([ranks_of(result.instance(run)) for run in range(runs)])
    seeds, _ = run_seeds(source.seed, range(source.first_run, source.first_run + runs))
    pieces = np.array_split(stream_keys(seeds, INSTANCE), _pieces(result))
    return np.concatenate([ranks_of_each(source.problem.keyed(keys)) for keys in pieces])


def _pieces(result: Result) -> int:
    return min(len(result.pulls), 1 + result.pulls.size // _PIECE)


def _percent(result: Result, ranks: Any) -> Floats:
    counts = _by_player(result, result.pulls)
    if ranks is None:
        total = counts.sum(axis=0)
    else:
        pieces = _pieces(result)
        pairs = zip(np.array_split(counts, pieces), np.array_split(ranks, pieces), strict=True)
        total = sum(
            np.take_along_axis(pulls, np.lexsort((-pulls, order)), 2).sum(axis=0)
            for pulls, order in pairs
        )
    return np.asarray(100.0 * total / len(counts) / result.rounds[-1])
