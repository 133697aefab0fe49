"""Several instances of a problem, as the models and the simulator read them."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..core.checks import Floats
from .law import Law


class Stack(Sequence[Any]):
    """A sequence of bandits with the same arms, which also gives their numbers as arrays.

    This class gathers the arrays from the bandits. Those in `array_stacks.py` start from the
    arrays, and build a bandit only when it is asked for. Arrays have a row for each instance.
    """

    def __init__(self, bandits: Sequence[Any]) -> None:
        self._bandits = bandits

    @staticmethod
    def of(bandits: Sequence[Any]) -> Stack:
        """Return these bandits as a stack, which they may be already."""
        return bandits if isinstance(bandits, Stack) else Stack(bandits)

    def __len__(self) -> int:
        return len(self._bandits)

    def __getitem__(self, row: Any) -> Any:
        return self._bandits[row]

    @functools.cached_property
    def bandits(self) -> tuple[Any, ...]:
        """All the instances, built."""
        return tuple(self)

    def by_form(self) -> list[tuple[Sequence[int], Stack]]:
        """Return the rows of each set of instances that can share a model, and their stack."""
        rows: dict[object, list[int]] = {}
        for row, bandit in enumerate(self):
            rows.setdefault(bandit.form, []).append(row)
        return [(alike, Stack([self[row] for row in alike])) for alike in rows.values()]

    def laws(self, tables: Sequence[int] = (0,)) -> list[Law]:
        """Return laws that, end to end, are those of these `tables` of each instance in turn."""
        return [bandit.tables[table].law for bandit in self._bandits for table in tables]

    def means(self) -> Floats:
        """Return the means of each instance's tables, end to end."""
        return self._rows([table.means for bandit in self._bandits for table in bandit.tables])

    def numbers(self) -> Iterable[Floats]:
        """Return, for each instance, the numbers that tell it from others."""
        return self.means() if self[0].has_optimum else [one.numbers() for one in self]

    def gaps(self) -> Floats:
        """Return the gaps of instances that are tables."""
        return self._rows([bandit.gaps for bandit in self._bandits])

    def best_local_means(self) -> Floats:
        """Return each group's mean under the best joint arm, for factored instances."""
        return np.array([bandit.local_means(bandit.best_arm) for bandit in self._bandits])

    def best_means(self) -> Floats:
        """Return the team's best mean, for collision instances."""
        return np.array([bandit.best_mean for bandit in self._bandits])

    def _rows(self, arrays: list[Floats]) -> Floats:
        # One large table is not copied.
        whole = arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=None)
        return np.ascontiguousarray(whole).reshape(len(self._bandits), -1)
