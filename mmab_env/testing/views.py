"""Checks what observations reveal, whatever their layout, by comparing episodes.

A view leaks nothing if it follows from the history that its owner may know: two episodes with the
same such history must then look the same to it.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.checks import Floats
from ..core.rules import Rules
from .episodes import STATE, Episode, Plan
from .failure import ConformanceError

THE_INSTANCE = "something that play does not show, such as the means or the regret"


class Knowledge(NamedTuple):
    """The players whose actions, and those whose rewards, are known.

    The actions of those in `late` become known after `delay` rounds.
    """

    actions: list[int]
    rewards: list[int]
    late: tuple[int, ...] = ()
    delay: int = 0


def seen_by(rules: Rules, player: int) -> list[int]:
    """Return the players whose actions this one is shown, itself among them."""
    sees = rules.setting.sees
    row = (sees,) * rules.players if isinstance(sees, bool) else sees[player]
    return [other for other, is_seen in enumerate(row) if is_seen or other == player]


def require_no_leak(episodes: Sequence[Episode], viewer: str, allowed: Knowledge) -> None:
    mismatch = _first_mismatch(episodes, viewer, allowed)
    if mismatch is None:
        return
    t, entries = mismatch
    everyone = list(range(episodes[0].actions.shape[1]))
    suspects = {
        "other players' actions": allowed._replace(actions=everyone),
        "other players' rewards": allowed._replace(rewards=everyone),
        "other players' actions and rewards": Knowledge(everyone, everyone),
    }
    leak = THE_INSTANCE
    for suspect, knowledge in suspects.items():
        unexplained = _first_mismatch(episodes, viewer, knowledge)
        if unexplained is None or unexplained[0] > t:
            leak = suspect
            break
    raise leak_error(viewer, leak, t, entries)


def require_visible_actions(
    episodes: Sequence[Episode], players: list[str], player: int, allowed: Knowledge
) -> None:
    """Two rounds that look the same to `player` must agree on the actions that have arrived."""
    viewer, late = players[player], list(allowed.late)
    first_with: dict[int, Floats] = {}
    numbers: dict[tuple[int, bytes], int] = {}
    for episode in episodes:
        seen = np.column_stack([episode.views[viewer][1:], episode.actions[:, player]])
        for t, history in enumerate(_histories(seen, numbers), 1 - allowed.delay):
            if t > 0:
                arms = episode.actions[t - 1, late].astype(float)
                if len(differing := np.flatnonzero(first_with.setdefault(history, arms) != arms)):
                    raise hidden_action_error(viewer, players[late[differing[0]]], t)


def require_own_reward_only(episodes: Sequence[Episode], viewer: str, allowed: Knowledge) -> None:
    """For rewards that never repeat: a first observation may only rise or fall with the reward."""
    by_actions: dict[bytes, list[Episode]] = {}
    delay = allowed.delay
    for episode in episodes:
        known = _known_actions(episode, allowed)[: delay + 1]
        by_actions.setdefault(known.tobytes(), []).append(episode)
    for alike in by_actions.values():
        alike.sort(key=lambda episode: episode.rewards[delay, allowed.rewards[0]])
        steps = np.diff([episode.views[viewer][delay + 1] for episode in alike], axis=0)
        if entries := np.flatnonzero((steps > 0).any(0) & (steps < 0).any(0)).tolist():
            raise ConformanceError(
                f"{describe(viewer)} leaks something random besides its own reward, such as "
                f"another player's reward: see entries {entries} after round {delay + 1}"
            )


def without_noise(episodes: Sequence[Episode], delay: int) -> list[Episode]:
    """Blank the rewards, and every entry that can differ while all actions stay the same."""
    first_with: dict[bytes, Episode] = {}
    noisy = {name: np.zeros(view.shape, bool) for name, view in episodes[0].views.items()}
    for episode in episodes:
        twin = first_with.setdefault(episode.actions.tobytes(), episode)
        for name, view in episode.views.items():
            # What differs before any reward has arrived is not reward noise.
            noisy[name][delay + 1 :] |= (view != twin.views[name])[delay + 1 :]
    return [
        Episode(
            episode.actions,
            np.zeros_like(episode.rewards),
            {name: np.where(noisy[name], 0, view) for name, view in episode.views.items()},
        )
        for episode in episodes
    ]


def describe(viewer: str) -> str:
    return STATE if viewer == STATE else f"{viewer}'s observation"


def leak_error(viewer: str, leak: str, t: int, entries: list[int]) -> ConformanceError:
    return ConformanceError(
        f"{describe(viewer)} leaks {leak}: after {f'round {t}' if t else 'reset()'}, entries "
        f"{entries} differ between two episodes that agree on all that it may show"
    )


def hidden_action_error(viewer: str, other: str, t: int) -> ConformanceError:
    return ConformanceError(
        f"{describe(viewer)} hides {other}'s action in round {t}, but this setting shows it"
    )


def _first_mismatch(
    episodes: Sequence[Episode], viewer: str, known: Knowledge
) -> tuple[int, list[int]] | None:
    """Return the first round, and the entries, in which equal histories give different views."""
    first_with: dict[int, Floats] = {}
    numbers: dict[tuple[int, bytes], int] = {}
    mismatches = []
    for episode in episodes:
        _, rewards, views = episode
        facts = np.column_stack([_known_actions(episode, known), rewards[:, known.rewards]])
        histories = itertools.chain([-1], _histories(facts, numbers))
        for t, (history, view) in enumerate(zip(histories, views[viewer], strict=True)):
            differing = first_with.setdefault(history, view) != view
            if differing.any():
                mismatches.append((t, np.flatnonzero(differing).tolist()))
                break
    return min(mismatches, default=None)


def _known_actions(episode: Episode, known: Knowledge) -> Plan:
    """Return the actions that become known in each round, with -1 while none has arrived."""
    late = np.pad(episode.actions[:, known.late], ((known.delay, 0), (0, 0)), constant_values=-1)
    return np.column_stack([episode.actions[:, known.actions], late[: len(episode.actions)]])


def _histories(rows: Floats, numbers: dict[tuple[int, bytes], int]) -> Iterator[int]:
    """Number each prefix of `rows`. Equal prefixes get equal numbers across calls."""
    history = -1
    for row in rows:
        history = numbers.setdefault((history, row.tobytes()), len(numbers))
        yield history
