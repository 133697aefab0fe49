"""Runs any team through the PettingZoo environment, in processes if the work is worth it."""

import contextlib
import functools
import logging
import math
import time
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..bandits import Bandit
from ..core.agent import Player
from ..core.checks import Floats
from ..core.identity import Survey
from ..envs.parallel import BanditEnv
from ..seeding import run_seeds
from . import global_generators
from .job import Job
from .pools import finished, process_pool, split, usable_processes
from .result import Counts, Part
from .shipping import CannotTravel, Imports, Parcel, check_imports, host_of, pack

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


def play(
    job: Job, runs: range, workers: int, first_team: list[Player]
) -> Generator[Part, None, None]:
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
        yield _play_runs(job, run, first_team if run.start == runs.start else None)
        if obstacle and run.start == reached:
            logging.getLogger("mmab_env").warning("This runs in one process: %s.", obstacle)


def play_episode(
    job: Job, bandit: Bandit, team: list[Player], environment_seed: int
) -> tuple[Floats, Counts]:
    """Return one run's regret at the checkpoints, and its pulls."""
    pulls = np.zeros(math.prod(bandit.pulls_shape), np.int64)
    return np.fromiter(_regrets(job, bandit, team, environment_seed, pulls), float), pulls


def require_same_start(job: Job, run: int, regret: Floats) -> None:
    """Raise `CannotTravel` unless a run that a worker played begins in the same way here.

    Nothing else can show that a library's settings stayed behind.
    """
    bandit, team, environment_seed = next(_episodes(job, range(run, run + 1)))
    pulls = np.zeros(math.prod(bandit.pulls_shape), np.int64)
    deadline = time.monotonic() + _COMPARED_SECONDS
    for here, there in zip(
        _regrets(job, bandit, team, environment_seed, pulls), regret, strict=True
    ):
        if here != there:
            raise CannotTravel(
                "it plays otherwise in the workers, as if a library's settings differ"
            )
        if time.monotonic() > deadline:
            return


def _regrets(
    job: Job, bandit: Bandit, team: list[Player], environment_seed: int, pulls: Counts
) -> Iterator[float]:
    env = BanditEnv(bandit, job.rules.setting, job.rules.horizon)
    env.reset(environment_seed)
    players, counts = list(zip(env.possible_agents, team, strict=True)), pulls.data
    for last_round in job.rounds.tolist():
        for _ in range(last_round - env.round):
            observations, rewards, _, _, _ = env.step({name: one.act() for name, one in players})
            env.count_last(counts)
            for name, agent in players:
                agent.observe(observations[name], rewards[name])
        yield env.regret


def _episodes(
    job: Job, runs: range, built: list[Player] | None = None
) -> Iterator[tuple[Bandit, list[Player], int]]:
    """Yield each run's instance, team and environment seed."""
    for environment_seed, team_seed in np.transpose(run_seeds(job.seed, runs)).tolist():
        bandit = job.instance(environment_seed)
        team = built or job.team(bandit.rules(job.rules.setting, job.rules.horizon), team_seed)
        yield bandit, team, environment_seed


def _play_runs(job: Job, runs: range, built: list[Player] | None = None) -> Part:
    outcomes = [play_episode(job, *episode) for episode in _episodes(job, runs, built)]
    regret, pulls = zip(*outcomes, strict=True)
    return runs, np.array(regret), np.array(pulls)


def _in_processes(
    job: Job, runs: range, size: int, workers: int, start: _Start
) -> Generator[Part, None, None]:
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
                        require_same_start(job, reached, part[1][0])
                    yield part
                    reached = part[0].stop
    except (OSError, NotImplementedError) as error:
        raise CannotTravel(f"no other process can be started ({error})") from None


def _play_parcel(parcel: Parcel, start: _Start, runs: range) -> tuple[Part, Imports]:
    return host_of("simulate").call(functools.partial(_play_copy, start, runs), parcel)


def _play_copy(start: _Start, runs: range, sent: tuple[Any, ...]) -> Part:
    job, before = sent[0], Survey(sent)
    part, drawn = global_generators.watched(lambda: _play_runs(job, runs))
    if Survey(sent).digest != before.digest:
        raise CannotTravel("its runs share something that they change")
    if drawn and _start(job, runs, drawn, 0) != _start(job, runs, drawn, 1):
        raise CannotTravel("it draws from a global random generator that its runs share")
    if runs.start == start.run:
        # Some things are out of a survey's sight, such as what a cache holds.
        if not before.complete and (_play_runs(job, runs[:1])[1] != part[1][:1]).any():
            raise CannotTravel("its runs share something that they change")
        # Agents that note the time never start alike, so their digest says nothing.
        one, again = (_start(job, runs[:1], set(), 0)[0] for _ in range(2))
        if one == again != start.digest:
            raise CannotTravel("its agents start differently in the workers")
    return part


def _start(job: Job, runs: range, generators: set[str], seed: int) -> tuple[str, object]:
    """Return how a run begins. That does not depend on `seed` if it seeds `generators` itself."""
    with global_generators.seeded(seed):
        bandit, team, _ = next(_episodes(job, runs[-1:]))
        states = global_generators.states()
    return Survey((bandit, team)).digest, [states[name] for name in generators]


def _array_bytes(value: Any, depth: int) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if depth == 0:
        return 0
    parts = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values()
    return sum(_array_bytes(part, depth - 1) for part in parts)
