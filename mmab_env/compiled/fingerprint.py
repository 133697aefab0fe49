"""A survey of everything that decides what a compiled function does."""

import hashlib
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..core.bytecode import nested_code
from ..core.identity import GENERATORS, digest
from ..core.origins import is_built_in, package_of

# Numba has its own versions of these libraries' functions.
_LIBRARIES = {"builtins", "cmath", "math", "numba", "numpy", "operator", "random", "scipy"}
_PLAIN = (bool, int, float, complex, str, bytes, type(None), np.generic)


def python_function(value: Any) -> FunctionType | None:
    """Return the function to compile for `value`, which a user may have jitted already."""
    function = getattr(value, "py_func", value) if callable(value) else None
    if isinstance(function, FunctionType) and not _in_library(function.__module__ or ""):
        return function
    return None


def is_own_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and not _in_library(value.__name__)


def used_entries(code: CodeType, namespace: dict[str, Any]) -> dict[str, Any]:
    """Return the entries of a module's `namespace` that `code` names."""
    names = {name for part in nested_code(code) for name in part.co_names}
    return {name: namespace[name] for name in sorted(names) if name in namespace}


class Fingerprint:
    """What a function reaches, through all its helpers and constants.

    Attributes:
        digest: Changes whenever any of that does.
        words: Every attribute name and string in the code, which includes the fields it reads.
    """

    def __init__(self, function: FunctionType) -> None:
        self.words: set[str] = set()
        self._hash = hashlib.sha256()
        self._seen: dict[Any, int] = {}
        self._functions: list[tuple[FunctionType, CodeType]] = []
        self._entries: list[tuple[dict[str, Any], str, Any]] = []
        self._visit(function, function.__code__)
        self.digest = self._hash.hexdigest()

    def is_all_ours(self) -> bool:
        return all(is_built_in(function) for function, _ in self._functions)

    def is_current(self) -> bool:
        """Return whether nothing was reloaded or patched since, as it may be in a notebook."""
        return all(function.__code__ is code for function, code in self._functions) and all(
            namespace.get(name) is value for namespace, name, value in self._entries
        )

    def _note(self, text: str) -> None:
        self._hash.update(text.encode())

    def _visit(self, value: Any, user: CodeType) -> None:
        _refuse_global_generator(value, user)
        if function := python_function(value):
            self._note(f"function {self._seen.get(function)}")
            if function not in self._seen:
                self._seen[function] = len(self._seen)
                self._visit_function(function)
        elif is_own_module(value):
            if (value, user) not in self._seen:
                self._seen[value, user] = len(self._seen)
                self._visit_namespace(vars(value), user)
        elif isinstance(value, tuple):
            self._note(f"tuple {getattr(value, '_fields', len(value))}")
            for item in value:
                self._visit(item, user)
        elif isinstance(value, _PLAIN):
            self._note(repr(value))
            if isinstance(value, str):
                self.words.add(value)
        elif not isinstance(value, CodeType):
            self._note(digest(value, set()))

    def _visit_function(self, function: FunctionType) -> None:
        code = function.__code__
        self._functions.append((function, code))
        for part in nested_code(code):
            self._note(f"{part.co_code!r} {part.co_exceptiontable!r} {part.co_varnames}")
            self._visit((part.co_argcount, part.co_names, part.co_consts), code)
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        self._visit((function.__defaults__, cells), code)
        self._visit_namespace(function.__globals__, code)

    def _visit_namespace(self, namespace: dict[str, Any], user: CodeType) -> None:
        for name, value in used_entries(user, namespace).items():
            self._entries.append((namespace, name, value))
            self._visit((name, value), user)


_known: dict[FunctionType, Fingerprint] = {}


def fingerprint(function: Any) -> Fingerprint:
    known = _known.get(function)
    if known is None or not known.is_current():
        known = Fingerprint(function)
        # A user's arrays may change in place, which only a new survey would notice.
        if known.is_all_ours():
            _known[function] = known
    return known


def _refuse_global_generator(value: Any, user: CodeType) -> None:
    name = value.__name__ if isinstance(value, ModuleType) else ""
    if (
        name in ("random", "numpy.random")
        or (name == "numpy" and "random" in used_entries(user, {"random": None}))
        or isinstance(getattr(value, "__self__", value), GENERATORS)
    ):
        raise ValueError(
            f"{user.co_name}() draws from a global random generator, which no seed controls and "
            "players could not share. Use mmab_env.compiled.draws with me.shared or me.private."
        )


def _in_library(module: str) -> bool:
    return package_of(module) in _LIBRARIES
