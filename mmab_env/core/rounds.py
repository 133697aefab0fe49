"""Puts together the round that some rules ask for."""

from typing import Any

from .checks import fits_in_memory
from .late_round import LateRound
from .round import Exposure, Round, WithContext, WithFeedback
from .rules import Rules


def new_round(model: Any, rules: Rules, bounds: tuple[float, float], copies: int = 1) -> Round:
    """Return the start of an episode. If it `draws_for_itself`, it still needs its `seed`."""
    kind = WithContext if rules.context_size else WithFeedback if rules.local else Exposure
    exposure = kind(rules, model, bounds)
    if not (rules.delay or rules.setting.misread):
        return Round(model, exposure)
    fits_in_memory(
        "this delay", copies * waiting_bytes(rules), "Use a shorter one, or fewer copies."
    )
    return LateRound(model, exposure, rules, copies)


def waiting_bytes(rules: Rules) -> int:
    """Return at least the memory in which one copy keeps what has not yet arrived."""
    signals = rules.rewards_per_round * (len(rules.groups) + 1) + 3 * rules.players
    return 8 * rules.delay * (signals + rules.players)
