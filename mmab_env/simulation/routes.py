"""Decides how a job's runs are played: compiled or interpreted, here or in other processes.

Code that draws from a global generator is played run by run, with a seed for each. To find that
out, the runs are first played as usual, and kept only for as long as no such generator has moved.
"""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator
from typing import Any

from ..bandits import Bandit
from ..compiled.errors import CompileError, warn_of
from ..core.agent import Player
from ..core.checks import fits_in_memory
from ..seeding import seeded_run
from ..snapshots import NoSnapshot, Snapshot, global_generators
from ..snapshots.origins import is_ours
from .job import Job
from .playing import in_compiled_loop
from .playing.compiled_teams import can_run
from .playing.episodes import beginning, play_episode
from .result import Part
from .workers.pools import split
from .workers.spreading import spread, working_memory


def played(
    job: Job, runs: range, workers: int = 1, compiled: bool = False, kept: int = 0
) -> Generator[Part]:
    """Yield the runs as they finish, if there is memory for them and for `kept` runs' results."""

    def require_memory(working: float) -> None:
        advice = "Use fewer runs, checkpoints, joint arms or workers."
        fits_in_memory("this simulation", kept * job.run_bytes + working, advice)

    def has_drawn() -> bool:
        return job.drew_globally or (may_draw and global_generators.states() != before)

    require_memory(0)
    workers, may_draw = min(workers, len(runs)), _has_foreign_code(job)
    with global_generators.borrowed() if may_draw else contextlib.nullcontext():
        before = may_draw and global_generators.states()
        team: Any = job.first_team(runs.start)
        parts = _compiled(job, runs, workers, team, require_memory, may_draw) if compiled else None
        compiled = parts is not None
        if parts is None:
            require_memory(memory := working_memory(job, team))
            for part in spread(played, job, runs, workers, memory):
                yield part
                runs, team = range(part[0].stop, runs.stop), None
            parts = _interpreted(job, runs, team)
        done: list[range] = []
        with contextlib.closing(parts):
            for part in () if has_drawn() else parts:
                if has_drawn():
                    break
                done.append(part[0])
                yield part
        for run in _others(runs, done):
            yield _with_seeded_generators(job, run, compiled)


def _compiled(
    job: Job,
    runs: range,
    workers: int,
    team: list[Player],
    require_memory: Callable[[float], None],
    may_draw: bool,
) -> Generator[Part] | None:
    """Return the runs, of which none has been played yet, or None if they must be interpreted."""
    if job.first_bandit.compiles and can_run(team, job.rules):
        try:
            # What the teams that are built for checks draw must not count.
            with global_generators.borrowed() if may_draw else contextlib.nullcontext():
                return in_compiled_loop.play(job, runs, workers, team, require_memory)
        except CompileError as error:
            warn_of(error)
    return None


def _interpreted(job: Job, runs: range, first_team: list[Player] | None) -> Generator[Part]:
    for run in split(runs, 1):
        built = first_team if run.start == runs.start else None
        yield run, play_episode(job, *beginning(job, run.start, built))


def _with_seeded_generators(job: Job, run: range, compiled: bool) -> Part:
    while True:
        with seeded_run(job.seed, run.start):
            seeded = global_generators.states().keys()
            own = job.starting_at(run.start)
            team = own.first_team(run.start)
            parts = _compiled(own, run, 1, team, lambda _: None, True) if compiled else None
            (part,) = parts or _interpreted(own, run, team)
            # The run may have loaded PyTorch, whose generator then had no seed.
            if global_generators.states().keys() == seeded:
                return part


def _others(runs: range, done: list[range]) -> Iterator[range]:
    """Yield each of the runs that is in none of the parts that are done."""
    ends = sorted(end for part in done for end in (part.start, part.stop))
    for start, stop in itertools.batched([runs.start, *ends, runs.stop], 2, strict=True):
        yield from split(range(start, stop), 1)


def _has_foreign_code(job: Job) -> bool:
    try:
        code = job.problem, job.distinct_factories, job.record
        return Snapshot(code, apart=_is_our_bandit).has_foreign_code
    except NoSnapshot:
        return True


def _is_our_bandit(value: Any) -> bool | None:
    """A graph may have thousands of tables, which need not be entered."""
    return (
        isinstance(value, Bandit)
        and value.has_optimum
        and all(map(is_ours, {type(value), *map(type, value.tables)}))
    ) or None
