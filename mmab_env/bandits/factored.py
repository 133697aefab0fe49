"""Rewards that are a sum of local bandits on a coordination graph."""

import dataclasses
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.checks import one_of, whole_number
from ..core.round import Model
from ..core.rules import Groups, Rules
from . import elimination
from .base import ROUNDING, Bandit, Names
from .composite import MAX_PLAYERS, Composite, require_table
from .graph import Graph
from .rendering import graph as rendering
from .stack import Stack

FEEDBACK = ("team", "own", "all")
MAX_GROUPS = 100_000


class Factored(Composite):
    """A coordination graph. Each group of players has a table, and the team earns the sum.

    A common reward is one draw from each group. With independent rewards, each player has draws
    of its own from every group. The joint arms are too many to list, so there is no table of
    `means`: use `mean(arms)`, `gap(arms)` and `best_arm`.

    Args:
        groups: Pairs of some players' numbers and their table, as in
            `[((0, 1), Bernoulli(means))]`. The table's axes follow the order of those players.
            Groups may overlap or repeat.
        feedback: Which groups' rewards a player sees beside the total: "all", its "own", or none
            for "team".

    Attributes:
        groups: The players of each group.
        parts: Each group's table.
        width: How hard the best joint arm is to find. The search removes the players one by one,
            and this is the most neighbours that one has when its turn comes.
    """

    groups: Groups
    width: int
    feedbacks = FEEDBACK

    def __init__(
        self, groups: Iterable[tuple[Sequence[int], Bandit]], feedback: str = "team"
    ) -> None:
        feedback = one_of("feedback", feedback, FEEDBACK)
        members, parts = _checked_groups(groups)
        arms = _arm_counts(members, parts)
        steps = elimination.plan(arms, members)
        best = elimination.best_arm(arms, members, [part.means for part in parts])
        self._declare(
            [(part, False) for part in parts],
            arms=arms,
            groups=members,
            parts=parts,
            feedback=feedback,
            outline=(members, feedback),
            width=max((len(step.neighbours) for step in steps), default=0),
            _best_arm=best,
        )
        if names := _arm_names(members, parts, arms):
            vars(self)["arm_names"] = names

    def __repr__(self) -> str:
        return (
            f"<Factored bandit, {len(self.arms):,} players in {len(self.groups):,} groups, "
            f"feedback {self.feedback!r}>"
        )

    def local_means(self, arms: Sequence[int]) -> list[float]:
        """Return each group's mean on a joint arm, which lists one arm for each player."""
        arms = self._checked_arms(arms)
        return [
            part.means.item(*[arms[player] for player in group])
            for group, part in zip(self.groups, self.parts, strict=True)
        ]

    def mean(self, arms: Sequence[int]) -> float:
        return math.fsum(self.local_means(arms))

    def _best_parts(self) -> NDArray[np.bool_]:
        tolerance = ROUNDING * math.fsum(map(abs, self.local_means(self.best_arm)))
        tables = [part.means for part in self.parts]
        return elimination.best_parts(self.arms, self.groups, tables, tolerance)

    def _rules(self, total: Rules, local: tuple[Rules, ...]) -> Rules:
        sizes = np.full(len(self.arms), len(self.groups) * (self.feedback == "all"))
        if self.feedback == "own":
            sizes = np.bincount(np.concatenate(self.groups))
        return dataclasses.replace(
            total,
            groups=self.groups,
            local=local,
            feedback=self.feedback,
            feedback_sizes=tuple(sizes.tolist()),
        )

    @staticmethod
    def model(instances: Sequence[Any], rules: Rules, copies: int) -> Model:
        return Graph(Stack.of(instances), rules, copies)

    @property
    def form(self) -> Hashable:
        return tuple(part.form for part in self.parts)

    def render(self, played: Any, title: str, players: list[str], as_text: bool) -> Any:
        shown = rendering.as_text if as_text else rendering.as_picture
        return shown(self, played, title)

    def with_parts(self, parts: Sequence[Bandit]) -> Composite:
        return Factored(zip(self.groups, parts, strict=True), self.feedback)

    def model_bytes(self, rules: Rules, fresh: bool, chains: int = 0) -> int:
        draws = 24 * len(self.groups) * rules.rewards_per_round
        return draws + sum(part.model_bytes(rules, fresh) for part in self.parts)


def _checked_groups(given: Any) -> tuple[Groups, tuple[Bandit, ...]]:
    form = "groups must list pairs of players and their bandit, as in [((0, 1), Bernoulli(table))]"
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise TypeError(f"{form}, not {given!r:.80}")
    groups, parts = [], []
    for number, pair in enumerate(given.items() if isinstance(given, dict) else given):
        if number == MAX_GROUPS:
            raise ValueError(f"a factored bandit has at most {MAX_GROUPS:,} groups")
        if not (isinstance(pair, Sequence) and len(pair) == 2):
            raise TypeError(f"{form}, but group {number} is {pair!r:.80}")
        parts.append(part := require_table(f"the bandit of group {number}", pair[1]))
        if not isinstance(pair[0], tuple | list | range | np.ndarray):
            raise TypeError(
                f"the players of group {number} must be a tuple in the order of its bandit's axes, "
                f"such as (0, 1) or (2,), not {pair[0]!r:.80}"
            )
        name = f"each player of group {number}"
        groups.append(group := tuple(whole_number(name, x, 0, MAX_PLAYERS - 1) for x in pair[0]))
        if len(set(group)) < len(group):
            raise ValueError(f"group {number} lists a player twice: {group}")
        if len(group) != len(part.arms):
            raise ValueError(
                f"group {number} has the players {group}, but its bandit has shape {part.arms}: "
                "it needs one axis per player"
            )
    if not groups:
        raise ValueError("a factored bandit needs at least one group")
    return tuple(groups), tuple(parts)


def _arm_counts(groups: Groups, parts: Sequence[Bandit]) -> tuple[int, ...]:
    first: dict[int, tuple[int, int]] = {}
    for number, (group, part) in enumerate(zip(groups, parts, strict=True)):
        for player, count in zip(group, part.arms, strict=True):
            known, where = first.setdefault(player, (count, number))
            if known != count:
                raise ValueError(
                    f"player {player} has {known} arms in group {where}, "
                    f"but {count} in group {number}"
                )
    if absent := [player for player in range(max(first)) if player not in first]:
        more = f", nor are {len(absent) - 1:,} others" * (len(absent) > 1)
        raise ValueError(f"player {absent[0]} is in no group{more}. Players are numbered from 0.")
    return tuple(first[player][0] for player in range(len(first)))


def _arm_names(groups: Groups, parts: Sequence[Bandit], arms: tuple[int, ...]) -> Names | None:
    """Groups are joined by their arms' numbers, so those that name an arm must name it alike."""
    first: dict[int, tuple[tuple[str, ...], int]] = {}
    for number, (group, part) in enumerate(zip(groups, parts, strict=True)):
        for player, names in zip(group, part.arm_names or (), strict=False):
            if names == _numbers(len(names)):
                continue
            known, where = first.setdefault(player, (names, number))
            for arm, (one, other) in enumerate(zip(known, names, strict=True)):
                if one.casefold() != other.casefold():
                    raise ValueError(
                        f"player {player}'s arm {arm} is named {one!r} in group {where}, but "
                        f"{other!r} in group {number}. Give it the same arms in both."
                    )
    if not first:
        return None
    return tuple(first[x][0] if x in first else _numbers(count) for x, count in enumerate(arms))


def _numbers(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
