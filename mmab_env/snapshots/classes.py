"""Recipes for classes by value."""

import abc
import dataclasses
import enum
import functools
import sys
from typing import Any

from . import rebuilding
from .objects import Recipe, Written

_IMMUTABLE_TYPE = 1 << 8
_SLOTS = ("member_descriptor", "getset_descriptor")
_MADE_BY_PYTHON = {
    *("__annotate_func__", "__annotations__", "__annotations_cache__", "__doc__", "__module__"),
    *("__firstlineno__", "__slotnames__", "__static_attributes__", "_abc_impl"),
}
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
        if name not in _MADE_BY_PYTHON and name not in DERIVED
        if type(vars(cls)[name]).__name__ not in _SLOTS
    }


def class_recipe(cls: Any, members: dict[str, Any]) -> Recipe:
    start = {"__module__": cls.__module__, "__qualname__": cls.__qualname__}
    if isinstance(cls, enum.EnumType):
        return _enum_recipe(cls, start, members)
    start |= {name: members[name] for name in ("__slots__", "__orig_bases__") if name in members}
    first = [(cls, name, members[name]) for name in _NEEDED_BY_INSTANCES if name in members]
    state = Written(rebuilding.bind, None, first), members, _registered_with(cls), _as_pytree(cls)
    shell = type(cls), cls.__name__, cls.__bases__, start
    return rebuilding.new_class, shell, state, None, None, rebuilding.fill_class


def _registered_with(cls: type) -> list[type]:
    """Return the virtual subclasses of an abstract class."""
    references = abc._get_dump(cls)[0] if isinstance(cls, abc.ABCMeta) else ()  # type: ignore[attr-defined]
    return sorted(filter(None, (reference() for reference in references)), key=repr)


def _as_pytree(cls: Any) -> Any:
    """If JAX knows the class, return a function that makes a copy of it known in the same way."""
    trees = sys.modules.get("jax.tree_util")
    if trees is None or issubclass(cls, tuple) or not trees.is_tree_node(cls):
        return None
    if hasattr(cls, "tree_flatten"):
        return trees.register_pytree_node_class
    if not hasattr(cls, "__dataclass_fields__"):
        return _as_its_base_does
    # JAX tells which fields are data only by flattening an instance.
    probe, names = object.__new__(cls), [x.name for x in dataclasses.fields(cls) if x.init]
    for name in names:
        object.__setattr__(probe, name, name)
    data = trees.tree_leaves(probe)
    rest = [name for name in names if name not in data]
    return functools.partial(trees.register_dataclass, data_fields=data, meta_fields=rest)


def _as_its_base_does(cls: Any) -> None:
    super(cls, cls).__init_subclass__()
    if not sys.modules["jax.tree_util"].is_tree_node(cls):
        raise TypeError(f"JAX would not take a copy of {cls.__qualname__} for a pytree")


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
