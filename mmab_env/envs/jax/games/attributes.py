"""A game's attributes as JAX holds them: numbers and arrays, or lists and tuples of those."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ....core.game import Game
from .copies import snapshot_of
from .faults import Refusal
from .values import array_of, bare, wrapped
from .wide import Packed, packed, unpacked


class Kind(NamedTuple):
    """What an attribute must keep, for JAX to hold all its values."""

    structure: Any
    shapes: tuple[tuple[int, ...], ...]
    dtypes: tuple[Any, ...]

    @staticmethod
    def of(value: Any) -> Kind:
        leaves, structure = jax.tree.flatten(bare(value))
        if not all(
            isinstance(x, int | float | np.generic | np.ndarray | jax.Array) for x in leaves
        ):
            raise Refusal("it holds something other than numbers and arrays")
        if any(isinstance(x, dict) for x in jax.tree.leaves(bare(value), _is_dict)):
            # JAX would sort its keys, and a loop over it would then take another order.
            raise Refusal("it holds a dict")
        arrays = [array_of(leaf) for leaf in leaves]
        return Kind(structure, tuple(x.shape for x in arrays), tuple(x.dtype for x in arrays))

    def joined(self, other: Kind) -> Kind:
        """Return the kind that holds both. An int that becomes a float is a float throughout."""
        if self[:2] != other[:2]:
            raise Refusal("it changes its shape")
        for shape, ours, theirs in zip(self.shapes, self.dtypes, other.dtypes, strict=True):
            if shape and (ours.kind == "b") != (theirs.kind == "b"):
                raise Refusal("it holds bools at one time and numbers at another")
        dtypes = map(np.promote_types, self.dtypes, other.dtypes, strict=True)
        return self._replace(dtypes=tuple(dtypes))

    def pack(self, value: Any) -> list[Packed]:
        leaves = zip(jax.tree.leaves(bare(value)), self.dtypes, strict=True)
        return [packed(array_of(leaf).astype(dtype)) for leaf, dtype in leaves]

    def unpack(self, words: list[Packed]) -> Any:
        return wrapped(self.structure.unflatten(map(unpacked, words, self.dtypes, strict=True)))

    def blank(self) -> list[Packed]:
        zeros = map(np.zeros, self.shapes, self.dtypes, strict=True)
        return [tuple(jnp.zeros(x.shape, x.dtype) for x in packed(zero)) for zero in zeros]


class Differences:
    """The attributes in which the `games` differ. All else must be the same in every instance.

    Attributes:
        kinds: The kind of each of those attributes.
    """

    def __init__(self, games: Sequence[Game]) -> None:
        self.kinds: dict[str, Kind] = {}
        for name in _attributes(games[0]) if len(games) > 1 else ():
            held = [vars(game).get(name) for game in games]
            if len({snapshot_of(value, games[0]).digest for value in held}) > 1:
                self.kinds[name] = _common_kind(name, held)
        self._digests = self._fixed(games[0])

    def packed(self, game: Game) -> dict[str, list[Packed]]:
        """Return an instance's values for those attributes."""
        digests = self._fixed(game)
        for name in {**digests, **self._digests}:
            if digests.get(name) != self._digests.get(name):
                raise _misfit(name, "it was the same in those that jax_env made room for")
        for name, kind in self.kinds.items():
            if _common_kind(name, [vars(game).get(name)], kind) != kind:
                raise _misfit(
                    name, "it held only whole numbers in those that jax_env made room for"
                )
        return {name: kind.pack(vars(game)[name]) for name, kind in self.kinds.items()}

    def _fixed(self, game: Game) -> dict[str, str]:
        held = {x: y for x, y in _attributes(game).items() if x not in self.kinds}
        return {x: snapshot_of(y, game).digest for x, y in (held | {"class": type(game)}).items()}


def _attributes(game: Game) -> dict[str, Any]:
    return {name: value for name, value in vars(game).items() if name != "_declared"}


def _common_kind(name: str, held: list[Any], *known: Kind) -> Kind:
    try:
        return functools.reduce(Kind.joined, [*known, *map(Kind.of, held)])
    except Refusal as refusal:
        raise _misfit(name, refusal.args[0]) from None


def _misfit(name: str, reason: str) -> ValueError:
    return ValueError(
        f"the function gave games that differ in their {name}, but {reason}. In jax_env they may "
        "differ only in the numbers of attributes that keep their shape. Otherwise use vector_env."
    )


def _is_dict(value: Any) -> bool:
    return isinstance(value, dict)
