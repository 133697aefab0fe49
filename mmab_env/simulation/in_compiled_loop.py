"""Runs a compiled team on threads.

The calling thread does all that involves a user's code, in the order of the runs: it draws the
instances, builds the teams and compiles. Workers draw noise and run the loop, without the GIL.
"""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit
from ..bandits.noise import BLOCK_ROUNDS
from ..compiled.noise import fill_noise
from ..core.agent import Player
from ..core.round import Round
from ..core.seeding import Words, noise_generator, noise_states, restart_noise
from ..envs.spaces import reward_bounds
from ..seeding import run_seeds
from .casting import Casting
from .in_environment import play_episode
from .job import Job
from .lineup import Batch, Lineup, new_game
from .pools import finished, split
from .recorders import RegretAndPulls
from .result import Part

# Numbers in a block of noise: few enough to stay in cache, enough to make Python's share small.
_BLOCK = 2**16
# A task of several runs stays under about this many rounds, and this many bytes of state.
_TASK_ROUNDS, _TASK_BYTES = 2**19, 2**22
_NO_ARMS = np.empty(0, np.int64)


class _Runs(NamedTuple):
    """Consecutive runs that share a lineup and a model."""

    numbers: range
    lineup: Lineup
    bandit: Bandit
    game: Round
    noise_states: Words
    team_seeds: Words


def play(
    job: Job,
    runs: range,
    workers: int,
    first_team: list[Player],
    require_memory: Callable[[float], None],
) -> Generator[Part, None, None]:
    casting = Casting(job, runs, first_team)
    bandit = job.first_bandit
    run_bytes = 8 * (casting.first.image.size + math.prod(bandit.pulls_shape) + len(job.rounds))
    run_bytes += bandit.model_bytes(job.rules, callable(job.problem))
    require_memory((workers + 1) * 2 * run_bytes)
    size = min(
        _TASK_ROUNDS // job.rules.horizon,
        _TASK_BYTES // run_bytes,
        len(runs) // (8 * workers) if workers > 1 else len(runs),
    )
    tasks = (list(_planned(job, casting, part)) for part in split(runs, max(1, size)))
    stop = np.zeros(1, np.bool_)
    with ThreadPoolExecutor(workers) as pool:
        try:
            work = functools.partial(_play_task, job, stop)
            for parts in finished(pool, work, tasks, workers + 1):
                yield from parts
        finally:
            stop[0] = True


def _planned(job: Job, casting: Casting, runs: range) -> Iterator[_Runs | Part]:
    environment_seeds, team_seeds = run_seeds(job.seed, runs)
    states = noise_states(environment_seeds)
    most = max(1, _BLOCK // (job.rules.horizon * casting.game.model.draws))

    def batch(start: int, count: int, lineup: Lineup, instances: list[Bandit]) -> _Runs:
        rows, first = slice(start, start + count), instances[0]
        game = new_game(instances, first.rules(job.rules.setting, job.rules.horizon), count)
        return _Runs(runs[rows], lineup, first, game, states[rows], team_seeds[rows])

    start = 0
    waiting: list[Bandit] = []
    last: tuple[object, ...] = ()
    for row in itertools.count():
        if row == len(runs) or (casting.template and not callable(job.problem)):
            break
        bandit = job.instance(int(environment_seeds[row]))
        cast = casting.for_run(runs[row], bandit, int(team_seeds[row]))
        shows = isinstance(cast, Lineup) and cast.shows
        alike = id(cast), bandit.form, shows and reward_bounds(bandit, bandit)
        if waiting and (alike != last or len(waiting) == most):
            yield batch(start, len(waiting), lineup, waiting)  # noqa: F821
            start, waiting = row, []
        if isinstance(cast, Lineup):
            lineup, last = cast, alike
            waiting.append(bandit)
        else:
            regret, pulls = play_episode(job, bandit, cast, int(environment_seeds[row]))
            yield runs[row : row + 1], regret[None], pulls[None]
            start = row + 1
    if waiting:
        yield batch(start, len(waiting), lineup, waiting)
    for start in range(row, len(runs), most):
        assert casting.template
        yield batch(start, min(most, len(runs) - start), casting.template, [job.first_bandit])


def _play_task(job: Job, stop: NDArray[np.bool_], task: list[_Runs | Part]) -> list[Part]:
    rng = noise_generator(0)
    return [_play(job, runs, rng, stop) if isinstance(runs, _Runs) else runs for runs in task]


def _play(job: Job, runs: _Runs, rng: np.random.Generator, stop: NDArray[np.bool_]) -> Part:
    numbers, lineup, bandit, game, states, team_seeds = runs
    recorder = RegretAndPulls(len(numbers), job.rounds, bandit.pulls_shape)
    horizon, width = job.rules.horizon, game.model.draws
    # Only a batch of one run has more than one block, so its stream just continues.
    step = min(horizon, -(-_BLOCK // (width * BLOCK_ROUNDS)) * BLOCK_ROUNDS)
    block = np.empty((len(numbers), step * width))
    with contextlib.closing(Batch(lineup, game, recorder, team_seeds)) as batch:
        for played in range(0, horizon, step):
            if stop[0]:
                break
            noise = block[:, : (horizon - played) * width]
            for row, state in zip(noise, states, strict=True):
                if played == 0:
                    restart_noise(rng, state)
                fill_noise(bandit, rng, row, width)
            try:
                batch.play(noise, played, stop, _NO_ARMS)
            except Exception as error:
                error.add_note("This came from compiled code. compiled=False shows the traceback.")
                raise
    return numbers, recorder.regret, recorder.pulls
