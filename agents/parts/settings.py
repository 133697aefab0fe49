"""The settings that learners are designed for or must refuse, and who has a say in a game."""

from mmab_env import Agent, Rules

# With a common reward, players who follow one rule over the joint arms never disagree.
COMMON_REWARD = ("action_asymmetry", "symmetric")
INDEPENDENT_REWARDS = ("reward_asymmetry", "full_asymmetry")
SEEN_ACTIONS = ("reward_asymmetry", "symmetric")


def players_with_a_choice(rules: Rules) -> int:
    return sum(count > 1 for count in rules.arms)


def voices(rules: Rules) -> list[int]:
    """Return one player with a choice for each draw of the reward that any such player gets."""
    firsts: dict[int, int] = {}
    for player, (count, draw) in enumerate(zip(rules.arms, rules.draw_of, strict=True)):
        if count > 1:
            firsts.setdefault(draw, player)
    return [*firsts.values()]


def refuse_delay(agent: Agent) -> None:
    if agent.rules.delay:
        raise ValueError(
            f"{type(agent).__name__} must know how each round went before it plays the next, so "
            f"it cannot play {agent.rules.setting}. Try `recommended`."
        )


def refuse_flawed_sight(agent: Agent) -> None:
    """It would ignore all that it is shown, which would pass for the effect of a few flaws."""
    if agent.rules.setting.sees is not False and not agent.rules.sees_actions:
        raise ValueError(
            f"{type(agent).__name__} sends messages through actions, which all players must read "
            f"alike, so it cannot play {agent.rules.setting}. Try `recommended`."
        )
