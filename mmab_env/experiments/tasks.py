"""What a worker does. It loads only the simulator, and never touches the results folder."""

import pickle
import time
import traceback
from typing import NamedTuple

from ..bandits import Problem
from ..core.agent import AgentFactory
from ..simulation import Result, simulate
from ..simulation.pools import refresh_global_generators
from .digests import installation_digest
from .errors import StudyError


class Chunk(NamedTuple):
    """Consecutive runs of the cell with this number."""

    cell: int
    runs: range
    problem: Problem
    learner: AgentFactory
    setting: str
    horizon: int
    seed: int
    checkpoints: int | list[int]


class Outcome(NamedTuple):
    """`result` is a traceback if the chunk failed."""

    result: Result | str
    seconds: float


def play(chunks: list[Chunk]) -> list[Outcome]:
    outcomes = []
    for chunk in chunks:
        started = time.perf_counter()
        result: Result | str
        try:
            result = simulate(
                chunk.problem,
                chunk.learner,
                chunk.setting,
                horizon=chunk.horizon,
                runs=len(chunk.runs),
                first_run=chunk.runs.start,
                seed=chunk.seed,
                checkpoints=chunk.checkpoints,
                workers=1,
            )
        except (Exception, SystemExit):
            result = traceback.format_exc()
        outcomes.append(Outcome(result, time.perf_counter() - started))
    return outcomes


def play_sent(installation: str, chunks: bytes) -> list[Outcome]:
    if installation != installation_digest():
        raise StudyError(
            f"a worker has another version of mmab-env or NumPy ({installation_digest()}) than "
            f"this process ({installation}). Install the same ones, and restart both."
        )
    received = pickle.loads(chunks)
    refresh_global_generators()
    return play(received)
