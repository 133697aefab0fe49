"""Runs a compiled team on threads.

The calling thread does all that involves a user's code, in the order of the runs: it draws the
instances, builds the teams and compiles. Workers draw noise and run the loop, without the GIL.
"""

import functools
import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...bandits import Bandit
from ...bandits.noise import block_rounds
from ...compiled.noise import filler
from ...core.agent import Player
from ...core.round import Round
from ...core.rounds import waiting_bytes
from ...core.seeding import Words, noise_generator, noise_states, restart_noise
from ...envs.spaces import reward_bounds
from ...seeding import run_seeds
from ..job import Job
from ..metrics.collector import Collector
from ..metrics.log import WithLog
from ..result import Part
from ..workers.pools import finished, split
from .compiled_teams import Batch, CompiledTeam, new_game
from .episodes import play_episode
from .templates import TeamSource

# Numbers in a block of noise: few enough to stay in cache, enough to make Python's share small.
_BLOCK = 2**16
# A task of several runs stays under about this many rounds, and this many bytes of state.
_TASK_ROUNDS, _TASK_BYTES = 2**21, 2**22
# Rounds times words of a team's state. Less takes about as long as starting the threads would.
_WORTH_THREADS = 2**20
_NO_ARMS = np.empty(0, np.int64)


class _Runs(NamedTuple):
    """Consecutive runs that share a machine and a model. `teams` has each one's team."""

    numbers: range
    teams: Sequence[CompiledTeam]
    bandit: Bandit
    game: Round
    noise_states: Words
    team_seeds: Words
    collector: Collector


def play(
    job: Job,
    runs: range,
    workers: int,
    first_team: list[Player],
    require_memory: Callable[[float], None],
) -> Generator[Part]:
    """Return the runs, which come as they finish. `require_memory(bytes)` may refuse them.

    Raises:
        CompileError: The first run's team has to be interpreted. Nothing has been played then.
    """
    bandit = job.first_bandit
    other_bytes = job.run_bytes + bandit.model_bytes(job.rules, callable(job.problem))
    other_bytes += waiting_bytes(job.rules)

    def admit(team: CompiledTeam) -> None:
        require_memory(workers * 16 * team.image.size + (workers + 1) * 2 * other_bytes)

    source = TeamSource(job, runs, first_team, admit)
    run_bytes = 8 * source.first.image.size + other_bytes
    is_small = len(runs) * job.rules.horizon * source.first.image.size <= _WORTH_THREADS
    size = min(
        _TASK_ROUNDS // job.rules.horizon,
        _TASK_BYTES // run_bytes,
        len(runs) // (8 * workers) if workers > 1 and not is_small else len(runs),
    )
    tasks = (list(_planned(job, source, part)) for part in split(runs, max(1, size)))
    if is_small:
        return (part for task in tasks for part in _play_task(job, np.zeros(1, np.bool_), task))
    return _in_threads(job, tasks, workers)


def _in_threads(job: Job, tasks: Iterator[list[_Runs | Part]], workers: int) -> Generator[Part]:
    stop = np.zeros(1, np.bool_)
    with ThreadPoolExecutor(workers) as pool:
        try:
            work = functools.partial(_play_task, job, stop)
            for parts in finished(pool, work, tasks, workers + 1):
                yield from parts
        finally:
            stop[0] = True


def _planned(job: Job, source: TeamSource, runs: range) -> Iterator[_Runs | Part]:
    """Yield these runs in batches for the loop. One whose team is interpreted is played here."""
    environment_seeds, team_seeds = run_seeds(job.seed, runs)
    states = noise_states(environment_seeds)

    def batch(rows: slice, teams: Sequence[CompiledTeam], instances: Sequence[Bandit]) -> _Runs:
        rules = instances[0].rules(job.rules.setting, job.rules.horizon)
        game = new_game(instances, rules, environment_seeds[rows])
        collector = Collector(job, instances, len(runs[rows]))
        return _Runs(
            runs[rows], teams, instances[0], game, states[rows], team_seeds[rows], collector
        )

    cast: list[tuple[int, Bandit, Any]] = []
    bandits = job.instances(environment_seeds)
    for row, run in enumerate(runs):
        if template := source.for_all_runs():
            rest = slice(row, None)
            yield batch(rest, [template] * len(runs[rest]), job.stack(environment_seeds[rest]))
            break
        bandit = next(bandits)
        team = source.for_run(run, bandit, int(team_seeds[row]))
        if isinstance(team, CompiledTeam):
            cast.append((row, bandit, team))
        else:
            yield runs[row : row + 1], play_episode(job, bandit, team, int(environment_seeds[row]))

    def likeness(place: int) -> Any:
        row, bandit, team = cast[place]
        return (
            row - place,
            team.machine,
            bandit.form,
            team.shows and reward_bounds(bandit, bandit),
        )

    for _, places in itertools.groupby(range(len(cast)), likeness):
        rows, instances, teams = zip(*map(cast.__getitem__, places), strict=True)
        yield batch(slice(rows[0], rows[-1] + 1), teams, instances)


def _play_task(job: Job, stop: NDArray[np.bool_], task: list[_Runs | Part]) -> list[Part]:
    rng = noise_generator(0)
    return [_play(job, runs, rng, stop) if isinstance(runs, _Runs) else runs for runs in task]


def _play(job: Job, runs: _Runs, rng: np.random.Generator, stop: NDArray[np.bool_]) -> Part:
    numbers, teams, bandit, game, states, team_seeds, collector = runs
    horizon, width = job.rules.horizon, game.model.draws
    # A block holds several whole runs, or else a part of one, whose stream then just continues.
    step = min(horizon, -(-_BLOCK // (width * block_rounds(width))) * block_rounds(width))
    block = np.empty((min(len(numbers), max(1, _BLOCK // (horizon * width))), step * width))
    starts = range(0, min(horizon, job.last_round), step)
    recorder = job.recorder(len(numbers), block.size // width)
    batch, end = Batch(teams[0].machine, game, recorder), 0
    for _, alike in itertools.groupby(teams, id):
        start, end = end, end + len(list(alike))
        with batch.team(teams[start], range(start, end), team_seeds[start:end]):
            for first, played in ((x, y) for x in range(start, end, len(block)) for y in starts):
                if stop[0]:
                    break
                noise = block[: end - first, : (horizon - played) * width]
                fill = filler(bandit, noise.shape[1], width)
                for row, state in zip(noise, states[first:], strict=False):
                    if played == 0:
                        restart_noise(rng, state)
                    fill(rng, row)
                batch.play(noise, first, played, stop, _NO_ARMS)
                if isinstance(recorder, WithLog) and not stop[0]:
                    collector.read(recorder.take(first, len(noise), played))
    kept = recorder.regret, recorder.pulls, recorder.last_joints, recorder.last_gaps
    return numbers, collector.columns(*kept)
