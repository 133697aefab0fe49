"""Delays rewards and actions, and misreads actions, as `LateRound` does for the other forms."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ...core.rules import Rules
from .noise import Noise, as_thresholds


class Rings(NamedTuple):
    """The last `delay + 1` rounds. An episode reads only the rows that it has written itself."""

    arms: jax.Array
    signals: jax.Array


class Arrivals:
    """What reaches the players in each round.

    Attributes:
        draws: How many numbers of noise misreading takes in a round.
    """

    def __init__(self, rules: Rules, signals: int) -> None:
        self._delay, self._misread = rules.delay, rules.setting.misread
        self._counts, self._signals = np.array(rules.arms, np.int32), signals
        self.draws = rules.players**2 if self._misread else 0

    def empty_rings(self) -> Rings | None:
        if not self._delay:
            return None
        arms = jnp.zeros((self._delay + 1, len(self._counts)), jnp.int32)
        return Rings(arms, jnp.zeros((self._delay + 1, self._signals), jnp.float32))

    def nothing_read(self) -> jax.Array | None:
        """Return what `read` gives before the first round."""
        players = len(self._counts)
        if self._misread:
            return jnp.full((players, players), -1, jnp.int32)
        return jnp.full(players, -1, jnp.int32) if self._delay else None

    def passed(
        self, rings: Rings | None, step: jax.Array, arms: jax.Array, signals: jax.Array
    ) -> tuple[Rings | None, jax.Array, jax.Array]:
        """Send off a round, counted from 0. Return the rings, and what arrives."""
        if rings is None:
            return None, arms, signals
        newest, oldest = step % (self._delay + 1), (step - self._delay) % (self._delay + 1)
        rings = Rings(rings.arms.at[newest].set(arms), rings.signals.at[newest].set(signals))
        due = step >= self._delay
        arrived = jnp.where(due, rings.signals[oldest], 0)
        # A fault shows at once, since its round may never arrive.
        arrived = jnp.where(jnp.isnan(signals), jnp.nan, arrived)
        return rings, jnp.where(due, rings.arms[oldest], -1), arrived

    def read(self, arrived: jax.Array, noise: Noise) -> jax.Array | None:
        """Return the arms as all read them, or a row for each player, or None if they are true."""
        if not self._misread:
            return arrived if self._delay else None
        noise = noise.reshaped(len(arrived), len(arrived))
        is_true = noise.reaches(as_thresholds(np.array(self._misread))) | (arrived < 0)
        counts = jnp.broadcast_to(self._counts, is_true.shape)
        return jnp.where(is_true, arrived, Noise(noise.low, noise.high).below(counts))
