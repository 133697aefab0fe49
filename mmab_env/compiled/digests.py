"""Identifies the code that goes into machine code."""

from typing import Any

from ..snapshots.identity import Survey, text_digest

_OURS = (
    "mmab_agents",
    *(f"mmab_env.{room}" for room in ("bandits", "compiled.draws", "core", "envs", "simulation")),
)
_surveys: dict[Any, Survey] = {}


def digest_of(*code: Any) -> str:
    """Return a digest of some classes and functions, with all that they reach."""
    for one in code:
        if one not in _surveys or not _surveys[one].is_current():
            _surveys[one] = Survey(one, _OURS)
    return text_digest([_surveys[one].digest for one in code])
