"""A compiled team's starting state, as the arrays that the loop works on."""

import inspect
from typing import Any, NamedTuple, cast

import numpy as np

from ..compiled.agent import CompiledAgent
from ..compiled.logic import IDENTITY, Logic
from ..core.agent import AgentFactory, Player
from ..core.origins import is_built_in, unwrapped
from ..core.rules import Rules


class Lineup(NamedTuple):
    """`me[player]` and `arms[player]`, with a single entry if the team moves in lock step."""

    logic: Logic
    me: Any
    arms: list[Any]

    @property
    def rows(self) -> int:
        return max(map(len, self.arms))

    @property
    def size(self) -> int:
        return int(self.me.nbytes + len(self.arms) * self.rows * self.arms[0].itemsize)


def can_run(team: list[Player], rules: Rules) -> bool:
    """Return whether the compiled loop would play exactly as these objects do."""
    first = team[0]
    return isinstance(first, CompiledAgent) and all(
        isinstance(agent, CompiledAgent)
        and agent.is_plain_and_unused()
        and (agent.player, agent.rules.arms, agent.rules.setting)
        == (player, rules.arms, rules.setting)
        and agent.logic == first.logic
        and agent.me.dtype == first.me.dtype
        for player, agent in enumerate(team)
    )


def line_up(team: list[Player]) -> Lineup:
    agents = cast(list[CompiledAgent], team)
    first = agents[0]
    if first.rules.common_reward and _all_alike(agents) and not first.logic.tells_players_apart():
        agents = [first]
    me = np.zeros(len(agents), first.me.dtype)
    for player, agent in enumerate(agents):
        me[player] = agent.me[0]
    return Lineup(first.logic, me, [agent.arms for agent in agents])


def only_seeds_streams(factory: AgentFactory) -> bool:
    """Return whether the factory's seed is known to affect nothing but the random streams.

    One team can then be copied for all runs. A user's constructor may do anything with it.
    """
    maker = unwrapped(factory)
    return is_built_in(maker.__init__ if inspect.isclass(maker) else maker)


def _all_alike(agents: list[CompiledAgent]) -> bool:
    first = agents[0]
    shared = [name for name in first.me.dtype.names or () if name not in IDENTITY]
    return all(
        all(agent.me[name].tobytes() == first.me[name].tobytes() for name in shared)
        and np.array_equal(agent.arms.view(np.uint8), first.arms.view(np.uint8))
        for agent in agents[1:]
    )
