"""The three models on arrays. Noise and signals are ordered as by their namesakes in `bandits`."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ...bandits import Bandit, Collision, Factored
from ...bandits.base import ROUNDING
from ...bandits.channels import COLLIDED, DRAW, EARNED
from ...bandits.composite import Composite
from ...bandits.stack import Stack
from ...core.rules import Rules
from .laws import Banks, Chains, Tables, own_code, taken
from .noise import Noise
from .sums import gap_of, split

# The signals, the gap, and the chains after the round.
Outcome = tuple[jax.Array, jax.Array, Chains]

# The share of a table's spread that rounding to float32 may take.
PRECISION = 1e-3

_MODELS: dict[Any, type[Model]] = {}


class Model:
    """What actions pay in instances like the `samples`.

    A subclass declares which `Bandit.model` it `plays`. Its chains are all that rounds change.

    Attributes:
        draws: How many numbers of noise a round takes.
        has_start: Whether an episode's first chains come from `started`.
    """

    draws: int
    has_start = False

    def __init_subclass__(cls, plays: Any = None) -> None:
        if plays is not None:
            _MODELS[plays] = cls

    def __init__(self, samples: Sequence[Bandit], rules: Rules) -> None:
        self.rules = rules

    def tables(self, stack: Stack) -> Tables:
        """Return arrays with a row for each instance."""
        raise NotImplementedError

    def first_chains(self) -> Chains:
        raise NotImplementedError

    def started(self, tables: Tables, seed: jax.Array) -> Chains:
        raise NotImplementedError

    def contexts(self, chains: Chains) -> jax.Array | None:
        """Return a row for each player, if the rules have contexts."""
        return None

    def pay(self, tables: Tables, chains: Chains, arms: jax.Array, noise: Noise) -> Outcome:
        raise NotImplementedError

    def require_playable(self, bandit: Bandit) -> None:
        if model_of(bandit) is not type(self):
            raise own_code(bandit, "model")


class OfLaws(Model):
    """A model whose rewards are drawn from the laws of tables."""

    def __init__(self, samples: Sequence[Bandit], rules: Rules) -> None:
        super().__init__(samples, rules)
        _require_precision(samples)
        self.draws = samples[0].model(samples[:1], rules, 1).draws
        owners = 1 if rules.channels else rules.rewards_per_round
        self.laws = Banks([one.tables for one in samples], owners)

    def tables(self, stack: Stack) -> Tables:
        return {"laws": self.laws.tables(stack), **self._gap_tables(stack)}

    def first_chains(self) -> Chains:
        return self.laws.first_chains()

    def _gap_tables(self, stack: Stack) -> Tables:
        raise NotImplementedError


class Table(OfLaws, plays=Bandit.model):
    def _gap_tables(self, stack: Stack) -> Tables:
        return {"gaps": stack.gaps().astype(np.float32)}

    def pay(self, tables: Tables, chains: Chains, arms: jax.Array, noise: Noise) -> Outcome:
        joint: Any = sum(arms[player] * stride for player, stride in enumerate(self.rules.strides))
        rewards, chains = self.laws.draw(tables["laws"], chains, joint[None, None], noise)
        return rewards[:, 0], taken(tables["gaps"], joint), chains


class Graph(OfLaws, plays=Factored.model):
    def __init__(self, samples: Sequence[Bandit], rules: Rules) -> None:
        super().__init__(samples, rules)
        shape = len(rules.groups), max(map(len, rules.groups))
        self.members, self.strides = np.zeros((2, *shape), np.int32)
        for group, (players, local) in enumerate(zip(rules.groups, rules.local, strict=True)):
            self.members[group, : len(players)] = players
            self.strides[group, : len(players)] = local.strides
        self.sizes = [local.joint_arms for local in rules.local]
        self.firsts = np.cumsum([0, *self.sizes[:-1]], dtype=np.int32)

    def _gap_tables(self, stack: Stack) -> Tables:
        best = stack.best_local_means()
        losses = best.repeat(self.sizes, 1) - stack.means()
        return {
            "losses": split(losses, np.maximum.reduceat(abs(losses), self.firsts, 1).sum(1)),
            "rounding": (ROUNDING * abs(best).sum(1)).astype(np.float32),
        }

    def pay(self, tables: Tables, chains: Chains, arms: jax.Array, noise: Noise) -> Outcome:
        cells = (arms[self.members] * self.strides).sum(1, dtype=jnp.int32)
        rewards, chains = self.laws.draw(tables["laws"], chains, cells[None], noise)
        signals = jnp.column_stack([rewards, rewards.sum(1)]).ravel()
        gap = gap_of(taken(tables["losses"], self.firsts + cells), tables["rounding"])
        return signals, gap, chains


class Channels(OfLaws, plays=Collision.model):
    def _gap_tables(self, stack: Stack) -> Tables:
        best = stack.best_means()
        return {
            "best": split(best[:, None], best),
            "means": split(stack.means(), best),
            "rounding": (ROUNDING * best).astype(np.float32),
        }

    def pay(self, tables: Tables, chains: Chains, arms: jax.Array, noise: Noise) -> Outcome:
        rules = self.rules
        players = np.arange(rules.players, dtype=np.int32)
        first = jnp.full(rules.channels, rules.players, jnp.int32).at[arms].min(players)[arms]
        last = jnp.zeros(rules.channels, jnp.int32).at[arms].max(players)[arms]
        collided = first != last
        if rules.shared_means:
            # All who are on a channel sense the draw of the first.
            cells, noise = arms, noise.picked(first)
        else:
            cells = players * rules.channels + arms
        draws, chains = self.laws.draw(tables["laws"], chains, cells[:, None], noise)
        earned = jnp.where(collided, 0, draws[:, 0])
        each = {DRAW: draws[:, 0], COLLIDED: collided.astype(jnp.float32), EARNED: earned}
        signals = jnp.append(jnp.column_stack([each[x] for x in sorted(each)]), earned.sum())
        means = jnp.where(collided[:, None], 0, taken(tables["means"], cells))
        gap = gap_of(jnp.concatenate([tables["best"], -means]), tables["rounding"])
        return signals, gap, chains


def model_of(bandit: Bandit) -> type[Model]:
    if bandit.model not in _MODELS:
        raise own_code(bandit, "model")
    if bandit.parts and type(bandit).fill_noise is not Composite.fill_noise:
        raise own_code(bandit, "fill_noise")
    return _MODELS[bandit.model]


def _require_precision(samples: Sequence[Bandit]) -> None:
    """Refuse a game that float32 would change. One instance's near tie is no reason to."""

    def is_blurred(part: Bandit) -> bool:
        low, high = part.mean_range
        rounding = max(abs(low), abs(high), 1e-30) * 2.0**-24
        # Means that differ only by float64's rounding are equal.
        return bool(part.gaps.any()) and rounding > PRECISION * max(
            high - low, part.own_noise_scale
        )

    for versions in zip(*(one.tables for one in samples), strict=True):
        if all(map(is_blurred, versions)):
            low, high = versions[0].mean_range
            raise ValueError(
                f"jax_env pays float32 rewards, which would blur means from {low!r} to {high!r}. "
                "Shift or scale the rewards, or use vector_env."
            )
