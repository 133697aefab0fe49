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
from ..compiled.errors import CompileError, warn_of
from ..compiled.machine import AlwaysCompiled, Machine, is_enabled, machine_for
from ..compiled.noise import filler
from ..core.checks import Floats
from ..core.observations import Observation
from ..core.round import Round
from ..core.rounds import new_round
from ..core.rules import Rules
from ..core.seeding import Words
from ..snapshots.origins import is_ours

Integers = NDArray[np.int64]


class Group:
    """The copies whose instances have one form, and so share a model.

    Args:
        keys: Returns so many new keys, for copies that draw random numbers besides their noise.
        compiled: Whether to compile the round, if the instances allow it.

    Attributes:
        noise_left: Noise that has been drawn for the coming rounds.
        is_reusable: Whether an episode is known to leave nothing behind in the model.
        is_opaque: Whether a part of the episode's state is known only to machine code.
    """

    def __init__(
        self,
        copies: Sequence[int],
        instances: Sequence[Bandit],
        rules: Rules,
        bounds: tuple[float, float],
        keys: Callable[[int], Words],
        compiled: bool = True,
    ) -> None:
        self.bandit, self.copies = instances[0], np.asarray(copies, np.int64)
        self._setup = instances, rules, bounds
        self._keys: Words | None = None
        self._build(compiled and self.bandit.compiles and is_enabled())
        if self.game.draws_for_itself:
            self._keys = keys(len(copies))
            self.game.seed(self._keys)
        model = self.game.model
        is_plain = type(self.game) is Round and is_ours(type(model))
        self.is_reusable, self.is_opaque = is_plain and not self.bandit.has_state, False
        # The length of a tuple is compiled in, which unrolls a table's loops over the players.
        self.players = (0,) * rules.players if model.numbered else np.zeros(rules.players)
        self._width, self.noise_left = len(copies) * model.draws, np.empty(0)
        self._play: Any = None

    def _build(self, compiled: bool) -> None:
        instances, rules, bounds = self._setup
        build = self.bandit.compiled_model if compiled else self.bandit.model
        model = build(instances, rules, len(self.copies))
        self.game, self._is_compiled = new_round(model, rules, bounds, len(self.copies)), compiled

    @functools.cached_property
    def _fill(self) -> Callable[[np.random.Generator, Floats], None]:
        return filler(self.bandit, self._width, self._width)

    def begin(self, observations: Observation) -> None:
        """Write the contexts of the first round into these copies' blank `observations`."""
        arms = np.empty((0, len(self.players)), np.int64)
        arrays = np.empty(0), arms, observations, np.empty((0, 0)), np.empty(0)
        self._bind(*arrays)
        self._play(*arrays)

    def play(self, rng: np.random.Generator, ahead: int, *arrays: Any) -> None:
        """Play a round on the arrays of `_play_round`. Noise is drawn for `ahead` at most."""
        width = self._width
        if not len(self.noise_left):
            self.noise_left = np.empty(min(ahead, block_rounds(width)) * width)
            self._fill(rng, self.noise_left)
        if self._play is None:
            self._bind(self.noise_left, *arrays)
        self._play(self.noise_left, *arrays)
        self.noise_left = self.noise_left[width:]

    def _bind(self, *arrays: Any) -> None:
        """Make `_play` this group's `_play_round` on such arrays, compiled if that is possible."""
        fixed = self.players, self.copies
        function = _begin_or_play if self._setup[1].context_size else _play_round
        if self._is_compiled:
            try:
                description = Description(self.game)
                machine = _machine(function, description, (*fixed, *arrays))
                memory = machine.live(0, self.game)
            except CompileError as error:
                warn_of(CompileError(f"{self.bandit!r} runs as Python, since {error}"))
                self._build(False)
                if self._keys is not None:
                    self.game.seed(self._keys)
            else:
                self.is_opaque = not all(map(is_ours, description.classes))
                run = machine.bound(description.code)
                self._play = functools.partial(run, memory.address, *fixed)
                # The memory must live for as long as its address is used.
                self._play.memory = memory
                return
        self._play = functools.partial(function, self.game, *fixed)

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "_fill"} | {"_play": None}


# Each episode has a new game, and finding its machine afresh would take longer than short ones do.
_recent: collections.deque[tuple[Any, Machine]] = collections.deque(maxlen=8)


def _machine(function: Any, description: Description, arguments: tuple[Any, ...]) -> Machine:
    own = [code for code in description.code if not is_ours(code)]
    key = description.key, own and digest_of(*own), type(arguments[0]), len(arguments[0])
    machine = next((found for known, found in tuple(_recent) if known == key), None)
    if machine is None:
        machine = machine_for(function, [description], arguments)
        _recent.append((key, machine))
    return machine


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


def _begin_or_play(
    game: Any,
    players: Any,
    copies: Integers,
    noise: Floats,
    actions: Integers,
    observations: Observation,
    rewards: Floats,
    regret: Floats,
) -> None:
    """Without `actions`, show the first contexts. One function keeps the state in one layout."""
    if len(actions):
        _play_round(game, players, copies, noise, actions, observations, rewards, regret)
        return
    for row in range(len(copies)):
        game.model.begin(row)
        for player in range(len(players)):
            game.exposure.give_feedback(observations[copies[row], player], player, game.signals)
