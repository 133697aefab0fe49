"""Turns one seed into unrelated random streams, one for each purpose.

Streams are keyed with SplitMix64's mixing function (Steele, Lea and Flood 2014), which runs on
whole arrays of seeds. A `SeedSequence` per run would cost more than a short run does.
"""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .checks import whole_number

Words = NDArray[np.uint64]

# The purposes. Player i's private stream is PRIVATE + i.
NOISE, INSTANCE, SHARED, PRIVATE = range(4)
# What an episode draws besides its noise: for each of its copies, and from that copy's key.
COPIES, GAME, MISREAD = range(2**63, 2**63 + 3)

STEP = np.uint64(0x9E3779B97F4A7C15)


def checked_seed(seed: Any) -> int:
    """Return `seed` as 64 bits. A longer one, such as NumPy's own entropy, is hashed."""
    if isinstance(seed, int) and seed >= 2**64:
        return int.from_bytes(hashlib.blake2b(hex(seed).encode(), digest_size=8).digest())
    return whole_number("seed", seed, 0, 2**64 - 1)


def mix(word: Any) -> Any:
    """Scramble 64-bit words one to one."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


def stream_keys(seeds: ArrayLike, purposes: ArrayLike) -> Words:
    """Return one key per seed and purpose, broadcast together."""
    seed_words = np.array(seeds, np.uint64, ndmin=1)
    purpose_words = np.array(purposes, np.uint64, ndmin=1)
    keys: Words = mix(mix(seed_words + STEP) + STEP * (purpose_words + 1))
    return keys


def keyed_generator(key: int) -> np.random.Generator:
    """Return what `numpy.random.default_rng(key)` does."""
    return np.random.Generator(np.random.PCG64(key))


def generator(seed: int, purpose: int) -> np.random.Generator:
    """Return the generator that a seed has for this purpose."""
    return keyed_generator(stream_keys(seed, purpose).item())


def copy_keys(seeds: ArrayLike, numbers: ArrayLike = 0) -> Words:
    """Return the keys of the copies with these numbers, among all that a seed's episodes have."""
    return stream_keys(stream_keys(seeds, COPIES), numbers)


def generators_of(keys: Words, purpose: int) -> list[np.random.Generator]:
    """Return the generator that each key has for this purpose."""
    return [*map(keyed_generator, stream_keys(keys, purpose).tolist())]


class Stream:
    """Random numbers for `compiled.draws`, whose whole state is one SplitMix64 word."""

    def __init__(self, seed: int, purpose: int) -> None:
        self.seed, self.purpose = seed, purpose

    @cached_property
    def word(self) -> Words:
        return stream_keys(self.seed, self.purpose)


class Sealed:
    """A number that cannot be read. An agent that can be built from it is the same for all."""

    def _refuse(self, *arguments: Any) -> Any:
        raise TypeError("this number is sealed")

    __bool__ = __eq__ = __hash__ = __repr__ = _refuse

    def __reduce__(self) -> str:
        return "SEALED"


SEALED: Any = Sealed()


def noise_states(seeds: ArrayLike) -> Words:
    """Return, for each seed, the four words that start its reward noise."""
    return stream_keys(stream_keys(seeds, NOISE)[:, None], np.arange(4))


def restart_noise(rng: np.random.Generator, state: Words) -> None:
    """Point a generator from `noise_generator` at a row of `noise_states`."""
    rng.bit_generator.state = {
        "bit_generator": "SFC64",
        "state": {"state": state},
        "has_uint32": 0,
        "uinteger": 0,
    }


def noise_generator(seed: int) -> np.random.Generator:
    """Return the generator of an episode's reward noise."""
    rng = np.random.Generator(np.random.SFC64(0))
    restart_noise(rng, noise_states(seed)[0])
    return rng
