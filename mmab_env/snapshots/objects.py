"""Recipes for objects that `pickle` refuses, looks up by name, or writes with their address."""

import annotationlib
import dataclasses
import functools
import importlib
import io
import logging
import os
import pkgutil
import random
import sys
import threading
import typing
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from .global_generators import global_name

Recipe = tuple[Any, ...]

LOCKS = (type(threading.Lock()), type(threading.RLock()))
# What copies within one process may share, since it is no memory of theirs.
HANDLES = (io.IOBase, logging.Logger, random.SystemRandom, *LOCKS)
CACHED_FUNCTION = type(functools.cache(len))


class Written:
    """Is unpickled as what `function(*arguments)` returns."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.recipe = function, arguments

    def __reduce__(self) -> Recipe:
        return self.recipe


def recipe_of(value: Any) -> Recipe | None:
    """Return how to rebuild such an object, or None for any other."""
    kind = type(value)
    if kind in _BY_TYPE:
        recipe: Recipe = _BY_TYPE[kind](value)
        return recipe
    if name := _SINGLETONS.get(id(value)) or global_name(value):
        return pkgutil.resolve_name, (name,)
    if isinstance(value, functools.cached_property):
        return kind, (value.func,), {"attrname": value.attrname}
    if kind.__module__.startswith("pydantic.") and kind.__name__ == "Decorator":
        # The first field names the model by its address, for messages.
        return kind, ("", *(getattr(value, x.name) for x in dataclasses.fields(value)[1:]))
    if kind.__module__.partition(".")[0] == "torch":
        return _torch_recipe(value)
    if kind.__module__.startswith("numba.") and hasattr(value, "py_func"):
        fixed = () if value._can_compile else value.nopython_signatures
        signatures = [f"{one.return_type!r}(*{one.args!r})" for one in fixed] or None
        options = dict(value.targetoptions, locals=value.locals)
        return _numba_function, (value.py_func, signatures, options)
    return None


def with_plain_state(kind: type, recipe: Recipe) -> Recipe:
    """Pickle would ask the empty copy for `__setstate__`, which few `__getattr__` survive."""
    if hasattr(kind, "__getattr__") and not hasattr(kind, "__setstate__"):
        padded: Recipe = (*recipe, None, None, None)[:5]
        if type(padded[2]) is dict and len(recipe) < 6:
            return *padded, _set_state
    return recipe


def _set_state(value: Any, state: dict[str, Any]) -> None:
    vars(value).update(state)


def cached_recipe(function: Any) -> Recipe:
    """The copy of a function under `functools.cache` starts empty."""
    return _cached, (function.__wrapped__, function.cache_parameters())


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _numba_function(function: Any, signatures: list[str] | None, options: dict[str, Any]) -> Any:
    import numba

    return numba.jit(signatures, **options)(function)


def _torch_recipe(value: Any) -> Recipe | None:
    """Tensors that share their memory do so in the copy too."""
    torch, kind = sys.modules["torch"], type(value)
    if kind is torch.UntypedStorage:
        if value.device.type == "meta":
            # It has a size and no data. TorchRL's modules keep such stand-ins for their weights.
            return _meta_storage, (value.nbytes(),)
        data = torch.empty(0, dtype=torch.uint8).set_(value.cpu()).numpy()
        return _storage, (data, str(value.device))
    if kind.__module__ == "torch.nn.utils.parametrize" and "__getstate__" in vars(kind):
        # That method only raises, since the class has no name to be found by.
        return object.__new__, (kind,), vars(value)
    if kind is not torch.Tensor or value.layout != torch.strided:
        return None
    if value.is_quantized or vars(value):
        return None
    plain = value.detach().resolve_conj().resolve_neg()
    place = plain.storage_offset(), (*plain.shape,), plain.stride()
    return _tensor, (plain.untyped_storage(), place, plain.dtype, value.requires_grad)


def _storage(data: Any, device: str) -> Any:
    torch = importlib.import_module("torch")
    return torch.tensor(data, device=device).untyped_storage()


def _meta_storage(size: int) -> Any:
    return importlib.import_module("torch").UntypedStorage(size, device="meta")


def _tensor(storage: Any, place: tuple[Any, ...], dtype: Any, tracked: bool) -> Any:
    empty = sys.modules["torch"].empty(0, dtype=dtype, device=storage.device)
    return empty.set_(storage, *place).requires_grad_(tracked)


def _by_its_name(value: Any) -> Recipe:
    return type(value), (value.__name__,)


_SINGLETONS = {id(os.environ): "os:environ", id(dataclasses.MISSING): "dataclasses:MISSING"}
_BY_TYPE: dict[type, Any] = {
    LOCKS[0]: lambda _: (threading.Lock, ()),
    LOCKS[1]: lambda _: (threading.RLock, ()),
    np.finfo: lambda value: (np.finfo, (value.dtype,)),
    functools.partialmethod: lambda value: (type(value), (value.func,), vars(value)),
    property: lambda value: (property, (value.fget, value.fset, value.fdel)),
    weakref.WeakKeyDictionary: lambda value: (type(value), (dict(value),)),
    annotationlib.ForwardRef: lambda value: (type(value), (value.__forward_arg__,)),
    typing.TypeVar: _by_its_name,
    typing.TypeVarTuple: _by_its_name,
    typing.ParamSpec: _by_its_name,
    typing.NewType: lambda value: (type(value), (value.__name__, value.__supertype__)),
    # Nothing is to be gained from evaluating a `type` statement, which may fail.
    typing.TypeAliasType: lambda value: (_alias, (value.__name__, value.__type_params__)),
}


def _alias(name: str, parameters: tuple[Any, ...]) -> Any:
    alias: Any = typing.TypeAliasType
    return alias(name, Any, type_params=parameters)
