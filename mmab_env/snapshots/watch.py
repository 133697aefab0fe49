"""Tells quickly whether any of the things that a survey met has been replaced since."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any


class Watch:
    """Remembers where things were found, and compares them by identity.

    Attributes:
        sees_all: False once something was met that could change unnoticed.
    """

    def __init__(self) -> None:
        self.sees_all = True
        self._entries: list[tuple[Mapping[str, Any], str, Any]] = []
        self._looks: list[tuple[Callable[[], Iterable[Any]], tuple[Any, ...]]] = []

    def entries(self, namespace: Mapping[str, Any], names: Any) -> tuple[tuple[str, Any], ...]:
        """Return those of `names` that the namespace has, with their values, and watch them."""
        found = tuple((name, namespace[name]) for name in names if name in namespace)
        self._entries += [(namespace, name, value) for name, value in found]
        return found

    def items(self, look: Callable[[], Iterable[Any]]) -> None:
        """Watch all that `look()` gives."""
        self._looks.append((look, tuple(look())))

    def attributes(self, value: Any) -> None:
        self.items(lambda: (type(value), *vars(value), *vars(value).values()))

    def found_under(self, names: set[str]) -> list[tuple[Mapping[str, Any], str, Any]]:
        """Return the namespace, the name and the value of each entry with one of these names."""
        return [entry for entry in self._entries if entry[1] in names]

    def is_unchanged(self) -> bool:
        return (
            self.sees_all
            and all(space.get(name) is value for space, name, value in self._entries)
            and all(
                len(now := tuple(look())) == len(then)
                and all(map(operator.is_, now, then, strict=True))
                for look, then in self._looks
            )
        )
