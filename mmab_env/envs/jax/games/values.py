"""Numbers and arrays that behave as NumPy's do, or refuse.

What depends on no round, arm, draw or state is constant, and NumPy itself computes it. The rest is
traced, as bool, int64 or float64.
"""

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .faults import Refusal, Unknown, refusing, require

_DTYPES = np.dtype(bool), np.dtype(np.int64), np.dtype(np.float64)
_MAY_OVERFLOW = {"add", "subtract", "multiply", "power", "square", "matmul", "dot", "outer"}
_MAY_OVERFLOW |= {"sum", "prod", "cumsum"}
_METHODS = "sum prod mean max min argmax argmin any all cumsum dot ravel copy".split()  # noqa: SIM905
_SEQUENCES = (list, tuple)

_WRITE = refusing("it writes into an array. Assign a new one, as np.where makes it")
_CHANGE = refusing("it changes a list or a dict that outlives the call. Keep the state in arrays")


class Value:
    """An array, which may be constant, or a traced number."""

    # NumPy's numbers then leave their operators to this class.
    __array_ufunc__ = None

    def __init__(self, held: Any) -> None:
        self._held, self.shape, self.ndim, self.size = held, held.shape, held.ndim, held.size
        self.dtype = held.dtype

    def __len__(self) -> int:
        return len(self._held)

    def __iter__(self) -> Iterator[Any]:
        return (self[place] for place in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if not is_traced((self, index)):
            return constant(operator.getitem, self, index)
        return _indexed(array_of(self), index if isinstance(index, tuple) else (index,))

    def __bool__(self) -> bool:
        if is_traced(self):
            raise Refusal(
                "it branches on a value. In place of if, while, and, or and not, use np.where, & "
                "and |"
            )
        return bool(self._held)

    def __index__(self) -> int:
        if is_traced(self):
            raise Refusal(
                "it needs a fixed number, as for a range, a shape, a slice or a place in a local "
                "list, but this one varies between rounds or instances"
            )
        return operator.index(self._held)

    def __round__(self) -> Any:
        return cast(ufunc("rint", cast(self, float)), int)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return ufunc("floor_divide", self, other), ufunc("remainder", self, other)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in _METHODS:
            return functools.partial(function, name, self)
        return Unknown(f"an array's {name}")

    @property
    def T(self) -> Any:
        return function("transpose", self)

    def reshape(self, *shape: Any) -> Any:
        return function("reshape", self, shape[0] if len(shape) == 1 else shape)

    def flatten(self) -> Any:
        return function("ravel", self)

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return clip(self, min, max)

    def astype(self, dtype: Any) -> Any:
        return cast(self, dtype)

    __setitem__ = _WRITE
    __hash__ = refusing("it looks a value up in a dict or a set. Index an array with it")
    __repr__ = __format__ = refusing("it turns a value into text")
    __array__ = __float__ = __int__ = refusing("it hands a value to code that cannot be traced")


class _Pickable:
    def __getitem__(self, index: Any) -> Any:
        if is_traced(index):
            return _picked(self, cast(index, int) if array_of(index).dtype == bool else index)
        return super().__getitem__(index)  # type: ignore[misc]


class FixedTuple(_Pickable, tuple[Any, ...]):
    """A tuple that a traced number can index."""


class FixedList(_Pickable, list[Any]):
    """The same for a list, which must not change."""

    append = extend = insert = pop = remove = clear = sort = reverse = _CHANGE
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _CHANGE


class FixedDict(dict[Any, Any]):
    pop = popitem = clear = update = setdefault = __setitem__ = __delitem__ = __ior__ = _CHANGE


def wrapped(given: Any, other: Callable[[Any], Any] = lambda x: x) -> Any:
    """Return arrays, and containers of them, as a game is given them. `other` treats the rest."""
    if type(given) is np.ndarray and not given.dtype.hasobject:
        given = given.view()
        given.flags.writeable = False
        return Value(given)
    if type(given) in _SEQUENCES:
        return (FixedList if type(given) is list else FixedTuple)(wrapped(x, other) for x in given)
    if type(given) is dict:
        return FixedDict({key: wrapped(item, other) for key, item in given.items()})
    return Value(given) if isinstance(given, jax.Array) else other(given)


def bare(given: Any) -> Any:
    """Undo `wrapped`."""
    if isinstance(given, _SEQUENCES):
        return (list if isinstance(given, list) else tuple)(map(bare, given))
    if isinstance(given, dict):
        return {key: bare(item) for key, item in given.items()}
    return given._held if isinstance(given, Value) else given


def is_traced(given: Any) -> bool:
    if isinstance(given, _SEQUENCES):
        return any(map(is_traced, given))
    return isinstance(given._held if isinstance(given, Value) else given, jax.Array)


def constant(compute: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Let NumPy or Python compute what is not traced."""
    if is_traced([arguments, *keywords.values()]):
        raise Refusal(f"{compute.__name__} needs fixed arguments, but one of these varies")
    return wrapped(compute(*bare(arguments), **bare(keywords)))


def array_of(given: Any) -> Any:
    """Return a number, an array or nested lists as one array, of JAX only if it is traced."""
    if isinstance(given, _SEQUENCES) and is_traced(given):
        return jnp.stack([array_of(item) for item in given])
    array = bare(given) if is_traced(given) else np.asarray(bare(given))
    _known(array.dtype)
    return array


def cast(given: Any, dtype: Any) -> Any:
    if not is_traced(given):
        return constant(lambda x: np.asarray(x).astype(dtype), given)
    array, dtype = array_of(given), _known(np.dtype(dtype))
    if array.dtype.kind == "f" and dtype.kind == "i":
        require(abs(array) < 2.0**63, "a number is too large for an int")
    return Value(array.astype(dtype))


def ufunc(name: str, *operands: Any) -> Any:
    """Apply one of NumPy's functions of one or two arrays, entry by entry."""
    original = getattr(np, name)
    name = original.__name__
    if len(operands) != original.nin:
        return _WRITE()
    if not is_traced(operands):
        return constant(original, *operands)
    arrays = [array_of(operand) for operand in operands]
    *dtypes, dtype = map(_known, original.resolve_dtypes((*(x.dtype for x in arrays), None)))
    arrays = [array.astype(own) for array, own in zip(arrays, dtypes, strict=True)]
    if name in ("floor_divide", "remainder") and dtype.kind == "i":
        require(arrays[1] != 0, "it divides by 0")
    if name == "power" and dtype.kind == "i":
        require(arrays[1] >= 0, "it raises an int to a negative power. Write float(x) ** y")
    if name == "divide":
        # The compiler would multiply by a constant's inverse, which makes 49 / 49 less than 1.
        arrays[1] = jax.lax.optimization_barrier(jnp.broadcast_arrays(*arrays)[1])
    return _computed(name, dtype, arrays)


def function(name: str, *arguments: Any, **keywords: Any) -> Any:
    """Call one of NumPy's functions of whole arrays, whose further arguments must be fixed."""
    original, count = operator.attrgetter(name)(np), 1 + (name in ("dot", "outer"))
    if not is_traced(arguments[:count]):
        return constant(original, *arguments, **keywords)
    if is_traced([*arguments[count:], *keywords.values()]):
        raise Refusal(f"np.{name} needs a fixed axis or shape, but this one varies")
    if len(arguments) > 2 or keywords.keys() - {"axis", "keepdims"}:
        raise Refusal(f"np.{name} is traced with no options but axis and keepdims")
    rest = bare(arguments[count:])
    is_join = name in ("stack", "concatenate")
    arrays = [*map(array_of, arguments[0] if is_join else arguments[:count])]
    # NumPy checks the call on blanks, and says what type the result has.
    blanks = [np.broadcast_to(np.ones((), x.dtype), x.shape) for x in arrays]
    dtype = _known(original(*([blanks] if is_join else blanks), *rest, **keywords).dtype)
    if name not in ("argmax", "argmin"):
        arrays = [array.astype(dtype) for array in arrays]
    return _computed(name, dtype, [arrays] if is_join else arrays, *rest, **keywords)


def where(condition: Any, first: Any, second: Any) -> Any:
    if not is_traced((condition, first, second)):
        return constant(np.where, condition, first, second)
    return Value(jnp.where(*map(array_of, (condition, first, second))))


def clip(given: Any, min: Any = None, max: Any = None) -> Any:
    given = given if min is None else ufunc("maximum", given, min)
    return given if max is None else ufunc("minimum", given, max)


def _known(dtype: Any) -> Any:
    if dtype not in _DTYPES:
        raise Refusal(f"it computes with {dtype}, but only bool, int64 and float64 are traced")
    return dtype


def _computed(name: str, dtype: Any, arrays: list[Any], *rest: Any, **keywords: Any) -> Value:
    compute = operator.attrgetter(name)(jnp)
    if dtype.kind == "i" and name in _MAY_OVERFLOW:
        rough = compute(*(array.astype(float) for array in arrays), *rest, **keywords)
        require(abs(rough) < 2.0**63, "an int overflows")
    return Value(compute(*arrays, *rest, **keywords).astype(dtype))


def _indexed(array: Any, index: tuple[Any, ...]) -> Value:
    entries: list[Any] = [
        x if x is None or x is ... or type(x) is slice else array_of(x) for x in index
    ]
    if any(hasattr(x, "dtype") and x.dtype.kind != "i" for x in entries):
        raise Refusal("it indexes with floats or a mask. Use int(), or np.where")
    # NumPy checks the slices, the fixed entries and the number of axes.
    blanks: Any = tuple(np.zeros(x.shape, np.int64) if is_traced(x) else x for x in entries)
    np.broadcast_to(False, array.shape)[blanks]
    axis, named = 0, sum(x is not None and x is not ... for x in entries)
    for entry in entries:
        if is_traced(entry):
            length = array.shape[axis]
            require((-length <= entry) & (entry < length), "an index is out of range")
        axis += array.ndim - named if entry is ... else entry is not None
    return Value(jnp.asarray(array).at[tuple(entries)].get(mode="clip"))


def _picked(items: Any, index: Any) -> Any:
    """Tuples stay tuples, since they index and add in other ways than arrays do."""
    kinds = {type(bare(item)) for item in items}
    if array_of(index).ndim or (kinds & {*_SEQUENCES} and len(kinds) > 1):
        raise Refusal("only one number can index a list, whose items must be of one kind")
    if kinds & {*_SEQUENCES}:
        return wrapped(kinds.pop()(_picked(column, index) for column in zip(*items, strict=True)))
    return _indexed(array_of(list(items)), (index,))


def _operator(name: str, swapped: bool = False) -> Callable[..., Any]:
    """Python's numbers and NumPy's differ in a few operators, and a traced one may be either."""

    def apply(self: Value, *others: Any) -> Any:
        operands = (*others, self) if swapped else (self, *others)
        if is_traced(operands) and not self.ndim:
            if any(isinstance(other, _SEQUENCES) for other in others):
                raise Refusal("it combines a number with a list or a tuple. Make that an array")
            is_logical = all(x.dtype == bool and not x.ndim for x in map(array_of, operands))
            if is_logical and name in ("add", "invert"):
                raise Refusal(
                    "it uses + or ~ on bools, for which Python and NumPy differ. Write int(a) + b, "
                    "a | b or np.logical_not(a)"
                )
        return ufunc(name, *operands)

    return apply


def _in_place(name: str) -> Callable[..., Any]:
    return lambda self, other: _WRITE() if self.ndim else _operator(name)(self, other)


for _short, _name in {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power"},
    **{"floordiv": "floor_divide", "mod": "remainder", "matmul": "matmul"},
    **{"and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"},
}.items():
    setattr(Value, f"__{_short}__", _operator(_name))
    setattr(Value, f"__r{_short}__", _operator(_name, swapped=True))
    setattr(Value, f"__i{_short}__", _in_place(_name))
for _short, _name in {
    **{"eq": "equal", "ne": "not_equal", "lt": "less", "le": "less_equal", "gt": "greater"},
    **{"ge": "greater_equal", "neg": "negative", "abs": "absolute", "invert": "invert"},
}.items():
    setattr(Value, f"__{_short}__", _operator(_name))
