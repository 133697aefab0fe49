"""What a snapshot calls as it is loaded. Each thing is made empty first, since code has cycles."""

import abc
import builtins
import contextlib
import importlib.util
import uuid
import weakref
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from .origins import package_of

# A module or another object, the name of one of its attributes, and that attribute's value.
Binding = tuple[Any, str, Any]
# The classes that plain pickles hold by value. In this process they are loaded as themselves.
_TOKENS: weakref.WeakKeyDictionary[type, str] = weakref.WeakKeyDictionary()
# That is not done for a class that is itself a copy, since it may hold one player's memory.
COPIES: weakref.WeakSet[type] = weakref.WeakSet()


def itself(value: Any) -> Any:
    return value


def library(name: str) -> ModuleType:
    return importlib.import_module(name)


def new_function(code: CodeType, module: ModuleType, closure: Any, importer: Any) -> FunctionType:
    # Code in C looks for this name whenever it imports something.
    vars(module).setdefault("__builtins__", builtins)
    if importer is not None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": importer}
    return FunctionType(code, vars(module), closure=closure)


def fill_function(function: FunctionType, state: tuple[list[Binding], dict[str, Any]]) -> None:
    bindings, attributes = state
    bind(function, bindings)
    for name, value in attributes.items():
        setattr(function, name, value)


def bind(_: object, bindings: list[Binding]) -> None:
    """Set the attributes. Pickle first passes the object whose state they are."""
    for target, name, value in bindings:
        if not isinstance(target, type):
            setattr(target, name, value)
        elif target not in _TOKENS:
            type.__setattr__(target, name, value)


def fill_cell(cell: CellType, contents: tuple[Any, ...]) -> None:
    if contents:
        cell.cell_contents = contents[0]


def token_of(cls: type) -> str:
    return _TOKENS.setdefault(cls, uuid.uuid4().hex)


def original_or_new(token: str, make: Any, arguments: tuple[Any, ...]) -> Any:
    found = [cls for cls, its in _TOKENS.items() if its == token]
    return found[0] if found else make(*arguments)


def new_class(metaclass: Any, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
    """The metaclass and `__init_subclass__` have done their work, and would see an empty class."""
    catcher = _Catcher()
    with contextlib.suppress(_Catcher):
        type.__new__(metaclass, name, bases, members | {"_catcher": catcher})
    type.__delattr__(catcher.cls, "_catcher")
    if issubclass(metaclass, abc.ABCMeta):
        abc._abc_init(catcher.cls)  # type: ignore[attr-defined]
    COPIES.add(catcher.cls)
    return catcher.cls


class _Catcher(Exception):
    """Takes a class at the last step before Python would call `__init_subclass__`."""

    def __set_name__(self, cls: type, name: str) -> None:
        self.cls = cls
        raise _Catcher


def new_enum(metaclass: Any, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
    space = metaclass.__prepare__(name, bases)
    space.update(members)
    return metaclass(name, bases, space)


def fill_class(cls: Any, state: tuple[None, dict[str, Any], list[type], Any]) -> None:
    _, members, registered, register_with_jax = state
    bind(None, [(cls, *member) for member in members.items()])
    for subclass in registered:
        cls.register(subclass)
    if register_with_jax and cls not in _TOKENS:
        register_with_jax(cls)


def fill_enum(cls: Any, state: tuple[dict[str, Any], dict[str, dict[str, Any]]]) -> None:
    bind(None, [(cls, *member) for member in state[0].items()])
    for name, attributes in () if cls in _TOKENS else state[1].items():
        vars(cls[name]).update(attributes)


class Importer:
    """The `__import__` of copied code, which gives it the copies of the user's modules.

    Those are its attributes, under their full names.
    """

    def __call__(
        self, name: str, space: Any = None, local: Any = None, members: Any = (), level: int = 0
    ) -> Any:
        whole = absolute_name(name, level, space)
        if whole not in vars(self):
            return __import__(name, space, local, members, level)
        return vars(self)[whole if members else package_of(whole)]


def absolute_name(name: str, level: int, space: dict[str, Any]) -> str:
    return importlib.util.resolve_name("." * level + name, space["__package__"]) if level else name
