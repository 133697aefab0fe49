"""One good default for the rules at hand."""

from mmab_env import Agent, Rules
from mmab_env.core.rules import MAX_JOINT_ARMS

from .collision.recommendation import for_channels
from .factored.recommendation import for_graph
from .table.heavy_tails.recommendation import for_heavy_tails
from .table.recommendation import for_table


def recommended(rules: Rules, player: int, seed: int = 0) -> Agent:
    """Return one player of the learner that suits the public rules. The whole team must use it.

    It has no parameter to tune. Pass the function itself to `simulate`, as you would a learner's
    class. It plays tables and graphs in every setting, and a `Game` that declares `stationary=True`
    as a table.

    Args:
        rules: The public rules, `env.rules`.
        player: This player's number, from 0.
        seed: A number that the whole team agreed on beforehand.

    Raises:
        ValueError: Nothing suits the rules. That is so for a game that is not stationary or has too
            many joint arms for a table, and for channels with independent rewards under a delay.
    """
    if not isinstance(rules, Rules):
        raise TypeError(f"rules must be env.rules, not a {type(rules).__name__}")
    if not rules.stationary:
        raise ValueError(
            "`recommended` has nothing that suits a game whose means may change. If each joint arm "
            "keeps one mean, declare the game with stationary=True. Otherwise try MUCB or "
            "IndependentQ as a baseline, or write a learner of your own."
        )
    if rules.channels:
        return for_channels(rules, player, seed)
    if rules.groups:
        return for_graph(rules, player, seed)
    if rules.joint_arms > MAX_JOINT_ARMS:
        raise ValueError(
            f"`recommended` has nothing that suits a game with more than {MAX_JOINT_ARMS:,} joint "
            "arms. If its reward is a sum over small groups, write it as a Factored bandit. "
            "Otherwise try IndependentUCB or IndependentQ, which learn only their own arms."
        )
    if rules.heavy_tails:
        return for_heavy_tails(rules, player, seed)
    return for_table(rules, player, seed)
