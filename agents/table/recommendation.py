"""One good default for a table of joint arms."""

from mmab_env import Agent, Rules

from ..parts.evidence import Evidence
from ..parts.settings import voices
from .markov_imed import MarkovIMED
from .pooled_imed import PooledIMED
from .sharp_imed import PatientIMED, SharpIMED
from .tacit_elimination import TacitElimination
from .tacit_trials import TacitTrials

# A report takes several delays. It repays them up to a delay of this many times the variance, if
# the horizon has room for this many.
_DELAY_PER_VARIANCE, _DELAYS = 256, 40
# Past a delay of this many deviations, elimination wins: it needs no answer from a trial.
_LONG_DELAY = 800


def in_step(rules: Rules) -> type[SharpIMED]:
    """Return the form of `SharpIMED` for players who cannot disagree."""
    return PatientIMED if rules.delay else SharpIMED


def can_pool(rules: Rules) -> bool:
    """Return whether all can read reports, and soon enough to gain from them."""
    longest = min(_DELAY_PER_VARIANCE * Evidence(rules).variance, rules.horizon / _DELAYS)
    return rules.sees_actions and rules.delay <= longest


def for_table(rules: Rules, player: int, seed: int = 0) -> Agent:
    """Return the player that `recommended` gives for a table.

    That is `SharpIMED` if the players cannot disagree, or `MarkovIMED` if their rewards are also
    two-state chains. Otherwise it is `PooledIMED` if they see each other's actions soon enough,
    and `TacitTrials` if they do not, or `TacitElimination` if their rewards are also quiet or very
    late.
    """
    noisy = rules.noise_scale > 0
    if noisy and len(voices(rules)) > 1:
        if can_pool(rules):
            return PooledIMED(rules, player, seed)
        evidence = Evidence(rules)
        is_late = rules.delay > _LONG_DELAY * evidence.variance**0.5
        # A range that dwarfs the noise may hold a ruinous joint arm, which failed moves would hit.
        return (TacitElimination if evidence.quiet or is_late else TacitTrials)(rules, player, seed)
    two_state_chains = noisy and rules.markovian and rules.binary
    return (MarkovIMED if two_state_chains else in_step(rules))(rules, player, seed)
