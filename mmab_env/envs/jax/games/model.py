"""The model that traces a user's game. It calls the methods in the order that `GameModel` does."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ....bandits.stack import Stack
from ....core.rules import Rules
from ....games.adapter import GameBandit
from ....games.model import context_bounds
from ..laws import Tables
from ..models import PRECISION, Model, Outcome
from ..noise import Noise
from .attributes import Differences, Kind
from .copies import Copy, changed, snapshot_of
from .draws import Generator, used
from .faults import Refusal, conditions
from .values import array_of, wrapped
from .wide import Packed, in_64_bits, packed, unpacked

# Rewards, regret and contexts leave the game as float32.
_LARGEST = float(np.finfo(np.float32).max)


class Progress(NamedTuple):
    """A game between two rounds.

    Attributes:
        is_sound: Whether nothing has happened in this episode for which Python would have raised.
    """

    rounds: Any
    attributes: dict[str, list[Packed]]
    contexts: Any
    is_sound: Any


class Traced(Model, plays=GameBandit.model):
    """Its state is the attributes that the game assigns, which trial traces find."""

    has_start = True

    def __init__(self, samples: Sequence[Any], rules: Rules) -> None:
        super().__init__(samples, rules)
        games = [sample.game for sample in samples]
        self._snapshot = bytes(snapshot_of(games[0], games[0]))
        self._differences = Differences(games)
        self._state: dict[str, Kind] = {}
        self._start_draws = self.draws = 0
        tables = jax.tree.map(lambda rows: rows[0], self.tables(Stack(samples)))
        arms, known = np.zeros(rules.players, np.int32), None
        # What one trace finds to be state may make more of it. JAX would reuse a function's trace.
        with jax.enable_x64():
            while known != self._state:
                known = dict(self._state)
                jax.eval_shape(functools.partial(self._start, noise=None), tables)
                play = functools.partial(self._round, noise=None)
                jax.eval_shape(play, tables, self.first_chains(), arms)

    def tables(self, stack: Stack) -> Tables:
        rows = [
            {"attributes": self._differences.packed(one.game), "range": packed(_range_of(one))}
            for one in stack
        ]
        tables: Tables = jax.tree.map(lambda *leaves: np.stack(leaves), *rows)
        return tables

    def first_chains(self) -> Progress:
        attributes = {name: kind.blank() for name, kind in self._state.items()}
        contexts = jnp.zeros((self.rules.players, self.rules.context_size), jnp.float32)
        return Progress(jnp.uint32(0), attributes, contexts, jnp.array(True))

    def started(self, tables: Tables, seed: jax.Array) -> Progress:
        noise = Noise.drawn(jax.random.wrap_key_data(seed, impl="threefry2x32"), self._start_draws)
        progress: Progress = in_64_bits(self._start, tables, noise)
        return progress

    def contexts(self, chains: Any) -> Any:
        return chains.contexts if self.rules.context_size else None

    def pay(self, tables: Tables, chains: Any, arms: jax.Array, noise: Noise) -> Outcome:
        signals, gap, after = in_64_bits(self._round, tables, chains, arms, noise)
        return signals, gap, after._replace(attributes=chains.attributes | after.attributes)

    def _start(self, tables: Tables, noise: Noise | None) -> Progress:
        copy, rng = self._copy(tables, {}), Generator(noise)
        before = dict(vars(copy.game))
        with copy.tracing(), conditions() as required:
            copy.game.start(rng)
            contexts = self._contexts(copy, 1, required)
            attributes = self._kept(copy, [*changed(before, vars(copy.game)), *self._state])
        self._start_draws = used(rng)
        return _progress(jnp.uint32(0), attributes, contexts, required)

    def _round(self, tables: Tables, last: Progress, arms: Any, noise: Noise | None) -> Any:
        """Of the attributes, only those that were assigned come back, since others may be large."""
        copy, rng = self._copy(tables, last.attributes), Generator(noise)
        game, before = copy.game, dict(vars(copy.game))
        t, arms = wrapped(last.rounds.astype(int) + 1), wrapped(tuple(arms.astype(int)))
        with copy.tracing(), conditions() as required:
            if self.rules.common_reward:
                paid = [_result(copy, "reward", (), t, arms, rng)]
            else:
                paid = [
                    _result(copy, "own_reward", (), t, arms, x, rng) for x in self.rules.drawers
                ]
            gap = _result(copy, "gap", (), t, arms)
            game.move(t, arms, rng)
            low, high = unpacked(tables["range"], float)
            signals = jnp.stack(paid)
            required += [last.is_sound, _within(signals, low, high), abs(gap) <= _LARGEST]
            contexts = self._contexts(copy, t + 1, required)
            assigned = changed(before, vars(game))
            for name in sorted(set(assigned) - set(before)):
                raise Refusal(f"{name} must be set by __init__ or start", copy.assignment(name))
            attributes = self._kept(copy, assigned)
        self.draws = used(rng)
        after = _progress(last.rounds + 1, attributes, contexts, required)
        return _if_sound(after.is_sound, signals), _if_sound(after.is_sound, gap), after

    def _copy(self, tables: Tables, state: dict[str, list[Packed]]) -> Copy:
        copy = Copy(self._snapshot)
        for kinds, held in (self._differences.kinds, tables["attributes"]), (self._state, state):
            vars(copy.game).update({name: kinds[name].unpack(held[name]) for name in held})
        return copy

    def _contexts(self, copy: Copy, t: Any, required: list[Any]) -> Any:
        players, size = self.rules.players, self.rules.context_size
        if not size:
            return jnp.zeros((players, 0))
        contexts = jnp.stack([_result(copy, "context", (size,), t, x) for x in range(players)])
        required.append(_within(contexts, *context_bounds(self.rules)))
        return contexts

    def _kept(self, copy: Copy, names: list[str]) -> dict[str, list[Packed]]:
        """Make room in the state for these attributes, and return their values."""
        held = vars(copy.game)
        for name in names:
            try:
                if name not in held:
                    raise Refusal("it is deleted")
                kind = Kind.of(held[name])
                self._state[name] = self._state.get(name, kind).joined(kind)
            except Refusal as refusal:
                reason = f"the attribute {name} is assigned, but {refusal.args[0]}"
                raise Refusal(reason, copy.assignment(name)) from None
        return {name: self._state[name].pack(held[name]) for name in names}


def _result(copy: Copy, method: str, shape: tuple[int, ...], *arguments: Any) -> Any:
    returned = getattr(copy.game, method)(*arguments)
    with contextlib.suppress(Refusal, ValueError):
        if (result := array_of(returned)).shape == shape:
            return jnp.asarray(result, float)
    wanted = f"a flat array of context_size={shape[0]} numbers" if shape else "one number"
    raise Refusal(f"{method} must return {wanted}", copy.definition(method))


def _within(numbers: Any, low: Any, high: Any) -> Any:
    return ((low <= numbers) & (numbers <= high)).all()


def _if_sound(is_sound: Any, numbers: Any) -> Any:
    return jnp.where(is_sound, numbers, jnp.nan).astype(jnp.float32)


def _progress(rounds: Any, attributes: Any, contexts: Any, required: list[Any]) -> Progress:
    is_sound = jnp.array(required, bool).all()
    return Progress(rounds, attributes, _if_sound(is_sound, contexts), is_sound)


def _range_of(bandit: Any) -> Any:
    """Return the interval that an instance's rewards must keep to."""
    low, high = bandit.reward_range
    if max(abs(low), abs(high), 1e-30) * 2.0**-24 > PRECISION * max(high - low, bandit.noise_scale):
        raise ValueError(
            f"jax_env pays float32 rewards, which would blur those from {low!r} to {high!r}. "
            "Shift or scale the rewards, or use vector_env."
        )
    slack = 1e-12 * (high - low)
    return np.clip(np.add(bandit.support, (-slack, slack)), -_LARGEST, _LARGEST)
