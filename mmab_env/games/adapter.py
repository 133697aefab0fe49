"""Gives a user's `Game` the interface of a bandit."""

import copy
import functools
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ..bandits.base import Bandit
from ..bandits.noise import entry_by_entry
from ..bandits.rendering import canvas
from ..core.checks import Floats
from ..core.declarations import is_compiled
from ..core.game import Game
from ..core.round import Model
from ..core.rules import MAX_JOINT_ARMS, Rules
from ..core.setting import SettingLike
from ..snapshots import NoSnapshot, Snapshot
from ..snapshots.objects import HANDLES
from ..snapshots.origins import is_ours
from .contract import require_playable
from .model import GameModel, InterpretedGameModel

_NUMERIC = (int, float, np.number, np.ndarray)
_checked_rules = functools.lru_cache(maxsize=16, typed=True)(Rules)


class GameBandit(Bandit):
    """What `env.bandit` and `Result.instance` give for a `Game`.

    Attributes:
        game: The game as it is before `start`. It is never played: its copies are.
    """

    game: Game
    _declared: dict[str, Any]
    has_optimum, has_state = False, True

    def __init__(self, game: Game) -> None:
        require_playable(game)
        declared = game._declared
        self.__setstate__(
            {
                "game": game,
                "_declared": declared,
                "arms": declared["arms"],
                "outline": ("game", declared["context_size"], declared["context_range"]),
                "reward_range": declared["reward_range"],
                "mean_range": declared["reward_range"],
                "support": declared["reward_range"] if declared["bounded"] else (-np.inf, np.inf),
                "range_is_given": not declared["bounded"],
                "noise_scale": declared["noise_scale"],
                "own_noise_scale": 0.0 if declared["bounded"] else declared["noise_scale"],
                "reward_values": declared["reward_values"],
            }
        )
        self._snapshot()
        # Later changes to the user's object must not reach an environment that was built from it.
        vars(self)["game"] = _copy_of(game)

    def __repr__(self) -> str:
        return f"<{type(self.game).__name__} game, {'×'.join(map(str, self.arms))} arms>"

    def rules(self, setting: SettingLike | None, horizon: int) -> Rules:
        checked, horizon = self._checked_terms(setting, horizon)
        return _checked_rules(setting=checked, horizon=horizon, **self._declared)

    @staticmethod
    def model(instances: Sequence[Any], rules: Rules, copies: int) -> Model:
        """Each copy has classes and modules of its own, so that no state can carry over in them."""
        snapshots = [instance._snapshot() for instance in instances]
        games = [snapshots[row % len(snapshots)].copy(lambda kept: kept) for row in range(copies)]
        return InterpretedGameModel(games, rules)

    @property
    def compiles(self) -> bool:
        return is_compiled(type(self.game))

    def compiled_model(self, instances: Sequence[Any], rules: Rules, copies: int) -> Model:
        """Compiled code cannot change a class or a module, so the copies share those."""
        return GameModel(
            [_copy_of(instances[x % len(instances)].game) for x in range(copies)], rules
        )

    @property
    def form(self) -> Hashable:
        """Games can share machine code only if their attributes are of the same kinds."""
        from ..compiled.description import Description

        kinds = self.compiles and Description(self.game)
        declared = (self._declared[name] for name in ("reward_range", "bounded"))
        return kinds and (kinds.classes, repr(kinds.shapes)), *declared

    @property
    def by_player(self) -> bool:
        return self.rules(None, 1).joint_arms > MAX_JOINT_ARMS

    @entry_by_entry
    def fill_noise(self, rng: np.random.Generator, out: Floats) -> None:
        """A game draws for itself."""

    def numbers(self) -> Floats:
        """Return the numbers among the game's attributes, and in their containers."""
        return np.concatenate([np.zeros(0), *_numbers_in(vars(self.game))], axis=None, dtype=float)

    def model_bytes(self, rules: Rules, fresh: bool, chains: int = 0) -> int:
        arrays = (x for x in vars(self.game).values() if isinstance(x, np.ndarray))
        return 8000 + sum(x.nbytes * (x.flags.writeable + fresh) for x in arrays)

    def render(self, played: Any, title: str, players: list[str], as_text: bool) -> Any:
        if isinstance(played, int):
            played = np.unravel_index(played, self.arms)
        last = "nothing has been played" if played is None else f"last arms {canvas.listed(played)}"
        if as_text:
            return f"{title}\n{type(self.game).__name__}: {last}"
        axes = canvas.new_axes(title, (0.1, 0.12, 0.85, 0.78))
        axes.bar(range(len(self.arms)), self.arms, 0.6, bottom=-0.5, color="0.9")
        if played is not None:
            axes.plot(played, "o", color=canvas.RED)
        axes.set(xlabel="player", ylabel="arm played last")
        axes.locator_params(integer=True)
        return canvas.as_pixels(axes)

    def _no_optimum(self, *arguments: Any) -> NoReturn:
        raise ValueError(
            f"this needs one fixed best joint arm, and the game {type(self.game).__name__} has "
            "none: its gaps may change from round to round"
        )

    mean = gap = best_parts = _no_optimum  # type: ignore[assignment]
    best_arm = best_mean = min_gap = property(_no_optimum)

    def _snapshot(self) -> Snapshot:
        name = type(self.game).__name__
        try:
            snapshot = Snapshot(self.game, _homes(type(self.game)), _is_shared)
        except NoSnapshot as cause:
            raise TypeError(
                f"each run needs its own copy of the game {name}, but {cause}. Make what cannot be "
                "copied in the game's start method."
            ) from None
        if snapshot.generators:
            raise TypeError(
                f"the game {name} holds a random generator, whose numbers would repeat in every "
                "run. Draw from the rng that its methods are given."
            )
        return snapshot

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            hint = ". Your own object is its attribute `game`." * (name != "game")
            raise AttributeError(f"the bandit of a game has no {name}{hint}")


def _homes(cls: type[Game]) -> set[str]:
    """Return the modules that define the game, which are copied even if they are installed."""
    return {x.__module__ for x in cls.__mro__ if issubclass(x, Game) and not is_ours(x)}


def _is_shared(value: Any) -> bool | None:
    """Copies share what cannot change, which may be a large table."""
    return (type(value) is np.ndarray and _is_fixed(value)) or isinstance(value, HANDLES) or None


def _is_fixed(array: np.ndarray) -> bool:
    """A read-only view changes with the array that it shows."""
    has_fixed_base = not isinstance(array.base, np.ndarray) or _is_fixed(array.base)
    return has_fixed_base and not array.flags.writeable


def _copy_of(game: Game) -> Game:
    return copy.deepcopy(game, {id(x): x for x in vars(game).values() if _is_shared(x)})


def _numbers_in(value: Any, depth: int = 6) -> Iterator[Any]:
    """The depth is limited since a container may hold itself."""
    if isinstance(value, list | tuple | dict) and depth:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(item, depth - 1)
    elif isinstance(value, _NUMERIC) and np.asarray(value).dtype.kind in "biuf":
        yield value
