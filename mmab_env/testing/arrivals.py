"""Checks that nothing of a round reaches the other players before the delay has passed."""

import numpy as np

from ..core.rules import Rules
from .episodes import SPREAD, Episode, Stage
from .failure import ConformanceError
from .views import describe

# After how many equal rounds, beyond the delay, two episodes part.
_EQUAL_ROUNDS = (1, 2, 7, 60)
_ACTORS, _VIEWERS = 4, 16
# An unrelated environment may pay two joint actions alike in most rounds.
_FOREIGN_TRIES = 12


def require_delay(stage: Stage, rules: Rules, rng: np.random.Generator) -> None:
    """Two episodes that part in some round must look and pay alike for `delay` more rounds."""
    delay = rules.delay
    chosen = sorted(rng.permutation(rules.players)[:_VIEWERS].tolist())
    viewers = [stage.players[player] for player in chosen]
    for equal in (0, *(delay + x for x in _EQUAL_ROUNDS)):
        for _ in range(1 if stage.wraps_ours else _FOREIGN_TRIES):
            plan, seed = stage.random_plan(rng, equal + delay), int(rng.integers(2**31))
            if stage.wraps_ours:
                heads = stage.random_heads(rng, len(plan))
                flipped = np.concatenate([heads[:equal], ~heads[equal:]])
                pair = [stage.play_scripted(plan, x, 0, *viewers) for x in (heads, flipped)]
                _require_alike(stage, pair, chosen, "the draws", equal, delay)
            base = stage.play(plan, seed, SPREAD)
            for actor in rng.permutation(rules.players)[:_ACTORS].tolist():
                other = plan.copy()
                other[equal:, actor] = (plan[equal:, actor] + 1) % stage.arms[actor]
                pair, others = [base, stage.play(other, seed, SPREAD)], {*chosen} - {actor}
                what = f"{stage.players[actor]}'s action"
                _require_alike(stage, pair, sorted(others), what, equal, delay)


def _require_alike(
    stage: Stage, pair: list[Episode], players: list[int], what: str, equal: int, delay: int
) -> None:
    one, other = pair
    for player in players:
        name = stage.players[player]
        differences = {
            f"{name}'s reward": one.rewards[:, player] != other.rewards[:, player],
            describe(name): (one.views[name] != other.views[name])[1:].any(1),
        }
        for where, differs in differences.items():
            if differs.any():
                raise ConformanceError(
                    f"{where} leaks {what} of round {equal + 1} or later in round "
                    f"{differs.argmax() + 1}, before the delay of {delay} has passed"
                )
