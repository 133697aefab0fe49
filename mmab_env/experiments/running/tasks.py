"""Plays some runs of a cell, here or in a worker. It never touches the results folder."""

import collections
import contextlib
import dataclasses
import functools
import pickle
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from ...compiled.errors import CompileWarning
from ...simulation import Result
from ...simulation.job import Job, checkpoint_rounds
from ...simulation.metrics.requests import requests
from ...simulation.result import same_runs
from ...simulation.run import result_of
from ...simulation.version import simulator
from ...simulation.workers.shipping import CannotTravel, opened
from ...simulation.workers.spreading import require_same_start
from ...snapshots.global_generators import USERS_CODE
from ..cells import Checksums, Game
from ..errors import StudyError
from ..study.identity import SHARED_GENERATOR, Identity
from .reads import files_read


class Outcome(NamedTuple):
    """Some finished runs of a cell.

    Attributes:
        files: The files that were read for these runs.
        recalled: The files that this process read earlier, and that the code may hold in memory.
        refusals: Why code under `jit` was interpreted, which the study says only once.
    """

    result: Result
    seconds: float
    files: Checksums
    recalled: Checksums
    refusals: tuple[str, ...] = ()


@functools.lru_cache(maxsize=2)
def _files_held(session: str) -> dict[str, Checksums]:
    """The files that a study's earlier tasks read here, by the module that may hold them."""
    return collections.defaultdict(dict)


def installation() -> str:
    """Word what must be the same in a worker, for bytecode to run and for numbers to agree."""
    return f"Python {sys.version_info.major}.{sys.version_info.minor}, simulator {simulator()}"


def play_here(session: str, runs: range, watch: bool, threads: int, game: Game) -> Outcome | str:
    """Return the outcome, or the traceback of a failure."""
    try:
        return _play(session, runs, watch, threads, game)
    except Exception, SystemExit:
        return traceback.format_exc()


def play_sent(expected: str, session: str, sent: bytes) -> list[Outcome | CannotTravel]:
    """Play a task in a worker, whose `installation()` must be as `expected`.

    `session` names the command that sent it, so that a worker keeps different commands apart.
    """
    if expected != installation():
        raise StudyError(
            f"a worker has another version of mmab-env, NumPy or Python ({installation()}) than "
            f"this process ({expected}). Install the same ones, and restart both."
        )
    answers: list[Outcome | CannotTravel] = []
    for runs, watch, parcel in pickle.loads(sent):
        try:
            with opened(parcel, session) as game:
                outcome = _play(session, runs, watch, 1, game)
            answers.append(outcome)
        except CannotTravel as obstacle:
            answers.append(obstacle)
    return answers


def compare_here(game: Game, run: int, theirs: Result) -> None:
    """Raise `CannotTravel` unless a worker's first run begins in the same way here."""
    problem, learner, setting, _, seed, _, _ = game
    try:
        job = Job.of(problem, learner, setting, theirs.rounds, seed, run)
        require_same_start(job, run, theirs.regret[0])
    except CannotTravel:
        raise
    except (Exception, SystemExit) as error:
        raise CannotTravel(f"only this process meets {type(error).__name__}: {error}") from None


def _play(session: str, runs: range, watch: bool, threads: int, game: Game) -> Outcome:
    """`watch` is for the user's code, whose runs may depend on more than their numbers."""
    problem, learner, setting, horizon, seed, checkpoints, record = game

    def play(part: range) -> Result:
        rounds = checkpoint_rounds(checkpoints, horizon)
        job = Job.of(problem, learner, setting, rounds, seed, part.start)
        # A report runs none of the user's code, so it needs the ranks of the arms stored.
        job = dataclasses.replace(job, record=requests(record, job.rules), ranks=True)
        return dataclasses.replace(result_of(job, part, threads), instances=None)

    started = time.perf_counter()
    if not watch:
        return Outcome(play(runs), time.perf_counter() - started, {}, {})
    with USERS_CODE, _compile_warnings() as refusals:
        before = Identity.of(*game)
        known = before.snapshot
        modules = known.modules if known else frozenset()
        generators = known and pickle.dumps(known.generators)
        with files_read(modules) as files:
            result = play(runs)
        if known and generators != pickle.dumps(known.generators):
            raise RuntimeError(f"it {SHARED_GENERATOR}")
        changed = known is not None and Identity.of(*game).digest != before.digest
        # What is out of sight could be shared by any cell, whatever its modules.
        unseen = {""} if known is None or known.caches else set()
        if changed or (unseen and runs.start == 0):
            _require_same_run(play(runs[:1]), result)
        held = _files_held(session)
        for holder in unseen | (modules if changed else set()):
            held[holder] |= files
        recalled = {name: x for holder in unseen | modules for name, x in held[holder].items()}
    return Outcome(result, time.perf_counter() - started, files, recalled, tuple(refusals))


@contextlib.contextmanager
def _compile_warnings() -> Iterator[list[str]]:
    """Yield a list that takes them in, while other warnings are shown as usual."""
    found: list[str] = []
    show = warnings.showwarning
    with warnings.catch_warnings(action="always", category=CompileWarning):
        warnings.showwarning = lambda message, category, *place: (
            found.append(str(message))
            if category is CompileWarning
            else show(message, category, *place)
        )
        yield found


def _require_same_run(again: Result, first: Result) -> None:
    if not same_runs(again.columns(), first.columns()):
        raise RuntimeError(
            "a run gave other numbers when it was played again, so the runs are not independent. "
            "Keep what a learner remembers in the agent, not in its class or module, and draw "
            "from its private_rng or shared_rng."
        )
