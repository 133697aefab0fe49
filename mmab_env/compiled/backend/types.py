"""Numba types for objects, their methods and their lists, and how they relate to kinds."""

import inspect
import re
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types, typing
from numba.core.datamodel import models
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, register_model, unbox

from ...core.declarations import python_result
from .. import kinds
from ..kinds import BOOL, FLOAT, INT, NONE, Kind
from .failures import refusal

_NUMBERS = {BOOL: types.boolean, INT: types.int64, FLOAT: types.float64}
STREAM = types.Array(types.uint64, 1, "C")


class Instance(types.Opaque):  # type: ignore[misc]
    """The address of an object. Under `super()`, attributes are looked for `after` a class."""

    def __init__(self, shape: Any, after: type | None = None) -> None:
        self.shape, self.after = shape, after
        super().__init__(f"{shape.cls.__name__}#{shape.name}{f'.{id(after)}' if after else ''}")


class Code(types.Callable):  # type: ignore[misc]
    """A plain function, or a method with its `owner`, that `program` compiles at its call."""

    def __init__(self, program: Any, function: Any, checks: bool, owner: Any = None) -> None:
        self.program, self.function, self.checks, self.owner = program, function, checks, owner
        self.bound = (owner,) if owner else ()
        of = re.sub(r"[^\w.]", "_", str(owner))
        tag = f"{program.name}.{id(function)}.{checks}.{of}"
        super().__init__(f"{function.__name__}#{tag}")

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        if python_result(self.function) and not self.bound:
            return self.program.python_call(self.function, args, kws)
        # A `Primitive` and a `ByType` have the parameters of the function that they hold.
        function = getattr(self.function, "function", self.function)
        bare = without_annotations(getattr(function, "choose", function))
        parameters = list(inspect.signature(bare).parameters.values())[len(self.bound) :]
        if any(parameter.kind >= parameter.KEYWORD_ONLY for parameter in parameters):
            raise refusal(f"compiled code cannot call {self.function.__name__}, which has * or **")
        declared = inspect.Signature(parameters)
        try:
            declared.bind(*args, **kws)
        except TypeError as error:
            raise refusal(f"the call does not fit its function: {error}") from None
        given = typing.fold_arguments(
            declared,
            args,
            kws,
            lambda number, parameter, value: types.unliteral(value),
            lambda number, parameter, default: numba.typeof(default),
            lambda number, parameter, values: types.StarArgTuple([*map(types.unliteral, values)]),
        )
        return typing.signature(self.typed(*given).return_type, *given).replace(pysig=declared)

    def typed(self, *args: Any) -> Any:
        return self.program.typed(self.function, self.checks, (*self.bound, *args))

    def holding(self, context: Any, builder: Any, owner: Any) -> Any:
        """Return a new reference to this method, bound to the value `owner`."""
        method = context.get_constant_null(self)
        if self.owner and not isinstance(self.owner, Instance):
            context.nrt.incref(builder, self.owner, owner)
        return builder.insert_value(method, owner, 0) if self.owner else method

    def get_call_signatures(self) -> Any:
        return [], False

    def get_impl_key(self, signature: Any) -> Any:
        raise refusal("compiled code cannot call a helper from inside a lambda")


class Helper:
    """Stands for the function `value` among the constants of Numba's IR."""

    def __init__(self, code: Code, value: Any) -> None:
        self._numba_type_, self.value = code, value


class FixedList(types.IterableType):  # type: ignore[misc]
    """A list at `depth` within attribute `attribute` of a shape."""

    def __init__(self, kind: kinds.Fixed, shape: Any, attribute: str, depth: int) -> None:
        self.kind, self.shape, self.attribute, self.depth = kind, shape, attribute, depth
        self.dtype = type_of(kind.item, shape, attribute, depth + 1)
        super().__init__(f"list({self.dtype})#{shape.name}.{attribute}.{depth}")

    @property
    def iterator_type(self) -> Any:
        return FixedListIterator(self)


class FixedListIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, over: FixedList) -> None:
        self.over = over
        super().__init__(f"iter({over})", over.dtype)


class Rng(types.Opaque):  # type: ignore[misc]
    """The address of a NumPy generator's C interface, with the methods of `generators`."""

    def __init__(self, program: Any) -> None:
        self.program = program
        super().__init__(f"Generator#{program.name}")


for _address in (Instance, Rng):
    register_model(_address)(models.OpaqueModel)


@register_model(Code)
class _CodeModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, [("owner", numba_type.owner or types.voidptr)])


@register_model(FixedList)
class _FixedListModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, [("data", types.voidptr), ("length", types.intp)])


@register_model(FixedListIterator)
class _FixedListIteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        members = [("over", numba_type.over), ("next", types.EphemeralPointer(types.intp))]
        super().__init__(manager, numba_type, members)


@lower_constant(Code)
def _function_constant(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    return context.get_constant_null(numba_type)


@unbox(Instance)
def _from_address(numba_type: Any, address: Any, c: Any) -> Any:
    return NativeValue(c.builder.bitcast(c.pyapi.long_as_voidptr(address), cgutils.voidptr_t))


def type_of(kind: Kind, shape: Any, attribute: str, depth: int = 0) -> Any:
    """Return the type that reading an attribute of this kind gives."""
    match kind:
        case kinds.Number():
            return _NUMBERS[kind]
        case kinds.Constant():
            return types.none if kind == NONE else Code(shape.program, kind.value, True)
        case kinds.Late():
            return type_of(kind.inner, shape, attribute, depth)
        case kinds.Maybe():
            return types.Optional(type_of(kind.inner, shape, attribute, depth))
        case kinds.Array():
            dtype, order = numba.from_dtype(np.dtype(kind.dtype)), "C" if kind.contiguous else "A"
            return types.Array(dtype, kind.axes, order, readonly=kind.readonly)
        case kinds.Tuple():
            # A negative depth is inside a tuple, whose lists keep the kind that they start with.
            items = [type_of(item, shape, attribute, -100) for item in kind.items]
            return types.BaseTuple.from_types(items, kind.named or None)
        case kinds.Fixed():
            return FixedList(kind, shape, attribute, depth)
        case kinds.Growing():
            return types.List(type_of(kind.item, shape, attribute))
        case kinds.Object():
            return Instance(shape.family[kind.shape])
        case kinds.Unsupported():
            raise refusal(kinds.refusal_of(attribute, kind))
        case kinds.Generator():
            return Rng(shape.program)
    return STREAM


def kind_of(value: Any, shape: Any) -> Kind:
    """Return the kind of attribute that a value of this type needs."""
    value = types.unliteral(value)
    match value:
        case types.Boolean():
            return BOOL
        case types.Integer():
            return INT
        case types.Float():
            return FLOAT
        case types.NoneType():
            return NONE
        case types.Optional():
            return kinds.wrapped(kinds.Maybe, kind_of(value.type, shape))
        case types.Array() if isinstance(value.dtype, types.Number | types.Boolean):
            # A read-only array is stored as a copy: an observation's memory is used again.
            name = numba.np.numpy_support.as_dtype(value.dtype).name
            return kinds.Array(name, value.ndim, value.layout == "C" or not value.mutable)
        case types.BaseTuple():
            items = tuple(kind_of(item, shape) for item in value)
            named = getattr(value, "instance_class", None)
            names = named._fields if named else ()
            return kinds.unsupported_among(items) or kinds.Tuple(items, names, named)
        case types.List() if getattr(value.dtype, "type", value.dtype) in _NUMBERS.values():
            return kinds.Growing(kind_of(value.dtype, shape))
        case FixedList():
            return value.kind
        case Instance() if value.shape.family is shape.family:
            return kinds.Object(value.shape.number)
        case Rng():
            return kinds.Generator()
    return kinds.Unsupported(f"a {value}")


def without_annotations(function: Any) -> FunctionType:
    """Numba would evaluate them, and they may name what only a type checker imports."""
    parts = function.__code__, function.__globals__, None, function.__defaults__
    return FunctionType(*parts, function.__closure__)


def is_known_to_numba(function: Any) -> bool:
    """Return whether Numba has a version of its own, as it has of what it is told to compile."""
    return numba.core.registry.cpu_target.typing_context._lookup_global(function) is not None
