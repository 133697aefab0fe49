"""Runs any team through the PettingZoo environment, in processes if the work is worth it."""

import functools
from collections.abc import Generator, Iterator

import numpy as np

from ..bandits import Bandit
from ..core.agent import Player
from ..core.checks import Floats
from ..core.identity import Survey
from ..envs.parallel import BanditEnv
from ..seeding import run_seeds
from .job import Job
from .pools import finished, process_pool, refresh_global_generators, split
from .result import Counts, Part

# About a second of work for quick agents, which is what starting the processes costs.
_MOVES_WORTH_PROCESSES = 300_000
_MOVES_PER_TASK = 100_000


def working_memory(job: Job, team: list[Player], workers: int) -> int:
    tables = sum(
        value.nbytes
        for agent in team
        for value in getattr(agent, "__dict__", {}).values()
        if isinstance(value, np.ndarray)
    )
    return workers * (tables + job.rules.joint_arms * (48 + 4 * job.rules.rewards_per_round))


def play(
    job: Job, runs: range, workers: int, first_team: list[Player]
) -> Generator[Part, None, None]:
    moves_per_run = job.rules.horizon * job.rules.players
    small = workers == 1 or len(runs) * moves_per_run < _MOVES_WORTH_PROCESSES
    if small or any(Survey(part).generators for part in (*job.factories, job.problem)):
        yield _play_runs(job, runs[:1], first_team)
        yield from (_play_runs(job, part) for part in split(runs[1:], 1))
    else:
        size = _MOVES_PER_TASK // (moves_per_run + job.rules.joint_arms)
        yield from _in_processes(job, split(runs, max(1, size)), workers)


def play_episode(
    job: Job, bandit: Bandit, team: list[Player], environment_seed: int
) -> tuple[Floats, Counts]:
    """Return one run's regret at the checkpoints, and its pulls."""
    env = BanditEnv(bandit, job.rules.setting, job.rules.horizon)
    env.reset(environment_seed)
    players = list(zip(env.possible_agents, team, strict=True))
    regret, pulls = np.empty(len(job.rounds)), np.zeros(job.rules.joint_arms, np.int64)
    counts = pulls.data
    for checkpoint, last_round in enumerate(job.rounds.tolist()):
        for _ in range(last_round - env.round):
            observations, rewards, _, _, _ = env.step({name: one.act() for name, one in players})
            counts[env.joint_arm] += 1
            for name, agent in players:
                agent.observe(observations[name], rewards[name])
        regret[checkpoint] = env.regret
    return regret, pulls


def _play_runs(job: Job, runs: range, built: list[Player] | None = None) -> Part:
    outcomes = []
    for environment_seed, team_seed in np.transpose(run_seeds(job.seed, runs)).tolist():
        bandit = job.instance(environment_seed)
        team = built or job.team(bandit.rules(job.rules.setting, job.rules.horizon), team_seed)
        outcomes.append(play_episode(job, bandit, team, environment_seed))
    regret, pulls = zip(*outcomes, strict=True)
    return runs, np.array(regret), np.array(pulls)


def _play_in_worker(job: Job, runs: range) -> Part:
    refresh_global_generators()
    return _play_runs(job, runs)


def _in_processes(job: Job, parts: Iterator[range], workers: int) -> Iterator[Part]:
    pool = process_pool(workers)
    try:
        yield from finished(pool, functools.partial(_play_in_worker, job), parts, 2 * workers)
    finally:
        pool.shutdown(kill_workers=True)
