"""Elimination without any channel but the rewards. This project's own design.

Rounds cycle through one slot per joint arm. Each player drops slots on its own evidence, and in
a slot that it has dropped plays its part of the first one that it has kept. That changes what the
slot pays the others. Either it now pays less than the best, and they drop it too, or it pays as
much, and nothing is lost.
"""

import math
from typing import Any

import numpy as np

from mmab_env import Rules
from mmab_env.compiled import Arms, CompiledAgent, Logic, Record
from mmab_env.core.checks import whole_number

from .evidence import evidence_constants, tightest_kl
from .memory import MEMORY_FIELDS, forget, track_memory, worth
from .search.rule import STATISTICS, record_reward

# Each epoch has this many times the sweeps of the one before.
_EPOCH_GROWTH = 64


def _choose(me: Record, arms: Arms, t: int) -> int:
    return int(me.fallback if arms[me.slot].dropped else me.slot)


def _learn(me: Record, arms: Arms, t: int, joint_arm: int, reward: float) -> None:
    slot = arms[me.slot]
    if not slot.dropped:
        record_reward(slot, reward)
        track_memory(me, slot, reward)
    me.slot += 1
    if me.slot == len(arms):
        me.slot = 0
        me.sweeps += 1
        if me.sweeps == me.epoch_sweeps:
            _start_next_epoch(me, arms)
        else:
            _drop_beaten_slots(me, arms)


def _drop_beaten_slots(me: Record, arms: Arms) -> None:
    best, kept = me.fallback, 1
    for number in range(me.fallback + 1, len(arms)):
        if not arms[number].dropped:
            kept += 1
            if arms[number].mean > arms[best].mean:
                best = number
    if kept == 1:
        return
    # An early mistake spoils the whole epoch, so it takes the most evidence. The floor spares
    # slots that tie, for which each drop would cost a long spell of disagreement.
    threshold = math.log(me.epoch_sweeps / min(me.sweeps, math.sqrt(me.epoch_sweeps)))
    for number in range(me.fallback, len(arms)):
        slot = arms[number]
        if number != best and not slot.dropped:
            slot.dropped = _evidence(me, slot, arms[best]) > threshold
    while arms[me.fallback].dropped:
        me.fallback += 1


def _evidence(me: Record, slot: Record, best: Record) -> Any:
    """Return the log-likelihood ratio against the two slots having the same mean."""
    middle = (slot.mean + best.mean) / 2
    divergence = tightest_kl(me, slot.mean, middle, me.variance)
    divergence += tightest_kl(me, best.mean, middle, me.variance)
    return me.sweeps * min(worth(me, slot), worth(me, best)) * divergence


def _start_next_epoch(me: Record, arms: Arms) -> None:
    """Nothing carries over: one player's mistake has biased what the others recorded."""
    me.epoch_sweeps *= _EPOCH_GROWTH
    me.sweeps = me.fallback = 0
    for number in range(len(arms)):
        slot = arms[number]
        slot.dropped, slot.pulls, slot.total = False, 0.0, 0.0
        forget(slot)


_TACIT_ELIMINATION = Logic(
    _choose,
    _learn,
    dict.fromkeys(("slot", "fallback", "sweeps"), np.int64),
    {**STATISTICS, **MEMORY_FIELDS, "dropped": np.bool_},
)


class TacitElimination(CompiledAgent):
    """Each player eliminates joint arms alone, and the others notice it in their rewards.

    It needs no unique optimum, and never looks at the others' actions. All starts afresh in each
    epoch, which undoes any mistake.

    Args:
        first_epoch: The number of sweeps over the joint arms in the first epoch. Each later one
            is 64 times as long. One that covers a known horizon avoids the cost of a restart.
    """

    settings = ("reward_asymmetry", "full_asymmetry")

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, first_epoch: int = 2**15
    ) -> None:
        sweeps = whole_number("first_epoch", first_epoch)
        constants = evidence_constants(rules)
        super().__init__(rules, player, seed, _TACIT_ELIMINATION, epoch_sweeps=sweeps, **constants)
