"""Plays planned actions in a user's game, and notes what each of its methods returns."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..bandits import Problem
from ..bandits.source import seeded_instance
from ..core.checks import Floats
from ..core.game import Arms, Game
from ..core.rules import Rules
from ..core.seeding import copy_keys
from ..games.adapter import GameBandit
from ..games.errors import GameError
from .episodes import Plan
from .failure import ConformanceError

# Numbers count as equal if they differ by less than this share of their scale.
ROUNDING = 1e-9


class Run(NamedTuple):
    """`rewards` are indexed `[round, draw]`, and `contexts` `[round, player, entry]`.

    The contexts have one more round than the rest, since they are shown after the last one too.
    """

    rules: Rules
    actions: Plan
    rewards: Floats
    gaps: Floats
    contexts: Floats


class Caller:
    """Stands between the round and the game. A subclass may add calls of its own."""

    game: Game
    rules: Rules

    def call(self, method: str, t: int, *arguments: Any) -> Any:
        try:
            return getattr(self.game, method)(*(() if method == "start" else (t,)), *arguments)
        except Exception as error:
            arms = "" if method in ("start", "context") else f", with the arms {arguments[0]}"
            raise fault(method, f"raised {error!r:.200} {when(t)}{arms}") from error

    def start(self, rng: np.random.Generator) -> None:
        self.call("start", 0, rng)

    def context(self, t: int, player: int) -> Any:
        return self.call("context", t, player)

    def reward(self, t: int, arms: Arms, rng: np.random.Generator) -> Any:
        return self.call("reward", t, arms, rng)

    def own_reward(self, t: int, arms: Arms, player: int, rng: np.random.Generator) -> Any:
        return self.call("own_reward", t, arms, player, rng)

    def gap(self, t: int, arms: Arms) -> Any:
        return self.call("gap", t, arms)

    def move(self, t: int, arms: Arms, rng: np.random.Generator) -> None:
        self.call("move", t, arms, rng)


def instance(problem: Callable[[], Problem], seed: int) -> GameBandit:
    """Return the game that a seed draws."""
    try:
        bandit = seeded_instance(problem(), seed)
    except TypeError as error:
        raise ConformanceError(str(error)) from error
    if not isinstance(bandit, GameBandit):
        raise TypeError(f"game must be a Game or a function rng -> Game, but it gives {bandit!r}")
    return bandit


def play(
    bandit: GameBandit, setting: str, plan: Plan, seed: int, caller: Caller | None = None
) -> Run:
    """Play a fresh copy through the model that every form uses, which refuses bad numbers."""
    rules, caller = bandit.rules(setting, len(plan)), caller or Caller()
    model: Any = bandit.model([bandit], rules, 1)
    caller.game, caller.rules, model.games[0] = model.games[0], rules, caller
    model.seed(copy_keys(seed))
    rewards, gaps = np.empty((len(plan), model.signals)), np.empty(len(plan))
    contexts = np.empty((len(plan) + 1, *model.contexts.shape))
    try:
        model.begin(0)
        contexts[0] = model.contexts
        for row, arms in enumerate(plan.tolist()):
            gaps[row] = model.pay(0, model.locate(arms), (), 0, rewards[row], True)
            contexts[row + 1] = model.contexts
    except GameError as error:
        raise ConformanceError(str(error)) from None
    return Run(rules, plan, rewards, gaps, contexts)


def first_difference(one: Run, other: Run, tolerance: float = 0.0) -> tuple[str, int] | None:
    """Return the method and the round in which two runs first part.

    Rewards are compared only if both runs draw them alike.
    """
    columns = [("context", one.contexts, other.contexts), ("gap", one.gaps, other.gaps)]
    if one.rules.setting == other.rules.setting:
        columns.insert(1, (paying(one.rules), one.rewards, other.rewards))
    found = []
    for order, (method, these, those) in enumerate(columns):
        slack = tolerance * np.abs(these).max(initial=0)
        if len(rows := np.nonzero(~(np.abs(these - those) <= slack))[0]):
            found.append((int(rows[0]) + 1, order, method))
    return (min(found)[2], min(found)[0]) if found else None


def some_joint_arms(rules: Rules, count: int, rng: np.random.Generator) -> Iterator[Arms]:
    """Yield all joint arms, or else `count` random ones."""
    if rules.joint_arms <= count:
        return itertools.product(*map(range, rules.arms))
    return map(tuple, rng.integers(rules.arms, size=(count, rules.players)).tolist())


def paying(rules: Rules) -> str:
    return "reward" if rules.common_reward else "own_reward"


def when(t: int) -> str:
    return f"in round {t:,}" if t else "before round 1"


def fault(method: str, what: str) -> ConformanceError:
    return ConformanceError(f"the game's {method} {what}")
