"""mDSEE's exploration schedule, which both the learner and its cost formula follow."""

import math
from collections.abc import Callable

from .checks import positive, whole_number

Schedule = float | Callable[[int], int]


def mdsee_phases(joint_arms: int, horizon: int, schedule: Schedule = 1) -> list[tuple[int, int]]:
    """Return the first round and K(λ) of each exploration phase that starts within the horizon.

    `schedule` is the function K, or a number c for K(λ) = ⌈cλ⌉.
    """
    phases: list[tuple[int, int]] = []
    start = 1
    while start <= horizon:
        phase = len(phases) + 1
        if callable(schedule):
            repeats = whole_number(f"schedule({phase})", schedule(phase))
        else:
            # Rounded first, or 0.28 * 25 would come to 8.
            repeats = max(1, math.ceil(round(positive("schedule", schedule, 1e12) * phase, 9)))
        phases.append((start, repeats))
        last_round = start + repeats * joint_arms - 1
        start = 1 << last_round.bit_length()
    return phases
