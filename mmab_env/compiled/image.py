"""An object's state, laid out as its machine code expects it."""

import array
import ctypes
import struct
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ..core.seeding import SEALED, Words, stream_keys
from . import kinds
from .description import whole_array
from .errors import CompileError
from .kinds import Kind, Layout

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
SHARED = (
    "a compiled agent changes something that the agents of all runs share, such as an argument, a "
    "class attribute or a generator. Give each agent a copy of its own in __init__."
)
_ABSENT = object()
_INT, _FLOAT = struct.Struct("q"), struct.Struct("d")


class Image:
    """The starting state of `root`, with only the attributes that compiled code uses.

    All places count words. Arrays are copied, unless they are `live`: compiled code then reads and
    writes the arrays themselves.

    Attributes:
        blocks: Each block's place, its bytes, and how often they repeat.
        streams: The place, seed and purpose of each stream that has not been drawn from.
        generators: The place of each generator's address, and the generator.
    """

    def __init__(self, root: Any, layouts: list[Layout], live: bool = False) -> None:
        self.blocks: list[tuple[int, bytearray | bytes, int]] = []
        self.streams: list[tuple[int, Any, int]] = []
        self.generators: list[tuple[int, np.random.Generator]] = []
        self.size = 0
        self._layouts, self._live = layouts, live
        self._pointers: list[int] = []
        self._owners: list[int] = []
        # Two attributes that hold one thing must still do so. The things are kept, for their ids.
        self._placed: dict[int, tuple[int, Any, Any]] = {}
        self._object(root, 0)

    def same_start(self, other: Image) -> bool:
        """Return whether the two would play alike."""
        return (self.blocks, self.streams) == (other.blocks, other.streams) and all(
            mine is not theirs
            and repr(mine.bit_generator.state) == repr(theirs.bit_generator.state)
            for (_, mine), (_, theirs) in zip(self.generators, other.generators, strict=True)
        )

    def spans_of(self, things: Collection[int]) -> list[slice]:
        """Return the words that hold the things with these ids, as far as compiled code uses them.

        Generators and lists that grow keep their state elsewhere, and are refused.
        """
        sizes = {place: -(-len(data) * repeats // 8) for place, data, repeats in self.blocks}
        placed = [self._placed[thing] for thing in things if thing in self._placed]
        if any(type(kind) is kinds.Growing for _, kind, _ in placed) or not {
            id(rng) for _, rng in self.generators
        }.isdisjoint(things):
            raise CompileError(SHARED)
        return [slice(place, place + sizes.get(place, 0)) for place, _, _ in placed]

    def stream_keys(self, seeds: Words) -> Words:
        """Return the streams' first words for each of `seeds`, which stand for the sealed one."""
        if not self.streams:
            return np.empty((len(seeds), 0), np.uint64)
        own = [
            seeds if seed is SEALED else np.full_like(seeds, seed) for _, seed, _ in self.streams
        ]
        return stream_keys(np.stack(own, axis=1), [purpose for _, _, purpose in self.streams])

    def load(self) -> Memory:
        words = np.zeros(self.size, np.uint64)
        view, address = words.data.cast("B"), _address(words)
        for place, data, repeats in self.blocks:
            if repeats == 1:
                view[8 * place : 8 * place + len(data)] = data
            elif any(data):
                tiled = words[place : place + repeats * len(data) // 8].reshape(repeats, -1)
                tiled[:] = np.frombuffer(data, np.uint64)
        cells = words.data
        for place in self._pointers:
            cells[place] += address
        for place, rng in self.generators:
            cells[place] = _capsule_pointer(rng.bit_generator.capsule, b"BitGenerator")
        return Memory(self, words, address, self._owners)

    def _reserve(self, data: bytearray | bytes, repeats: int = 1) -> int:
        place = self.size
        self.blocks.append((place, data, repeats))
        self.size += -(-len(data) * repeats // 8)
        return place

    def _object(self, value: Any, shape: int) -> int:
        if id(value) not in self._placed:
            block = bytearray(8 * self._layouts[shape].words)
            self._fill(value, shape, block, self._reserve(block))
        return self._recall(value, shape)

    def _fill(self, value: Any, shape: int, block: bytearray, place: int) -> None:
        self._placed[id(value)] = place, shape, value
        layout = self._layouts[shape]
        try:
            struct.pack_into(layout.format, block, 0, *[getattr(value, x) for x in layout.numbers])
            for name, (kind, start, assigned) in layout.others:
                late = type(kind) is kinds.Late and hasattr(value, "__dict__")
                item = vars(value).get(name, _ABSENT) if late else getattr(value, name, _ABSENT)
                self._put(kind, item, block, place, start, assigned)
        except struct.error, OverflowError:
            raise CompileError(
                f"a number in {type(value).__name__} does not fit in 64 bits"
            ) from None

    def _put(self, kind: Any, value: Any, block: Any, place: int, at: int, owns: bool) -> None:
        """Write `value` at word `at` of `block`, which stands at `place`."""
        cls = type(kind)
        if cls is kinds.Number:
            if kind.code == "d":
                _FLOAT.pack_into(block, 8 * at, value)
            else:
                _INT.pack_into(block, 8 * at, int(value))
            return
        if cls is kinds.Growing or (owns and cls is kinds.Array):
            self._owners.append(place + at)
        if cls in (kinds.Maybe, kinds.Late):
            absent = value is _ABSENT or (value is None and cls is kinds.Maybe)
            _INT.pack_into(block, 8 * at, not absent)
            self._put_or_skip(kind.inner, _ABSENT if absent else value, block, place, at + 1, owns)
        elif cls is kinds.Tuple:
            for number, item in enumerate(kind.items):
                part = value if value is _ABSENT else value[number]
                self._put_or_skip(item, part, block, place, at, owns)
                at += item.words
        elif value is _ABSENT or cls is kinds.Constant:
            pass
        elif cls is kinds.Generator:
            self.generators.append((place + at, value))
        else:
            at += cls in (kinds.Array, kinds.Growing)
            address, relative, *rest = self._contents(kind, value)
            struct.pack_into(f"{1 + len(rest)}q", block, 8 * at, address, *rest)
            if relative:
                self._pointers.append(place + at)

    def _put_or_skip(self, kind: Kind, value: Any, *where: Any) -> None:
        if value is not _ABSENT or type(kind) is not kinds.Number:
            self._put(kind, value, *where)

    def _contents(self, kind: Any, value: Any) -> tuple[int, ...]:
        """Return the data's address, whether it counts from the image's start, and other words."""
        cls = type(kind)
        if cls is kinds.Object:
            return 8 * self._object(value, kind.shape), True
        if cls is kinds.Draws:
            if id(value) not in self._placed:
                drawn = vars(value).get("word")
                place = self._reserve(bytes(8) if drawn is None else drawn.tobytes())
                self._placed[id(value)] = place, kind, value
                if drawn is None:
                    self.streams.append((place, value.seed, value.purpose))
            return 8 * self._recall(value, kind), True
        if cls is kinds.Array:
            return *self._array(value), *value.shape, *value.strides
        if type(value) in (array.array, memoryview) and self._live:
            return *self._array(np.asarray(value)), len(value)
        if cls is kinds.Growing and id(value) in self._placed:
            raise CompileError("two attributes hold one list that grows: give each its own")
        if id(value) not in self._placed:
            (self._many if cls is kinds.Fixed and kind.inline else self._list)(kind, value)
        return 8 * self._recall(value, kind), True, len(value)

    def _array(self, value: Any) -> tuple[int, bool]:
        if self._live:
            self._placed[id(value)] = 0, None, value
            return _address(value), False
        whole = whole_array(value)
        low, high = byte_bounds(whole)
        if id(whole) not in self._placed:
            self._placed[id(whole)] = self._reserve(ctypes.string_at(low, high - low)), None, whole
        return 8 * self._placed[id(whole)][0] + _address(value) - low, True

    def _list(self, kind: Any, items: Any) -> None:
        item = kind.item
        if type(item) is kinds.Number:
            numbers = (
                array.array("d", items) if item.code == "d" else array.array("q", map(int, items))
            )
            self._placed[id(items)] = self._reserve(numbers.tobytes()), kind, items
            return
        block = bytearray(8 * item.words * len(items))
        place = self._reserve(block)
        self._placed[id(items)] = place, kind, items
        for number, value in enumerate(items):
            self._put(item, value, block, place, number * item.words, True)

    def _many(self, kind: Any, many: Any) -> None:
        shape = kind.item.shape
        words = self._layouts[shape].words
        if self._layouts[shape].others:
            raise CompileError(f"the attributes of {type(many.blank).__name__} must be numbers")
        block = bytearray(8 * words)
        place = self._reserve(block, len(many))
        self._fill(many.blank, shape, block, place)
        self._placed[id(many)] = place, kind, many
        for number, value in many.items():
            if id(value) in self._placed:
                raise CompileError(f"another attribute holds one of the {type(value).__name__}s")
            self.blocks.append((place + number * words, block := bytearray(8 * words), 1))
            self._fill(value, shape, block, place + number * words)

    def _recall(self, value: Any, kind: Any) -> int:
        place, placed_as, _ = self._placed[id(value)]
        if placed_as is not kind and placed_as != kind:
            raise CompileError(
                f"two attributes hold one {type(value).__name__}, and use it in different ways"
            )
        return place


class Memory:
    """A loaded image. Pass `address` to the machine, and keep this object for as long."""

    def __init__(self, image: Image, words: Words, address: int, owners: list[int]) -> None:
        self.image, self.words, self.address, self.owners = image, words, address, owners


def release(owner: Any) -> None:
    """In compiled code, give up the reference that one of a memory's `owners` holds."""


def _address(values: Any) -> int:
    address: int = values.__array_interface__["data"][0]
    return address
