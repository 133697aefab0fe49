"""Recipes for objects that `pickle` refuses, looks up by name, or writes with their address."""

import annotationlib
import dataclasses
import functools
import importlib
import os
import pkgutil
import sys
import threading
import typing
import weakref
from collections.abc import Callable
from typing import Any

from .global_generators import global_name

Recipe = tuple[Any, ...]

LOCKS = (type(threading.Lock()), type(threading.RLock()))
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
    if kind.__module__ == "torch" and kind.__name__ == "Tensor":
        return _tensor_recipe(value)
    if kind.__module__.startswith("numba.") and hasattr(value, "py_func"):
        signatures = None if value._can_compile else value.nopython_signatures
        options = dict(value.targetoptions, locals=value.locals)
        return _numba_function, (value.py_func, signatures and [*map(str, signatures)], options)
    return None


def cached_recipe(function: Any) -> Recipe:
    """The copy of a function under `functools.cache` starts empty."""
    return _cached, (function.__wrapped__, function.cache_parameters())


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _numba_function(function: Any, signatures: list[str] | None, options: dict[str, Any]) -> Any:
    import numba

    if signatures:
        raise TypeError("a Numba function with fixed signatures cannot be copied")
    return numba.jit(**options)(function)


def _tensor_recipe(tensor: Any) -> Recipe | None:
    torch = sys.modules["torch"]
    if tensor.layout != torch.strided or tensor.is_quantized or vars(tensor):
        return None
    data = tensor.detach().cpu().resolve_conj().contiguous().reshape(-1).view(torch.uint8).numpy()
    return _tensor, (data, tensor.dtype, (*tensor.shape,), str(tensor.device), tensor.requires_grad)


def _tensor(data: Any, dtype: Any, shape: tuple[int, ...], device: str, tracked: bool) -> Any:
    torch = importlib.import_module("torch")
    tensor = torch.empty(shape, dtype=dtype)
    tensor.reshape(-1).view(torch.uint8).numpy()[:] = data
    return tensor.to(device).requires_grad_(tracked)


def _by_its_name(value: Any) -> Recipe:
    return type(value), (value.__name__,)


_SINGLETONS = {id(os.environ): "os:environ", id(dataclasses.MISSING): "dataclasses:MISSING"}
_BY_TYPE: dict[type, Any] = {
    LOCKS[0]: lambda _: (threading.Lock, ()),
    LOCKS[1]: lambda _: (threading.RLock, ()),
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
