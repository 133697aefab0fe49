"""Identifies this package's own code, which a user may have patched or reloaded."""

from collections.abc import Callable, Iterable
from typing import Any

from .origins import is_ours
from .snapshot import Snapshot

# Where the learners are, and all else that is compiled with them.
_ROOMS = (
    "mmab_agents",
    *(f"mmab_env.{room}" for room in ("bandits", "compiled.draws", "core", "envs", "simulation")),
)
_known: dict[Any, tuple[str, Callable[[], bool]]] = {}


def our_digest(code: Iterable[Any], apart: Callable[[Any], Any] | None = None) -> str:
    """Return a digest of the classes and functions of ours among `code`."""
    key = tuple(filter(is_ours, code)), apart
    if key not in _known or not _known[key][1]():
        if len(_known) > 256:
            _known.clear()
        ours = Snapshot(key[0], _ROOMS, apart)
        _known[key] = ours.digest, ours.watch()
    return _known[key][0]
