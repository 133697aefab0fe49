"""Pickles code by value, and writes equal things as equal bytes in every process."""

import annotationlib
import functools
import importlib
import importlib.util
import io
import pkgutil
import sys
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from . import blind_spots, rebuilding
from .bytecode import Chain, Import, outline, spelt
from .classes import DERIVED, class_recipe, is_native, members_of
from .global_generators import is_own_generator
from .objects import CACHED_FUNCTION, Recipe, Written, cached_recipe, recipe_of, with_plain_state
from .origins import OUR_PACKAGES, home_of, is_source, is_users, package_of, patches_to

_PLAIN = {bool, int, float, type(None), tuple, list, dict}
# What a library's module may hold that the user can have changed or replaced.
_SETTINGS = {*_PLAIN, str, np.ndarray, FunctionType, ModuleType}
_MODULE_LABELS = ("__doc__", "__file__", "__package__", "__path__")
_OF_FUNCTIONS = ("__name__", "__qualname__", "__defaults__", "__kwdefaults__")
_LAZY = getattr(sys.modules["types"], "LazyImportType", ())
_ABSENT = object()


class Writer(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes one value, and notes what it meets on the way.

    Args:
        is_entered: Whether the classes and functions of a module are written by value. Those that
            cannot be found by their names always are.
        apart: Returns None for an object that is to be written, and else data to stand for it.

    Attributes:
        leaves: Arrays, code objects and what is kept apart. The bytes refer to them by number.
        named: The classes and functions that are written by name.
        settings: What the user's code reads from a library, or has patched into one. It counts
            towards the digest, but a copy leaves the library as it is.
        labels: Attributes that a copy needs, and that do not count: each with its owner and name.
        blind_spot: What the value depends on that cannot be written, if anything.
    """

    def __init__(
        self, file: io.BytesIO, is_entered: Callable[[str], bool], apart: Callable[[Any], Any]
    ) -> None:
        super().__init__(file, protocol=5)
        self._is_entered, self._apart = functools.cache(is_entered), apart
        self.leaves: list[Any] = []
        self.named: list[Any] = []
        self.settings: list[Any] = []
        self.labels: list[tuple[Any, str, Callable[[], Any]]] = []
        self.blind_spot: str | None = None
        self.has_sets = False
        self.texts: dict[Any, Any] = {}
        self.packages: set[str] = set()
        self.entered: set[str] = set()
        self.namespaces: dict[int, _Namespace] = {}
        self.caches: list[Any] = []
        self.generators: list[Any] = []
        self.holders_of_generators: list[str] = []
        self._stand_ins: dict[int, tuple[Any, Any]] = {}
        self._searched: set[int] = set()
        self._importer = rebuilding.Importer()

    def persistent_id(self, value: Any) -> Any:
        """Return a leaf's number, or what to write in place of the value."""
        kind = type(value)
        if kind in _PLAIN:
            return None
        if kind is str or kind is bytes:
            # Whether two equal strings are one object is chance.
            return self.texts.setdefault(value, value)
        if id(value) not in self._stand_ins:
            self._stand_ins[id(value)] = value, self._stand_in(value)
        return self._stand_ins[id(value)][1]

    def _stand_in(self, value: Any) -> Any:
        kind = type(value)
        if kind is set or kind is frozenset:
            self.has_sets = self.has_sets or len(value) > 1
            return Written(kind, sorted(value, key=spelt))
        if isinstance(value, np.dtype) and value.kind in "biufc" and not value.metadata:
            return self.texts.setdefault((value.str,), Written(np.dtype, value.str))
        is_array = kind is np.ndarray and not value.dtype.hasobject
        if is_array or kind is CodeType or self._apart(value) is not None:
            self.leaves.append(value)
            return len(self.leaves) - 1
        return None

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Written:
            return NotImplemented
        if kind is _Namespace:
            return ModuleType, (value.name,)
        if kind is CellType:
            contents = () if value == CellType() else (value.cell_contents,)
            return _new_cell, (), contents, None, None, rebuilding.fill_cell
        if isinstance(value, ModuleType):
            return self._module(value)
        if kind is FunctionType:
            by_name = self._is_named(value, value.__module__) and not self._enters(home_of(value))
            return self._by_name(value) if by_name else self._function(value)
        if issubclass(kind, type):
            if value.__module__ == "builtins" and is_native(value):
                return super().reducer_override(value)
            by_name = self._is_named(value, value.__module__)
            return self._by_name(value) if by_name else self._class(value)
        return self._object(value)

    def spelt_out(self) -> list[Any]:
        """Return the code that strings such as "nets.Small" name, which a library may look up."""
        found = []
        for text in [text for text in self.texts if type(text) is str]:
            home, _, name = text.replace(":", ".").rpartition(".")
            if home in sys.modules and self._is_entered(home):
                value = vars(sys.modules[home]).get(name)
                found += [value] * (callable(value) and id(value) not in self._stand_ins)
        return found

    def _enters(self, module: str) -> bool:
        self.packages.add(package_of(module))
        return self._is_entered(module)

    def _is_named(self, value: Any, module: str | None) -> bool:
        """Return whether it is enough to write the name of a class or a function."""
        if not module or module == "__main__" or self._enters(module):
            return False
        found: Any = sys.modules.get(module)
        for name in getattr(value, "__qualname__", "").split("."):
            found = getattr(found, name, None)
        return found is value

    def _by_name(self, value: Any) -> Any:
        self.named.append(value)
        if value is importlib.import_module:
            self.blind_spot = "it imports a module through importlib"
        for base in value.__mro__ if isinstance(value, type) else ():
            if not is_native(base) and id(base) not in self._searched:
                self._searched.add(id(base))
                self.settings += patches_to(base)
        return NotImplemented

    def _object(self, value: Any) -> Any:
        is_decorated = callable(value) and "__wrapped__" in getattr(value, "__dict__", ())
        if is_decorated and self._is_named(value, value.__module__):
            self.named.append(value.__wrapped__)
            return pkgutil.resolve_name, (f"{value.__module__}:{value.__qualname__}",)
        if type(value) is CACHED_FUNCTION:
            self.caches.append(value)
            return cached_recipe(value)
        if recipe := recipe_of(value):
            return recipe
        if is_own_generator(value):
            self.generators.append(value)
        reducer = self.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(5)
        if not isinstance(reduced, str):
            return with_plain_state(type(value), reduced)
        home = getattr(value, "__module__", None)
        if home and self._enters(home) and package_of(home) not in OUR_PACKAGES:
            self.blind_spot = f"only the name of {home}.{reduced} can be copied"
        return reduced

    def _module(self, module: ModuleType) -> Recipe:
        """A module that is passed around is written whole."""
        if not self._is_copied(module):
            return rebuilding.library, (module.__name__,)
        space = self._namespace(vars(module))
        names = [x for x in vars(module) if x[:2] != "__" or x in ("__all__", "__getattr__")]
        bindings = [(space, name, _resolved(vars(module)[name])) for name in sorted(names)]
        return rebuilding.itself, (space,), bindings, None, None, rebuilding.bind

    def _is_copied(self, module: ModuleType) -> bool:
        name = module.__name__
        if sys.modules.get(name) is not module:
            return is_users(name)
        if self._enters(name) and hasattr(module, "__file__") and not is_source(module):
            self.blind_spot = f"the module {name} is not written in Python"
            return False
        return self._enters(name) or name == "__main__"

    def _namespace(self, space: dict[str, Any]) -> _Namespace:
        if id(space) not in self.namespaces:
            self.namespaces[id(space)] = shell = _Namespace(space)
            self.entered.add(shell.name)
            labels = (name for name in _MODULE_LABELS if name in space)
            self.labels += [(shell, x, functools.partial(space.get, x)) for x in labels]
        return self.namespaces[id(space)]

    def _function(self, function: FunctionType) -> Recipe:
        code, home = outline(function.__code__), home_of(function)
        module: Any = sys.modules.get(home)
        bindings: list[Any] = []
        importer = None
        has_own_globals = getattr(module, "__dict__", None) is not function.__globals__
        if has_own_globals or self._enters(home) or is_users(home):
            module = self._namespace(function.__globals__)
            for chain in code.reads:
                value = _resolved(function.__globals__.get(chain[0], _ABSENT))
                self._bind(module, chain, value, bindings)
            imported = [x for one in code.imports for x in self._imported(one, function, bindings)]
            importer = self._importer if imported else None
            bindings += [(importer, *x) for x in imported]
            self.texts.update({text: text for text in code.texts if text not in self.texts})
            cells = [x.cell_contents for x in function.__closure__ or () if x != CellType()]
            self._note_generators(function, cells + [value for _, _, value in bindings])
            self.blind_spot = self.blind_spot or blind_spots.in_function(function)
        attributes = {name: getattr(function, name) for name in _OF_FUNCTIONS} | vars(function)
        self._add_labels(function, "__doc__", "__module__")
        shell = function.__code__, module, function.__closure__, importer
        state = bindings, attributes
        return rebuilding.new_function, shell, state, None, None, rebuilding.fill_function

    def _bind(self, space: _Namespace, chain: Chain, value: Any, bindings: list[Any]) -> None:
        """Copy a global. Of a module, only the member that the chain goes on to is needed."""
        if value is _ABSENT or chain[0] == "__name__" or chain[0] in _MODULE_LABELS:
            return None
        if isinstance(value, ModuleType) and chain[1:] and chain[1][:2] != "__":
            if self._is_copied(value):
                inner = self._namespace(vars(value))
                bindings.append((space, chain[0], inner))
                return self._bind(inner, chain[1:], getattr(value, chain[1], _ABSENT), bindings)
            self._note_settings(value, chain[1:])
        bindings.append((space, chain[0], value))
        return None

    def _note_settings(self, value: Any, chain: Chain) -> None:
        """Loading a submodule here also imports it for the copy."""
        for name in chain:
            if isinstance(value, ModuleType):
                value = getattr(value, name, _ABSENT)
                if (
                    type(value) in _SETTINGS or isinstance(value, type)
                ) and value is not sys.modules:
                    self.settings.append(value)

    def _imported(
        self, statement: Import, function: FunctionType, bindings: list[Any]
    ) -> list[tuple[str, Any]]:
        """Return the copied modules that an import inside a function gives, by their names."""
        space, (name, members, level) = function.__globals__, statement
        whole = rebuilding.absolute_name(name, level, space)
        load = function.__builtins__["__import__"]  # type: ignore[attr-defined, unused-ignore]
        is_missing = (top := package_of(whole)) not in sys.modules and not _can_find(top)
        was_copied = isinstance(load, rebuilding.Importer) and whole in vars(load)
        if not was_copied and (is_missing or not self._enters(whole)):
            self.settings.append((whole, is_missing))
            return []
        module = load(whole, space, None, members or ("__name__",), 0)
        if not members:
            return [(top, load(whole, space, None, (), 0)), (whole, module)]
        inner = self._namespace(vars(module))
        for member in members:
            self._bind(inner, (member,), getattr(module, member, _ABSENT), bindings)
        return [(whole, inner)]

    def _class(self, cls: type) -> Any:
        self.entered.add(cls.__module__)
        self.blind_spot = self.blind_spot or blind_spots.in_class(cls)
        if is_native(cls):
            return super().reducer_override(cls)
        members = members_of(cls)
        self._add_labels(cls, "__doc__", *(name for name in DERIVED if name in vars(cls)))
        self._note_generators(cls, [*members.values()])
        make, arguments, *rest = recipe = class_recipe(cls, members)
        if self._is_entered("__main__") or cls in rebuilding.COPIES:
            return recipe
        # This is a plain pickle, whose objects must still be instances of the user's classes.
        return rebuilding.original_or_new, (rebuilding.token_of(cls), make, arguments), *rest

    def _add_labels(self, owner: Any, *names: str) -> None:
        space = vars(owner) if isinstance(owner, type) else {x: getattr(owner, x) for x in names}
        self.labels += [(owner, name, functools.partial(space.get, name)) for name in names]
        self.labels.append((owner, "__annotations__", functools.partial(_annotations, owner)))

    def _note_generators(self, holder: FunctionType | type, values: list[Any]) -> None:
        owners = (getattr(x, "__self__", x) if callable(x) else x for x in values)
        if any(map(is_own_generator, owners)):
            self.holders_of_generators.append(holder.__qualname__)


class _Namespace:
    """Stands for the globals of some functions, and is loaded as a new module."""

    def __init__(self, space: dict[str, Any]) -> None:
        self.space, self.name = space, str(space.get("__name__") or "")


def _new_cell() -> CellType:
    return CellType()


def _annotations(owner: Any) -> dict[str, Any]:
    """A name that only a type checker imports becomes a `ForwardRef`."""
    return annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF)


def _resolved(value: Any) -> Any:
    return value.resolve() if isinstance(value, _LAZY) else value


def _can_find(package: str) -> bool:
    return importlib.util.find_spec(package) is not None
