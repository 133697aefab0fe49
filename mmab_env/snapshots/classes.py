"""Recipes for classes by value."""

import abc
import enum
from typing import Any

from . import rebuilding
from .objects import Recipe, Written

_IMMUTABLE_TYPE = 1 << 8
# Pydantic derives these members of a model from its fields, and puts addresses in them.
DERIVED = (
    "__pydantic_core_schema__",
    "__pydantic_serializer__",
    "__pydantic_validator__",
    "__signature__",
)
_PYDANTICS_CACHES = ("__pydantic_parent_namespace__", "__pydantic_setattr_handlers__")
# An instance that the other members lead to is loaded, and perhaps hashed, before they are set.
_NEEDED_BY_INSTANCES = ("__dataclass_fields__", "__eq__", "__hash__", "__new__", "__setstate__")


def is_native(cls: type) -> bool:
    """Return whether a class is written in C, so that it can be neither copied nor patched."""
    return bool(cls.__flags__ & _IMMUTABLE_TYPE)


def members_of(cls: type) -> dict[str, Any]:
    """Return the members that count towards a class's digest."""
    return {
        name: {} if name in _PYDANTICS_CACHES else vars(cls)[name]
        for name in sorted(vars(cls))
        if rebuilding.is_copied(cls, name) and name not in DERIVED
    }


def class_recipe(cls: Any, members: dict[str, Any]) -> Recipe:
    start = {"__module__": cls.__module__, "__qualname__": cls.__qualname__}
    if isinstance(cls, enum.EnumType):
        return _enum_recipe(cls, start, members)
    start |= {name: members[name] for name in ("__slots__", "__orig_bases__") if name in members}
    first = [(cls, name, members[name]) for name in _NEEDED_BY_INSTANCES if name in members]
    state = Written(rebuilding.bind, None, first), members, _registered_with(cls)
    shell = type(cls), cls.__name__, cls.__bases__, start
    return rebuilding.new_class, shell, state, None, None, rebuilding.fill_class


def _registered_with(cls: type) -> list[type]:
    """Return the virtual subclasses of an abstract class."""
    references = abc._get_dump(cls)[0] if isinstance(cls, abc.ABCMeta) else ()  # type: ignore[attr-defined]
    return sorted(filter(None, (reference() for reference in references)), key=repr)


def _enum_recipe(cls: Any, start: dict[str, Any], members: dict[str, Any]) -> Recipe:
    """The metaclass makes the members again from their values, and with them its own tables."""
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
    return rebuilding.new_enum, shell, (own, attributes), None, None, rebuilding.fill_enum


def _is_sunder(name: str) -> bool:
    return name[0] == name[-1] == "_" and name[1:2] != "_"
