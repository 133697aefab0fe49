"""The `simulate` function."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..core.agent import AgentFactory
from ..core.checks import whole_number
from ..core.rules import MAX_HORIZON
from ..core.setting import SettingLike
from ..entries import ProblemLike
from .job import Job, checkpoint_rounds
from .metrics.requests import Record, requests
from .result import Columns, Instances, Result

MAX_RUNS = 2**32


def simulate(
    bandit: ProblemLike,
    agent: AgentFactory | Sequence[AgentFactory],
    setting: SettingLike | None = None,
    *,
    horizon: int,
    runs: int = 1,
    seed: int = 0,
    first_run: int = 0,
    checkpoints: int | Iterable[int] = 100,
    record: Record = (),
    workers: int | None = None,
    compiled: bool = True,
    progress: Callable[[int], object] | None = None,
) -> Result:
    """Play many independent runs of a team, and return their regret as a `Result`.

    A run is one episode. Its bandit, noise and team seed depend only on `seed` and the run's
    number. So learners compared under one seed meet the same bandits, and `workers` changes nothing
    but the time taken. Nor does `compiled`, unless a near tie turns on the last bit of a NumPy
    function.

    Args:
        bandit: A bandit or a `Game`, or a function `rng -> bandit` that draws one for each run. It
            may also be a name or a mapping that `as_problem` accepts.
        agent: A learner's class, or any function `(rules, player, seed) -> agent`. A list gives
            each player its own.
        setting: A `Setting`, its name or a mapping, which says whether players see each other's
            actions and whether they share a reward. The default is "action_asymmetry", or
            "full_asymmetry" for a `Collision`.
        horizon: The number of rounds in each run.
        runs: The number of runs.
        seed: The seed of the whole simulation.
        first_run: The number of the first run, with which a simulation can be extended or split.
        checkpoints: The rounds after which regret is recorded, or how many of them to space evenly
            on a logarithmic scale. The horizon is always the last.
        record: Further curves for `Result.metrics`. It lists any of "optimal", "reward",
            "switches", "own_best" and "collisions", and subclasses of `Recorder`.
        workers: How many cores to use. The default is all of them.
        compiled: With False, the team runs as plain Python even if it could be compiled.
        progress: A function that is called with the number of runs just finished.
    """
    horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    first_run = whole_number("first_run", first_run, 0, MAX_RUNS - runs)
    if workers is None:
        workers = available_cores() if runs > 1 else 1
    workers = whole_number("workers", workers)
    job = Job.of(bandit, agent, setting, checkpoint_rounds(checkpoints, horizon), seed, first_run)
    job = dataclasses.replace(job, record=requests(record, job.rules, compiled))
    return result_of(job, range(first_run, first_run + runs), workers, compiled, progress)


def result_of(
    job: Job,
    runs: range,
    workers: int,
    compiled: bool = True,
    progress: Callable[[int], object] | None = None,
) -> Result:
    """Play these runs of a job, and gather their parts into one result."""
    # It loads thread and process pools, which a user of the environments never needs.
    from .routes import played

    columns: Columns = {}
    with contextlib.closing(played(job, runs, workers, compiled, len(runs))) as parts:
        for part, found in parts:
            for name, rows in found.items():
                if name not in columns:
                    columns[name] = np.empty((len(runs), *rows.shape[1:]), rows.dtype)
                columns[name][part.start - runs.start : part.stop - runs.start] = rows
            if progress is not None:
                progress(len(part))
    instances = Instances(job.problem, job.seed, runs.start)
    return Result.of(job.rounds, columns, by_player=job.first_bandit.by_player, instances=instances)


def available_cores() -> int:
    """Count the cores that this process may use, within affinity and container limits."""
    import loky

    return int(loky.cpu_count())
