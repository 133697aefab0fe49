"""Machine code that reads and writes a value of each kind, as `image` lays it out."""

import functools
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils, types
from numba.cpython.listobj import ListInstance

from .. import kinds
from ..kinds import BOOL, FLOAT, Kind
from .failures import refusal
from .types import STREAM

_WORD = ir.IntType(64)
OTHER_ITEMS = "this list holds other items than the one that it replaces: start both from 0.0"


class Place(NamedTuple):
    """Where a value is. Places with different tags never overlap, which LLVM is told.

    Attributes:
        changes: Whether compiled code may write here. If not, nothing here has an owner.
    """

    context: Any
    builder: Any
    address: Any
    tag: str
    changes: bool = True

    def after(self, words: Any) -> Place:
        if words == 0:
            return self
        words = _WORD(words) if isinstance(words, int) else words
        return self._replace(address=self.builder.gep(self._as(_WORD), [words]))

    def read(self, word: int = 0, as_type: Any = _WORD) -> Any:
        value = self.builder.load(self.after(word)._as(as_type))
        if not self.changes:
            value.set_metadata("invariant.load", self.builder.module.add_metadata([]))
        return self._tagged(value)

    def write(self, word: int, value: Any) -> None:
        self._tagged(self.builder.store(value, self.after(word)._as(value.type)))

    def _as(self, pointee: Any) -> Any:
        return self.builder.bitcast(self.address, pointee.as_pointer())

    def _tagged(self, instruction: Any) -> Any:
        node = self.builder.module.add_metadata
        access = node([self.tag, node(["attributes"]), _WORD(0)])
        instruction.set_metadata("tbaa", node([access, access, _WORD(0)]))
        return instruction


def load(place: Place, kind: Kind, numba_type: Any, name: str) -> Any:
    """Return a new reference to the value at `place`."""
    context, builder = place.context, place.builder
    match kind:
        case kinds.Number():
            value = place.read(0, ir.DoubleType() if kind == FLOAT else _WORD)
            return builder.trunc(value, cgutils.bool_t) if kind == BOOL else value
        case kinds.Constant():
            return context.get_constant_null(numba_type)
        case kinds.Object() | kinds.Generator():
            return place.read(0, cgutils.voidptr_t)
        case kinds.Late():
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, place.read())):
                message = f"{name} is read before it is set"
                context.call_conv.return_user_exc(builder, AttributeError, (message,))
            return load(place.after(1), kind.inner, numba_type, name)
        case kinds.Maybe():
            inner = numba_type.type
            result = cgutils.alloca_once_value(builder, context.make_optional_none(builder, inner))
            with builder.if_then(cgutils.is_not_null(builder, place.read())):
                value = load(place.after(1), kind.inner, inner, name)
                builder.store(context.make_optional_value(builder, inner, value), result)
            return builder.load(result)
        case kinds.Tuple():
            parts = zip(_parts(place, kind), kind.items, numba_type, strict=True)
            return context.make_tuple(builder, numba_type, [load(*part, name) for part in parts])
        case kinds.Growing():
            return _load_list(place._replace(changes=True), kind, numba_type)
        case kinds.Fixed():
            return cgutils.make_anonymous_struct(
                builder, [place.read(0, cgutils.voidptr_t), place.read(1)]
            )
        case kinds.Draws():
            return _array(place, STREAM, None, 0, [_WORD(1)], [_WORD(8)])
    sizes = [place.read(2 + word) for word in range(2 * numba_type.ndim)]
    owner = place.read(0, cgutils.voidptr_t) if place.changes else None
    return _array(place, numba_type, owner, 1, sizes[: numba_type.ndim], sizes[numba_type.ndim :])


def _array(
    place: Place, array_type: Any, owner: Any, data_word: int, shape: Any, strides: Any
) -> Any:
    """Return a new reference to an array. Numba's own helper would emit thrice the code."""
    context, builder = place.context, place.builder
    model, item = context.data_model_manager[array_type], context.get_data_type(array_type.dtype)
    fields = {
        "nitems": functools.reduce(builder.mul, shape) if shape else _WORD(1),
        "itemsize": _WORD(context.get_abi_sizeof(item)),
        "data": place.read(data_word, item.as_pointer()),
        "shape": cgutils.pack_array(builder, shape, _WORD),
        "strides": cgutils.pack_array(builder, strides, _WORD),
    }
    if owner is not None:
        fields["meminfo"] = owner
        context.nrt.incref(builder, types.MemInfoPointer(types.voidptr), owner)
    array = model.get_value_type()(None)
    for name, value in fields.items():
        array = model.set(builder, array, value, name)
    return array


def store(place: Place, kind: Kind, held: Any, value: Any, given: Any) -> None:
    """Write a `value` of type `given` to a place that is read as type `held`."""
    context, builder = place.context, place.builder
    match kind:
        case kinds.Late():
            place.write(0, _WORD(1))
            return store(place.after(1), kind.inner, held, value, given)
        case kinds.Maybe() if isinstance(given, types.Optional):
            optional = context.make_helper(builder, given, value)
            place.write(0, _WORD(0))
            with builder.if_then(cgutils.as_bool_bit(builder, optional.valid)):
                store(place, kind, held, optional.data, given.type)
            return None
        case kinds.Maybe():
            place.write(0, _WORD(int(given != types.none)))
            if given != types.none:
                store(place.after(1), kind.inner, held.type, value, given)
            return None
        case kinds.Tuple():
            values = cgutils.unpack_tuple(builder, value, len(given))
            for part in zip(_parts(place, kind), kind.items, held, values, given, strict=True):
                store(*part)
            return None
        case kinds.Fixed():
            if given.kind.item != kind.item:
                raise refusal(OTHER_ITEMS)
            for word, part in enumerate(cgutils.unpack_tuple(builder, value, 2)):
                place.write(word, part)
            return None
        case kinds.Array() | kinds.Growing():
            return _store_owned(place, kind, held, value, given)
        case kinds.Constant():
            return None
    value = context.cast(builder, value, given, held)
    return place.write(0, builder.zext(value, _WORD) if kind == BOOL else value)


def _store_owned(place: Place, kind: Kind, held: Any, value: Any, given: Any) -> None:
    context, builder = place.context, place.builder
    if isinstance(given, types.Array) and not given.mutable:
        made_as = given.copy(layout="C", readonly=False)
        value = context.compile_internal(builder, lambda x: x.copy(), made_as(given), [value])
        given = made_as
    elif isinstance(given, types.List) and given.dtype != held.dtype:
        zero = held.dtype.cast_python_value(0)
        convert = lambda items: [item + zero for item in items]  # noqa: E731
        value, given = context.compile_internal(builder, convert, held(given), [value]), held
    else:
        context.nrt.incref(builder, given, value)
    made = context.make_helper(builder, given, value)
    owner = types.MemInfoPointer(types.voidptr)
    context.nrt.decref(builder, owner, place.read(0, context.get_value_type(owner)))
    words = [made.meminfo]
    if isinstance(kind, kinds.Array):
        sizes = (cgutils.unpack_tuple(builder, x, kind.axes) for x in (made.shape, made.strides))
        words += [made.data, *(size for part in sizes for size in part)]
    for word, part in enumerate(words):
        place.write(word, part)


def _load_list(place: Place, kind: kinds.Growing, numba_type: Any) -> Any:
    """Numba's own list is made at the first read."""
    context, builder = place.context, place.builder
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, place.read())):
        length, start = place.read(2), Place(context, builder, place.read(1, cgutils.voidptr_t), "")
        items = ListInstance.allocate(context, builder, numba_type, length)
        items.size = length
        with cgutils.for_range(builder, length) as loop:
            at = start.after(builder.mul(loop.index, _WORD(kind.item.words)))
            item = load(at, kind.item, numba_type.dtype, "")
            items.setitem(loop.index, item, incref=False)
        place.write(0, items.meminfo)
    made = context.make_helper(builder, numba_type)
    made.meminfo = place.read(0, made.meminfo.type)
    context.nrt.incref(builder, numba_type, made._getvalue())
    return made._getvalue()


def from_either_end(builder: Any, index: Any, length: Any) -> Any:
    return builder.select(cgutils.is_neg_int(builder, index), builder.add(index, length), index)


def _parts(place: Place, kind: kinds.Tuple) -> list[Place]:
    return [place.after(sum(x.words for x in kind.items[:end])) for end in range(len(kind.items))]
