"""One good default for a coordination graph."""

from mmab_env import Agent, Rules

from .cells import cells_of
from .diagonal_thompson import DiagonalThompson
from .linear_thompson import LinearThompson
from .mats import MATS
from .relayed_mats import RelayedMATS
from .scales import scales_of
from .tacit_thompson import TacitThompson

# Each player of `LinearThompson` holds 4 MB at this size.
_MOST_CELLS_WITH_COVARIANCES = 512
# A total with no more noise than that of nine two-valued rewards, in widths of a group's range.
_CLEAR_TOTAL = 1.5


def for_graph(rules: Rules, player: int, seed: int = 0) -> Agent:
    """Return the player that `recommended` gives for a `Factored` bandit.

    Players who are all shown the same get `MATS`. If that is only the total, they get
    `LinearThompson`, or on a large graph `DiagonalThompson`. Others get `RelayedMATS` if they see
    all actions at once and some groups' rewards, and otherwise `TacitThompson`. But a common total
    with little noise is worth more than one's own groups' rewards, since it keeps the team in lock
    step.
    """
    same_rewards = rules.common_reward or rules.noise_scale == 0 or rules.players == 1
    if same_rewards and rules.feedback == "all":
        return MATS(rules, player, seed)
    hears_reports = rules.sees_actions and not rules.delay
    if hears_reports and rules.feedback != "team" and rules.noise_scale > 0:
        return RelayedMATS(rules, player, seed)
    is_clear = rules.noise_scale <= _CLEAR_TOTAL * scales_of(rules).unit
    if same_rewards and (rules.feedback == "team" or is_clear):
        if len(cells_of(rules.arms, rules.groups).group) <= _MOST_CELLS_WITH_COVARIANCES:
            return LinearThompson(rules, player, seed, noise="observed")
        return DiagonalThompson(rules, player, seed)
    return TacitThompson(rules, player, seed)
