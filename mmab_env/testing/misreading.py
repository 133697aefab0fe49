"""Checks that actions are misread as often as the setting says, whatever the layout.

One player tosses a coin between two arms. A misread action says nothing of the coin, so any guess
from an observation must be wrong in at least half of the rounds that are misread.
"""

import math

import numpy as np

from ..core.checks import Floats
from ..core.rules import Rules
from .episodes import Episode, Plan, Stage
from .failure import ConformanceError
from .views import describe, hidden_action_error, seen_by

# An honest environment fails any one guess with a chance of exp(-_SURPRISE).
_SURPRISE = 30.0
# Enough rounds are played for so many to be misread, up to a limit.
_MISREAD_ROUNDS, _MOST_ROUNDS, _EPISODE = 300, 30_000, 250
_PLAYERS, _LAGS = 8, 3


def require_misreading(
    stage: Stage, rules: Rules, feedback: str | None, rng: np.random.Generator
) -> None:
    chance, delay = rules.setting.misread, rules.delay
    for actor in rng.permutation(rules.players)[:_PLAYERS].tolist():
        watching = [x for x in range(rules.players) if x != actor and actor in seen_by(rules, x)]
        viewers = sorted(rng.permutation(watching)[:_PLAYERS].tolist())
        if not viewers or (pair := _two_joint_arms(stage, actor, feedback, rng)) is None:
            continue
        names = [stage.players[player] for player in viewers]
        episodes: list[Episode] = []
        unseen, rounds = set(names), 0
        while rounds < min(_MISREAD_ROUNDS / chance, _MOST_ROUNDS):
            coins, seed = rng.integers(2, size=_EPISODE + delay), int(rng.integers(2**31))
            episodes.append(episode := stage.play(pair[coins], seed, 0, names))
            rounds += len(episode.actions) - delay
            if unseen and chance < 1:
                opposite = stage.play(pair[1 - coins], seed, 0, names)
                unseen = {x for x in unseen if np.array_equal(episode.views[x], opposite.views[x])}
        if unseen and rounds * (1 - chance) > _SURPRISE:
            raise hidden_action_error(min(unseen), stage.players[actor], 1)
        for player in viewers:
            for lag in range(delay, delay + _LAGS):
                _require_errors(stage, rules, episodes, actor, player, lag)


def _two_joint_arms(
    stage: Stage, actor: int, feedback: str | None, rng: np.random.Generator
) -> Plan | None:
    """Return two that differ in the actor's arm, and that no feedback tells apart."""
    arms, pair = rng.permutation(stage.arms[actor]), stage.random_plan(rng, 1).repeat(2, 0)
    shows_collisions = feedback in ("sensing", "collision")
    if len(arms) < 2 + shows_collisions:
        return None
    if shows_collisions or feedback == "reward":
        pair[:] = arms[2 if shows_collisions else 0]
    pair[:, actor] = arms[:2]
    return pair


def _require_errors(
    stage: Stage, rules: Rules, episodes: list[Episode], actor: int, player: int, lag: int
) -> None:
    name, delay, least = stage.players[player], rules.delay, rules.setting.misread / 2
    shown = np.concatenate([x.views[name][1 + lag :] for x in episodes])
    arms = np.concatenate([x.actions[: max(len(x.actions) - lag, 0), actor] for x in episodes])
    paid = np.concatenate(
        [x.rewards[delay:, player][: max(len(x.actions) - lag, 0)] for x in episodes]
    )
    # A reward may rightly hint at the action, so only rounds that paid alike are told apart.
    # Ties are shuffled, since an observation may recall the round before.
    order = np.lexsort((np.random.default_rng(0).random(len(paid)), paid))
    pairs = order[: len(paid) // 2 * 2].reshape(-1, 2)
    kept = pairs[arms[pairs[:, 0]] != arms[pairs[:, 1]]].ravel()
    if not len(kept):
        return
    wrong = _least_errors(shown[kept], arms[kept] == arms.max()) / len(kept)
    share = float(wrong.min())
    if share < least and len(kept) * _divergence(share, least) > _SURPRISE:
        raise ConformanceError(
            f"{describe(name)} leaks {stage.players[actor]}'s true action: entry {wrong.argmin()} "
            f"tells two of its arms apart in {1 - share:.1%} of {len(kept):,} rounds, but "
            f"misread={rules.setting.misread:g} allows only {1 - least:.1%}"
        )


def _least_errors(shown: Floats, heads: np.ndarray) -> Floats:
    """Return how often the best threshold on each entry errs. Half of the coins are `heads`."""
    order = np.argsort(shown, axis=0)
    lead = np.abs(np.where(heads, 1, -1)[order].cumsum(0))[:-1]
    can_cut = np.diff(np.take_along_axis(shown, order, 0), axis=0) > 0
    errors: Floats = len(shown) / 2 - (lead * can_cut).max(0)
    return errors


def _divergence(share: float, chance: float) -> float:
    sides = (share, chance), (1 - share, 1 - chance)
    return sum(found * math.log(found / due) for found, due in sides if found)
