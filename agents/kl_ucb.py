"""KL-UCB on the sample mean, in its usual and its round-robin form."""

import math
from typing import Any

from mmab_env import Rules
from mmab_env.compiled import Arms, CompiledAgent, Record
from mmab_env.core.checks import positive

from .coordination import COMMON_REWARD_SETTINGS, in_lock_step
from .divergence import divergence_constants, upper
from .search import rising


def exploration(t: float) -> float:
    """Return ln f(t), with f(t) = 1 + t ln²t."""
    return math.log(1 + t * math.log(t) ** 2)


def kl_index(me: Record, arm: Record, t: float) -> float:
    return upper(me, arm.mean, exploration(t) / arm.pulls)


def _mean_if_well_played(me: Record, arm: Record, level: float) -> Any:
    return arm.mean if arm.pulls >= me.delta * -level else -math.inf


def _minus_rounds_played(me: Record, arms: Arms, t: int) -> float:
    """Time only ever disqualifies a waiting arm, so its index rises with minus the time."""
    return 1.0 - t


_LEADER = rising(_mean_if_well_played, level=_minus_rounds_played)
_pick_leader = _LEADER.pick


def _pick_round_robin(me: Record, arms: Arms, t: int) -> int:
    leader, challenger = _pick_leader(me, arms, t), (t - 1) % len(arms)
    if challenger != leader and (
        arms[challenger].pulls == 0 or kl_index(me, arms[challenger], t) > arms[leader].mean
    ):
        return challenger
    return leader


_KL_UCB = in_lock_step(rising(kl_index))
_ROUND_ROBIN = in_lock_step(_LEADER._replace(pick=_pick_round_robin))


class KLUCB(CompiledAgent):
    """KL-UCB (Garivier and Cappé 2011), the slides' KL-UCB-SM.

    Plays every arm once, then the greatest q with pulls * KL(mean, q) <= ln f(t).

    Args:
        divergence: "bernoulli", "gaussian", or "auto": Bernoulli if the rewards are bounded.
    """

    settings = COMMON_REWARD_SETTINGS

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, divergence: str = "auto"
    ) -> None:
        super().__init__(rules, player, seed, _KL_UCB, **divergence_constants(rules, divergence))


class RoundRobinKLUCB(CompiledAgent):
    """Round-robin KL-UCB (Moulos 2020), the slides' KL-UCB-SM2.

    The leader has the best mean among the arms played in at least a share δ of the past rounds.
    Each round the next arm in turn challenges it, and is played if its KL bound exceeds that mean.

    Args:
        delta: The share δ, below 1/K. Default: 1/(2K).
        divergence: As for `KLUCB`.
    """

    settings = COMMON_REWARD_SETTINGS

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        delta: float | None = None,
        divergence: str = "auto",
    ) -> None:
        share = 0.5 / rules.joint_arms if delta is None else positive("delta", delta)
        if share * rules.joint_arms >= 1:
            raise ValueError(f"delta must be below 1/{rules.joint_arms}, not {delta}")
        constants = divergence_constants(rules, divergence)
        super().__init__(rules, player, seed, _ROUND_ROBIN, delta=share, **constants)
