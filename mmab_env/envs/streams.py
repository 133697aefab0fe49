"""An environment's random streams: its reward noise, its fresh instances, and its copies' keys."""

import os
import secrets
from typing import Any

import numpy as np
from gymnasium.utils import seeding

from ..core.seeding import INSTANCE, Words, checked_seed, copy_keys, generator, noise_generator


class Streams:
    """Streams that the user seeded continue alike in every copy of an environment.

    Those that seeded themselves belong to one object in one process. Libraries make their
    parallel environments by copying or forking one, and each copy must draw its own numbers.

    Attributes:
        seed: What they were started from: None before that, and -1 for the user's generator.
    """

    def __init__(self) -> None:
        self.seed: int | None = None
        self._chosen = False
        self._process: int | None = None

    def at_reset(self, seed: int | None) -> bool:
        """Restart from `seed`, or continue if it is None. Return whether they restarted."""
        if seed is None and (self._chosen or self._process == os.getpid()):
            return False
        self._start = secrets.randbits(64) if seed is None else checked_seed(seed)
        self.seed = self._start if seed is None else int(seed)
        self._chosen, self._process = seed is not None, os.getpid()
        self.noise = noise_generator(self._start)
        self._instances: np.random.Generator | None = None
        self._copies = 0
        return True

    def use(self, rng: np.random.Generator) -> None:
        """Draw everything from `rng` from now on."""
        if not isinstance(rng, np.random.Generator):
            raise TypeError(f"np_random must be a numpy.random.Generator, not {rng!r}")
        self.noise = self._instances = rng
        self.seed, self._chosen = -1, True

    def keys(self, count: int) -> Words:
        """Return a new key for each of an episode's copies, for what they draw besides noise."""
        if self.seed == -1:
            return self.noise.integers(2**64, size=count, dtype=np.uint64)
        self._copies += count
        return copy_keys(self._start, np.arange(self._copies - count, self._copies))

    @property
    def instances(self) -> np.random.Generator:
        if self._instances is None:
            self._instances = generator(self._start, INSTANCE)
        return self._instances

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process": None}


class GymnasiumSeeding:
    """Ties Gymnasium's `np_random` and `np_random_seed` to the `streams` that an episode uses."""

    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def streams(self) -> Streams:
        raise NotImplementedError

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers. Assign one to have the environment draw from it too."""
        if self._np_random is None:
            self._seed_gymnasium(self.np_random_seed)
        assert self._np_random is not None
        return self._np_random

    @np_random.setter
    def np_random(self, rng: np.random.Generator) -> None:
        self._draw_from(rng)
        self._np_random, self._np_random_seed = rng, -1

    @property
    def np_random_seed(self) -> int:
        """The seed with which `reset` repeats the episodes so far, or -1 if it is unknown."""
        if self.streams.seed is None:
            self.streams.at_reset(None)
        assert self.streams.seed is not None
        return self.streams.seed

    def _draw_from(self, rng: np.random.Generator) -> None:
        self.streams.use(rng)

    def _seed_gymnasium(self, given: int | None) -> None:
        """Follow the streams after a reset that was `given` this seed."""
        if given is not None or self._np_random_seed != self.streams.seed:
            self._np_random, self._np_random_seed = seeding.np_random(self.streams.seed)
