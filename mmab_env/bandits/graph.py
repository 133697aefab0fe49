"""The model of a coordination graph: a round draws from the table of each group."""

import itertools
from typing import Any

import numpy as np

from ..core.declarations import jit
from ..core.rules import Rules
from .base import ROUNDING
from .joint_actions import PerPlayer
from .law import Laws, joined
from .stack import Stack


@jit(checks=False)
class Graph(PerPlayer):
    """Factored bandits of one form: one that all copies play, or one for each copy.

    A cell is a joint arm of one group. The signals are a set of each group's reward and then
    their sum, for the team or for each player.
    """

    def __init__(self, instances: Stack, rules: Rules, copies: int) -> None:
        super().__init__(rules)
        parts, self.groups = instances[0].parts, len(rules.groups)
        self.sets, self.fresh = rules.rewards_per_round, len(instances) > 1
        self.draws, self.signals = self.sets * self.groups, self.sets * (self.groups + 1)
        firsts = [draw * (self.groups + 1) for draw in rules.draw_of]
        self.paid = [first + self.groups for first in firsts]
        self.shown = _shown(rules, firsts)
        self.one_view = rules.players == 1 or (rules.common_reward and rules.feedback != "own")

        self.members = list(itertools.chain(*rules.groups))
        self.counts = [rules.arms[player] for player in self.members]
        self.starts = list(itertools.accumulate(map(len, rules.groups), initial=0))
        *self.first_cell, self.cells = itertools.accumulate(
            (part.means.size for part in parts), initial=0
        )
        self.means = joined([instances.means()])
        self.best_means = joined([instances.best_local_means()])
        self.played = [0] * self.groups

        # Groups whose laws have one form share a bank.
        alike: dict[Any, list[int]] = {}
        for group, part in enumerate(parts):
            alike.setdefault(part.law.form, []).append(group)
        self.banks: list[Laws] = []
        self.bank, self.first_in_bank = [0] * self.groups, [0] * self.groups
        for groups in alike.values():
            cells = 0
            for group in groups:
                self.bank[group], self.first_in_bank[group] = len(self.banks), cells
                cells += parts[group].means.size
            self.banks.append(Laws(instances.laws(groups), cells, copies * self.sets))

    def pay(self, copy: int, joint: Any, noise: Any, at: int, signals: Any, seen: bool) -> float:
        instance, gap, size = copy * self.fresh, 0.0, 0.0
        for group in range(self.groups):
            cell = 0
            for place in range(self.starts[group], self.starts[group + 1]):
                cell = cell * self.counts[place] + joint[self.members[place]]
            self.played[group] = self.first_in_bank[group] + cell
            best = self.best_means[instance * self.groups + group]
            loss = best - self.means[instance * self.cells + self.first_cell[group] + cell]
            gap += loss
            size += (loss != 0) * (abs(best) + abs(loss))
        for draws in range(self.sets):
            total, owner, first = 0.0, copy * self.sets + draws, draws * (self.groups + 1)
            for group in range(self.groups):
                bank, own = self.banks[self.bank[group]], noise[at + draws * self.groups + group]
                reward = bank.draw(instance * bank.cells, self.played[group], owner, own)
                signals[first + group] = reward
                total += reward
            signals[first + self.groups] = total
        return gap if gap > ROUNDING * size else 0.0


def _shown(rules: Rules, firsts: list[int]) -> list[Any]:
    """Return each player's signals. Players who see the same ones get one array."""
    if rules.feedback == "own":
        return [first + np.array(own) for first, own in zip(firsts, rules.groups_of, strict=True)]
    sets = {first: first + np.arange(rules.feedback_sizes[0]) for first in set(firsts)}
    return [sets[first] for first in firsts]
