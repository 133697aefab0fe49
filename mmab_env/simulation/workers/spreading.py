"""Spreads an interpreted team's runs over processes, if the work is worth it."""

import contextlib
import functools
import logging
import math
import time
from collections.abc import Callable, Generator, Iterable
from typing import Any

import numpy as np

from ...core.agent import Player
from ...core.checks import Floats
from ...seeding import seeded_run
from ..job import Job
from ..playing.episodes import Episode, beginning
from ..result import Part, joined
from .pools import finished, process_pool, split, usable_processes
from .shipping import CannotTravel, Parcel, opened, pack, require_unchanged

# About a second of work for quick agents, which is what starting the processes costs.
_MOVES_WORTH_PROCESSES = 300_000
_MOVES_PER_TASK = 100_000
_COMPARED_SECONDS = 0.5

# Plays some runs in one process, given the job that starts with them.
Play = Callable[[Job, range], Iterable[Part]]


def working_memory(job: Job, team: list[Player]) -> int:
    """Return the bytes that one process needs. Only as many start as there is room for."""
    return _array_bytes(team, 4) + job.first_bandit.model_bytes(job.rules, fresh=True)


def spread(play: Play, job: Job, runs: range, workers: int, memory: int) -> Generator[Part]:
    """Yield the leading runs, for as long as workers give what this process alone would."""
    moves_per_run = job.rules.horizon * job.rules.players
    if len(runs) * moves_per_run < _MOVES_WORTH_PROCESSES:
        return
    if (workers := usable_processes(workers, memory)) > 1:
        size = max(1, _MOVES_PER_TASK // (moves_per_run + math.prod(job.first_bandit.pulls_shape)))
        try:
            yield from _in_processes(play, job, runs, size, workers)
        except CannotTravel as obstacle:
            logging.getLogger("mmab_env").warning("This runs in one process: %s.", obstacle)


def require_same_start(job: Job, run: int, regret: Floats) -> None:
    """Raise `CannotTravel` unless a run that a worker played begins in the same way here.

    Nothing else can show that a library's settings, or the order of a set, stayed behind.
    """
    with seeded_run(job.seed, run):
        job = job.starting_at(run)
        episode = Episode(job, *beginning(job, run))
        deadline = time.monotonic() + _COMPARED_SECONDS
        for here, there in zip(episode.regrets(), regret, strict=True):
            if here != there:
                raise CannotTravel(
                    "it plays otherwise in the workers, as if a library's settings or the order "
                    "of a set differ"
                )
            if time.monotonic() > deadline:
                return


def _in_processes(play: Play, job: Job, runs: range, size: int, workers: int) -> Generator[Part]:
    """A part is yielded only once all before it are known to have left nothing behind."""
    parcel = pack(job, (job.problem, *job.distinct_factories))
    require_unchanged(job, parcel)
    work = functools.partial(_play_parcel, play, parcel)
    waiting: dict[int, Part] = {}
    reached = runs.start
    try:
        with contextlib.ExitStack() as stack:
            pool = process_pool(workers)
            stack.callback(pool.shutdown, kill_workers=True)
            for part in finished(pool, work, split(runs, size), 2 * workers):
                waiting[part[0].start] = part
                while reached in waiting:
                    part = waiting.pop(reached)
                    if reached == runs.start and parcel.may_differ:
                        require_same_start(job, reached, part[1]["regret"][0])
                    yield part
                    reached = part[0].stop
    except (OSError, NotImplementedError) as error:
        raise CannotTravel(f"no other process can be started ({error})") from None


def _play_parcel(play: Play, parcel: Parcel, runs: range) -> Part:
    with opened(parcel, "simulate") as job:
        part = joined([*play(job.watched_from(runs.start), runs)])
        require_unchanged(job, parcel)
    return part


def _array_bytes(value: Any, depth: int) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if depth == 0:
        return 0
    parts = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values()
    return sum(_array_bytes(part, depth - 1) for part in parts)
