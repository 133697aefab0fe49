"""The `replay` function."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...bandits import Bandit
from ...core.agent import AgentFactory
from ...core.checks import Floats, fits_in_memory, whole_number
from ...core.rules import MAX_HORIZON, Rules
from ...core.setting import SettingLike
from ...entries import ProblemLike
from ..job import Job
from ..result import Columns, Counts
from ..run import MAX_RUNS
from .log import EVERY_ROUND, Block

Window = range | tuple[int, int] | None


@dataclass(frozen=True, eq=False)
class Trace:
    """One run, round by round, as `replay` returns it.

    Attributes:
        rounds: The number of each round that was kept, counted from 1.
        actions: `actions[i, player]` is the arm that the player played in round `rounds[i]`.
        rewards: `rewards[i, player]` is what it was paid.
        gaps: What each round added to the regret.
        regret: The regret after each round, from the start of the run.
        bandit: The run's bandit.
        rules: What its players knew.
    """

    rounds: Counts
    actions: Counts
    rewards: Floats
    gaps: Floats
    regret: Floats
    bandit: Bandit
    rules: Rules

    @property
    def best_arms(self) -> NDArray[np.bool_]:
        """A table `[player, arm]` that says whether the arm is part of a best joint arm."""
        return self.bandit.best_parts()

    def __repr__(self) -> str:
        return (
            f"<Trace: rounds {self.rounds[0]:,} to {self.rounds[-1]:,}, "
            f"{self.rules.players:,} players, regret {self.regret[-1]:,.2f}>"
        )


def replay(
    bandit: ProblemLike,
    agent: AgentFactory | Sequence[AgentFactory],
    setting: SettingLike | None = None,
    *,
    horizon: int,
    seed: int = 0,
    run: int = 0,
    rounds: Window = None,
    compiled: bool = True,
) -> Trace:
    """Play one run exactly as `simulate` does, and return its rounds as a `Trace`.

    Args:
        bandit: As for `simulate`.
        agent: As for `simulate`.
        setting: As for `simulate`.
        horizon: The number of rounds in the run.
        seed: The seed of the whole simulation.
        run: The run's number, from 0.
        rounds: The first and the last round to keep, or a `range` of rounds. By default all are
            kept. The rounds before them are played too, but take no memory.
        compiled: With False, the team runs as plain Python, where a debugger can follow it.
    """
    horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)
    run = whole_number("run", run, 0, MAX_RUNS - 1)
    job = Job.of(bandit, agent, setting, np.array([horizon]), seed, run)
    return traced(job, run, rounds, compiled)[0]


def traced(
    job: Job, run: int, rounds: Window, compiled: bool = True, to_checkpoint: bool = False
) -> tuple[Trace, Floats]:
    """Return the job's first run, and its regret at the checkpoints that it reached.

    It stops at the window's end, or with `to_checkpoint`, at the next checkpoint from there.
    """
    from ..routes import played

    window = _checked_window(rounds, job.rules.horizon)
    fits_in_memory(
        f"a trace of {len(window):,} rounds",
        len(window) * (16 * job.rules.players + 24),
        "Ask for a window, such as the first 100,000 rounds.",
    )
    last = int(job.rounds[job.rounds.searchsorted(window[-1])]) if to_checkpoint else window[-1]
    job = dataclasses.replace(job, record=(_Keep(window),), last_round=last)
    ((_, columns),) = played(job, range(run, run + 1), 1, compiled, 0)
    arrays = {name: columns[f"trace {name}"] for name in ("actions", "rewards", "gaps", "regret")}
    numbers = np.arange(window.start, window.stop, window.step)
    trace = Trace(numbers, bandit=job.first_bandit, rules=job.rules, **arrays)
    return trace, columns["regret"][0, job.rounds <= last]


def _checked_window(rounds: Window, horizon: int) -> range:
    if rounds is None:
        return range(1, horizon + 1)
    if isinstance(rounds, range) and rounds and rounds.step > 0:
        ends, step = (rounds[0], rounds[-1]), rounds.step
    elif isinstance(rounds, tuple | list) and len(rounds) == 2:
        ends, step = rounds, 1
    else:
        raise ValueError(f"rounds must be (first, last) or a rising range, not {rounds!r:.80}")
    first = whole_number("the first of rounds", ends[0], 1, horizon)
    return range(first, whole_number("the last of rounds", ends[1], first, horizon) + 1, step)


@dataclass(frozen=True)
class _Keep:
    window: range
    detail = EVERY_ROUND

    def numbers(self, rules: Rules) -> int:
        return 0

    def reader(
        self, rules: Rules, rounds: Counts, instances: Sequence[Bandit], runs: int
    ) -> _Keeper:
        return _Keeper(self.window, rules)


class _Keeper:
    def __init__(self, window: range, rules: Rules) -> None:
        self.window, self.rules, self.total, self.kept = window, rules, 0.0, 0
        shape = len(window), rules.players
        self.actions, self.rewards = np.empty(shape, np.int64), np.empty(shape)
        self.gaps, self.regret = np.empty(len(window)), np.empty(len(window))

    def read(self, block: Block) -> None:
        # One by one from the total so far, as the simulator adds them.
        totals = np.concatenate([[self.total], block.gaps]).cumsum()[1:]
        self.total = totals[-1]
        if left := self.window[self.kept :]:
            chosen = slice(left.start - block.played - 1, left[-1] - block.played, left.step)
            rows = slice(self.kept, self.kept + len(totals[chosen]))
            self.actions[rows], self.rewards[rows] = block.of_each_player(self.rules, chosen)
            self.gaps[rows], self.regret[rows] = block.gaps[chosen], totals[chosen]
            self.kept = rows.stop

    def columns(self) -> Columns:
        return {f"trace {x}": getattr(self, x) for x in ("actions", "rewards", "gaps", "regret")}
