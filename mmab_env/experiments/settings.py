"""A setting's parts as a study's columns hold them, and in words for its titles."""

import zlib
from typing import Any

from ..analysis.labels import in_words
from ..core.setting import Setting

# The parts that a setting may simply lack, which it does where they are 0.
AMOUNTS = ("delay", "misread")
# A longer account of a large team would fill the figure.
_LONGEST = 60


def part_of(setting: str, part: str) -> Any:
    """Return a part of a setting, as JSON holds it."""
    value = getattr(Setting.of(setting), part)
    if not isinstance(value, tuple):
        return value
    return [[*map(int, row)] for row in value] if part == "sees" else [*value]


def setting_in_words(name: str, without: str = "") -> str:
    """Word a setting, as in "symmetric, delay 5". `without` is a part to leave unsaid."""
    setting = Setting.of(name)
    words = {"sees": _sight(setting), "rewards": _draws(setting)}
    if without not in words and tuple not in (type(setting.sees), type(setting.rewards)):
        words = {"preset": in_words(setting.partition("(")[0])}
    words |= {part: f"{part} {x}" for part in AMOUNTS if (x := getattr(setting, part))}
    return ", ".join(text for part, text in words.items() if part != without)


def _sight(setting: Setting) -> str:
    if isinstance(setting.sees, bool):
        return "actions seen" if setting.sees else "actions hidden"
    others = [[j for j, x in enumerate(row) if x and j != i] for i, row in enumerate(setting.sees)]
    text = "; ".join(f"{i} sees {'+'.join(map(str, x))}" for i, x in enumerate(others) if x)
    return _short(f"player {text}", "some actions seen")


def _draws(setting: Setting) -> str:
    if isinstance(setting.rewards, str):
        return f"{setting.rewards} rewards"
    sharers: dict[int, list[str]] = {}
    for player, draw in enumerate(setting.rewards):
        sharers.setdefault(draw, []).append(str(player))
    text = " and ".join("+".join(group) for group in sharers.values() if len(group) > 1)
    return _short(f"rewards shared by {text}", "some rewards shared")


def _short(text: str, summary: str) -> str:
    """The checksum keeps different settings apart."""
    return text if len(text) <= _LONGEST else f"{summary} ({zlib.crc32(text.encode()):08x})"
