"""One good default for any rules."""

from mmab_env import Agent, Rules

from .table.markov_imed import MarkovIMED
from .table.pooled_imed import PooledIMED
from .table.sharp_imed import SharpIMED
from .table.tacit_elimination import TacitElimination


def recommended(rules: Rules, player: int, seed: int = 0) -> Agent:
    """Return a player of the learner that suits the public rules. The whole team must use it.

    That is `SharpIMED` if the players cannot disagree, or `MarkovIMED` if their rewards are also
    two-state chains. Otherwise it is `PooledIMED` if they see each other's actions, and
    `TacitElimination` if they do not.
    """
    if not isinstance(rules, Rules):
        raise TypeError(f"rules must be env.rules, not a {type(rules).__name__}")
    noisy = rules.noise_scale > 0
    players_with_a_choice = sum(count > 1 for count in rules.arms)
    if noisy and not rules.common_reward and players_with_a_choice > 1:
        return (PooledIMED if rules.sees_actions else TacitElimination)(rules, player, seed)
    two_state_chains = noisy and rules.markovian and rules.binary
    return (MarkovIMED if two_state_chains else SharpIMED)(rules, player, seed)
