"""Builds observations on arrays, from the exposure and the layout that the other forms use."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ...core.round import Exposure
from ..views import Views

# Up to this many actions or signals, putting each in its place is quicker than joining arrays.
_FEW = 4


class Observer:
    """`arms` are the last ones played, or -1 before the first round."""

    def __init__(self, exposure: Exposure, views: Views) -> None:
        self.exposure, self.views, self.layout = exposure, views, views.layout
        sizes = np.add(self.layout.arms, 1)
        self.owners = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
        self.arm_of_slot = np.concatenate([np.arange(-1, x - 1, dtype=np.int32) for x in sizes])

    def joint_action(self, arms: jax.Array) -> jax.Array:
        return (arms[self.owners] == self.arm_of_slot).astype(jnp.float32)

    def views_of(
        self, arms: jax.Array, signals: jax.Array, read: jax.Array | None
    ) -> list[jax.Array]:
        """Return each player's view. The others' arms are those of `Arrivals.read`, if given."""
        signals = signals.clip(self.exposure.low, self.exposure.high)
        joint = self.joint_action(arms)
        if read is None and self.exposure.sight is None:
            return [self._view(player, arms, joint, signals) for player in range(len(arms))]
        # A player's own action is neither late nor misread.
        rows = jnp.where(np.eye(len(arms), dtype=bool), arms, arms if read is None else read)
        if self.exposure.sight is not None:
            rows = jnp.where(self.exposure.sight, rows, -1)
        return [self._view(x, row, self.joint_action(row), signals) for x, row in enumerate(rows)]

    def with_context(self, view: jax.Array, context: jax.Array) -> jax.Array:
        start = self.layout.context_start
        return jnp.concatenate([view[:start], context, view[start + len(context) :]])

    def _view(
        self, player: int, arms: jax.Array, joint: jax.Array, signals: jax.Array
    ) -> jax.Array:
        exposure, layout, size = self.exposure, self.layout, self.views.size
        places = np.arange(size, dtype=jnp.int32)
        view: Any = self.views.of(player, layout.blank())
        if (exposure.sees_actions or exposure.sight is not None) and len(arms) > _FEW:
            view = jnp.concatenate([joint, view[layout.state_size :]])
        else:
            seen = [other for other in range(len(arms)) if exposure.sees(player, other)]
            starts = [0] if layout.own_only else [exposure.starts[other] for other in seen]
            view[starts] = 0
            for other, start in zip(seen, starts, strict=True):
                view = jnp.where(places == start + 1 + arms[other], 1, view)
        shown, start = getattr(exposure, "shown", {player: ()})[player], layout.feedback_start
        if len(shown) > _FEW:
            view = jnp.concatenate([view[:start], signals[shown], view[start + len(shown) :]])
        else:
            for place, signal in enumerate(shown, start):
                view = jnp.where(places == place, signals[signal], view)
        return jnp.where(places == size - 1, signals[exposure.paid[player]], view)
