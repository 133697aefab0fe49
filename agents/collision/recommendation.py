"""One good default for shared channels."""

from mmab_env import Agent, Rules

from ..table.heavy_tails.recommendation import for_heavy_tails
from ..table.recommendation import for_table
from .matchmaker import Matchmaker
from .player import gets_own_draws, knows_collisions
from .rota import RotaIMED
from .settler import SettlerIMED
from .total_thompson import TotalThompson


def for_channels(rules: Rules, player: int, seed: int = 0) -> Agent:
    """Return the player that `recommended` gives for a `Collision` bandit.

    One player faces an ordinary table. A team that learns only its total gets `TotalThompson`, and
    one whose means differ by player `Matchmaker`. For shared means it is `RotaIMED`, unless that
    would have to talk by collisions that cannot be told from draws of 0: then `SettlerIMED`.
    Under a delay only `TotalThompson` is left, which needs a common reward.
    """
    if rules.players == 1:
        return (for_heavy_tails if rules.heavy_tails else for_table)(rules, player, seed)
    if not gets_own_draws(rules) or (rules.delay and rules.common_reward):
        return TotalThompson(rules, player, seed)
    if rules.delay:
        raise ValueError(
            f"`recommended` has nothing that suits shared channels under {rules.setting}: its "
            "players must learn of each collision at once, unless the reward is common. Try "
            "IndependentUCB with ties='random' as a baseline, or a learner of your own."
        )
    if not rules.shared_means:
        return Matchmaker(rules, player, seed)
    can_rotate = knows_collisions(rules) or rules.players == rules.channels
    return (RotaIMED if can_rotate else SettlerIMED)(rules, player, seed)
