"""The built-in metrics. Each is a running total, which is worked out from the loop's log."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...bandits import Bandit
from ...core.checks import Floats
from ...core.rules import Rules
from ..result import METRIC, Columns, Counts
from .log import CHANGES, EARNINGS, Block, joint_width

# In the order of their totals. The last has one for each player.
BUILT_IN = ("optimal", "reward", "switches", "collisions", "own_best")
_OPTIMAL, _REWARD, _SWITCHES, _COLLISIONS, _OWN_BEST = range(5)


@dataclass(frozen=True)
class BuiltIn:
    """The request for the built-in metrics with these `names`."""

    names: tuple[str, ...]

    @property
    def detail(self) -> int:
        return EARNINGS if "reward" in self.names else CHANGES

    def numbers(self, rules: Rules) -> int:
        return _OWN_BEST + rules.players * ("own_best" in self.names)

    def reader(
        self, rules: Rules, rounds: Counts, instances: Sequence[Bandit], runs: int
    ) -> _Totals:
        return _Totals(self, rules, rounds, instances, runs)


class _Totals:
    def __init__(
        self, asked: BuiltIn, rules: Rules, rounds: Counts, instances: Sequence[Bandit], runs: int
    ) -> None:
        self.names, self.rounds, self.add_up = asked.names, rounds, _compiled()
        self.share = 1 if instances[0].rewards_add_up else 1 / rules.rewards_per_round
        self.curves = np.empty((runs, len(rounds), asked.numbers(rules)))
        self.totals, self.rates = np.zeros((2, asked.numbers(rules)))
        # The last entry's row, round and next checkpoint, and then its joint action.
        self.last = np.full(3 + joint_width(instances[0]), -1)
        self.crowds = np.zeros(rules.channels * ("collisions" in self.names), np.int64)
        self.best = np.zeros((1, 1, 0), bool)
        if "own_best" in self.names:
            self.best = np.array([one.best_parts() for one in instances])
        # With one number for a joint arm, the arms are its digits.
        self.digits = np.array(
            rules.arms[: rules.players * (not instances[0].by_player)], np.uint32
        )

    def read(self, block: Block) -> None:
        self.add_up(
            *(block.rounds, block.joints, block.earned, block.gaps, self.rounds, self.best),
            *(self.digits, self.crowds, self.last, self.rates, self.totals, self.curves),
        )

    def columns(self) -> Columns:
        self.curves[..., _REWARD] *= self.share
        found = dict(zip(BUILT_IN[:_OWN_BEST], np.moveaxis(self.curves, 2, 0), strict=False))
        found["own_best"] = self.curves[..., _OWN_BEST:]
        return {METRIC + name: found[name] for name in self.names}


def _add_up(
    rounds: Counts,
    joints: Counts,
    earned: Floats,
    gaps: Floats,
    checkpoints: Counts,
    best: NDArray[np.bool_],
    digits: NDArray[np.uint32],
    crowds: Counts,
    last: Counts,
    rates: Floats,
    totals: Floats,
    curves: Floats,
) -> None:
    """Go through a log's entries. From one to the next, the `totals` grow at fixed `rates`."""
    run, before, reached = last[0], last[1], last[2]
    for entry in range(len(rounds)):
        t, changed = rounds[entry], False
        if t == 1:
            run, before, reached = run + 1, 0, 0
            totals[:] = 0
        between, before = t - before - 1, t
        for column in range(joints.shape[1]):
            changed |= joints[entry, column] != last[3 + column]
            last[3 + column] = joints[entry, column]
        totals[_SWITCHES] += changed & (t > 1)
        _advance(totals, rates, _OPTIMAL, between, gaps[entry] == 0)
        if len(crowds):
            _advance(totals, rates, _COLLISIONS, between, _colliders(joints[entry], crowds))
        number, instance = np.uint32(joints[entry, 0]), run * (len(best) > 1)
        for player in range(len(totals) - _OWN_BEST - 1, -1, -1):
            if len(digits):
                rest = np.uint32(number // digits[player])
                arm, number = np.int64(number - rest * digits[player]), rest
            else:
                arm = joints[entry, player]
            _advance(totals, rates, _OWN_BEST + player, between, best[instance, player, arm])
        if t == checkpoints[reached]:
            totals[_REWARD] = earned[entry]
            for column in range(len(totals)):
                curves[run, reached, column] = totals[column]
            reached += 1
    last[0], last[1], last[2] = run, before, reached


def _advance(totals: Floats, rates: Floats, column: int, rounds: int, rate: Any) -> None:
    """Add so many rounds at the old rate, and one at the new."""
    totals[column] += rounds * rates[column] + rate
    rates[column] = rate


def _colliders(channels: Counts, crowds: Counts) -> int:
    """Count the players who are not alone. `crowds` is all 0, before and after."""
    count = 0
    for channel in channels:
        crowds[channel] += 1
    for channel in channels:
        count += crowds[channel] * (crowds[channel] > 1)
        crowds[channel] = 0
    return count


@functools.cache
def _compiled() -> Callable[..., None]:
    from ...compiled.machine import is_enabled, machine_for

    def empty(axes: int, dtype: Any = float) -> Any:
        return np.empty((0,) * axes, dtype)

    whole, real = empty(1, np.int64), empty(1)
    examples = (
        *(whole, empty(2, np.int64), real, real, whole, empty(3, bool)),
        *(empty(1, np.uint32), whole, whole, real, real, empty(3)),
    )
    return machine_for(_add_up, (), examples, release_gil=True).run if is_enabled() else _add_up
