"""Runs a compiled team on threads.

The calling thread does all that involves a user's code, in the order of the runs: it draws the
instances, builds the teams and compiles. Workers draw noise and run the loop, without the GIL.
"""

import functools
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit
from ..compiled.agent import start_streams
from ..compiled.jit import Compiled, compile_function
from ..compiled.noise import fill_noise
from ..core.agent import Player
from ..core.checks import Floats
from ..core.seeding import Words, noise_generator, noise_states, restart_noise
from ..seeding import run_seeds
from .in_environment import play_episode
from .job import Job
from .lineup import Lineup, can_run, line_up, only_seeds_streams
from .loop import Runs, build_loop
from .pools import finished, split
from .result import Part

# Numbers in a block of noise: few enough to stay in cache, enough to make Python's share small.
_BLOCK = 2**16
# A task of several runs stays under about this many rounds, and this many bytes of state.
_TASK_ROUNDS, _TASK_BYTES = 2**19, 2**22


class _Batch(NamedTuple):
    """Runs that share a bandit and a lineup. No `team_seeds` means that it is already seeded."""

    runs: range
    bandit: Bandit
    lineup: Lineup
    loop: Compiled
    noise_states: Words
    team_seeds: Words | None


def working_memory(job: Job, team: list[Player], workers: int) -> int:
    return (workers + 1) * 2 * _bytes_per_run(job, line_up(team))


def play(
    job: Job, runs: range, workers: int, first_team: list[Player]
) -> Generator[Part, None, None]:
    stop = np.zeros(1, np.bool_)
    planner = _Planner(job, first_team, stop)
    size = min(
        _TASK_ROUNDS // job.rules.horizon,
        _TASK_BYTES // _bytes_per_run(job, planner.lineup),
        len(runs) // (8 * workers) if workers > 1 else len(runs),
    )
    tasks = (list(planner.batches(part)) for part in split(runs, max(1, size)))
    with ThreadPoolExecutor(workers) as pool:
        try:
            work = functools.partial(_play_batches, job, stop)
            for parts in finished(pool, work, tasks, workers + 1):
                yield from parts
        finally:
            stop[0] = True


class _Planner:
    """Turns run numbers into batches, reusing the last lineup whenever that is safe."""

    def __init__(self, job: Job, first_team: list[Player], stop: NDArray[np.bool_]) -> None:
        self.job, self.stop = job, stop
        self.reuses_teams = all(map(only_seeds_streams, job.factories))
        self.rules, self.lineup = job.rules, line_up(first_team)
        self.loops: dict[Any, Compiled] = {}

    def batches(self, runs: range) -> Iterator[_Batch | Part]:
        job = self.job
        environment_seeds, team_seeds = run_seeds(job.seed, runs)
        states = noise_states(environment_seeds)
        size = 1
        if self.reuses_teams and not callable(job.problem):
            size = max(1, _BLOCK // (job.rules.horizon * job.rules.rewards_per_round))
        for start in range(0, len(runs), size):
            rows = slice(start, start + size)
            environment_seed = int(environment_seeds[start])
            bandit = job.instance(environment_seed)
            rules = bandit.rules(job.rules.setting, job.rules.horizon)
            if not self.reuses_teams or rules != self.rules:
                team = job.team(rules, int(team_seeds[start]))
                if not can_run(team, rules):
                    regret, pulls = play_episode(job, bandit, team, environment_seed)
                    yield runs[rows], regret[None], pulls[None]
                    continue
                self.rules, self.lineup = rules, line_up(team)
            seeds = team_seeds[rows] if self.reuses_teams else None
            yield _Batch(runs[rows], bandit, self.lineup, self._loop(bandit), states[rows], seeds)

    def _loop(self, bandit: Bandit) -> Compiled:
        logic, me, arms = self.lineup
        key = (logic.choose, logic.learn, len(me) == 1, me.dtype, arms[0].dtype)
        if key not in self.loops:
            no_runs = _starting_state(self.job, bandit, self.lineup, 0)
            example = _arguments(self.job, bandit, no_runs, np.empty((0, 0, 0)), 0, self.stop)
            self.loops[key] = compile_function(build_loop(*key[:3]), example, release_gil=True)
        return self.loops[key]


def _play_batches(job: Job, stop: NDArray[np.bool_], batches: list[_Batch | Part]) -> list[Part]:
    rng = noise_generator(0)
    return [
        _play_batch(job, batch, rng, stop) if isinstance(batch, _Batch) else batch
        for batch in batches
    ]


def _play_batch(job: Job, batch: _Batch, rng: np.random.Generator, stop: NDArray[np.bool_]) -> Part:
    state = _starting_state(job, batch.bandit, batch.lineup, len(batch.runs))
    if batch.team_seeds is not None:
        start_streams(state.me, batch.team_seeds[:, None])
    horizon, width = job.rules.horizon, job.rules.rewards_per_round
    block = np.empty((len(batch.runs), min(horizon, _BLOCK // width), width))
    for played in range(0, horizon, block.shape[1]):
        if stop[0]:
            break
        # Only a batch of one run has more than one block, so its stream just continues.
        noise = block[:, : horizon - played]
        for rows, start in zip(noise, batch.noise_states, strict=True):
            if played == 0:
                restart_noise(rng, start)
            fill_noise(batch.bandit, rng, rows)
        batch.loop(_arguments(job, batch.bandit, state, noise, played, stop))
    return batch.runs, state.regret, state.pulls


def _starting_state(job: Job, bandit: Bandit, lineup: Lineup, runs: int) -> Runs:
    me = np.empty((runs, len(lineup.me)), lineup.me.dtype)
    me.view(np.uint8)[:] = lineup.me.view(np.uint8)
    arms = np.zeros((*me.shape, lineup.rows), lineup.arms[0].dtype)
    for player, table in enumerate(lineup.arms):
        arms.view(np.uint8)[:, player, : table.nbytes] = table.view(np.uint8)
    chains = bandit.new_chains(runs * job.rules.rewards_per_round)
    return Runs(
        me,
        arms,
        chains.reshape(runs, chains.size // max(runs, 1)),
        np.zeros(runs),
        np.empty((runs, len(job.rounds))),
        np.zeros((runs, job.rules.joint_arms), np.int64),
    )


def _arguments(
    job: Job, bandit: Bandit, state: Runs, noise: Floats, played: int, stop: NDArray[np.bool_]
) -> tuple[Any, ...]:
    first_checkpoint = int(job.rounds.searchsorted(played, side="right"))
    gaps = bandit.gaps.ravel()
    return state, bandit.law, gaps, noise, played, job.rounds, first_checkpoint, stop


def _bytes_per_run(job: Job, lineup: Lineup) -> int:
    per_arm = 8 + 4 * job.rules.rewards_per_round * job.rules.markovian
    size = lineup.size + per_arm * job.rules.joint_arms + 8 * len(job.rounds)
    law = job.first_bandit.law
    return size + callable(job.problem) * 2 * int(law.values.nbytes + law.weights.nbytes)
