"""Draws from the tables of `Law`, as `Laws` does for the other forms.

Arrays cannot change shape between episodes. So some instances of the problem are surveyed, and
each part gets room in a bank for every form that its law took.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ...bandits import Bandit, Gaussian
from ...bandits.array_stacks import ArrayStack
from ...bandits.law import POWER, RESAMPLED, USUAL, Law
from ...bandits.stack import Stack
from .noise import Noise, as_thresholds

Tables = dict[str, Any]
Chains = tuple[Any, ...]

_MOST_ENTRIES = 2**31 - 1


class Form(NamedTuple):
    """What decides the code that draws from a law."""

    kind: int
    normal: bool
    finite: bool
    markovian: bool


class Room(NamedTuple):
    """What decides the size of a law's tables."""

    outcomes: int
    rows: int
    records: int


def form_of(part: Bandit) -> Form:
    law, fill = part.law, type(part).fill_noise
    normal = fill is Gaussian.fill_noise and law.kind == USUAL and not law.outcomes
    if not normal and fill is not Bandit.fill_noise:
        raise own_code(part, "fill_noise")
    return Form(law.kind, normal, law.outcomes > 0, law.rows > 1)


def room_of(part: Bandit) -> Room:
    law = part.law
    return Room(law.outcomes, law.rows, len(law.values) * (law.kind == RESAMPLED))


def own_code(bandit: Bandit, method: str) -> TypeError:
    return TypeError(
        f"jax_env cannot play a {type(bandit).__name__} bandit, since JAX cannot run its own "
        f"{method}. Use vector_env, or describe the rewards with Categorical or Empirical."
    )


def taken(table: Any, places: jax.Array) -> jax.Array:
    return jnp.asarray(table).at[places].get(mode="promise_in_bounds", wrap_negative_indices=False)


class Bank:
    """The laws of some `parts` that have one form, end to end."""

    def __init__(self, form: Form, room: Room, parts: list[int], sizes: list[int]) -> None:
        self.form, self.room, self.parts = form, room, np.array(parts)
        *self.firsts, self.cells = itertools.accumulate((sizes[x] for x in parts), initial=0)
        if max(self.cells * room.rows * room.outcomes, len(parts) * room.records) > _MOST_ENTRIES:
            raise ValueError(f"jax_env takes laws of at most {_MOST_ENTRIES:,} entries")

    def tables(self, stack: Stack) -> Tables:
        """Return arrays with a row for each instance. A part of another form is not `used`."""
        count, (outcomes, rows, records) = len(stack), self.room
        parts, all_cells = len(self.parts), count * self.cells
        used = np.full(count * parts, isinstance(stack, ArrayStack))
        shape = (count * parts, records) if records else (all_cells, outcomes or 1)
        values = np.zeros(shape, np.float32)
        weights = np.ones((all_cells, rows, outcomes or 1))
        starts = np.zeros(all_cells * bool(records), np.int32)
        for part, first, law in self._laws(stack):
            width = law.outcomes or 1
            own_weights = np.reshape(law.weights, (-1, law.rows, width))
            cells = slice(first, first + len(own_weights))
            used[part] = True
            weights[cells, : law.rows, :width] = own_weights
            if records:
                values[part, : len(law.values)] = law.values
                starts[cells] = part % parts * records + np.cumsum(law.weights) - law.weights
            else:
                values[cells, :width] = np.reshape(law.values, (-1, width))
        kept = as_thresholds(weights) if outcomes else weights.astype("i4" if records else "f4")
        flat = {"values": values, "weights": kept, "used": used}
        flat |= {"starts": starts} if records else {}
        return {name: table.reshape(count, -1) for name, table in flat.items()}

    def _laws(self, stack: Stack) -> Iterator[tuple[int, int, Law]]:
        """Yield each law that fits, after its part and first cell, counted over all instances."""
        if isinstance(stack, ArrayStack):
            # All parts have this bank's form, and one law holds those of many instances.
            first = 0
            for law in stack.laws():
                yield 0, first, law
                first += np.size(law.weights) // (law.rows * (law.outcomes or 1))
            return
        for row, bandit in enumerate(stack):
            for place, number in enumerate(self.parts.tolist()):
                part = bandit.tables[number]
                if form_of(part) == self.form and all(
                    map(int.__le__, room_of(part), self.room, strict=True)
                ):
                    first = row * self.cells + self.firsts[place]
                    yield row * len(self.parts) + place, first, part.law

    def draw(
        self, tables: Tables, chains: Any, cells: jax.Array, owners: Any, noise: Noise
    ) -> tuple[jax.Array, Any]:
        """Return a reward for each number of the noise, and the chains after that."""
        values, weights = tables["values"], tables["weights"]
        cells = cells + np.array(self.firsts, np.int32)
        if self.form.kind == RESAMPLED:
            record = taken(tables["starts"], cells) + noise.below(taken(weights, cells))
            return taken(values, record), chains
        if self.form.kind == POWER:
            return taken(values, cells) * noise.complement() ** taken(weights, cells), chains
        if not self.form.finite:
            number = noise.normal() if self.form.normal else 1 - noise.complement()
            return taken(values, cells) + taken(weights, cells) * number, chains
        outcomes, rows, _ = self.room
        chain = owners * self.cells + cells
        row = (cells * rows + (taken(chains, chain) if self.form.markovian else 0)) * outcomes
        outcome, left = jnp.zeros(noise.high.shape, jnp.int32), outcomes
        while left > 1:
            outcome += left // 2 * noise.reaches(taken(weights, row + outcome + left // 2 - 1))
            left -= left // 2
        if self.form.markovian:
            chains = chains.at[chain].set(outcome + 1)
        return taken(values, cells * outcomes + outcome), chains


class Banks:
    """The laws of all parts, given those of the `samples`. Each owner has chains of its own."""

    def __init__(self, samples: Sequence[Sequence[Bandit]], owners: int) -> None:
        self.owners, self.parts = owners, len(samples[0])
        members: dict[tuple[Form, Room], list[int]] = {}
        for number, versions in enumerate(zip(*samples, strict=True)):
            rooms: dict[Form, set[Room]] = {}
            for part in versions:
                rooms.setdefault(form_of(part), set()).add(room_of(part))
            for form, seen in rooms.items():
                outcomes, rows, records = map(max, zip(*seen, strict=True))
                # If the number of records varies, later instances will pass the greatest so far.
                room = Room(outcomes, rows, records * min(len(seen), 2))
                members.setdefault((form, room), []).append(number)
        sizes = [part.means.size for part in samples[0]]
        self.banks = [Bank(*alike, parts, sizes) for alike, parts in members.items()]

    def tables(self, stack: Stack) -> tuple[Tables, ...]:
        tables = tuple(bank.tables(stack) for bank in self.banks)
        placed = np.zeros((len(stack), self.parts), bool)
        for bank, own in zip(self.banks, tables, strict=True):
            placed[:, bank.parts] |= own["used"]
        for row, part in np.argwhere(~placed):
            raise ValueError(
                f"the bandit function gave {stack[row].tables[part]!r}, whose family or number of "
                "outcomes was in none of the instances that jax_env made room for. Keep those the "
                "same in all instances, or use vector_env."
            )
        return tables

    def first_chains(self) -> Chains:
        return tuple(
            jnp.zeros(self.owners * bank.cells, jnp.int32) if bank.form.markovian else None
            for bank in self.banks
        )

    def draw(
        self, tables: Sequence[Tables], chains: Chains, cells: jax.Array, noise: Noise
    ) -> tuple[jax.Array, Chains]:
        """Draw from `cells[row, part]`. The rows are one owner's, or each is another's."""
        noise = noise.reshaped(-1, self.parts)
        owners = np.arange(len(noise.high), dtype=np.int32)[:, None] % self.owners
        rewards, moved = jnp.zeros(noise.high.shape, jnp.float32), []
        for bank, own, before in zip(self.banks, tables, chains, strict=True):
            columns = np.s_[:, :] if len(bank.parts) == self.parts else np.s_[:, bank.parts]
            drawn, after = bank.draw(own, before, cells[columns], owners, noise.picked(columns))
            if len(self.banks) > 1:
                drawn = rewards.at[columns].set(jnp.where(own["used"], drawn, rewards[columns]))
            rewards = drawn
            moved.append(after)
        return rewards, tuple(moved)
