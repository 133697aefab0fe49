"""What a snapshot calls as it is loaded. Each thing is made empty first, since code has cycles."""

import abc
import builtins
import importlib.util
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from .origins import package_of

# A module or another object, the name of one of its attributes, and that attribute's value.
Binding = tuple[Any, str, Any]


def itself(value: Any) -> Any:
    return value


def library(name: str) -> ModuleType:
    return importlib.import_module(name)


def new_function(code: CodeType, module: ModuleType, closure: Any, importer: Any) -> FunctionType:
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
        (type.__setattr__ if isinstance(target, type) else setattr)(target, name, value)


def fill_cell(cell: CellType, contents: tuple[Any, ...]) -> None:
    if contents:
        cell.cell_contents = contents[0]


def new_class(metaclass: Any, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
    """The metaclass has done its work on the original, whose members will all be copied."""
    maker: Any = abc.ABCMeta if issubclass(metaclass, abc.ABCMeta) else type
    return maker.__new__(metaclass, name, bases, members)


def new_enum(metaclass: Any, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
    space = metaclass.__prepare__(name, bases)
    space.update(members)
    return metaclass(name, bases, space)


def fill_class(cls: Any, state: tuple[None, dict[str, Any], list[type]]) -> None:
    _, members, registered = state
    # A base's `__init_subclass__` has seen only the empty class.
    for name in [name for name in vars(cls) if name not in members and is_copied(cls, name)]:
        type.__delattr__(cls, name)
    bind(None, [(cls, *member) for member in members.items()])
    for subclass in registered:
        cls.register(subclass)


def fill_enum(cls: Any, state: tuple[dict[str, Any], dict[str, dict[str, Any]]]) -> None:
    bind(None, [(cls, *member) for member in state[0].items()])
    for name, attributes in state[1].items():
        vars(cls[name]).update(attributes)


def is_copied(cls: type, name: str) -> bool:
    """Return whether a member of a class is its own, and not one that Python makes for it."""
    return name not in _MADE_BY_PYTHON and type(vars(cls)[name]).__name__ not in _SLOTS


_SLOTS = ("member_descriptor", "getset_descriptor")
_MADE_BY_PYTHON = {
    *("__annotate_func__", "__annotations__", "__annotations_cache__", "__doc__", "__module__"),
    *("__firstlineno__", "__slotnames__", "__static_attributes__", "_abc_impl"),
}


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
