"""Identifies code by a walk through all the code and data that it reaches.

The compiler names its cache entries with these digests, studies their stored runs, and workers
check with them that they run what they were sent. A digest holds from one process to the next.
"""

import functools
import gc
import hashlib
import importlib.util
import logging
import os
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import (
    BuiltinFunctionType,
    FunctionType,
    GenericAlias,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    UnionType,
)
from typing import Any

import numpy as np

from ..core.declarations import Alias
from .bytecode import Import, nested_code, outline
from .data_files import named_files
from .object_state import cell_contents, is_only_attributes, pickled_state, wrapped_function
from .origins import OUR_PACKAGES, is_users, is_users_function, library_name, package_of, unwrapped
from .random_generators import GENERATORS, is_global
from .watch import Watch

DIGEST_LENGTH = 20
LOCKS = (type(threading.Lock()), type(threading.RLock()))

# Python and pydantic derive these from the rest of a class, some only when first asked.
_BOOKKEEPING = (
    *("__abstractmethods__", "__annotate_func__", "__annotations", "__dataclass_", "__dict__"),
    *("__doc__", "__firstlineno__", "__module__", "__pydantic_", "__signature__"),
    *("__slotnames__", "__static_attributes__", "__weakref__", "_abc_impl"),
    "_value2member_map_",
)
_SCALARS = (bool, int, float, complex, bytes)
# What these hold says nothing of the code that uses them.
_OF_THE_PROCESS = (*LOCKS, logging.Logger, type(os.environ), weakref.WeakKeyDictionary)
_UNCHANGING = (BuiltinFunctionType, GenericAlias, MethodType, UnionType, np.dtype)


class Survey:
    """All that `value` reaches. Comments, docstrings and the rest of a file do not count.

    The walk enters the user's code, the library that defines `value` or each item of a tuple,
    and those of our modules whose names start with one of `ours`. Other libraries count by name
    and version, and by what the user has patched into them.

    Attributes:
        digest: Changes whenever anything that was reached does.
        modules: The modules that the walk entered.
        imported: Those of them that a function imports as it runs.
        outside: The classes and functions that count only by name.
        generators: Every random generator that was reached.
        shared_generators: The functions and classes that hold one outside any instance.
        caches: The user's functions under `functools.cache`. What they hold does not count.
        seen: The objects that were reached, by their ids, each with its place in the walk.
        complete: False if something was out of sight: a cache, a module that is imported by a
            computed name, or an object that does not show its state.
    """

    def __init__(self, value: Any, ours: tuple[str, ...] = ()) -> None:
        roots = value if type(value) is tuple else (value,)
        homes = {package_of(str(getattr(unwrapped(root), "__module__", ""))) for root in roots}
        self._ours, self._home = ours, homes - {*OUR_PACKAGES, "numpy", *sys.stdlib_module_names}
        self.modules: set[str] = set()
        self.imported: set[str] = set()
        self.outside: list[Any] = []
        self.shared_generators: list[str] = []
        self.caches: list[Any] = []
        self.complete = True
        self._hash = hashlib.sha256()
        # The objects are kept, so that none of their ids is used again.
        self.seen: dict[Any, tuple[int, Any]] = {}
        self._watch = Watch()
        self._texts: dict[str, None] = {}
        self._packages: set[str] = set()
        self._reads_environment = False
        try:
            self._visit(value)
            self._note_inputs()
        except RecursionError:
            # What is too deep to walk is never taken for something seen before.
            self._note(os.urandom(16))
            self.complete = self._watch.sees_all = False
        self.digest = self._hash.hexdigest()[:DIGEST_LENGTH]
        self.generators = [item for _, item in self.seen.values() if isinstance(item, GENERATORS)]

    @property
    def libraries(self) -> set[str]:
        """The installed packages that were reached, other than NumPy and ours."""
        others = self._packages - {*OUR_PACKAGES, "numpy", *sys.stdlib_module_names}
        return {package for package in others if not is_users(package)}

    def places_of(self, names: set[str]) -> list[tuple[Mapping[str, Any], str]]:
        """Return the namespace and the name of each piece of data that was found under `names`."""
        return [
            (space, name)
            for space, name, value in self._watch.found_under(names)
            if not (callable(value) or isinstance(value, ModuleType))
        ]

    def is_current(self) -> bool:
        """Return True only if nothing was patched or reloaded since. It is quicker than a walk."""
        return self._watch.is_unchanged()

    def _note(self, *words: object) -> None:
        self._hash.update(repr(words).encode())

    def _note_inputs(self) -> None:
        """Any string that was reached may name a data file, its folder or a variable."""
        if (files := named_files(self._texts, self._packages)) is not None:
            self._note(files)
        if self._reads_environment:
            self._note([os.environ.get(text) for text in self._texts if text.isidentifier()])
            self._watch.sees_all = False

    def _visit(self, value: Any, names: tuple[str, ...] = ()) -> None:
        """`names` are those that the code at hand could look up in a module."""
        kind = type(value)
        if kind is str or isinstance(value, Path):
            self._note(str(value))
            self._texts[str(value)] = None
        elif value is None or value is ... or kind in _SCALARS:
            self._note(value)
        elif kind is tuple:
            self._note("tuple", len(value))
            for item in value:
                self._visit(item, names)
        elif kind is frozenset:
            self._visit(("frozenset", *sorted(value, key=repr)))
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            self._note(str(value.dtype), value.shape)
            self._hash.update(value.tobytes())
            self._watch.sees_all &= not (isinstance(value, np.ndarray) and value.flags.writeable)
            if kind is not np.ndarray:
                self._visit(getattr(value, "mask", None))
        elif (key := (id(value), names if isinstance(value, ModuleType) else ())) in self.seen:
            self._note("again", self.seen[key][0])
        else:
            self.seen[key] = len(self.seen), value
            self._visit(self._parts(value, names), names)

    def _parts(self, value: Any, names: tuple[str, ...]) -> Any:
        """Return what stands for `value` in the walk."""
        if type(value) is list:
            self._watch.items(value.__iter__)
            return "list", *value
        if type(value) is dict:
            self._watch.items(lambda: (*value, *value.values()))
            return "dict", *value.items()
        if isinstance(value, set | frozenset):
            self._watch.items(value.__iter__)
            return "set", *sorted(value, key=repr)
        if isinstance(value, ModuleType):
            return self._module_parts(value, names)
        if isinstance(value, type):
            return self._class_parts(value)
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, Alias):
            return self._parts(value.function, names)
        return self._object_parts(value)

    def _module_parts(self, module: ModuleType, names: tuple[str, ...]) -> Any:
        members, package = vars(module), package_of(module.__name__)
        if not self._follows(module.__name__):
            # Other members of a library may appear only when first used.
            named = [x for x in names if x in members and x[:2] != "__"]
            kept = [
                x
                for x in named
                if type(members[x]) in _SCALARS
                or is_users_function(members[x])
                or package == "mmab_agents"
            ]
            return library_name(module.__name__, ""), self._watch.entries(members, kept)
        # Code may pass a module on, so all of it counts. Submodules come and go with other
        # imports, and count only if they are named.
        own = {x for x, item in members.items() if not isinstance(item, ModuleType)}
        counted = {*names} if package in OUR_PACKAGES else {*own, *names}
        return self._watch.entries(
            members, sorted(x for x in counted if x[:2] != "__" or x == "__getattr__")
        )

    def _class_parts(self, kind: type) -> Any:
        if not self._follows(kind.__module__):
            self.outside.append(kind)
            patches = [
                self._watch.entries(
                    vars(base), [x for x, item in vars(base).items() if is_users_function(item)]
                )
                for base in kind.__mro__[:-1]
            ]
            return library_name(kind.__module__, kind.__qualname__), *filter(None, patches)
        # `copy` and `pickle` add `__slotnames__` when they first meet an instance.
        self._watch.items(lambda: (name for name in vars(kind) if name != "__slotnames__"))
        counted = (
            name
            for name, member in vars(kind).items()
            if name == "__pydantic_fields__" or not name.startswith(_BOOKKEEPING)
            if not isinstance(member, MemberDescriptorType)
        )
        members = self._watch.entries(vars(kind), sorted(counted))
        self._note_generators(kind, [member for _, member in members])
        return kind.__name__, type(kind), kind.__bases__, members

    def _function_parts(self, function: FunctionType) -> Any:
        # A decorator copies `__module__`, but the globals show where the code is from.
        space = function.__globals__
        module = space.get("__name__") or ""
        cells = tuple(cell_contents(cell) for cell in function.__closure__ or ())
        if cells:
            self._watch.items(lambda: map(cell_contents, function.__closure__ or ()))
        if not self._follows(module):
            self.outside.append(function)
            self.complete &= function is not importlib.import_module
            return library_name(module, function.__qualname__), cells
        self._watch.items(
            lambda: (function.__code__, function.__defaults__, function.__kwdefaults__)
        )
        codes = list(nested_code(function.__code__))
        names = tuple(sorted({name for code in codes for name in code.co_names}))
        self.complete &= {"import_module", "__import__"}.isdisjoint(names)
        self._reads_environment |= not {"environ", "getenv"}.isdisjoint(names)
        for code in codes:
            steps, constants, read, imported = outline(code)
            self._note(steps)
            self._visit(constants)
            if "__file__" in read:
                # The module's name stands for its place, so that a project can be moved.
                self._note(module)
                self._texts[str(Path(space.get("__file__", "")).parent)] = None
            if not {"eval", "exec", "globals"}.isdisjoint(read):
                read = tuple(sorted(name for name in space if name[:2] != "__"))
            used = self._watch.entries(space, (name for name in read if name != "__file__"))
            self._note_generators(function, [*cells, *(value for _, value in used)])
            self._visit((used, tuple(self._imports(imported, space.get("__package__")))), names)
        self._visit(cells, names)
        self._watch.attributes(function)
        return function.__defaults__, function.__kwdefaults__, *vars(function).items()

    def _object_parts(self, value: Any) -> Any:
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, functools.cached_property):
            return value.func
        if isinstance(value, _OF_THE_PROCESS) or is_global(value):
            return type(value)
        # Static and class methods, cached functions and Numba's functions wrap a plain one.
        if isinstance(wrapped := wrapped_function(value), FunctionType):
            return type(value), wrapped, getattr(value, "__self__", None), self._settings(value)
        try:
            state = pickled_state(value)
        except Exception:
            self.complete = False
            return type(value)
        if is_only_attributes(value):
            self._watch.attributes(value)
        elif not (isinstance(state, str) or isinstance(value, _UNCHANGING)):
            # Its state may change unnoticed.
            self._watch.sees_all = False
        return state

    def _settings(self, wrapper: Any) -> Any:
        """Return what an object that wraps a function holds besides."""
        if hasattr(wrapper, "targetoptions"):
            # A function under `njit` has options, and perhaps signatures that are all it accepts.
            fixed = () if getattr(wrapper, "_can_compile", True) else wrapper.nopython_signatures
            return repr((wrapper.targetoptions, getattr(wrapper, "locals", None), fixed))
        if hasattr(wrapper, "cache_clear") and is_users_function(wrapper.__wrapped__):
            self.caches.append(wrapper)
            self.complete = False
            held = gc.get_referents(wrapper)
            held += [item for part in held if type(part) is dict for item in part.values()]
            return tuple(item for item in held if isinstance(item, GENERATORS))
        # Our own wrappers hold only machine code, which comes and goes.
        module = type(wrapper).__module__
        is_ours = package_of(module) in OUR_PACKAGES
        return vars(wrapper) if self._follows(module) and not is_ours else None

    def _imports(self, imported: Iterable[Import], package: str | None) -> Iterator[Any]:
        """Yield the user's modules among those that a function imports as it runs."""
        for relative_name, members in imported:
            try:
                name = importlib.util.resolve_name(relative_name, package)
                if self._follows(name):
                    yield __import__(name, fromlist=members or ["__name__"])
                    self.imported.add(name)
            except Exception:
                # If the import is needed, the run will report it.
                yield "failed"

    def _note_generators(self, holder: FunctionType | type, values: list[Any]) -> None:
        for value in values:
            owner = value.__self__ if callable(value) and hasattr(value, "__self__") else value
            if isinstance(owner, GENERATORS):
                self.shared_generators.append(holder.__qualname__)

    def _follows(self, module: str) -> bool:
        self._packages.add(package_of(module))
        if followed := (
            module.startswith(self._ours) or package_of(module) in self._home or is_users(module)
        ):
            self.modules.add(module)
        return followed


def text_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:DIGEST_LENGTH]
