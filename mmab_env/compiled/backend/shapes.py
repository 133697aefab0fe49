"""What compiled code does with the attributes of one class, as typing finds it out."""

import functools
import inspect
from dataclasses import dataclass, field
from typing import Any

from ...core.declarations import derived, has_checks
from ...core.rules import Rules
from .. import kinds
from ..description import Description
from ..kinds import Kind, Layout, Slot
from .failures import refusal
from .types import FixedList, kind_of, type_of


@dataclass
class Findings:
    """What earlier attempts learned of a shape's attributes."""

    kinds: dict[str, Kind]
    assigned: set[str] = field(default_factory=set)


class Shape:
    """One shape in one attempt. Anything new that it learns makes `program` start again."""

    def __init__(
        self, program: Any, family: list[Shape], description: Description, found: Findings
    ) -> None:
        self.program, self.family, self.description, self.found = (
            program,
            family,
            description,
            found,
        )
        self.number = len(family)
        self.example = description.examples[self.number]
        self.cls = type(self.example)
        self.name = f"{program.name}.{len(program.families)}.{self.number}"
        # The kinds that this attempt works with, whatever it learns meanwhile.
        self.kinds = dict(found.kinds)
        self.used: set[str] = set()

    def read(self, name: str, member: Any) -> Kind | None:
        """Return the kind of an attribute, or None if the name is not one."""
        # An object that has not read it yet has it all the same.
        if isinstance(member, derived) and isinstance(self.kinds.get(name), kinds.Late):
            del self.kinds[name]
        if name not in self.kinds:
            if isinstance(member, derived):
                self.kinds[name] = self.description.kind_of(getattr(self.example, name))
            elif self.cls is Rules and not callable(getattr(self.example, name, len)):
                self.kinds[name] = self.description.kind_in_rules(self.example, name)
        if name in self.kinds:
            self.used.add(name)
        return self.kinds.get(name)

    def assign(self, name: str, value: Any) -> None:
        if inspect.isfunction(self.cls.__setattr__):
            raise refusal(f"the attributes of {self.cls.__name__} cannot be assigned")
        self.read(name, getattr(self.cls, name, None))
        self.widen(name, kind_of(value, self))
        if name not in self.found.assigned:
            self.found.assigned.add(name)
            # Branches that depend on its being None were dropped.
            self.program.outdated |= self.kinds.get(name) == kinds.NONE

    def assign_item(self, items: FixedList, value: Any) -> None:
        if items.kind.readonly or items.kind.inline:
            raise refusal(f"compiled code cannot change {items.attribute}, which is shared")
        kind = kind_of(value, self)
        if kinds.merged(items.kind.item, kind) != items.kind.item:
            if items.depth < 0:
                raise refusal(f"a list in {items.attribute} is given another kind of item")
            for _ in range(items.depth + 1):
                kind = kinds.wrapped(kinds.Fixed, kind)
            self.widen(items.attribute, kind)

    def widen(self, name: str, kind: Kind) -> None:
        known = self.found.kinds.get(name) or self.kinds.get(name)
        wider = kinds.merged(known, kind) if known else kinds.wrapped(kinds.Late, kind)
        type_of(wider, self, name)
        if wider != self.kinds.get(name):
            self.found.kinds[name] = wider
            self.program.outdated = True

    def let_lists_grow(self) -> None:
        """Give the lists that checked code uses all their methods, at some cost in speed."""
        for name in self.used if has_checks(self.cls) else ():
            if (kind := _growing(self.kinds[name])) != self.kinds[name]:
                self.widen(name, kind)

    @functools.cached_property
    def layout(self) -> Layout:
        slots, start = {}, 0
        for name, kind in sorted(self.kinds.items(), key=lambda x: type(x[1]) is not kinds.Number):
            if name in self.used:
                slots[name] = Slot(kind, start, name in self.found.assigned)
                start += kind.words
        return Layout(slots, max(start, 1))


def _growing(kind: Kind) -> Kind:
    if isinstance(kind, kinds.Fixed) and not (kind.readonly or kind.inline):
        is_flat = isinstance(kind.item, kinds.Number)
        return kinds.Growing(kind.item) if is_flat else kinds.Fixed(_growing(kind.item))
    return kind
