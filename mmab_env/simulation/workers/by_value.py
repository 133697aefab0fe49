"""A pickler that sends the user's modules, classes and functions by value, and not by name."""

import contextlib
import functools
import marshal
import threading
import weakref
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from ...snapshots.identity import LOCKS
from ...snapshots.origins import is_cached_function, is_source, is_users, with_empty_cache
from ...snapshots.random_generators import global_generator, is_global

# What the import system puts in a module, which means nothing in another process.
_LOADING = ("__builtins__", "__cached__", "__loader__", "__spec__")


class Excerpt(ModuleType):
    """Stands for a module of which only a part travels, since Numba and `pickle` look it up."""

    @classmethod
    def of(cls, module: ModuleType, reached: set[int]) -> ModuleType:
        excerpt = cls(module.__name__)
        vars(excerpt).update(
            {
                name: item
                for name, item in vars(module).items()
                if id(item) in reached or isinstance(item, str | int | float) or name == "__path__"
            },
            __whole__=set(vars(module)) - {*_LOADING},
        )
        return excerpt

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("__whole__", ()) and name[:2] != "__":
            self.__missed__ = name
        raise AttributeError(f"{name} did not travel with its module")


class ByValuePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Copies what cloudpickle would refuse, or would look up by name in a fresh import."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # This keeps the file's name, for tracebacks and for the compiler.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, ModuleType) and is_users(value.__name__) and is_source(value):
            # Filled in once it exists, since modules may import each other.
            members = {name: x for name, x in vars(value).items() if name not in _LOADING}
            return type(value), (value.__name__,), members
        if isinstance(value, functools.cached_property):
            return type(value), (value.func,), {"attrname": value.attrname}
        if is_cached_function(value):
            return with_empty_cache(value)
        if isinstance(value, LOCKS):
            return _lock, (LOCKS.index(type(value)),)
        if isinstance(value, weakref.WeakKeyDictionary):
            return weakref.WeakKeyDictionary, (dict(value),)
        if is_global(value):
            return global_generator, ("random" if hasattr(value, "getstate") else "numpy.random",)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) == 6:
            make, arguments, state, _, _, fill = reduced
            own = {name: x for name, x in vars(value).items() if _repeats_base(value, name, x)}
            return make, arguments, (fill, state, own, set(vars(value))), None, None, _fill_class
        return reduced


def _repeats_base(kind: type, name: str, member: Any) -> bool:
    return name != "__doc__" and any(vars(x).get(name, kind) is member for x in kind.__bases__)


def _fill_class(kind: type, parts: tuple[Any, Any, dict[str, Any], set[str]]) -> None:
    """Cloudpickle makes a class empty, and leaves out members that are the same as a base's.

    That is not enough where `__init_subclass__` has set members on the empty class.
    """
    fill, state, repeated, names = parts
    for name in vars(kind).keys() - names:
        # Python gives the empty class some members that cannot be taken away.
        with contextlib.suppress(AttributeError, TypeError):
            delattr(kind, name)
    fill(kind, state)
    for name, member in repeated.items():
        setattr(kind, name, member)


def _lock(reentrant: int) -> Any:
    return threading.RLock() if reentrant else threading.Lock()
