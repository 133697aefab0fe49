"""The error for a game that breaks its contract as it is played."""

import math
from typing import Any

METHODS = ("reward", "own_reward", "gap", "context", "context")
REWARD, OWN_REWARD, GAP, CONTEXT, CONTEXT_SIZE = range(5)


class GameError(ValueError):
    """A game's method returned something that the game cannot have meant.

    Compiled code cannot make text, so the arguments are numbers: which of the faults above it is,
    the round, what came back, and the ends of what was expected.
    """

    def __str__(self) -> str:
        fault, t, found, low, high = self.args
        return f"the game's {METHODS[fault]} returned {_worded(fault, found, low, high, t)}"


def _worded(fault: int, found: Any, low: float, high: float, t: int) -> str:
    when = f"in round {t:,}"
    if fault == CONTEXT_SIZE:
        shown = f"{found:.0f} numbers" if isinstance(found, int | float) else found
        return f"{shown} {when}, but it must return a flat array of context_size={low:.0f} numbers"
    if not (isinstance(found, float) and math.isfinite(found)):
        return f"{found!r:.80} {when}, where a finite number is needed"
    if fault == CONTEXT:
        return f"{found!r} {when}, which is outside its context_range ({low:g}, {high:g})"
    return (
        f"{found!r} {when}, which is outside its reward_range ({low:g}, {high:g}). Widen it, "
        "or if it holds only the means, give noise_scale too."
    )
