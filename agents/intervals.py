"""Elimination under reward asymmetry, with a deviation from the schedule as the signal."""

import math
from typing import Any

import numpy as np

from mmab_env import Rules
from mmab_env.compiled import Arms, CompiledAgent, Logic, Record
from mmab_env.compiled.logic import own_arm
from mmab_env.core.checks import one_of, positive

from .divergence import divergence_constants, lower, upper
from .search.rule import STATISTICS, record_reward
from .search.scores import SCORE_FIELDS, clear_scores, set_score, top_score


def _choose(me: Record, arms: Arms, t: int) -> int:
    if t == 1:
        _activate_all(me, arms)
    scheduled = arms[me.previous].next
    if scheduled == me.previous:
        me.committed_until = 2**62
    # An arm's score is the lower end of its interval, for as long as it is active.
    if t > len(arms) and arms[scheduled].upper < top_score(arms):
        arm = own_arm(me, scheduled)
        return int(scheduled + ((arm + 1) % me.count - arm) * me.stride)
    return int(scheduled)


def _learn(me: Record, arms: Arms, t: int, joint_arm: int, reward: float) -> None:
    scheduled = arms[me.previous].next
    if scheduled == me.previous:
        return  # The last active arm is never dropped.
    if joint_arm == scheduled:
        arm = arms[scheduled]
        record_reward(arm, reward)
        arm.upper = upper(me, arm.mean, me.budget / arm.pulls)
        set_score(arms, scheduled, min(lower(me, arm.mean, me.budget / arm.pulls), arm.upper))
    elif t > len(arms):
        arms[me.previous].next = arms[scheduled].next
        set_score(arms, scheduled, -math.inf)
        return
    me.previous = scheduled


def _activate_all(me: Record, arms: Arms) -> None:
    """The active arms form a ring, linked by `next`."""
    clear_scores(arms)
    for number in range(len(arms)):
        arms[number].next, arms[number].upper = (number + 1) % len(arms), math.inf
    me.previous = len(arms) - 1


_INTERVALS = Logic(
    _choose,
    _learn,
    {"previous": np.int64},
    {**STATISTICS, **SCORE_FIELDS, "upper": np.float64, "next": np.int64},
)


class MUCBIntervals(CompiledAgent):
    """mUCB-Intervals (Chang and Lu 2023).

    The team sweeps the joint arms and then cycles through the active ones. A player who sees an
    active arm's interval wholly above the scheduled arm's plays its next arm instead. Everyone
    sees that, drops the scheduled arm and discards the round's reward. A player with one arm
    cannot signal.

    Args:
        intervals: "hoeffding" for mean ± γ sqrt(ln(1/δ) / pulls), or "kl" for the means q with
            pulls * KL(mean, q) <= 2γ² ln(1/δ), using `KLUCB`'s divergence.
        gamma: The width γ. Default: 1/sqrt(2).
        delta: The confidence δ. Default: 1/T².
    """

    settings = ("reward_asymmetry", "symmetric")

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        intervals: str = "hoeffding",
        gamma: float = math.sqrt(0.5),
        delta: float | None = None,
    ) -> None:
        delta = rules.horizon**-2.0 if delta is None else positive("delta", delta, 1)
        # Hoeffding's interval is the KL interval of a Gaussian with variance 1/4.
        constants: dict[str, Any] = {"gaussian": True, "variance": 0.25}
        if one_of("intervals", intervals, ("hoeffding", "kl")) == "kl":
            constants = divergence_constants(rules)
        constants["budget"] = -2 * positive("gamma", gamma) ** 2 * math.log(delta)
        super().__init__(rules, player, seed, _INTERVALS, **constants)
