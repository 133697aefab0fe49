"""Checks joint actions, and works out what each shows to the players."""

import numbers
from collections.abc import Mapping
from operator import index, itemgetter
from typing import Any

from ..core.observations import Layout, Observation
from ..core.rules import Rules

_CACHE_BYTES = 2**22

# A joint arm's number, and for each player: its name, its observation but for the reward, and
# the number of its chain (None if it shares the previous player's reward).
Move = tuple[int, list[tuple[str, Observation, int | None]]]


class Moves:
    """Teams repeat their joint actions, so `known[key(actions)]` remembers the recent ones."""

    def __init__(self, rules: Rules, names: list[str]) -> None:
        self.layout = Layout(rules.arms)
        self.key = itemgetter(*names)
        self.known: dict[Any, Move] = {}
        self._capacity = _CACHE_BYTES // (rules.players * (4 * self.layout.size + 200))
        self._sees_actions = rules.sees_actions
        self._counts = dict(zip(names, rules.arms, strict=True))
        self._own_views: dict[tuple[int, int], Observation] = {}
        self._seats = [
            (player, name, player * rules.joint_arms if player < rules.rewards_per_round else None)
            for player, name in enumerate(names)
        ]

    def checked_arm(self, name: str, action: Any) -> int:
        count = self._counts[name]
        try:
            arm = index(action)
        except TypeError:
            whole = isinstance(action, numbers.Real) and float(action).is_integer()
            arm = int(action) if whole else -1
        if 0 <= arm < count:
            return arm
        raise ValueError(f"{name}'s action must be an integer from 0 to {count - 1}: {action!r}")

    def add(self, actions: Any) -> Move:
        """Return the move that `actions` make, or raise an error that names the player."""
        if type(actions) is not dict and not isinstance(actions, Mapping):
            raise TypeError(f"actions must be a dict by player, not {type(actions).__name__}")
        joint_arm, arms = 0, []
        for name, count in self._counts.items():
            if name not in actions:
                raise ValueError(f"actions has no entry for {name}")
            arm = actions[name]
            if type(arm) is not int or not 0 <= arm < count:
                arm = self.checked_arm(name, arm)
            arms.append(arm)
            joint_arm = joint_arm * count + arm
        if len(actions) > len(arms):
            raise ValueError(f"actions names unknown players: {actions.keys() - self._counts}")

        if len(self.known) >= self._capacity:
            self.known.clear()
            self._own_views.clear()
        views = []
        view = self.layout.showing(arms, range(len(arms))) if self._sees_actions else None
        for player, name, first_chain in self._seats:
            if not self._sees_actions:
                view = self._own_views.get((player, arms[player]))
            if view is None:
                view = self._own_views[player, arms[player]] = self.layout.showing(arms, [player])
            views.append((name, view, None if first_chain is None else first_chain + joint_arm))
        move = self.known[tuple(arms) if len(arms) > 1 else arms[0]] = joint_arm, views
        return move
