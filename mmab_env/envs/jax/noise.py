"""Noise as random bits. A uniform float32 has only 23 of them, too few for rare outcomes."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ...core.checks import Floats

_SEED_WORDS = 2


def words(key: jax.Array, first: int, count: int) -> jax.Array:
    """Return some of a key's random 32-bit words.

    Each hashes its own number and the key, with MurmurHash3's finaliser. Splitting has made the
    key random already, and a second Threefry, as in `jax.random.bits`, would double a step's time.
    """
    word: Any = np.arange(first + 1, first + count + 1, dtype=np.uint32) * np.uint32(0x9E3779B9)
    for part in reversed(jnp.unstack(jax.random.key_data(key))):
        word = word + part
        word = (word ^ word >> 16) * np.uint32(0x85EBCA6B)
        word = (word ^ word >> 13) * np.uint32(0xC2B2AE35)
        word ^= word >> 16
    return word


def instance_seed(key: jax.Array) -> jax.Array:
    return words(key, 0, _SEED_WORDS)


class Noise(NamedTuple):
    """Numbers in [0, 1), each as its first and its next 32 binary digits."""

    high: jax.Array
    low: jax.Array

    @staticmethod
    def drawn(key: jax.Array, count: int, after: int = 0) -> Noise:
        """Return `count` numbers, which are independent of a draw of `after` with the same key."""
        first = _SEED_WORDS + 2 * after
        # Most laws never read the low digits, and the compiler then does not draw them.
        return Noise(words(key, first, count), words(key, first + count, count))

    @staticmethod
    def of(uniform: Floats) -> Noise:
        high, rest = np.divmod(uniform * 2.0**32, 1)
        return Noise(high.astype(np.uint32), (rest * 2.0**32).astype(np.uint32))

    def picked(self, places: Any) -> Noise:
        return Noise(self.high[places], self.low[places])

    def reshaped(self, *shape: int) -> Noise:
        return Noise(self.high.reshape(shape), self.low.reshape(shape))

    def reaches(self, thresholds: jax.Array) -> jax.Array:
        """Compare with the result of `as_thresholds`."""
        return self.high >> 1 >= thresholds

    def complement(self) -> jax.Array:
        """Return 1 minus the number, which keeps its precision however close to 0 it is."""
        high, low = (~self.high).astype(jnp.float32), (~self.low).astype(jnp.float32)
        return (high + (low + 1) * 2.0**-32) * 2.0**-32

    def normal(self) -> jax.Array:
        """Return the standard normal quantile, which reaches 6.3 on either side."""
        tail = jnp.minimum(self.high, ~self.high).astype(jnp.float32)
        below = jax.scipy.special.ndtri((tail + 0.5) * 2.0**-32)
        return jnp.where(self.high >> 31, -below, below)

    def below(self, count: jax.Array) -> jax.Array:
        """Return the whole part of the number times `count`."""
        return jax.lax.mulhi(self.high, count.astype(jnp.uint32)).astype(jnp.int32)


def as_thresholds(chances: Floats) -> Any:
    """Return cumulative chances in 31 digits, which leaves room for "always" and "never"."""
    return np.ceil(chances.clip(0, 1) * 2.0**31).astype(np.uint32)
