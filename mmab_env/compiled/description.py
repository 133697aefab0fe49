"""The kinds of an object's attributes, and of those of the objects that it holds."""

import argparse
import array
import enum
import functools
from types import FunctionType, MemberDescriptorType, SimpleNamespace
from typing import Any

import numpy as np

from ..core.declarations import is_compiled
from ..core.many import Many
from ..core.rules import Rules
from ..core.seeding import Sealed, Stream
from ..snapshots.origins import OUR_PACKAGES, is_users, package_of
from . import kinds
from .digests import digest_of
from .kinds import BOOL, FLOAT, INT, NONE, Kind

_SCALARS: dict[type, Kind] = {
    **dict.fromkeys((bool, np.bool_), BOOL),
    **dict.fromkeys((int, np.int64), INT),
    **dict.fromkeys((float, np.float64), FLOAT),
    type(None): NONE,
    Stream: kinds.Draws(),
    Sealed: INT,
}
_BUFFER_ITEMS = {"d": FLOAT, "q": INT, "l": INT}


class Description:
    """Objects of one class share a shape, which has a kind for each attribute.

    An object whose class sets `own_shapes` starts afresh, so that two players of one class may
    hold different things. The attributes of `Rules` are described only when code asks for them.

    Attributes:
        examples: One object of each shape. The first is the root.
        shapes: The kinds of each shape's attributes.
        code: The classes and functions that were met.
        mutable: All that was met and could be changed in place, by id.
        key: Equal for objects that the same machine code can run, if their classes are unchanged.
    """

    def __init__(self, root: Any) -> None:
        self.examples: list[Any] = []
        self.shapes: list[dict[str, Kind]] = []
        self.mutable: dict[int, Any] = {}
        self.code: list[Any] = []
        self._numbers: dict[tuple[int, type], int] = {}
        self._met: dict[int, Kind] = {}
        self._homes = set(OUR_PACKAGES)
        self._object(root, scope=0)
        self.classes = tuple(map(type, self.examples))
        self.code += self.classes
        # Rules differ in kind only in how many players they have, and in which of them are None.
        self.rules = tuple(
            (x.players, x.reward_values is None, x.heavy_tails is None, not x.feedback_sizes)
            for x in self.examples
            if type(x) is Rules
        )
        self.key = self.classes, self.shapes, self.rules

    def kind_of(self, value: Any, scope: int = 0, readonly: bool = False) -> Kind:
        cls = type(value)
        if kind := _SCALARS.get(cls):
            return kind
        if cls is np.random.Generator:
            self.mutable[id(value)] = value
            return kinds.Generator()
        if cls is np.ndarray and value.dtype.kind in "biuf" and value.dtype.isnative:
            readonly = readonly or not value.flags.writeable
            if not readonly:
                whole = whole_array(value)
                self.mutable[id(whole)] = whole
            return kinds.Array(
                _name_of(value.dtype), value.ndim, value.flags.c_contiguous, readonly
            )
        if cls in (list, array.array, Many) and not readonly:
            self.mutable[id(value)] = value
        if cls is list:
            items: list[Any] = [*map(_SCALARS.get, set(map(type, value)))]
            if not all(items):
                items = [self.kind_of(item, scope, readonly) for item in value]
            item = functools.reduce(kinds.merged, items or [INT])
            return kinds.wrapped(kinds.Fixed, item, False, readonly)
        if cls in (array.array, memoryview) and memoryview(value).format in _BUFFER_ITEMS:
            return kinds.Fixed(_BUFFER_ITEMS[memoryview(value).format])
        if cls is Many:
            shapes = [self._object(item, scope) for item in (value.blank, *value.values())]
            return kinds.wrapped(kinds.Fixed, functools.reduce(kinds.merged, shapes), True)
        if cls is tuple or (cls.__bases__ == (tuple,) and hasattr(cls, "_fields")):
            parts = tuple(
                [_SCALARS.get(type(x)) or self.kind_of(x, scope, readonly) for x in value]
            )
            names = getattr(value, "_fields", ())
            return kinds.unsupported_among(parts) or kinds.Tuple(parts, names, names and cls)
        if isinstance(value, enum.IntEnum):
            return INT
        if cls is FunctionType:
            self.code.append(value)
            return kinds.Constant(digest_of(value), value)
        if self._is_helper(cls):
            return self._object(value, scope)
        return kinds.Unsupported(f"a {cls.__name__}")

    def kind_in_rules(self, rules: Rules, name: str) -> Kind:
        """Rules with as many players share their machine code, whatever their graphs are."""
        if name in ("groups", "groups_of"):
            return kinds.Fixed(kinds.Fixed(INT, readonly=True), readonly=True)
        if name in ("local", "layout"):
            return kinds.Unsupported("for __init__ alone: copy from it what the methods need")
        if name == "drawers":
            return kinds.Fixed(INT, readonly=True)
        if type(value := getattr(rules, name)) is Sealed:
            return kinds.Unsupported("sealed")
        return self.kind_of(value)

    def _is_helper(self, cls: type) -> bool:
        """Objects of libraries are not entered: their methods would not compile."""
        if cls in (SimpleNamespace, argparse.Namespace):
            return True
        plain, compiled, users = _class_facts(cls)
        return plain and (compiled or users or package_of(cls.__module__) in self._homes)

    def _object(self, value: Any, scope: int) -> Kind:
        cls = type(value)
        if id(value) in self._met:
            return self._met[id(value)]
        if getattr(cls, "own_shapes", False):
            scope = len(self.shapes)
        number = self._numbers.setdefault((scope, cls), len(self.shapes))
        kind = self._met[id(value)] = kinds.Object(number)
        if is_first := number == len(self.shapes):
            self.examples.append(value)
            self.shapes.append({})
            self._homes.add(package_of(cls.__module__))
        if cls is Rules:
            return kind
        self.mutable[id(value)] = value
        own = getattr(value, "__dict__", {})
        found = {name: _SCALARS.get(type(x)) or self.kind_of(x, scope) for name, x in own.items()}
        for name, on_class in _data_names(cls):
            if name not in found and (item := getattr(value, name, value)) is not value:
                found[name] = _SCALARS.get(type(item)) or self.kind_of(item, scope, on_class)
        shape = self.shapes[number]
        if is_first and not shape:
            shape.update(found)
        elif found != shape:
            for name in {**shape, **found}:
                both = [known[name] for known in (shape, found) if name in known]
                other = both[1] if len(both) == 2 else kinds.Late(both[0])
                shape[name] = (
                    both[0]
                    if type(both[0]) is kinds.Late and len(both) == 1
                    else (kinds.merged(both[0], other))
                )
        return kind


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy works the name out anew each time, which a team of many arrays would feel."""
    return dtype.name


def whole_array(view: Any) -> Any:
    """Return the array that `view` is a part of."""
    while isinstance(view.base, np.ndarray):
        view = view.base
    return view


@functools.lru_cache(maxsize=256)
def _class_facts(cls: type) -> tuple[bool, bool, bool]:
    plain = all(base is object or base.__module__ != "builtins" for base in cls.__mro__)
    plain &= not issubclass(cls, np.ndarray | enum.Enum)
    plain &= not any("__getattribute__" in vars(base) for base in cls.__mro__[:-1])
    return plain, is_compiled(cls), is_users(cls.__module__)


def _data_names(cls: type) -> list[tuple[str, bool]]:
    """Return the names of class attributes and of `__slots__`, and which of the two each is."""
    return _names_among(cls, tuple(map(len, map(vars, cls.__mro__))))


@functools.lru_cache(maxsize=256)
def _names_among(cls: type, sizes: tuple[int, ...]) -> list[tuple[str, bool]]:
    members = {name: x for base in cls.__mro__[-2::-1] for name, x in vars(base).items()}
    return [
        (name, type(member) is not MemberDescriptorType)
        for name, member in members.items()
        if not name.startswith(("__", "_abc_"))
        and (type(member) is MemberDescriptorType or not hasattr(member, "__get__"))
        and not isinstance(member, type)
    ]
