"""Learners that explore every joint arm on a fixed schedule, and otherwise play their own best."""

import math

import numpy as np

from mmab_env import Rules
from mmab_env.compiled import Arms, CompiledAgent, Logic, Record, draws
from mmab_env.core.checks import one_of, positive
from mmab_env.core.rules import MAX_HORIZON
from mmab_env.core.schedules import Schedule, mdsee_phases

from .search.rule import STATISTICS, record_reward


def _best_mean(me: Record, arms: Arms, random_ties: bool) -> int:
    best, best_mean, ties = 0, -math.inf, 0
    for number in range(len(arms)):
        mean = arms[number].mean if arms[number].pulls > 0 else -math.inf
        if mean > best_mean:
            best, best_mean, ties = number, mean, 1
        elif random_ties and mean == best_mean:
            ties += 1
            if draws.below(me.private, ties) == 0:
                best = number
    return best


def _learn_while_exploring(me: Record, arms: Arms, t: int, joint_arm: int, reward: float) -> None:
    if t <= me.last_exploring_round:
        record_reward(arms[joint_arm], reward)


def _choose_mdsee(me: Record, arms: Arms, t: int) -> int:
    if t == me.starts[me.phase]:
        me.first_exploring_round, me.repeats = t, me.schedule[me.phase]
        me.last_exploring_round = t + me.repeats * len(arms) - 1
        me.phase += 1
    if t <= me.last_exploring_round:
        return int((t - me.first_exploring_round) // me.repeats)
    if t == me.last_exploring_round + 1:
        me.committed = _best_mean(me, arms, True)
        me.committed_until = me.starts[me.phase] - 1
    return int(me.committed)


def _choose_disco(me: Record, arms: Arms, t: int) -> int:
    if t > me.last_exploring_round and t > me.next_sweep_due:
        me.last_exploring_round = t + len(arms) - 1
        me.sweeps += 1
        # sweeps < ζ(t) = weight * ln t, solved for t.
        me.next_sweep_due = math.exp(me.sweeps / me.weight)
    if t <= me.last_exploring_round:
        return int(t - me.last_exploring_round + len(arms) - 1)
    if t == me.last_exploring_round + 1:
        me.committed = _best_mean(me, arms, False)
        me.committed_until = int(min(me.next_sweep_due, 2.0**62))
    return int(me.committed)


_FIELDS = dict.fromkeys(("last_exploring_round", "committed"), np.int64)
_MDSEE = Logic(
    _choose_mdsee,
    _learn_while_exploring,
    _FIELDS | dict.fromkeys(("phase", "first_exploring_round", "repeats"), np.int64),
    STATISTICS,
)
_DISCO = Logic(
    _choose_disco,
    _learn_while_exploring,
    {**_FIELDS, "sweeps": np.int64, "next_sweep_due": np.float64},
    STATISTICS,
)


class MDSEE(CompiledAgent):
    """mDSEE (Chang, Jafarnia-Jahromi and Jain 2021, Algorithm 2).

    Phase λ plays each joint arm K(λ) times in a row. Until the next power of two, each player
    then plays its part of its own best exploration mean, with ties broken privately at random.

    Args:
        schedule: The function K, or a number c for K(λ) = ⌈cλ⌉.
    """

    settings = ("reward_asymmetry", "full_asymmetry")

    def __init__(self, rules: Rules, player: int, seed: int = 0, *, schedule: Schedule = 1) -> None:
        # mDSEE does not use the horizon, so the schedule runs on past it.
        phases = mdsee_phases(rules.joint_arms, MAX_HORIZON, schedule)
        starts, repeats = np.zeros((2, MAX_HORIZON.bit_length() + 1), np.int64)
        starts[: len(phases)], repeats[: len(phases)] = zip(*phases, strict=True)
        np.minimum(repeats, 2**62 // rules.joint_arms, out=repeats)  # Rounds must not overflow.
        super().__init__(rules, player, seed, _MDSEE, starts=starts, schedule=repeats)


class DisCo(CompiledAgent):
    """DisCo (Xu, Tekin, Zhang and van der Schaar 2015), which must be told the smallest gap.

    While fewer than ζ(t) sweeps are complete, it plays every joint arm once more. Otherwise each
    player plays its part of its own best exploration mean.

    Args:
        min_gap: The smallest gap Δ, or a lower bound on it, in the units of the rewards.
        zeta: "linear" for ζ(t) = (2.01 / Δ) ln t, as the 2021 paper runs it; "squared" for
            (2.01 / Δ²) ln t, which the guarantee needs.
    """

    settings = ("reward_asymmetry", "full_asymmetry")

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, min_gap: float, zeta: str = "linear"
    ) -> None:
        low, high = rules.reward_range
        inverse_gap = (high - low) / positive("min_gap", min_gap)
        squared = one_of("zeta", zeta, ("linear", "squared")) == "squared"
        weight = 2.01 * inverse_gap * (inverse_gap if squared else 1)
        super().__init__(rules, player, seed, _DISCO, weight=weight)
