"""One round of many copies, compiled."""

import collections
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit
from ..bandits.noise import block_rounds
from ..compiled.description import Description
from ..compiled.digests import digest_of
from ..compiled.machine import AlwaysCompiled, Machine, is_enabled, machine_for
from ..compiled.noise import filler
from ..core.checks import Floats
from ..core.observations import Observation
from ..core.round import Round
from ..core.rules import Rules
from ..snapshots.origins import is_ours

Integers = NDArray[np.int64]


class Group:
    """The copies whose instances have one form, and so share a model.

    Attributes:
        noise_left: Noise that has been drawn for the coming rounds.
        is_reusable: Whether an episode is known to leave nothing behind in the model.
    """

    def __init__(
        self,
        copies: Sequence[int],
        instances: Sequence[Bandit],
        rules: Rules,
        bounds: tuple[float, float],
    ) -> None:
        self.bandit, self.copies = instances[0], np.asarray(copies, np.int64)
        model = self.bandit.model(instances, rules, len(copies))
        self.game = Round.of(model, rules, bounds)
        self.is_reusable = is_ours(type(model)) and not self.bandit.markovian
        # The length of a tuple is compiled in, which unrolls a table's loops over the players.
        self.players = (0,) * rules.players if model.numbered else np.zeros(rules.players)
        self._width, self.noise_left = len(copies) * model.draws, np.empty(0)
        self._play: Callable[..., None] | None = None

    @functools.cached_property
    def _fill(self) -> Callable[[np.random.Generator, Floats], None]:
        return filler(self.bandit, self._width, self._width)

    def play(self, rng: np.random.Generator, ahead: int, *arrays: Any) -> None:
        """Play a round on the arrays of `_play_round`. Noise is drawn for `ahead` at most."""
        width = self._width
        if not len(self.noise_left):
            self.noise_left = np.empty(min(ahead, block_rounds(width)) * width)
            self._fill(rng, self.noise_left)
        arguments = self.players, self.copies, self.noise_left, *arrays
        if self._play is None:
            self._play = _bound(self.game, arguments)
        self._play(*arguments)
        self.noise_left = self.noise_left[width:]

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "_fill"} | {"_play": None}


# Each episode has a new game, and finding its machine afresh would take longer than short ones do.
_recent: collections.deque[tuple[Any, Machine]] = collections.deque(maxlen=8)


def _bound(game: Round, arguments: tuple[Any, ...]) -> Callable[..., None]:
    """Return `_play_round` for this game, compiled."""
    if not is_enabled():
        return functools.partial(_play_round, game)
    description = Description(game)
    own = [code for code in description.code if not is_ours(code)]
    key = description.key, own and digest_of(*own), type(arguments[0]), len(arguments[0])
    machine = next((found for known, found in tuple(_recent) if known == key), None)
    if machine is None:
        machine = machine_for(_play_round, [description], arguments)
        _recent.append((key, machine))
    memory = machine.image(0, game, live=True).load()
    run = machine.bound(description.code)
    return lambda *given: run(memory.address, *given)


def _all_exist(actions: Integers, counts: Integers) -> bool:
    """Both arrays are flat, with an entry for each copy and player."""
    valid: Any = True
    for place in range(len(actions)):
        valid &= np.uint64(actions[place]) < np.uint64(counts[place])
    return bool(valid)


all_exist = AlwaysCompiled(_all_exist, *np.empty((2, 0), np.int64))


def _play_round(
    game: Round,
    players: Any,
    copies: Integers,
    noise: Floats,
    actions: Integers,
    observations: Observation,
    rewards: Floats,
    regret: Floats,
) -> None:
    """Play these copies' rows of `actions`, and write into their rows of the other arrays."""
    if actions.shape[1] != len(players):
        raise ValueError("actions need a column for each player")
    for row in range(len(copies)):
        copy = copies[row]
        arms = actions[copy]
        regret[copy] += game.play(row, game.model.locate(arms), noise, row * game.model.draws, True)
        for player in range(len(players)):
            rewards[copy, player] = game.show(observations[copy, player], player, arms)
