"""Runs any team through the PettingZoo environment, in processes if the work is worth it."""

import contextlib
import functools
import logging
import math
import time
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from ...core.agent import Player
from ...core.checks import Floats
from ...snapshots import global_generators
from ...snapshots.identity import Survey
from ..job import Job
from ..result import Part, same_runs
from ..workers.pools import finished, process_pool, split, usable_processes
from ..workers.shipping import CannotTravel, Imports, Parcel, check_imports, host_of, pack
from .episodes import Episode, beginnings, play_episodes

# About a second of work for quick agents, which is what starting the processes costs.
_MOVES_WORTH_PROCESSES = 300_000
_MOVES_PER_TASK = 100_000
_COMPARED_SECONDS = 0.5


class _Start(NamedTuple):
    """A simulation's first run, and the digest of its instance and team in the calling process."""

    run: int
    digest: str


def working_memory(job: Job, team: list[Player], workers: int) -> int:
    """Return the bytes that one process needs. `play` starts only as many as there is room for."""
    return _array_bytes(team, 4) + job.first_bandit.model_bytes(job.rules, fresh=True)


def play(job: Job, runs: range, workers: int, first_team: list[Player]) -> Generator[Part]:
    """Yield the runs in order, with the numbers that this process alone would give."""
    reached, obstacle = runs.start, None
    moves_per_run = job.rules.horizon * job.rules.players
    is_large = workers > 1 and len(runs) * moves_per_run >= _MOVES_WORTH_PROCESSES
    if is_large and (workers := usable_processes(workers, working_memory(job, first_team, 1))) > 1:
        size = max(1, _MOVES_PER_TASK // (moves_per_run + math.prod(job.first_bandit.pulls_shape)))
        start = _Start(runs.start, Survey((job.first_bandit, first_team)).digest)
        try:
            with contextlib.closing(_in_processes(job, runs, size, workers, start)) as parts:
                for part in parts:
                    yield part
                    reached = part[0].stop
        except CannotTravel as error:
            obstacle = error
    for run in split(range(reached, runs.stop), 1):
        yield play_episodes(job, run, first_team if run.start == runs.start else None)
        if obstacle and run.start == reached:
            logging.getLogger("mmab_env").warning("This runs in one process: %s.", obstacle)


def require_same_start(job: Job, run: int, regret: Floats) -> None:
    """Raise `CannotTravel` unless a run that a worker played begins in the same way here.

    Nothing else can show that a library's settings stayed behind.
    """
    episode = Episode(job, *next(beginnings(job, range(run, run + 1))))
    deadline = time.monotonic() + _COMPARED_SECONDS
    for here, there in zip(episode.regrets(), regret, strict=True):
        if here != there:
            raise CannotTravel(
                "it plays otherwise in the workers, as if a library's settings differ"
            )
        if time.monotonic() > deadline:
            return


def _in_processes(job: Job, runs: range, size: int, workers: int, start: _Start) -> Generator[Part]:
    """A part is yielded only once all before it are known to have left nothing behind."""
    parcel = pack((job, job.problem, *job.factories))
    work = functools.partial(_play_parcel, parcel, start)
    waiting: dict[int, Part] = {}
    reached = runs.start
    try:
        with contextlib.ExitStack() as stack:
            pool = process_pool(workers)
            stack.callback(pool.shutdown, kill_workers=True)
            for part, imports in finished(pool, work, split(runs, size), 2 * workers):
                check_imports(imports)
                waiting[part[0].start] = part
                while reached in waiting:
                    part = waiting.pop(reached)
                    if reached == runs.start and parcel.uses_libraries:
                        require_same_start(job, reached, part[1]["regret"][0])
                    yield part
                    reached = part[0].stop
    except (OSError, NotImplementedError) as error:
        raise CannotTravel(f"no other process can be started ({error})") from None


def _play_parcel(parcel: Parcel, start: _Start, runs: range) -> tuple[Part, Imports]:
    return host_of("simulate").call(functools.partial(_play_copy, start, runs), parcel)


def _play_copy(start: _Start, runs: range, sent: tuple[Any, ...]) -> Part:
    job, before = sent[0], Survey(sent)
    part, drawn = global_generators.watched(lambda: play_episodes(job, runs))
    if Survey(sent).digest != before.digest:
        raise CannotTravel("its runs share something that they change")
    if drawn and _start(job, runs, drawn, 0) != _start(job, runs, drawn, 1):
        raise CannotTravel("it draws from a global random generator that its runs share")
    if runs.start == start.run:
        # Some things are out of a survey's sight, such as what a cache holds.
        if not before.complete and not same_runs(play_episodes(job, runs[:1])[1], part[1]):
            raise CannotTravel("its runs share something that they change")
        # Agents that note the time never start alike, so their digest says nothing.
        one, again = (_start(job, runs[:1], set(), 0)[0] for _ in range(2))
        if one == again != start.digest:
            raise CannotTravel("its agents start differently in the workers")
    return part


def _start(job: Job, runs: range, generators: set[str], seed: int) -> tuple[str, object]:
    """Return how a run begins. That does not depend on `seed` if it seeds `generators` itself."""
    with global_generators.seeded(seed):
        bandit, team, _ = next(beginnings(job, runs[-1:]))
        states = global_generators.states()
    return Survey((bandit, team)).digest, [states[name] for name in generators]


def _array_bytes(value: Any, depth: int) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if depth == 0:
        return 0
    parts = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values()
    return sum(_array_bytes(part, depth - 1) for part in parts)
