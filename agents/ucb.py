"""The rules whose index is mean + sqrt(weight * ln(t) / pulls)."""

import math
from typing import Any

from mmab_env import Rules
from mmab_env.compiled import Arms, CompiledAgent, Record, draws
from mmab_env.core.checks import one_of, positive

from .coordination import COMMON_REWARD_SETTINGS, in_lock_step, independently
from .search import Rule, linear
from .search.rule import no_update


def _level(me: Record, t: int) -> float:
    return math.sqrt(me.weight * math.log(me.fixed_round or t))


def _line(me: Record, arm: Record) -> tuple[Any, float]:
    """The index is mean + level / sqrt(pulls), a line in the level."""
    return arm.mean, 1 / math.sqrt(arm.pulls)


def _pick_with_random_ties(me: Record, arms: Arms, t: int) -> int:
    level = _level(me, t)
    best, best_index, ties = 0, -math.inf, 0
    for number in range(len(arms)):
        index = math.inf
        if arms[number].pulls > 0:
            height, slope = _line(me, arms[number])
            index = height + slope * level
        if index > best_index:
            best, best_index, ties = number, index, 1
        elif index == best_index:
            ties += 1
            if draws.below(me.private, ties) == 0:
                best = number
    return best


_UCB = linear(_level, _line)
_JOINT = in_lock_step(_UCB)
_INDEPENDENT = {
    "lowest": independently(_UCB),
    "random": independently(Rule(_pick_with_random_ties, no_update, {}, {}, sweeps=False)),
}


def _constants(rules: Rules, delta: str, rescale: bool) -> dict[str, Any]:
    """With δ = 1/t², the paper's 2 ln(1/δ) is 4 ln t."""
    if rescale not in (True, False):
        raise ValueError(f"rescale must be True or False, not {rescale!r}")
    by_horizon = one_of("delta", delta, ("round", "horizon")) == "horizon"
    return {
        "weight": 4.0,
        "fixed_round": rules.horizon if by_horizon else 0,
        "scale": None if rescale else (0.0, 1.0),
    }


class MUCB(CompiledAgent):
    """mUCB (Chang, Jafarnia-Jahromi and Jain 2021, Algorithm 1).

    Plays every joint arm once, then the greatest mean + sqrt(2 ln(1/δ) / pulls).

    Args:
        delta: "round" for δ = 1/t², as in the algorithm; "horizon" for 1/T², as in its proof.
        rescale: False uses the rewards as they are, whatever range is declared.
    """

    settings = COMMON_REWARD_SETTINGS

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        delta: str = "round",
        rescale: bool = True,
    ) -> None:
        super().__init__(rules, player, seed, _JOINT, **_constants(rules, delta, rescale))


class IndependentUCB(CompiledAgent):
    """The 2021 paper's "agnostic" baseline: mUCB's index over the player's own arms.

    With lowest-arm ties, a common reward and equal arm counts, all players always pick the same
    arm number. Regret is then linear exactly when no best joint arm lies on that diagonal.

    Args:
        ties: "lowest", or "random" to break ties privately, the first sweep's order included.
        delta: As for `MUCB`.
        rescale: As for `MUCB`.
    """

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        ties: str = "lowest",
        delta: str = "round",
        rescale: bool = True,
    ) -> None:
        logic = _INDEPENDENT[one_of("ties", ties, _INDEPENDENT)]
        constants = _constants(rules, delta, rescale)
        super().__init__(rules, player, seed, logic, rows=max(rules.arms), **constants)


class UCBSM(CompiledAgent):
    """UCB on the sample mean of Markov arms (Tekin and Liu 2010): mean + sqrt(L ln t / pulls).

    Args:
        L: The exploration constant. The guarantee needs one that grows as the chains mix more
            slowly; 2 is UCB1's.
        rescale: As for `MUCB`.
    """

    settings = COMMON_REWARD_SETTINGS

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, L: float = 2.0, rescale: bool = True
    ) -> None:
        constants = _constants(rules, "round", rescale)
        constants["weight"] = positive("L", L)
        super().__init__(rules, player, seed, _JOINT, **constants)
