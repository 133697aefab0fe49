"""Rounds of a factored or a collision game in which the check decides every draw.

What a player may know is worked out here from the rules, and never asked of the environment.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.rules import Rules


class Move(NamedTuple):
    """Each player's arm, and whether each of the round's draws pays the higher of two values."""

    actions: NDArray[np.int64]
    heads: NDArray[np.bool_]


# It returns a move that differs in one respect, which the viewer may or may not be able to tell.
Change = Callable[[Move], Move]


class Viewer:
    """One player of a game with these actual `rules`, who is meant to see `feedback`.

    It is also meant to see the actions of the players in `seen`, itself among them.
    """

    def __init__(
        self, rules: Rules, feedback: str, player: int, seen: list[int], rng: np.random.Generator
    ) -> None:
        self.seen = seen
        self.rules, self.feedback, self.player, self.rng = rules, feedback, player, rng

    def random_move(self) -> Move:
        raise NotImplementedError

    def reward(self, move: Move) -> int:
        raise NotImplementedError

    def shown(self, move: Move) -> Any:
        """Return what the feedback tells of a move."""
        raise NotImplementedError

    def secrets(self) -> dict[str, Change]:
        """Return a way to change each thing that may be hidden, by its description."""
        raise NotImplementedError

    def news(self) -> list[Change]:
        """Return ways to change what the feedback shows."""
        return list(self.secrets().values())

    def other_actions(self, move: Move) -> Move:
        """Change one player's arm or many, but none that this player sees."""
        changed = self.rng.random(self.rules.players) < self.rng.choice([1, 1 / self.rules.players])
        changed[self.seen] = False
        return move._replace(actions=np.where(changed, self._random_arms(), move.actions))

    def _random_arms(self) -> NDArray[np.int64]:
        return self.rng.integers(self.rules.arms)

    def _coins(self, shape: Any) -> NDArray[np.bool_]:
        return self.rng.random(size=tuple(shape)) < 0.5


class InGraph(Viewer):
    """`heads` has a row of the groups' draws for each set of players who share a reward."""

    def __init__(
        self, rules: Rules, feedback: str, player: int, seen: list[int], rng: np.random.Generator
    ) -> None:
        super().__init__(rules, feedback, player, seen, rng)
        self.row = rules.draw_of[player]
        mine = np.array([player in group for group in rules.groups])
        self.visible = (mine & (feedback == "own")) | (feedback == "all")

    def random_move(self) -> Move:
        shape = self.rules.rewards_per_round, len(self.rules.groups)
        return Move(self._random_arms(), self._coins(shape))

    def reward(self, move: Move) -> int:
        return int(move.heads[self.row].sum())

    def shown(self, move: Move) -> Any:
        return move.heads[self.row, self.visible].tobytes()

    def secrets(self) -> dict[str, Change]:
        outside = "a group that it is not in" if self.feedback == "own" else "a single group"
        return {
            f"the reward of {outside}": lambda move: self._shuffled(move, ~self.visible),
            "other players' rewards": self._other_rows,
            "other players' actions": self.other_actions,
        }

    def news(self) -> list[Change]:
        return [lambda move: self._shuffled(move, np.ones_like(self.visible))]

    def _shuffled(self, move: Move, groups: NDArray[np.bool_]) -> Move:
        heads = move.heads.copy()
        heads[self.row, groups] = self.rng.permutation(heads[self.row, groups])
        return move._replace(heads=heads)

    def _other_rows(self, move: Move) -> Move:
        heads = self._coins(move.heads.shape)
        heads[self.row] = move.heads[self.row]
        return move._replace(heads=heads)


class OnChannels(Viewer):
    """`heads` has a draw for each player. On a shared channel, the first player's counts."""

    def random_move(self) -> Move:
        return Move(self._random_arms(), self._coins([self.rules.players]))

    def reward(self, move: Move) -> int:
        earned = move.heads & ~self._collided(move)
        return int(earned.sum() if self.rules.common_reward else earned[self.player])

    def shown(self, move: Move) -> Any:
        first = (move.actions == move.actions[self.player]).argmax()
        draw = move.heads[first if self.rules.shared_means else self.player]
        bit = self._collided(move)[self.player]
        return {"sensing": (draw, bit), "collision": bit, "reward": None}[self.feedback]

    def secrets(self) -> dict[str, Change]:
        return {
            "a draw that its feedback hides": self._redrawn,
            "other players' actions": self._other_channels,
            "a collision that its feedback hides": self.other_actions,
        }

    def _redrawn(self, move: Move) -> Move:
        return move._replace(heads=self._coins(move.heads.shape))

    def _other_channels(self, move: Move) -> Move:
        """Rename the channels on which this player sees nobody, which keeps every collision."""
        others = np.setdiff1d(np.arange(self.rules.channels), move.actions[self.seen])
        names = np.arange(self.rules.channels)
        names[others] = self.rng.permutation(others)
        return move._replace(actions=names[move.actions])

    def _random_arms(self) -> NDArray[np.int64]:
        """Keep to few channels, so that players often collide."""
        return self.rng.integers(
            min(self.rules.channels, self.rules.players + 1), size=self.rules.players
        )

    def _collided(self, move: Move) -> NDArray[np.bool_]:
        return np.bincount(move.actions)[move.actions] > 1
