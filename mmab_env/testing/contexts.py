"""Checks that the environment of a game shows each player its own contexts, and no others."""

import numpy as np

from .episodes import Stage
from .failure import ConformanceError
from .views import describe, leak_error

_ROUNDS, _VIEWERS = 40, 16


def require_own_contexts(stage: Stage, rng: np.random.Generator) -> None:
    plan, heads = stage.random_plan(rng, _ROUNDS), stage.random_heads(rng, _ROUNDS)
    for player in sorted(rng.permutation(len(stage.players))[:_VIEWERS].tolist()):
        name, others = stage.players[player], np.ones((_ROUNDS + 1, len(stage.players)), bool)
        others[:, player] = False
        usual, with_others, with_own = (
            stage.play_stand_in(plan, 0, [name], heads=heads, mirrored=mirrored).views[name]
            for mirrored in (None, others, ~others)
        )
        if (differing := usual != with_others).any():
            t = int(differing.any(1).argmax())
            entries = np.flatnonzero(differing[t]).tolist()
            raise leak_error(name, "other players' contexts", t, entries)
        if np.array_equal(usual, with_own):
            raise ConformanceError(f"{describe(name)} hides its context")
