"""Gives each episode its instance, and its Markov chains or its game at their start.

A bandit function is Python, so it runs on the host, with a seed from the episode's key. That
happens in the episode's first step and not in `reset`, because wrappers that restart episodes
call `reset` in every step and throw most results away. Only a game with contexts cannot wait, since
its first observation shows them.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ...bandits import Bandit, Problem
from ...bandits.source import RandomProblem, keyed_instances, seeded_instance
from ...bandits.stack import Stack
from ...core.rules import Rules
from ..spaces import require_observable
from .games import model as _  # noqa: F401 (it adds itself to the models)
from .laws import Chains, Tables
from .models import model_of
from .noise import Noise, instance_seed

_SURVEYED = 64


class Episode(NamedTuple):
    """The large parts of a state. A fixed bandit's tables are constants, and not kept here."""

    tables: Tables | None
    chains: Chains


class Instances:
    """The instances of a problem, whose observations are clipped to `bounds`.

    Attributes:
        draws: How many numbers of noise a round takes.
    """

    def __init__(self, problem: Problem, rules: Rules, bounds: tuple[float, float]) -> None:
        self.problem, self.fresh, self._bounds = problem, callable(problem), bounds
        self._sample = sample = seeded_instance(problem, 0)
        others = range(1, _SURVEYED if self.fresh else 1)
        samples = [sample, *(seeded_instance(problem, seed, sample) for seed in others)]
        self._model = model_of(sample)(samples, rules)
        self.draws = self._model.draws
        self._tables = jax.tree.map(lambda rows: rows[0], self._model.tables(Stack([sample])))

    def seed(self, key: jax.Array) -> jax.Array | None:
        return instance_seed(key) if self.fresh or self._model.has_start else None

    def bandit(self, seed: Any) -> Bandit:
        bandit: Bandit = self._stack(np.asarray(seed)[None])[0] if self.fresh else self._sample
        return bandit

    def _stack(self, seeds: Any) -> Stack:
        """Return the instance of each seed, which is a high and a low 32-bit word."""
        high, low = seeds.astype(np.uint64).T
        stack = keyed_instances(self.problem, high << np.uint64(32) | low, self._sample)
        # A `RandomProblem`'s instances all have the sample's model and range.
        for bandit in () if isinstance(self.problem, RandomProblem) else stack:
            require_observable(bandit, self._bounds)
            self._model.require_playable(bandit)
        return stack

    def blank(self) -> Episode:
        tables = jax.tree.map(jnp.zeros_like, self._tables) if self.fresh else None
        return Episode(tables, self._model.first_chains())

    def contexts(self, episode: Episode) -> jax.Array | None:
        return self._model.contexts(episode.chains)

    def begun(self, due: jax.Array, seed: Any, episode: Episode) -> Episode:
        """Return the start of the seed's episode if that is `due`, and otherwise `episode`."""

        def begin(carried: tuple[jax.Array, Episode]) -> tuple[jax.Array, Episode]:
            new = self.blank()
            if self.fresh:
                tables = jax.pure_callback(
                    self._drawn, new.tables, carried[0], seed, vmap_method="broadcast_all"
                )
                new = new._replace(tables=tables)
            if self._model.has_start:
                new = new._replace(chains=self._model.started(new.tables or self._tables, seed))
            return jnp.array(False), new

        if not jax.tree.leaves(episode):
            return episode
        # Under vmap a `cond` always runs both branches, but a loop is skipped if no copy needs it.
        begun: Episode = jax.lax.while_loop(lambda carried: carried[0], begin, (due, episode))[1]
        return begun

    def pay(
        self, episode: Episode, arms: jax.Array, noise: Noise
    ) -> tuple[jax.Array, jax.Array, Episode]:
        """Return a round's signals and gap, and the episode after it."""
        tables = episode.tables or self._tables
        signals, gap, chains = self._model.pay(tables, episode.chains, arms, noise)
        return signals, gap, episode._replace(chains=chains)

    def _drawn(self, due: Any, seeds: Any) -> Any:
        """Return tables for a batch of any shape, which are 0 where they are not due."""
        due = np.asarray(due)

        def placed(rows: Any) -> Any:
            whole = np.zeros(due.shape + rows.shape[1:], rows.dtype)
            whole[due] = rows
            return whole

        return jax.tree.map(placed, self._model.tables(self._stack(np.asarray(seeds)[due])))
