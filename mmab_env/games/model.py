"""The model that asks a user's game what actions pay."""

import functools
import numbers
import sys
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..bandits.joint_actions import Numbered, PerPlayer
from ..core.declarations import jit
from ..core.game import Arms, Game
from ..core.rules import MAX_JOINT_ARMS, Rules
from ..core.seeding import GAME, Words, generators_of
from .errors import CONTEXT, CONTEXT_SIZE, GAP, OWN_REWARD, REWARD, GameError

_UNSTARTED, _IN_PLAY = -1, -2
_LARGEST = sys.float_info.max
# Observations are float32.
_LARGEST_SHOWN = float(np.finfo(np.float32).max)


def context_bounds(rules: Rules) -> tuple[float, float]:
    """Return the declared range, with room for a rounding error that an observation loses."""
    low, high = np.clip(rules.context_range, -_LARGEST_SHOWN, _LARGEST_SHOWN).tolist()
    return low - 1e-12 * abs(low), high + 1e-12 * abs(high)


@jit(checks=False)
class GameModel:
    """Plays one of the `games` in each copy. Each has a generator of its own, and takes no noise.

    Attributes:
        contexts: What each player is shown before the next round of the copy that was played last.
    """

    draws = 1

    def __init__(self, games: Sequence[Game], rules: Rules) -> None:
        self.games, self.rules = list(games), rules
        self.numbered = rules.joint_arms <= MAX_JOINT_ARMS
        self.joints: Any = (Numbered if self.numbered else PerPlayer)(rules)
        self.signals, self.paid = rules.rewards_per_round, list(rules.draw_of)
        self.is_common, self.drawers = rules.common_reward, list(rules.drawers)
        self.one_view = self.signals == 1 and not rules.context_size
        self.rounds = array("q", [_UNSTARTED]) * len(games)
        self.rngs: list[np.random.Generator] = []
        self.arms = [0] * rules.players

        declared = games[0]._declared
        low, high = declared["reward_range"] if declared["bounded"] else (-_LARGEST, _LARGEST)
        slack = 1e-12 * (high - low) if declared["bounded"] else 0.0
        self.low, self.high = low - slack, high + slack
        self.contexts = np.zeros((rules.players if rules.context_size else 0, rules.context_size))
        self.least, self.most = context_bounds(rules)

    def seed(self, keys: Words) -> None:
        self.rngs = generators_of(keys, GAME)

    def begin(self, copy: int) -> None:
        """Start a copy's game, and find the contexts of its first round."""
        self.rounds[copy] = 0
        self.games[copy].start(self.rngs[copy])
        self._look_ahead(self.games[copy], 1)

    def pay(self, copy: int, joint: Any, noise: Any, at: int, signals: Any, seen: bool) -> float:
        if self.rounds[copy] < 0:
            if self.rounds[copy] == _IN_PLAY:
                raise RuntimeError("the game's last round did not finish, so reset the environment")
            self.begin(copy)
        game, rng, arms = self.games[copy], self.rngs[copy], self._arms_of(joint)
        t = self.rounds[copy] + 1
        self.rounds[copy] = _IN_PLAY
        if self.is_common:
            signals[0] = self._within(REWARD, t, game.reward(t, arms, rng), self.low, self.high)
        else:
            for draw in range(len(self.drawers)):
                reward = game.own_reward(t, arms, self.drawers[draw], rng)
                signals[draw] = self._within(OWN_REWARD, t, reward, self.low, self.high)
        gap = self._within(GAP, t, game.gap(t, arms), -_LARGEST, _LARGEST)
        game.move(t, arms, rng)
        if len(self.contexts):
            self._look_ahead(game, t + 1)
        self.rounds[copy] = t
        return gap

    def locate(self, actions: Any) -> Any:
        return self.joints.locate(actions)

    def count(self, joint: Any, pulls: Any) -> None:
        self.joints.count(joint, pulls)

    def write(self, joint: Any, out: Any, at: int) -> None:
        self.joints.write(joint, out, at)

    def is_written(self, joint: Any, out: Any, at: int) -> bool:
        return bool(self.joints.is_written(joint, out, at))

    def _arms_of(self, joint: Any) -> Arms:
        self.joints.spell(joint, self.arms)
        return tuple(self.arms)

    def _within(self, method: int, t: int, value: Any, low: float, high: float) -> float:
        number = float(value)
        if not low <= number <= high:
            raise GameError(method, t, number, low, high)
        return number

    def _look_ahead(self, game: Game, t: int) -> None:
        size = self.contexts.shape[1]
        for player in range(len(self.contexts)):
            context = game.context(t, player)
            if len(context) != size:
                raise GameError(CONTEXT_SIZE, t, len(context), size, size)
            for place in range(size):
                entry = self._within(CONTEXT, t, context[place], self.least, self.most)
                self.contexts[player, place] = entry


class InterpretedGameModel(GameModel):
    """The same in Python, where a method may return anything at all."""

    def _arms_of(self, joint: Any) -> Arms:
        return _spelt(joint, self.rules.arms) if self.numbered else tuple(map(int, joint))

    def _within(self, method: int, t: int, value: Any, low: float, high: float) -> float:
        if type(value) is not float:
            if not _is_number(value):
                raise GameError(method, t, value, low, high)
            value = float(value)
        if not low <= value <= high:
            raise GameError(method, t, value, low, high)
        return value  # type: ignore[no-any-return]

    def _look_ahead(self, game: Game, t: int) -> None:
        size = self.contexts.shape[1]
        for player, row in enumerate(self.contexts):
            context = np.asarray(given := game.context(t, player))
            if context.ndim != 1 or context.dtype.kind not in "biuf":
                shown = (
                    f"an array of shape {context.shape}" if context.ndim > 1 else f"{given!r:.80}"
                )
                raise GameError(CONTEXT_SIZE, t, shown, size, size)
            if len(context) != size:
                raise GameError(CONTEXT_SIZE, t, len(context), size, size)
            row[:] = context
        if size and not self.least <= self.contexts.min() <= self.contexts.max() <= self.most:
            for entry in self.contexts.flat:
                self._within(CONTEXT, t, entry, self.least, self.most)


def _is_number(value: Any) -> bool:
    if isinstance(value, float | int | np.bool_ | numbers.Real):
        return True
    return isinstance(value, np.ndarray) and value.ndim == 0 and value.dtype.kind in "biuf"


@functools.lru_cache(maxsize=4096)
def _spelt(joint: int, counts: tuple[int, ...]) -> Arms:
    return tuple(map(int, np.unravel_index(joint, counts)))
