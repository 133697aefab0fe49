"""Checks that a game's contexts do not spell out what the setting hides.

A state may depend on hidden actions and so hint at them, as in any MDP. An entry is refused only if
it is a copy: if in every round it follows from one round's actions or rewards, and nothing else.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from ..core.checks import Floats
from ..core.rules import Rules
from .game_runs import Run, fault
from .views import seen_by

# How many rounds back a copy is looked for, beyond the delay.
_LAGS = 3
# With fewer rounds to test it on, a rule may hold by chance.
_EVIDENCE = 100


def require_no_copies(repeating: Sequence[Run], further: Sequence[Run]) -> None:
    """The `repeating` runs must all draw from a few joint actions. The `further` only acquit."""
    rules, horizon = repeating[0].rules, len(repeating[0].actions)
    lags = {*range(_LAGS), *range(max(rules.delay - _LAGS, 0), rules.delay + _LAGS)}
    for lag, player in itertools.product(sorted(lags & {*range(horizon)}), range(rules.players)):
        runs = [*repeating, *further]
        contexts = np.array([run.contexts[lag + 1 :, player] for run in runs])
        # What is the same in all runs can tell nothing of any.
        entries = np.flatnonzero((contexts[: len(repeating)] != contexts[0]).any((0, 1)))
        if not len(entries) or (rounds := len(repeating) * (horizon - lag)) < 2 * _EVIDENCE:
            continue
        shown = np.concatenate(contexts[..., entries])
        actions = np.concatenate([run.actions[: horizon - lag] for run in runs])
        rewards = np.concatenate([run.rewards[: horizon - lag] for run in runs])
        has_arrived = lag >= rules.delay
        seen = seen_by(rules, player) if has_arrived and not rules.setting.misread else [player]
        known, own = actions[:rounds, seen], rewards[:rounds, [rules.draw_of[player]] * has_arrived]
        is_known = (
            _follows(shown[:rounds], known)
            | _follows(shown[:rounds], np.column_stack([known, own]))
            | _is_linear(shown[:rounds], own)
        )
        copies = {
            "other players' actions": _follows(shown, actions),
            "other players' rewards" if has_arrived else "rewards": _is_linear(shown, rewards),
        }
        for what, is_copy in copies.items():
            if leaking := entries[is_copy & ~is_known].tolist():
                raise _leak(rules, player, what, leaking, lag)


def _follows(shown: Floats, facts: np.ndarray) -> np.ndarray:
    """Return for each entry whether rounds with equal facts always give it one value."""
    _, first, kind = np.unique(facts, axis=0, return_index=True, return_inverse=True)
    is_fixed = (shown == shown[first[kind]]).all(0)
    return np.asarray(is_fixed & (len(facts) - len(first) >= _EVIDENCE))


def _is_linear(shown: Floats, rewards: Floats) -> np.ndarray:
    """Return for each entry whether it is a weighted sum of the rewards, plus a constant."""
    shown, rewards = shown - shown.mean(0), rewards - rewards.mean(0)
    left = shown - rewards @ np.linalg.lstsq(rewards, shown)[0] if rewards.size else shown
    fits = np.abs(left).max(0) <= 1e-5 * np.abs(shown).max(0)
    return np.asarray(fits & (len(shown) - rewards.shape[1] >= _EVIDENCE))


def _leak(rules: Rules, player: int, what: str, entries: list[int], lag: int) -> Exception:
    return fault(
        "context",
        f"shows player_{player} {what} that the setting {str(rules.setting)!r} hides: entries "
        f"{entries} of round {lag + 2:,} follow from those of round 1 alone, and so on in every "
        "round. Remove them, or check the game in a setting that shows as much.",
    )
