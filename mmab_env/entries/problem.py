"""Builds the problem that an entry describes, with the files and the bandits inside it."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from .. import problems
from ..bandits import Bandit, Problem
from ..bandits.source import as_bandit, draw_instance
from ..core.game import Game
from .annotations import Role, roles_of
from .catalogue import built_in_problems
from .files import Files
from .forms import sorted_keys
from .parameters import REQUIRED, Parameters, parameters_of
from .references import imported
from .spelling import respelt, spelt

ProblemLike = Problem | Game | Callable[[np.random.Generator], Game] | str | Mapping[str, Any]
# It returns the object that a `module:name` names.
Find = Callable[[str], Any]

# A study's `label` and `bounds` are let through, so that its entries can be copied as they stand.
_KEYS = ("name", "label", "parameters", "sweep", "bounds")


def as_problem(given: ProblemLike) -> Problem:
    """Return the bandit, or the function `rng -> bandit`, that a name or a mapping describes.

    The environments and `simulate` call this themselves. You need it to look at the bandit, or to
    put it inside a `Collision` or a `Factored` one.

    Args:
        given: A name such as "climbing", a name with parameters such as "penalty(k=10)", or a
            mapping in the form of a study's problem, such as `{"name": "penalty", "k": 10}`. Files
            are relative to the working folder. A bandit or a function is returned as it is, and a
            `Game` as the bandit that plays it.
    """
    if isinstance(given, str | Mapping):
        return _built(given, Files(Path()), imported)
    name = getattr(given, "__name__", None)
    if name in problems.__all__ and given is getattr(problems, name):
        raise TypeError(f"{name} makes a problem, so call it: mm.problems.{name}()")
    if isinstance(given, type) and issubclass(given, Game):
        raise TypeError(f"{name} is a class of games, so build one: {name}(...)")
    return as_bandit(given) if isinstance(given, Game) else cast(Problem, given)


class Recipe(NamedTuple):
    """What an entry's `name` stands for. With `takes_rng`, it draws an instance for each run."""

    target: Any
    parameters: Parameters
    takes_rng: bool
    find: Find

    def build(self, given: Mapping[str, Any], files: Files) -> Problem:
        """Call the target. Its annotations say which arguments are tables, logs or bandits."""
        if isinstance(self.target, Bandit):
            return self.target
        roles = roles_of(self.target)
        arguments: dict[str, Any] = {}
        nested: dict[str, Any] = {}
        for name, value in given.items():
            role = roles.get(name)
            if role is Role.BANDIT:
                with _inside(name):
                    nested[name] = _built(value, files, self.find)
            elif role is Role.GROUPS:
                nested[name] = list(_groups(name, value, files, self.find))
            else:
                arguments[name] = _with_files(role, value, files)
        if _is_fresh(list(nested.values())):
            return functools.partial(_instance, self.target, self.takes_rng, arguments, nested)
        if self.takes_rng:
            return functools.partial(self.target, **arguments, **nested)
        problem: Problem | Game = self.target(**arguments, **nested)
        return as_bandit(problem) if isinstance(problem, Game) else problem


def named(kind: str, name: Any, known: Mapping[str, Any], find: Find) -> tuple[Any, Any]:
    """Return an entry's name in its proper spelling, and the learner or the problem itself."""
    target = name
    if isinstance(name, str) and ":" in name:
        target = find(name)
    elif isinstance(name, str):
        try:
            name = spelt(kind, name, known)
        except ValueError as error:
            raise ValueError(f"{error}. A {kind} of your own is written as module:name.") from None
        target = known[name]
    if isinstance(target, Game) and kind == "problem":
        target = as_bandit(target)
    if not (callable(target) or (isinstance(target, Bandit) and kind == "problem")):
        raise ValueError(f"{name!s:.60} is not a {kind}: it is of type {type(target).__name__}")
    return name, target


def recipe(name: Any, has_parameters: bool, find: Find) -> tuple[Any, Recipe]:
    """Return a problem's name in its proper spelling, and how to build it."""
    known = built_in_problems()
    name, target = named("problem", name, known, find)
    if isinstance(target, Bandit):
        return name, Recipe(target, Parameters({}), False, find)
    # Tell a function `rng -> bandit` from one that builds a problem from its parameters.
    first, default = next(iter(parameters_of(target).defaults.items()), ("", None))
    is_game = isinstance(target, type) and issubclass(target, Game)
    builds = is_game or isinstance(name, str) or has_parameters or target in known.values()
    takes_rng = first == "rng" or (default is REQUIRED and not builds)
    return name, Recipe(target, parameters_of(target, skip=int(takes_rng)), takes_rng, find)


def _built(entry: Any, files: Files, find: Find) -> Problem:
    keys = sorted_keys(_plain(entry), _KEYS)
    if keys.get("sweep"):
        raise ValueError("only a study's own [[problems]] can have a sweep")
    given = keys.get("parameters", {})
    name, found = recipe(keys["name"], bool(given), find)
    given = found.parameters.respelt(given)
    found.parameters.require(getattr(name, "__name__", name), given)
    return found.build(given, files)


def _plain(value: Any) -> Any:
    """Configuration libraries have lists of their own."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes | list | tuple | range):
        return [_plain(item) for item in value]
    return value


def _with_files(role: Role | None, value: Any, files: Files) -> Any:
    """Any file but a table or a log is the problem's own to open."""
    is_name = isinstance(value, str | os.PathLike)
    if role is Role.TABLE and (is_name or isinstance(value, Mapping)):
        return files.table(value)
    if is_name and role is Role.LOG:
        return files.path(value)
    return files.table(value) if is_name and str(value).lower().endswith(".npy") else value


def _groups(name: str, groups: Any, files: Files, find: Find) -> Iterator[tuple[Any, Problem]]:
    form = "{ players = [0, 1], bandit = { name = ... } }"
    if not isinstance(groups, list | tuple):
        raise ValueError(f"{name} must be a list of {form}")
    for number, group in enumerate(groups):
        with _inside(f"group {number}"):
            if isinstance(group, Mapping) and "name" not in group:
                keys = respelt("key", group, ("players", "bandit"))
                group = [keys[key] for key in ("players", "bandit") if key in keys]
            if not isinstance(group, list | tuple) or len(group) != 2:
                raise ValueError(f"a group needs its players and their bandit, as in {form}")
            yield group[0], _built(group[1], files, find)


@contextlib.contextmanager
def _inside(place: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"{place}: {error}") from None


def _is_fresh(part: Any) -> bool:
    """Return whether any problem in these lists draws a new instance for each run."""
    return any(map(_is_fresh, part)) if isinstance(part, list | tuple) else callable(part)


def _instance(
    target: Callable[..., Problem],
    takes_rng: bool,
    arguments: Mapping[str, Any],
    nested: Mapping[str, Any],
    rng: np.random.Generator,
) -> Bandit:
    """Build a bandit around fresh instances of the problems inside it."""
    drawn = {
        name: [(players, draw_instance(local, rng)) for players, local in part]
        if isinstance(part, list)
        else draw_instance(part, rng)
        for name, part in nested.items()
    }
    first = [rng] if takes_rng else []
    return draw_instance(target(*first, **arguments, **drawn), rng)
