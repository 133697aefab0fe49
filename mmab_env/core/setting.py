"""What each player is shown of a round: whose actions, which reward, and how late."""

import ast
import functools
from collections.abc import Mapping
from typing import Any, NoReturn, Self

import numpy as np

from .checks import number, one_of, whole_number

type Sight = bool | tuple[tuple[bool, ...], ...]
type Draws = str | tuple[int, ...]

MAX_DELAY = 10**6
PARTS = ("sees", "rewards", "delay", "misread")

_PRESETS = {
    "action_asymmetry": (False, "common"),
    "reward_asymmetry": (True, "independent"),
    "full_asymmetry": (False, "independent"),
    "symmetric": (True, "common"),
}
SETTINGS = tuple(_PRESETS)
_NAMES = {parts: name for name, parts in _PRESETS.items()}


class Setting(str):
    """An information structure. The four that `SETTINGS` names are presets of it.

    It is accepted wherever a setting's name is, and so is a mapping with the same keys. A setting
    is also the string of its own name, such as "symmetric" or "action_asymmetry(delay=5)", and that
    name is accepted in its place.

    Args:
        sees: Whether the players see each other's actions, or a matrix in which `sees[i][j]` says
            whether player i is shown player j's. Each player always knows its own.
        rewards: "common", "independent", or a label for each player. Players with equal labels get
            the same draw of the reward.
        delay: The number of rounds by which rewards, feedback and the others' actions arrive late.
            Until then they are 0 or hidden. Regret is never delayed.
        misread: The chance that a player is shown a uniformly random arm in place of an action that
            it sees. That arm may happen to be the true one.

    Attributes:
        sees: A bool if all players see all or nothing, and otherwise the matrix.
        rewards: "common", "independent", or for each player the number of its draw, from 0.
        preset: The name of the setting among `SETTINGS` that promises the most without promising
            too much, the delay aside.
    """

    sees: Sight
    rewards: Draws
    delay: int
    misread: float
    preset: str
    _sizes: dict[str, int]

    def __new__(
        cls, sees: Any = False, rewards: Any = "common", delay: int = 0, misread: float = 0.0
    ) -> Self:
        sight, draws = _checked_sight(sees), _checked_draws(rewards)
        delay, misread = (
            whole_number("delay", delay, 0, MAX_DELAY),
            number("misread", misread, 0, 1),
        )
        own_draws = "common" if draws == "common" else "independent"
        further: dict[str, Any] = {
            "sees": isinstance(sight, tuple) and [[*map(int, row)] for row in sight],
            "rewards": isinstance(draws, tuple) and [*draws],
            "delay": delay,
            "misread": misread,
        }
        listed = ", ".join(f"{part}={value}" for part, value in further.items() if value)
        name = _NAMES[sight is True, own_draws]
        setting = super().__new__(cls, f"{name}({listed})" if listed else name)
        given = {"sees": sees, "rewards": rewards}
        vars(setting).update(
            sees=sight,
            rewards=draws,
            delay=delay,
            misread=misread,
            preset=_NAMES[sight is True and not misread, own_draws],
            _sizes={x: len(y) for x, y in given.items() if not np.isscalar(y) and np.ndim(y)},
        )
        return setting

    @classmethod
    def of(cls, given: SettingLike) -> Setting:
        """Return the setting that a name or a mapping describes.

        A mapping may start from a preset, as in `{"name": "symmetric", "delay": 5}`.
        """
        if isinstance(given, Setting):
            return given
        if isinstance(given, str):
            return _named(given)
        if not isinstance(given, Mapping):
            raise TypeError(
                f"setting must be one name, mapping or Setting, not {given!r:.80}. To compare "
                "several, simulate each in turn, or list them in a study's `settings`."
            )
        parts = {one_of("key", key, ("name", *PARTS)): value for key, value in given.items()}
        return cls.of(parts.pop("name", SETTINGS[0])).replaced(**parts)

    def replaced(self, **parts: Any) -> Setting:
        """Return a setting that has these parts, and is otherwise the same."""
        setting = Setting(**{part: getattr(self, part) for part in PARTS} | parts)
        # A matrix that came down to a bool, or labels to a word, still suit only one team.
        setting._sizes.update({x: size for x, size in self._sizes.items() if x not in parts})
        return setting

    def for_players(self, players: int) -> Self:
        """Return the setting, if it suits a team of this size."""
        for part, size in self._sizes.items():
            if size != players:
                raise ValueError(f"the setting's {part} is for {size} players, not {players}")
        return self

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"settings are immutable: use replaced({name}=...)")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (str(self), self._sizes)


type SettingLike = str | Mapping[str, Any]


@functools.lru_cache(maxsize=256)
def _named(name: str) -> Setting:
    head, bracket, rest = name.strip().partition("(")
    start = "action_asymmetry" if bracket and head.strip().casefold() == "setting" else head.strip()
    preset = Setting(*_PRESETS[one_of("setting", start, SETTINGS)])
    if not bracket:
        return preset
    try:
        call: Any = ast.parse(f"setting({rest}", mode="eval").body
        if call.args or call.func.id != "setting":
            raise ValueError
        parts = {word.arg: _literal(word.value) for word in call.keywords}
    except SyntaxError, ValueError, AttributeError:
        raise ValueError(f"write a setting as in 'symmetric(delay=5)', not {name!r:.80}") from None
    return Setting.of({"name": preset, **parts})


def _restored(name: str, sizes: dict[str, int]) -> Setting:
    setting = _named(name).replaced()
    setting._sizes.update(sizes)
    return setting


def _literal(node: ast.expr) -> Any:
    """A bare word is text, unless it is true or false."""
    if isinstance(node, ast.Name):
        return {"true": True, "false": False}.get(node.id.casefold(), node.id)
    if isinstance(node, ast.List | ast.Tuple):
        return [*map(_literal, node.elts)]
    return ast.literal_eval(node)


def _checked_sight(sees: Any) -> Sight:
    if type(sees) is bool:
        return sees
    try:
        matrix = np.array(sees)
    except ValueError:
        matrix = np.array(None)
    is_square = matrix.ndim == 0 or (matrix.ndim == 2 and 0 < len(matrix) == matrix.shape[1])
    if not (is_square and matrix.dtype.kind in "biuf" and np.isin(matrix, (0, 1)).all()):
        raise ValueError(
            f"sees must be True, False, or a square matrix of those with a row for each player, "
            f"not {sees!r:.80}"
        )
    if matrix.ndim == 0:
        return bool(matrix)
    itself = np.eye(len(matrix), dtype=bool)
    others = matrix[~itself]
    if others.all() or not others.any():
        return bool(others.any())
    return tuple(map(tuple, (matrix.astype(bool) | itself).tolist()))


def _checked_draws(rewards: Any) -> Draws:
    if isinstance(rewards, str):
        return one_of("rewards", rewards, ("common", "independent"))
    labels = rewards.tolist() if isinstance(rewards, np.ndarray) else rewards
    is_list = hasattr(labels, "__getitem__") and not isinstance(labels, Mapping | bytes)
    if not (is_list and len(labels) and all(isinstance(x, str | int | np.integer) for x in labels)):
        raise ValueError(
            'rewards must be "common", "independent", or a list with a word or a whole number for '
            f"each player, not {rewards!r:.80}"
        )
    numbers = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    if len(numbers) in (1, len(labels)):
        return "common" if len(numbers) == 1 else "independent"
    return tuple(numbers[label] for label in labels)
