"""Many small objects of one class, such as one for each joint arm."""

from collections.abc import Iterator
from typing import Any


class Many[Item](dict[int, Item]):
    """Reads like `[cls() for _ in range(count)]`, but makes each object when it is first used.

    The objects' attributes must be numbers. Compiled code keeps them side by side in one array.
    """

    def __init__(self, cls: type[Item], count: int) -> None:
        self.blank, self.count = cls(), count

    def __missing__(self, place: int) -> Item:
        if not -self.count <= place < self.count:
            raise IndexError(f"there is no number {place} among {self.count}")
        if place < 0:
            return self[place + self.count]
        self[place] = item = type(self.blank)()
        return item

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Item]:  # type: ignore[override]
        return map(self.__getitem__, range(self.count))


def same_attributes(one: Any, other: Any) -> bool:
    """Return whether two objects of one class hold the same numbers."""
    return bool(vars(one) == vars(other))
