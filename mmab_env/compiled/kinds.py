"""The kinds of value that an attribute of a compiled object may hold.

Each takes a whole number of 8-byte `words`. Where memory may be allocated during a run, the first
word is its owner: Numba's reference, or 0 for memory that was there from the start.
"""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple


@dataclass(frozen=True)
class Kind:
    words: ClassVar[Any] = 1


@dataclass(frozen=True)
class Number(Kind):
    """`code` is as in `struct`. A bool is stored as an integer."""

    code: str

    def __repr__(self) -> str:
        """Each call of `simulate` words every attribute's kind, and most are numbers."""
        return self.code


BOOL, INT, FLOAT = _NUMBERS = Number("?"), Number("q"), Number("d")


@dataclass(frozen=True)
class Constant(Kind):
    """None or a function, which is compiled in."""

    digest: str
    value: Any = field(compare=False, repr=False)
    words = 0


NONE = Constant("None", None)


@dataclass(frozen=True)
class Maybe(Kind):
    """A flag, and a value if the flag is set. Without one the attribute is None."""

    inner: Kind

    @property
    def words(self) -> Any:
        return 1 + self.inner.words


@dataclass(frozen=True)
class Late(Maybe):
    """The same for an attribute that does not exist until it is first assigned."""


@dataclass(frozen=True)
class Array(Kind):
    """A NumPy array: its owner, data, shape and strides."""

    dtype: str
    axes: int
    contiguous: bool = True
    readonly: bool = False

    @property
    def words(self) -> Any:
        return 2 + 2 * self.axes


@dataclass(frozen=True)
class Tuple(Kind):
    items: tuple[Kind, ...]
    names: tuple[str, ...] = ()
    named: Any = field(default=None, compare=False, repr=False)

    @property
    def words(self) -> Any:
        return sum(item.words for item in self.items)


@dataclass(frozen=True)
class Fixed(Kind):
    """A list that is only indexed and looped over: its data and length.

    The items of an `inline` one are the objects themselves, and not their addresses.
    """

    item: Kind
    inline: bool = False
    readonly: bool = False
    words = 2


@dataclass(frozen=True)
class Growing(Kind):
    """Any other list of numbers or Nones: its owner, and its starting data and length."""

    item: Kind
    words = 3


@dataclass(frozen=True)
class Object(Kind):
    """The address of an object. `shape` numbers the classes that a description has met."""

    shape: int


@dataclass(frozen=True)
class Generator(Kind):
    """The address of a NumPy generator's C interface."""


@dataclass(frozen=True)
class Draws(Kind):
    """The address of a `Stream`'s word."""


@dataclass(frozen=True)
class Unsupported(Kind):
    """Anything else. It is an error only if compiled code uses it."""

    what: str


class Slot(NamedTuple):
    """An attribute that compiled code uses. `start` counts words from the object's address."""

    kind: Kind
    start: int
    assigned: bool


@dataclass
class Layout:
    """Where an object's attributes are. The numbers come first, so that one call packs them."""

    slots: dict[str, Slot]
    words: int

    def __post_init__(self) -> None:
        self.numbers = [name for name, slot in self.slots.items() if type(slot.kind) is Number]
        self.others = [*self.slots.items()][len(self.numbers) :]
        codes = (getattr(self.slots[name].kind, "code", "") for name in self.numbers)
        self.format = "".join(codes).replace("?", "?7x")


def merged(one: Kind, other: Kind) -> Kind:
    """Return a kind that holds the values of both. It is how an int later becomes a float."""
    if one == other or isinstance(one, Unsupported):
        return one
    if isinstance(other, Unsupported):
        return other
    if isinstance(one, Number) and isinstance(other, Number):
        return max(one, other, key=_NUMBERS.index)
    for wrapper in (Late, Maybe):
        if wrapper in (type(one), type(other)):
            inner = [x.inner if type(x) is wrapper else x for x in (one, other)]
            if wrapper is Maybe and NONE in inner:
                return other if one == NONE else one
            return wrapped(wrapper, merged(*inner))
    if NONE in (one, other):
        return Maybe(other if one == NONE else one)
    match one, other:
        case Array(), Array() if (one.dtype, one.axes) == (other.dtype, other.axes):
            contiguous = one.contiguous and other.contiguous
            return replace(one, contiguous=contiguous, readonly=one.readonly or other.readonly)
        case Tuple(), Tuple() if (len(one.items), one.names) == (len(other.items), other.names):
            items = tuple(map(merged, one.items, other.items, strict=True))
            return unsupported_among(items) or replace(one, items=items)
        case Fixed(), Fixed() if one.inline == other.inline:
            item = merged(one.item, other.item)
            return wrapped(Fixed, item, one.inline, one.readonly or other.readonly)
        case ((Fixed(a) | Growing(a)), (Fixed(b) | Growing(b))):
            if isinstance(getattr(item := merged(a, b), "inner", item), Number):
                return Growing(item)
    return Unsupported(f"both {worded(one)} and {worded(other)}")


def wrapped(wrapper: Any, inner: Kind, *more: Any) -> Kind:
    return inner if type(inner) is Unsupported else wrapper(inner, *more)


def unsupported_among(kinds: Any) -> Unsupported | None:
    return next((kind for kind in kinds if isinstance(kind, Unsupported)), None)


def refusal_of(attribute: str, kind: Any) -> str:
    return f"compiled code cannot use {attribute}, which holds {kind.what}"


def worded(kind: Kind) -> str:
    match kind:
        case Array():
            return f"a {kind.axes}-D array of {kind.dtype}"
        case Tuple():
            return f"a tuple of {len(kind.items)}"
    names = {Number: "a number", Fixed: "a list", Growing: "a list"}
    return names.get(type(kind), "some object")
