"""Plays some runs of a cell, here or in a worker. It never touches the results folder."""

import collections
import dataclasses
import functools
import pickle
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from ...simulation import Result
from ...simulation.job import Job, checkpoint_rounds
from ...simulation.metrics.requests import requests
from ...simulation.playing.in_environment import require_same_start
from ...simulation.result import same_runs
from ...simulation.run import result_of
from ...simulation.version import simulator
from ...simulation.workers.shipping import USERS_CODE, CannotTravel, Imports, Parcel, host_of
from ...snapshots import global_generators
from ...snapshots.identity import Survey, text_digest
from ..cells import Checksums, Game
from ..errors import StudyError
from .reads import files_read


class Outcome(NamedTuple):
    """Some finished runs of a cell.

    Attributes:
        files: The files that were read for these runs.
        recalled: The files that this process read earlier, and that the code may hold in memory.
    """

    result: Result
    seconds: float
    files: Checksums
    recalled: Checksums


class _Process:
    """What one study's earlier tasks found out in this process, by the modules that they ran."""

    def __init__(self) -> None:
        self.drawing_globally: set[str] = set()
        self.files_held: dict[str, Checksums] = collections.defaultdict(dict)


@functools.lru_cache(maxsize=2)
def _process(session: str) -> _Process:
    return _Process()


def installation() -> str:
    """Word what must be the same in a worker, for bytecode to run and for numbers to agree."""
    return f"Python {sys.version_info.major}.{sys.version_info.minor}, simulator {simulator()}"


def play_here(session: str, runs: range, watch: bool, threads: int, game: Game) -> Outcome | str:
    """Return the outcome, or the traceback of a failure."""
    try:
        return _play(session, runs, watch, threads, game)
    except Exception, SystemExit:
        return traceback.format_exc()


def play_sent(
    expected: str, session: str, sent: bytes
) -> list[tuple[Outcome, Imports] | CannotTravel]:
    """Play a task in a worker, whose `installation()` must be as `expected`.

    `session` names the command that sent it, so that a worker keeps different commands apart.
    """
    if expected != installation():
        raise StudyError(
            f"a worker has another version of mmab-env, NumPy or Python ({installation()}) than "
            f"this process ({expected}). Install the same ones, and restart both."
        )
    answers: list[tuple[Outcome, Imports] | CannotTravel] = []
    parcel: Parcel
    for runs, parcel in pickle.loads(sent):
        work = functools.partial(_play, session, runs, bool(parcel.modules), 1)
        try:
            answers.append(host_of(session).call(work, parcel))
        except CannotTravel as obstacle:
            answers.append(obstacle)
    return answers


def compare_here(game: Game, run: int, theirs: Result) -> None:
    """Raise `CannotTravel` unless a worker's first run begins in the same way here."""
    problem, learner, setting, _, seed, _, _ = game
    try:
        with USERS_CODE, seeded_run(seed, run):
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
    with USERS_CODE:
        process, before = _process(session), Survey(game)
        repeatably = functools.partial(_repeatably, play, seed, process, before.modules)
        with files_read(before.modules) as files:
            result = repeatably(runs)
        changed = Survey(game).digest != before.digest
        if changed or (runs.start == 0 and not before.complete):
            _require_same_run(repeatably(runs[:1]), result)
        # What is out of sight could be shared by any cell, whatever its modules.
        unseen = set() if before.complete else {""}
        for holder in unseen | (before.modules if changed else set()):
            process.files_held[holder] |= files
        held = (process.files_held[holder].items() for holder in unseen | before.modules)
        recalled = {name: checksum for items in held for name, checksum in items}
    return Outcome(result, time.perf_counter() - started, files, recalled)


def _repeatably(
    play: Callable[[range], Result], seed: int, process: _Process, modules: set[str], runs: range
) -> Result:
    """Code that draws from a global generator is played run by run, with a seed for each."""
    if modules.isdisjoint(process.drawing_globally):
        with global_generators.seeded(0):
            result, drawn = global_generators.watched(lambda: play(runs))
        if not drawn:
            return result
        process.drawing_globally |= modules

    def play_seeded(run: int) -> Result:
        with seeded_run(seed, run):
            return play(range(run, run + 1))

    each = [global_generators.watched(functools.partial(play_seeded, run))[0] for run in runs]
    columns = [result.columns() for result in each]
    joined = {name: np.concatenate([one[name] for one in columns]) for name in columns[0]}
    return Result.of(each[0].rounds, joined)


def seeded_run(seed: int, run: int) -> AbstractContextManager[None]:
    """Seed the global generators for one run of a study, and restore them afterwards."""
    return global_generators.seeded(int(text_digest(seed, run), 16) % 2**32)


def _require_same_run(again: Result, first: Result) -> None:
    if not same_runs(again.columns(), first.columns()):
        raise RuntimeError(
            "a run gave other numbers when it was played again, so the runs are not independent. "
            "Keep what a learner remembers in the agent, not in its class or module, and draw "
            "from its private_rng or shared_rng."
        )
