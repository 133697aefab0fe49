"""Turns a study's entry into the object that it names and the arguments of each variant."""

import functools
import inspect
import itertools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...bandits import Bandit, Problem
from ..names import as_json, as_text, respelt, spelt, titled
from . import catalogue
from .schema import Entry, Study

# A longer value is left out of a default label.
_SHORT_VALUE = 24
_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": None}
# It takes a space, since a spreadsheet's faulty cell, such as #N/A, is no comment.
_COMMENT = re.compile(r"(^|\s)#(\s.*|$)")


@dataclass(frozen=True)
class Source:
    """A learner or a problem, whose parameter names are checked.

    Attributes:
        place: Where the study names it.
        takes_rng: Whether `target` is a problem that draws an instance for each run.
    """

    place: str
    name: str
    label: str
    target: Any
    defaults: dict[str, Any]
    fixed: dict[str, Any]
    sweep: dict[str, list[Any]]
    takes_rng: bool

    def variants(self) -> Iterator[dict[str, Any]]:
        for values in itertools.product(*self.sweep.values()):
            yield dict(zip(self.sweep, values, strict=True))

    def resolved(self) -> dict[str, Any]:
        """Return the entry with every default filled in."""
        given = self.defaults | self.fixed
        parameters = {name: value for name, value in given.items() if name not in self.sweep}
        entry = {"name": self.name, "label": self.label, "parameters": parameters}
        return dict(as_json(entry | {"sweep": self.sweep}))

    def learner(self, swept: Mapping[str, Any]) -> Any:
        return functools.partial(self.target, **self.fixed, **swept)

    def problem(self, swept: Mapping[str, Any], load: Callable[[str], Any]) -> Problem:
        arguments = {
            name: load(os.fspath(value)) if self._names_table(name, value) else value
            for name, value in {**self.fixed, **swept}.items()
        }
        if self.takes_rng:
            return functools.partial(self.target, **arguments)
        problem: Problem = self.target(**arguments) if callable(self.target) else self.target
        return problem

    def _names_table(self, parameter: str, value: Any) -> bool:
        """Any other file is the problem's own to open."""
        if not isinstance(value, str | Path):
            return False
        declared = inspect.signature(self.target).parameters.get(parameter)
        is_table = declared is not None and declared.annotation in (ArrayLike, "ArrayLike")
        return is_table or str(value).lower().endswith(".npy")


def resolve(entry: Entry, place: str, find: Callable[[str], Any]) -> Source:
    is_learner = entry.kind == "learner"
    name, target = _target(entry, find)
    takes_rng = False
    if is_learner:
        parameters = catalogue.learner_parameters(target)
    elif isinstance(target, Bandit):
        parameters = catalogue.Parameters({})
    else:
        takes_rng = _takes_rng(entry, target)
        parameters = catalogue.parameters_of(target, skip=int(takes_rng))
    fixed = _respelt_parameters(entry.parameters, parameters, type(entry).model_fields)
    sweep = _respelt_parameters(entry.sweep, parameters, ())
    if twice := fixed.keys() & sweep.keys():
        raise ValueError(f"the parameter {twice.pop()!r} is both set and swept")
    for parameter, default in parameters.defaults.items():
        if default is catalogue.REQUIRED and parameter not in fixed | sweep:
            raise ValueError(f"{name} needs the parameter {parameter!r}")
    short = {key: value for key, value in fixed.items() if _is_short(value)}
    label = entry.label or titled(name.rpartition(":")[2], short)
    return Source(place, name, label, target, parameters.defaults, fixed, sweep, takes_rng)


def table_loader(folder: Path) -> Callable[[str], Any]:
    @functools.lru_cache(maxsize=4)
    def load(name: str) -> Any:
        try:
            return _read_table(folder / Path(name).expanduser())
        except (OSError, ValueError, EOFError) as error:
            raise ValueError(f"cannot read the table {name}: {error}") from None

    return load


def _read_table(path: Path) -> Any:
    ending = path.suffix.lower()
    if ending == ".npy":
        with path.open("rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    if ending not in _DELIMITERS:
        raise ValueError("give its numbers, or the name of a .npy, .csv, .tsv or .txt file")
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    rows = [row for line in lines if (row := _COMMENT.sub("", line).rstrip(",;\t "))]
    if not rows:
        raise ValueError("it holds no numbers")
    delimiter = _DELIMITERS[ending]
    if delimiter == ",":
        delimiter = next((mark for mark in ";,\t" if mark in rows[0].strip()), ",")
    return np.loadtxt(rows, delimiter=delimiter, comments=None, quotechar='"', ndmin=1)


def _target(entry: Entry, find: Callable[[str], Any]) -> tuple[str, Any]:
    is_learner = entry.kind == "learner"
    name, target = as_text(entry.name), entry.name
    if isinstance(target, str) and ":" in name:
        target = find(name)
    elif isinstance(target, str):
        known = catalogue.built_in_learners() if is_learner else catalogue.built_in_problems()
        name = spelt(entry.kind, name, known)
        target = known[name]
    if not (callable(target) or (isinstance(target, Bandit) and not is_learner)):
        raise ValueError(f"{name} is not a {entry.kind}: it is of type {type(target).__name__}")
    return name, target


def _takes_rng(entry: Entry, target: Callable[..., Any]) -> bool:
    """Tell a function `rng -> bandit` from one that builds a problem from its parameters."""
    first, default = next(iter(catalogue.parameters_of(target).defaults.items()), ("", None))
    builds = isinstance(entry.name, str) or entry.parameters or entry.sweep
    is_listed = target in catalogue.built_in_problems().values()
    return first == "rng" or (default is catalogue.REQUIRED and not (builds or is_listed))


def _respelt_parameters(
    given: Mapping[str, Any], parameters: catalogue.Parameters, other_keys: Any
) -> dict[str, Any]:
    known = {name.casefold() for name in parameters.defaults}
    unknown = [key for key in given if key.casefold() not in known]
    for key in unknown:
        if key.casefold() in Study.model_fields:
            raise ValueError(
                f"{key!r} is a key of the whole study: put it above the first [[table]]"
            )
        if not parameters.open_ended:
            kind = "key" if other_keys else "parameter"
            spelt(kind, key, [*parameters.defaults, *other_keys])
    return respelt("parameter", given, [*parameters.defaults, *unknown])


def _is_short(value: Any) -> bool:
    small = not isinstance(value, np.ndarray) or value.size < _SHORT_VALUE
    return small and len(as_text(value)) <= _SHORT_VALUE
