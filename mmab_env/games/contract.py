"""What a `Game` must be before it is played."""

import difflib
import functools
import inspect
import itertools

import numpy as np

from ..core.game import Game
from ..snapshots.bytecode import outline

_OPTIONAL = ("start", "own_reward", "move")
_ALIASES = {"reset": "start", "step": "move", "transition": "move"}


def require_playable(game: Game) -> None:
    _require_complete(game)
    _require_no_misnaming(type(game))  # type: ignore[arg-type]
    _require_no_views(game)


def _require_complete(game: Game) -> None:
    cls = type(game)
    if not hasattr(game, "_declared"):
        raise TypeError(f"{cls.__name__}.__init__ must call super().__init__(arms, reward_range)")
    needed = {"reward": "t, arms, rng", "gap": "t, arms"}
    if game._declared["context_size"]:
        needed["context"] = "t, player"
    elif cls.context is not Game.context:
        raise TypeError(f"{cls.__name__} defines context, so it must declare its context_size")
    for method, arguments in needed.items():
        if getattr(cls, method) is getattr(Game, method):
            raise TypeError(f"{cls.__name__} must define {method}(self, {arguments}) for round 1")
    for method in ("reward", "gap", "start", "context", "own_reward", "move"):
        if not callable(getattr(game, method)):
            raise TypeError(f"{cls.__name__} has an attribute {method}, which hides that method")


@functools.lru_cache(maxsize=16)
def _require_no_misnaming(cls: type) -> None:
    """An optional method under another name would be passed over in silence."""
    methods = {name: x for name in dir(cls) if inspect.isfunction(x := getattr(cls, name, None))}
    called = {name for x in methods.values() for name in outline(x.__code__).attributes}
    for name in sorted(methods.keys() - called - vars(Game).keys()):
        for meant in difflib.get_close_matches(_ALIASES.get(name, name), _OPTIONAL, 1, 0.85):
            if getattr(cls, meant) is getattr(Game, meant):
                raise TypeError(f"nothing calls {cls.__name__}.{name}. Did you mean {meant}?")


def _require_no_views(game: Game) -> None:
    """In a copy, a view would silently stop following the array that it was cut from."""
    arrays = [(name, x) for name, x in vars(game).items() if isinstance(x, np.ndarray)]
    for (name, one), (other_name, other) in itertools.combinations(arrays, 2):
        may_change = one.flags.writeable or other.flags.writeable
        if one is not other and may_change and np.shares_memory(one, other):
            raise TypeError(
                f"the arrays {name} and {other_name} of {type(game).__name__} share memory, which "
                "they would not in each run's copy of the game. Keep a .copy(), or take the view "
                "in the game's start method."
            )
