"""Learners that play the best sample mean, with or without random exploration."""

from typing import Any

from mmab_env import Rules
from mmab_env.compiled import Arms, CompiledAgent, Record, draws
from mmab_env.core.checks import number, positive

from .coordination import COMMON_REWARD_SETTINGS, in_lock_step
from .search import linear


def _no_bonus(me: Record, t: int) -> float:
    return 0.0


def _flat_line(me: Record, arm: Record) -> tuple[Any, float]:
    return arm.mean, 0.0


_BEST_MEAN = linear(_no_bonus, _flat_line)
_pick_best_mean = _BEST_MEAN.pick


def _pick_epsilon_greedy(me: Record, arms: Arms, t: int) -> int:
    best = _pick_best_mean(me, arms, t)
    epsilon = me.decay * len(arms) / t if me.decay else me.epsilon
    return draws.below(me.shared, len(arms)) if draws.uniform(me.shared) < epsilon else best


_GREEDY = in_lock_step(_BEST_MEAN)
_EPSILON_GREEDY = in_lock_step(_BEST_MEAN._replace(pick=_pick_epsilon_greedy))


class Greedy(CompiledAgent):
    """Plays every arm once, then always the best sample mean."""

    settings = COMMON_REWARD_SETTINGS

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed, _GREEDY)


class EpsilonGreedy(CompiledAgent):
    """`Greedy`, except that with probability ε the team plays a uniformly random joint arm.

    Args:
        epsilon: A constant ε. Default: 0.1.
        decay: A number c, for ε = min(1, cK/t) instead.
    """

    settings = COMMON_REWARD_SETTINGS

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        epsilon: float | None = None,
        decay: float | None = None,
    ) -> None:
        if epsilon is not None and decay is not None:
            raise ValueError("give either epsilon or decay, not both")
        super().__init__(
            rules,
            player,
            seed,
            _EPSILON_GREEDY,
            epsilon=0.1 if epsilon is None else number("epsilon", epsilon, 0, 1),
            decay=0.0 if decay is None else positive("decay", decay),
        )
