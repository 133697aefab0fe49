"""A private copy of a game and its code, in which all that it can reach is traceable or refuses."""

import abc
import contextlib
import dis
import enum
import pickle
import sys
import traceback
import typing
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ....core.game import Game
from ....snapshots import NoSnapshot, Snapshot
from ....snapshots.bytecode import codes_in
from ....snapshots.classes import is_native
from ....snapshots.origins import OUR_PACKAGES, package_of
from .faults import Refusal, refusing
from .functions import BUILTINS, stand_in
from .values import wrapped

_BASES = (object, Game, abc.ABC, typing.Generic)
_IMMUTABLE = (int, float, str, bytes, range, slice, np.number, np.bool_, np.dtype, enum.Enum)
_STATEMENTS = {
    "STORE_GLOBAL": "it changes a global variable. Keep the state in the game's attributes",
    "DELETE_GLOBAL": "it deletes a global variable",
    "IMPORT_NAME": "it imports inside a function. Import at the top of the file",
    "PUSH_EXC_INFO": "it uses try or with, but compiled code raises no errors",
    "MATCH_CLASS": "it branches on a type",
}


def snapshot_of(value: Any, game: Game) -> Snapshot:
    """The game's own code is taken by value even if it is installed, or a part of this package."""
    homes = {cls.__module__ for cls in type(game).__mro__ if cls not in _BASES}
    also = {x if package_of(x) in OUR_PACKAGES else package_of(x) for x in homes}
    try:
        return Snapshot(value, also)
    except NoSnapshot as cause:
        raise TypeError(f"jax_env cannot play {type(game).__name__}, since {cause}") from None


class Copy:
    """Loads the bytes of a game's snapshot.

    Attributes:
        game: The copy, whose own attributes are all that tracing may change.
    """

    def __init__(self, snapshot: bytes) -> None:
        self.game, modules = pickle.loads(snapshot)
        self._globals = {id(vars(module)) for module in modules.values()}
        self._done: dict[int, tuple[Any, Any]] = {}
        self._codes: list[CodeType] = []
        self._watched: list[tuple[Any, dict[str, Any]]] = []
        del self.game._declared
        for module in modules.values():
            self._entered(module)
        if self._entered(self.game) is not self.game:
            raise TypeError(
                f"jax_env cannot play {type(self.game).__name__}, since it has __slots__ or "
                "inherits from a library's class"
            )

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        """Turn whatever goes wrong into an error that names the game's line."""
        try:
            yield
            for owner, before in self._watched:
                for name in changed(before, vars(owner)):
                    raise Refusal(
                        f"it changes {name}, which is not one of the game's own attributes",
                        self.assignment(name),
                    )
        except Exception as error:
            is_ours = isinstance(error, Refusal)
            reason, *places = error.args if is_ours else [f"{type(error).__name__}: {error}"]
            places += [
                f"{frame.f_code.co_filename}, line {line}"
                for frame, line in reversed([*traceback.walk_tb(error.__traceback__)])
                if id(frame.f_globals) in self._globals
            ]
            place = (places or [self.definition("reward")])[0]
            raise TypeError(
                f"jax_env cannot play {type(self.game).__name__} ({place}): {reason}. The other "
                "forms, such as vector_env, have no such limits."
            ) from (None if is_ours else error)

    def assignment(self, name: str) -> str:
        """Return the line that assigns an attribute, at best one that runs in every round."""
        places = [
            (code.co_name == "__init__", code.co_name == "start", _place(code, step))
            for code in self._codes
            for step in dis.get_instructions(code)
            if step.opname in ("STORE_ATTR", "DELETE_ATTR") and step.argval == name
        ]
        return min(places)[2] if places else self.definition("move")

    def definition(self, method: str) -> str:
        code = getattr(getattr(type(self.game), method), "__code__", Game.reward.__code__)
        return f"{code.co_filename}, line {code.co_firstlineno}"

    def _entered(self, value: Any) -> Any:
        return wrapped(value, self._object)

    def _object(self, value: Any) -> Any:
        if value is None or value is ... or isinstance(value, _IMMUTABLE) or value is Game:
            return value
        if id(value) not in self._done:
            self._done[id(value)] = value, value
            self._done[id(value)] = value, self._replaced(value)
        return self._done[id(value)][1]

    def _replaced(self, value: Any) -> Any:
        kind = type(value)
        if kind is FunctionType and id(value.__globals__) in self._globals:
            return self._function(value)
        if kind is MethodType:
            return MethodType(self._object(value.__func__), self._object(value.__self__))
        if kind in (staticmethod, classmethod):
            return kind(self._object(value.__func__))
        if kind is property:
            return property(*map(self._object, (value.fget, value.fset, value.fdel)))
        if kind is ModuleType and id(vars(value)) in self._globals:
            self._enter_members(value, BUILTINS)
        elif isinstance(value, type) and _is_copied(value):
            for base in value.__bases__:
                self._object(base)
            self._enter_members(value)
        elif _is_copied(kind) and hasattr(value, "__dict__"):
            self._object(kind)
            self._enter_members(value)
        else:
            return stand_in(value)
        return value

    def _enter_members(self, owner: Any, defaults: dict[str, Any] | None = None) -> None:
        assign: Any = type.__setattr__ if isinstance(owner, type) else object.__setattr__
        members = {
            name: self._entered(member)
            for name, member in [*vars(owner).items()]
            if type(member) is FunctionType or not (name.endswith("__") or name == "_abc_impl")
        }
        for name, member in ((defaults or {}) | members).items():
            assign(owner, name, member)
        if owner is not self.game:
            self._watched.append((owner, dict(vars(owner))))

    def _function(self, function: FunctionType) -> Any:
        outer = function.__code__
        self._codes += (codes := [*codes_in(outer)])
        for code in codes:
            for step in dis.get_instructions(code):
                reason = _STATEMENTS.get(step.opname)
                if step.opname == "STORE_DEREF" and step.argval in outer.co_freevars:
                    reason = "it changes a variable that outlives the call"
                if reason:
                    # A function that only `__init__` calls is in nobody's way.
                    return refusing(reason, _place(code, step))
        for cell in function.__closure__ or ():
            if id(cell) not in self._done and cell != CellType():
                self._done[id(cell)] = cell, cell
                cell.cell_contents = self._entered(cell.cell_contents)
        function.__defaults__ = self._entered(function.__defaults__)
        function.__kwdefaults__ = self._entered(function.__kwdefaults__)
        self._enter_members(function)
        return function


def changed(before: dict[str, Any], after: Any) -> list[str]:
    """Return the names that were assigned or deleted."""
    return [x for x in {**before, **after} if before.get(x, changed) is not after.get(x, changed)]


def _is_copied(cls: type) -> bool:
    """A copy's name leads to its original, or nowhere."""

    def is_private(base: type) -> bool:
        found: Any = sys.modules.get(base.__module__)
        for name in base.__qualname__.split("."):
            found = getattr(found, name, None)
        return found is not base and not is_native(base) and not vars(base).get("__slots__")

    return cls not in _BASES and all(base in _BASES or is_private(base) for base in cls.__mro__)


def _place(code: CodeType, step: dis.Instruction) -> str:
    return f"{code.co_filename}, line {step.line_number or code.co_firstlineno}"
