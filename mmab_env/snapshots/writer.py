"""Pickles code by value, and writes equal things as equal bytes in every process."""

import abc
import annotationlib
import copy
import enum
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

from . import rebuilding
from .bytecode import Chain, Import, Outline, outline
from .global_generators import is_own_generator
from .objects import CACHED_FUNCTION, Recipe, cached_recipe, recipe_of
from .origins import OUR_PACKAGES, home_of, is_source, is_users, package_of, patches_to

_PLAIN = {bool, int, float, type(None), tuple, list, dict}
# What a library's module may hold that the user can have changed or replaced.
_SETTINGS = {*_PLAIN, str, np.ndarray, FunctionType, ModuleType}
_IMMUTABLE_TYPE = 1 << 8
_MODULE_LABELS = ("__doc__", "__file__", "__package__", "__path__")
# Pydantic derives these members of a model from its fields, and puts addresses in them.
_DERIVED = {
    "__pydantic_core_schema__",
    "__pydantic_serializer__",
    "__pydantic_validator__",
    "__signature__",
}
_CACHES = {"__pydantic_parent_namespace__": None, "__pydantic_setattr_handlers__": {}}
# With these, code can reach what its own text does not name, or read the labels.
_REACHING_FUNCTIONS = {"__import__", "eval", "exec", "globals", "get_type_hints"}
_REACHING_ATTRIBUTES = {
    *("__annotations__", "__doc__", "__globals__", "__import__", "__subclasses__", "_getframe"),
    *("exec_module", "f_globals", "get_type_hints", "import_module", "run_module", "run_path"),
}
_LAZY = getattr(sys.modules["types"], "LazyImportType", ())
_ABSENT = object()


class Writer(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes one value, and notes what it meets on the way.

    Args:
        is_entered: Whether the classes and functions of a module are written by value. Those that
            cannot be found by their names always are.
        apart: Returns the text that stands for an object that is not to be written, or else None.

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
            return _Written((kind, (sorted(value, key=repr),)))
        if isinstance(value, np.dtype) and value.kind in "biufc" and not value.metadata:
            return self.texts.setdefault((value.str,), _Written((np.dtype, (value.str,))))
        is_array = kind is np.ndarray and not value.dtype.hasobject
        if is_array or kind is CodeType or self._apart(value) is not None:
            self.leaves.append(value)
            return len(self.leaves) - 1
        return None

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is _Written:
            return value.recipe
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
            if value.__module__ == "builtins" and value.__flags__ & _IMMUTABLE_TYPE:
                return super().reducer_override(value)
            by_name = self._is_named(value, value.__module__)
            return self._by_name(value) if by_name else self._class(value)
        return self._object(value)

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
            if not base.__flags__ & _IMMUTABLE_TYPE and id(base) not in self._searched:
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
        home = isinstance(reduced, str) and getattr(value, "__module__", None)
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
            self.labels += [
                (shell, x, functools.partial(rebuilding.itself, space[x])) for x in labels
            ]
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
            self._inspect(function, code, [value for _, _, value in bindings])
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
        load = function.__builtins__["__import__"]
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

    def _inspect(self, function: FunctionType, code: Outline, used: list[Any]) -> None:
        self.texts.update({text: text for text in code.texts if text not in self.texts})
        cells = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        self._note_generators(function, cells + used)
        if package_of(home_of(function)) in OUR_PACKAGES:
            return
        names = {chain[0] for chain in code.reads}
        reaching = (names & _REACHING_FUNCTIONS) | (code.attributes & _REACHING_ATTRIBUTES)
        if "modules" in code.attributes and "sys" in function.__code__.co_names:
            reaching.add("sys.modules")
        if reaching:
            self.blind_spot = f"{function.__qualname__} uses {min(reaching)}"

    def _class(self, cls: Any) -> Recipe:
        self.entered.add(cls.__module__)
        if cls.__flags__ & _IMMUTABLE_TYPE:
            self.blind_spot = f"the class {cls.__qualname__} is not written in Python"
            return super().reducer_override(cls)  # type: ignore[no-any-return]
        members = {x: vars(cls)[x] for x in sorted(vars(cls)) if rebuilding.is_copied(cls, x)}
        for name in members.keys() & _DERIVED:
            self.labels.append((cls, name, functools.partial(rebuilding.itself, members.pop(name))))
        members |= {name: copy.copy(x) for name, x in _CACHES.items() if name in members}
        self._add_labels(cls, "__doc__")
        self._note_generators(cls, [*members.values()])
        start = {"__module__": cls.__module__, "__qualname__": cls.__qualname__}
        if isinstance(cls, enum.EnumType):
            return self._enum(cls, start, members)
        start |= {x: members[x] for x in ("__slots__", "__orig_bases__") if x in members}
        registered = abc._get_dump(cls)[0] if isinstance(cls, abc.ABCMeta) else ()  # type: ignore[attr-defined]
        shell = type(cls), cls.__name__, cls.__bases__, start
        # An instance that the other members lead to is loaded, and perhaps hashed, before them.
        first = [(cls, x, members[x]) for x in _NEEDED_BY_INSTANCES if x in members]
        state = (
            _Written((rebuilding.bind, (None, first))),
            members,
            sorted(filter(None, (one() for one in registered)), key=repr),
        )
        return rebuilding.new_class, shell, state, None, None, rebuilding.fill_class

    def _enum(self, cls: Any, start: dict[str, Any], members: dict[str, Any]) -> Recipe:
        if "__new_member__" in members:
            self.blind_spot = f"the enumeration {cls.__qualname__} has its own __new__"
        values = {name: member.value for name, member in cls.__members__.items()}
        own = {
            name: member
            for name, member in members.items()
            if name not in values and (name in ("_missing_", "_boundary_") or not _is_sunder(name))
        }
        attributes = {
            name: {x: item for x, item in vars(member).items() if x[0] != "_" or x[-1] != "_"}
            for name, member in cls.__members__.items()
        }
        shell = type(cls), cls.__name__, cls.__bases__, start | values
        return (
            rebuilding.new_enum,
            shell,
            ((None, own, []), attributes),
            None,
            None,
            rebuilding.fill_enum,
        )

    def _add_labels(self, owner: Any, *names: str) -> None:
        self.labels += [(owner, name, functools.partial(getattr, owner, name)) for name in names]
        self.labels.append((owner, "__annotations__", functools.partial(_annotations, owner)))

    def _note_generators(self, holder: FunctionType | type, values: list[Any]) -> None:
        owners = (getattr(x, "__self__", x) if callable(x) else x for x in values)
        if any(map(is_own_generator, owners)):
            self.holders_of_generators.append(holder.__qualname__)


_NEEDED_BY_INSTANCES = ("__dataclass_fields__", "__eq__", "__hash__", "__new__", "__setstate__")
_OF_FUNCTIONS = ("__name__", "__qualname__", "__defaults__", "__kwdefaults__")


class _Written:
    """Is loaded as what its recipe makes."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe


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


def _is_sunder(name: str) -> bool:
    return name[0] == name[-1] == "_" and name[1] != "_"
