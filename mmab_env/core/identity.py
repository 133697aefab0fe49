"""Identifies code by a walk through all the code and data that it reaches.

The compiler names its cache entries with these digests, and studies their stored runs. A digest
holds from one process to the next.
"""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib
import importlib.util
import io
import logging
import operator
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, GenericAlias, ModuleType, UnionType
from typing import Any

import numpy as np

from .origins import OUR_PACKAGES, is_users, package_of, unwrapped

DIGEST_LENGTH = 20
# A string that names such a file stands for its contents too.
_DATA_FILES = (".ckpt", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors", ".zip")
# Python keeps these in a class for its own use, and fills some in only when first asked.
_BOOKKEEPING = {
    *("__abstractmethods__", "__annotate_func__", "__annotations__", "__annotations_cache__"),
    *("__dataclass_fields__", "__dataclass_params__", "__dict__", "__doc__", "__firstlineno__"),
    *("__module__", "__slotnames__", "__weakref__", "_abc_impl"),
}

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_UNCHANGING = (BuiltinFunctionType, GenericAlias, UnionType)

_Import = tuple[str, tuple[str, ...] | None]


def digest(value: Any, modules: set[str]) -> str:
    """Digest a learner or a problem for a study, and add the `modules` that it reaches.

    Installed libraries count by name and version, except for the one that defines `value`.
    """
    survey = Survey(value, ("mmab_agents",))
    modules |= survey.modules
    if survey.shared_generators:
        raise ValueError(
            f"{survey.shared_generators[0]} draws from a random generator that all runs share, so "
            "they would be neither independent nor repeatable. Draw from the agent's "
            "private_rng or shared_rng, or in a problem from its argument `rng`."
        )
    return survey.digest


class Survey:
    """All that `value` reaches. Comments, docstrings and the rest of a file do not count.

    The walk enters the user's code, the library that defines `value`, and those of our modules
    whose names start with one of `ours`.

    Attributes:
        digest: Changes whenever anything that was reached does.
        modules: The modules that the walk entered.
        generators: Every random generator that was reached.
        shared_generators: The functions and classes that hold one outside any instance.
    """

    def __init__(self, value: Any, ours: tuple[str, ...] = ()) -> None:
        home = package_of(str(getattr(unwrapped(value), "__module__", "")))
        self.ours, self.home = ours, {home} - {*OUR_PACKAGES, "numpy", *sys.stdlib_module_names}
        self.modules: set[str] = set()
        self.shared_generators: list[str] = []
        self.hash = hashlib.sha256()
        # The objects are kept, so that none of their ids is used again.
        self.seen: dict[Any, tuple[int, Any]] = {}
        self._entries: list[tuple[Mapping[str, Any], str, Any]] = []
        self._watched: list[tuple[Callable[[], Iterable[Any]], tuple[Any, ...]]] = []
        self._can_recheck = True
        self.visit(value)
        self.digest = self.hash.hexdigest()[:DIGEST_LENGTH]
        self.generators = [item for _, item in self.seen.values() if isinstance(item, GENERATORS)]

    def is_current(self) -> bool:
        """Return True only if nothing was patched or reloaded since. It is quicker than a walk."""
        return (
            self._can_recheck
            and all(space.get(name) is value for space, name, value in self._entries)
            and all(
                len(now := tuple(look())) == len(then) and all(map(operator.is_, now, then))
                for look, then in self._watched
            )
        )

    def watch(self, look: Callable[[], Iterable[Any]]) -> None:
        self._watched.append((look, tuple(look())))

    def entries(self, namespace: Mapping[str, Any], names: Any) -> tuple[tuple[str, Any], ...]:
        places = ("__file__", "__name__")
        found = tuple((x, namespace[x]) for x in names if x in namespace and x not in places)
        self._entries += [(namespace, name, value) for name, value in found]
        return found

    def note(self, *words: object) -> None:
        self.hash.update(repr(words).encode())

    def visit(self, value: Any, names: tuple[str, ...] = ()) -> None:
        """`names` are those that the code at hand could look up in a module."""
        kind = type(value)
        if kind is str or isinstance(value, Path):
            self.note(str(value), _file_contents(str(value)))
        elif value is None or value is ... or kind in (bool, int, float, complex, bytes):
            self.note(value)
        elif kind is tuple:
            self.note("tuple", len(value))
            for item in value:
                self.visit(item, names)
        elif isinstance(value, set | frozenset):
            self.note("set", sorted(Survey(item, self.ours).digest for item in value))
            self.watch(value.__iter__)
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            self.note(str(value.dtype), value.shape)
            self.hash.update(value.tobytes())
            self._can_recheck &= not (isinstance(value, np.ndarray) and value.flags.writeable)
        elif (key := (id(value), names if isinstance(value, ModuleType) else ())) in self.seen:
            self.note("again", self.seen[key][0])
        else:
            self.seen[key] = len(self.seen), value
            self.visit(self.parts(value, names), names)

    def parts(self, value: Any, names: tuple[str, ...]) -> Any:
        if type(value) is list:
            self.watch(value.__iter__)
            return "list", *value
        if type(value) is dict:
            self.watch(lambda: (*value, *value.values()))
            return "dict", *value.items()
        if isinstance(value, ModuleType):
            if self.follows(value.__name__):
                # Code may pass a module on, so all of it counts. Submodules come and go with
                # other imports, and count only if they are named.
                own = {x for x, item in vars(value).items() if not isinstance(item, ModuleType)}
                if package_of(value.__name__) in OUR_PACKAGES:
                    own = set()
                return self.entries(vars(value), sorted(x for x in {*own, *names} if x[:2] != "__"))
            return _library_name(value.__name__, "")
        if isinstance(value, type):
            if not self.follows(value.__module__):
                return _library_name(value.__module__, value.__qualname__)
            self.watch(vars(value).keys)
            members = self.entries(vars(value), sorted(vars(value).keys() - _BOOKKEEPING))
            self.note_generators(value, [member for _, member in members])
            return type(value), value.__bases__, members
        if isinstance(value, FunctionType):
            return self.function_parts(value)
        return self.object_parts(value)

    def function_parts(self, function: FunctionType) -> Any:
        # A decorator copies `__module__`, but the globals show where the code is from.
        module = function.__globals__.get("__name__") or ""
        cells = tuple(_contents(cell) for cell in function.__closure__ or ())
        if cells:
            self.watch(lambda: map(_contents, function.__closure__ or ()))
        if not self.follows(module):
            return _library_name(module, function.__qualname__), cells
        self.watch(lambda: (function.__code__, function.__defaults__, function.__kwdefaults__))
        codes = list(nested_code(function.__code__))
        names = tuple(sorted({name for code in codes for name in code.co_names}))
        for code in codes:
            self.note(code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_names)
            self.note(code.co_code, code.co_exceptiontable)
            constants = (x for x in code.co_consts if not isinstance(x, CodeType))
            self.visit(tuple(None if x is function.__doc__ else x for x in constants))
            read, imported = _references(code)
            used = self.entries(function.__globals__, read)
            self.note_generators(function, [*cells, *(value for _, value in used)])
            package = function.__globals__.get("__package__")
            self.visit((used, tuple(self.imports(imported, package))), names)
        self.visit(cells, names)
        return function.__defaults__, function.__kwdefaults__, *vars(function).items()

    def object_parts(self, value: Any) -> Any:
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, functools.cached_property):
            return value.func
        if isinstance(value, io.IOBase | logging.Logger):
            return type(value)
        # Static and class methods, cached functions and Numba's functions wrap a plain one.
        may_wrap = callable(value) or isinstance(value, classmethod)
        if may_wrap and isinstance(wrapped := getattr(value, "__wrapped__", None), FunctionType):
            # An object that wraps a function may also hold settings of its own.
            own = vars(value) if self.follows(type(value).__module__) else None
            if hasattr(value, "targetoptions"):
                own = {"numba": _numba_settings(value)}
            return type(value), wrapped, getattr(value, "__self__", None), own
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            state = reducer(value) if reducer else value.__reduce_ex__(4)
        except (TypeError, ValueError, RuntimeError):
            # A lock or a connection has no state to compare.
            return type(value)
        if isinstance(state, str):
            return state
        # Unless it is a function or a constant of a library, its state may change unnoticed.
        self._can_recheck &= isinstance(value, _UNCHANGING)
        return tuple(tuple(part) if isinstance(part, Iterator) else part for part in state)

    def imports(self, imported: list[_Import], package: str | None) -> Iterator[ModuleType | str]:
        """Yield the user's modules among those that a function imports as it runs."""
        for relative_name, members in imported:
            try:
                name = importlib.util.resolve_name(relative_name, package)
                if self.follows(name):
                    yield __import__(name, fromlist=members or ["__name__"])
            except Exception:
                # If the import is needed, the run will report it.
                yield "failed"

    def note_generators(self, holder: FunctionType | type, values: list[Any]) -> None:
        for value in values:
            owner = value.__self__ if callable(value) and hasattr(value, "__self__") else value
            if isinstance(owner, GENERATORS):
                self.shared_generators.append(holder.__qualname__)

    def follows(self, module: str) -> bool:
        if followed := (
            module.startswith(self.ours) or package_of(module) in self.home or is_users(module)
        ):
            self.modules.add(module)
        return followed


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and that of every function defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@functools.lru_cache(maxsize=1024)
def _references(code: CodeType) -> tuple[list[str], list[_Import]]:
    """Return the globals that `code` reads, and the modules and members that it imports."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return sorted(read), [
        ("." * level.argval + step.argval, members.argval)
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False)
        if step.opname == "IMPORT_NAME"
    ]


def _numba_settings(function: Any) -> str:
    """A function under `njit` also has options, and perhaps signatures that are all it accepts."""
    declared = () if getattr(function, "_can_compile", True) else function.nopython_signatures
    return repr((function.targetoptions, getattr(function, "locals", None), declared))


def _file_contents(name: str) -> str:
    if name.lower().endswith(_DATA_FILES):
        with contextlib.suppress(OSError, ValueError), Path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _library_name(module: str, name: str) -> tuple[str, str, str]:
    package = package_of(module)
    version = getattr(sys.modules.get(package), "__version__", "")
    # `simulator_digest` covers these two.
    return module, name, "" if package in ("numpy", "mmab_env") else str(version)


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None
