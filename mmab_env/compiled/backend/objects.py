"""What compiled code does with an object: read and assign attributes, and index its lists."""

import functools
import inspect
import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_getattr_generic
from numba.core.typing import signature as signature_of
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import intrinsic

from ...core.declarations import has_checks
from .. import kinds
from ..reach import is_dunder
from . import slots
from .failures import refusal
from .types import Code, FixedList, FixedListIterator, Instance, type_of

NO_ATTRIBUTE = "never sets the attribute"


def _member(owner: Instance, name: str) -> tuple[Any, type | None]:
    """Return what the class has under this name, and the class that defines it."""
    bases = owner.shape.cls.__mro__
    for base in bases[bases.index(owner.after) + 1 :] if owner.after else bases:
        if name in vars(base):
            return vars(base)[name], base
    return None, None


def _method(owner: Instance, function: Any, base: Any, bound: bool = True) -> Code:
    if not inspect.isfunction(function):
        raise refusal(f"compiled code cannot call {function!r}")
    bound_to = Instance(owner.shape) if bound else None
    return Code(owner.shape.program, function, has_checks(base), bound_to)


def _meaning(owner: Instance, name: str) -> tuple[str, Any]:
    """Return whether the name is an attribute, a method or a property, and its kind or code."""
    if is_dunder(name):
        raise refusal(f"compiled code cannot use {name}")
    member, base = _member(owner, name)
    if not owner.after and (kind := owner.shape.read(name, member)):
        return "attribute", kind
    if isinstance(member, property):
        return "property", _method(owner, member.fget, base)
    if isinstance(member, functools.cached_property):
        getter = _method(owner, member.func, base)
        owner.shape.assign(name, getter.typed().return_type)
        raise refusal(f"{name} is not known yet")
    if isinstance(member, staticmethod | classmethod):
        # An instance answers for its class, whose methods and attributes it has too.
        return "method", _method(owner, member.__func__, base, isinstance(member, classmethod))
    if base is None:
        raise refusal(f"{owner.shape.cls.__name__} {NO_ATTRIBUTE} {name}")
    return "method", _method(owner, member, base)


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Instance

    def generic_resolve(self, owner: Instance, name: str) -> Any:
        meaning, what = _meaning(owner, name)
        if meaning == "attribute":
            member, base = _member(owner, name)
            if isinstance(member, functools.cached_property) and isinstance(what, kinds.Late):
                owner.shape.assign(name, _method(owner, member.func, base).typed().return_type)
            return type_of(what, owner.shape, name)
        return what if meaning == "method" else what.typed().return_type


def _place(context: Any, builder: Any, owner: Instance, address: Any, name: str) -> slots.Place:
    slot, tag = owner.shape.layout.slots[name], f"{owner.shape.name}.{name}"
    return slots.Place(context, builder, address, tag, slot.assigned).after(slot.start)


@lower_getattr_generic(Instance)
def _read(context: Any, builder: Any, owner: Instance, address: Any, name: str) -> Any:
    meaning, what = _meaning(owner, name)
    if meaning == "method":
        return what.holding(context, builder, address)
    if meaning == "property":
        return what.typed().call(context, builder, [address])
    place, held = _place(context, builder, owner, address, name), type_of(what, owner.shape, name)
    member, base = _member(owner, name)
    if isinstance(member, functools.cached_property) and isinstance(what, kinds.Late):
        with builder.if_then(cgutils.is_null(builder, place.read())):
            getter = _method(owner, member.func, base).typed()
            value = getter.call(context, builder, [address])
            slots.store(place, what, held, value, getter.return_type)
            context.nrt.decref(builder, getter.return_type, value)
    return slots.load(place, what, held, f"{owner.shape.cls.__name__}.{name}")


@functools.cache
def assignment(name: str, is_new: bool) -> Any:
    """Return the function that stands for `target.name = value`, and sees the value's type.

    `is_new` says that nothing else holds the value.
    """

    def assign(typing_context: Any, target: Any, value: Any) -> Any:
        owner = target.type if isinstance(target, types.Optional) else target
        if not isinstance(owner, Instance):
            raise refusal(f"compiled code cannot assign {name}, which is not an object's own")
        member, base = _member(owner, name)
        setter = _method(owner, member.fset, base) if isinstance(member, property) else None
        if setter:
            setter.typed(value)
        else:
            owner.shape.assign(name, value)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if setter:
                return setter.typed(value).call(context, builder, values)
            kind = owner.shape.layout.slots[name].kind
            place = _place(context, builder, owner, values[0], name)
            held = type_of(kind, owner.shape, name)
            if (
                isinstance(value, types.List)
                and getattr(held, "type", held) != value
                and not is_new
            ):
                raise refusal(slots.OTHER_ITEMS)
            slots.store(place, kind, held, values[1], value)
            return context.get_dummy_value()

        return types.none(owner, value), emit

    return intrinsic(assign)


@functools.cache
def looking_after(base: type) -> Any:
    """Return the function that stands for `super(base, target)`."""

    def view(typing_context: Any, target: Any) -> Any:
        return Instance(target.shape, base)(target), lambda *emitting: emitting[-1][0]

    return intrinsic(view)


@functools.cache
def method_of(name: str) -> Any:
    """Return the function that gives `target.name`, or ours in place of an array's or a list's."""

    def look_up(typing_context: Any, target: Any, ours: Code) -> Any:
        owner = target.type if isinstance(target, types.Optional) else target
        if isinstance(owner, Instance):
            result = typing_context.resolve_getattr(owner, name)
            return signature_of(result, owner, ours), lambda context, builder, _, values: _read(
                context, builder, owner, values[0], name
            )
        kinds_with_it = (types.List, types.UniTuple, FixedList) if name == "count" else types.Array
        if not isinstance(owner, kinds_with_it):
            raise refusal(f"compiled code has no method {name} for {owner}")
        bound = Code(ours.program, ours.function, ours.checks, owner)
        return signature_of(bound, owner, ours), lambda context, builder, _, values: bound.holding(
            context, builder, values[0]
        )

    return intrinsic(look_up)


@intrinsic
def same_attributes(typing_context: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        same = cgutils.true_bit
        for name in one.shape.layout.slots:
            words = (_place(context, builder, one, at, name).read() for at in addresses)
            same = builder.and_(same, builder.icmp_signed("==", *words))
        return same

    return types.boolean(one, one), emit


def _on_lists(operation: Any, result: Any) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, kws: Any) -> Any:
            indexed = len(args) == 1 or isinstance(args[1], types.Integer)
            if isinstance(args[0], FixedList) and indexed:
                return result(args[0], *args[2:])(
                    args[0], *[types.intp][: len(args) - 1], *args[2:]
                )
            return None

    infer_global(operation)(Template)


def _item_assigned(items: FixedList, value: Any) -> Any:
    items.shape.assign_item(items, value)
    return types.none


_on_lists(len, lambda items: types.intp)
_on_lists(operator.getitem, lambda items: items.dtype)
_on_lists(operator.setitem, _item_assigned)


def _item(context: Any, builder: Any, items: FixedList, value: Any, index: Any) -> slots.Place:
    data, length = cgutils.unpack_tuple(builder, value, 2)
    if context.enable_boundscheck:
        index = slots.from_either_end(builder, index, length)
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
            context.call_conv.return_user_exc(builder, IndexError, ("list index out of range",))
    kind = items.kind
    words = items.dtype.shape.layout.words if kind.inline else kind.item.words
    # Two attributes may hold one list, so the tag names only what is in it.
    place = slots.Place(context, builder, data, f"items of {kind.item}")
    return place.after(builder.mul(index, index.type(words)))


@lower_builtin(len, FixedList)
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_value(values[0], 1)


@lower_builtin(operator.getitem, FixedList, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items = signature.args[0]
    place = _item(context, builder, items, *values)
    if items.kind.inline:
        return builder.bitcast(place.address, cgutils.voidptr_t)
    return slots.load(place, items.kind.item, items.dtype, items.attribute)


@lower_builtin(operator.setitem, FixedList, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items, _, given = signature.args
    place = _item(context, builder, items, *values[:2])
    slots.store(place, items.kind.item, items.dtype, values[2], given)
    return context.get_dummy_value()


@lower_builtin("getiter", FixedList)
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.over = values[0]
    iterator.next = cgutils.alloca_once_value(builder, context.get_constant(types.intp, 0))
    return iterator._getvalue()


@lower_builtin("iternext", FixedListIterator)
@iternext_impl(RefType.NEW)
def _next_item(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    items = signature.args[0].over
    iterator = context.make_helper(builder, signature.args[0], values[0])
    index = builder.load(iterator.next)
    result.set_valid(builder.icmp_signed("<", index, builder.extract_value(iterator.over, 1)))
    with builder.if_then(result.is_valid()):
        indexing = items.dtype(items, types.intp)
        result.yield_(_get_item(context, builder, indexing, [iterator.over, index]))
        builder.store(builder.add(index, index.type(1)), iterator.next)
