"""Players who see each other's actions add up one private number each.

The team plays a joint arm `base`. A player raises its hand by playing any other arm of its own,
so silence costs nothing when `base` is the best. In each round, every player with more than half
a step left to declare raises its hand, which declares one step. After a silent round the same is
done for negative steps, and a second silent round ends the tally.
"""

from typing import Any

import numpy as np

from mmab_env import Rules
from mmab_env.compiled import Arms, Record
from mmab_env.compiled.logic import own_arm
from mmab_env.core.rules import MAX_PLAYERS

# Only `remainder` is private. `step` is 0 while no tally runs.
TALLY_FIELDS = {"base": np.int64, **dict.fromkeys(("step", "declared", "remainder"), np.float64)}

# A player looks at no more than this many of its arms for a cheap way to raise its hand.
_CANDIDATES = 16


def tally_constants(rules: Rules) -> dict[str, Any]:
    """A player with one arm has no hand to raise. The others are the speakers."""
    counts = [count for count in reversed(rules.arms) if count > 1] or [1]
    # One length for all teams, so that they share their machine code.
    padded = np.array(counts + [1] * (MAX_PLAYERS - len(counts)))
    return {"speakers": len(counts), "speaker_arms": padded}


def start_tally(me: Record, base: int, value: float, step: float) -> None:
    me.base, me.remainder, me.step, me.declared = base, value, step, 0.0


def speak(me: Record, arms: Arms) -> int:
    """Return `base`, or to raise a hand, the neighbour with the best public `mean`."""
    if not me.remainder / me.step > 0.5:
        return int(me.base)
    own, best = own_arm(me, me.base), me.base
    for shift in range(1, min(me.count, _CANDIDATES + 1)):
        neighbour = me.base + ((own + shift) % me.count - own) * me.stride
        if shift == 1 or arms[neighbour].mean > arms[best].mean:
            best = neighbour
    return int(best)


def listen(me: Record, played: int) -> bool:
    """Take in one round. Return whether `declared`, the speakers' average, is now complete."""
    if played == me.base:
        me.step = -me.step if me.step > 0 else 0.0
        return bool(me.step == 0)
    if me.chosen != me.base:
        me.remainder -= me.step
    hands, base = 0, me.base
    for speaker in range(me.speakers):
        count = me.speaker_arms[speaker]
        hands += played % count != base % count
        played, base = played // count, base // count
    me.declared += hands * me.step / me.speakers
    return False
