"""Expands a study into its cells, and checks all that can be checked before any work."""

import contextlib
import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ... import theory
from ...bandits import Bandit, Problem
from ...bandits.source import seeded_instance
from ...core.checks import fits_in_memory
from ...core.declarations import is_compiled
from ...core.rules import Rules
from ...entries.files import Files
from ...entries.problem import Find
from ...entries.references import where_raised
from ...entries.spelling import spelt
from ...seeding import run_seeds
from ...simulation.job import checkpoint_rounds
from ...simulation.metrics.requests import is_per_player, named, requests
from ...simulation.result import Counts
from ...simulation.version import simulator
from ...snapshots import text_digest
from ...snapshots.origins import unwrapped
from ..cells import Cell, Game
from ..errors import at
from ..names import as_json, titled
from ..storing import manifest
from .entries import Source, resolve
from .identity import SHARED_GENERATOR, Identity
from .schema import Entry, Study, place


class Variant(NamedTuple):
    """A learner or a problem at one point of its sweep.

    Attributes:
        swept: The values of its swept parameters.
        shown: The same, as JSON holds them.
        digest: A hash of all the code and data that it reaches.
        kept: The problem itself, if it cannot be built again.
    """

    source: Source
    swept: dict[str, Any]
    shown: dict[str, Any]
    digest: str
    has_users_code: bool
    kept: Any


class Plan:
    """A checked study.

    Attributes:
        manifest: What the results folder records.
        notices: What the user should be told before the work starts.
        variants: The problem and the learner of each of `manifest.cells`.
    """

    def __init__(self, study: Study, origin: str, folder: Path, find: Find) -> None:
        self.study = study
        self.notices: dict[str, None] = {}
        self._compiled: list[bool] = []
        self.variants: list[tuple[Variant, Variant]] = []
        self._files = Files(folder)
        self._built: tuple[Variant, Problem] | None = None
        self._check_learner = functools.lru_cache(maxsize=4096)(self._runs_compiled)

        problems = _sources(origin, "problems", study.problems, find)
        learners = _sources(origin, "learners", study.learners, find)
        self._learners = [variant for source in learners for variant in self._expand(source)]
        with at(place(origin, "checkpoints")):
            self.rounds = {t: checkpoint_rounds(study.checkpoints, t) for t in study.horizon}
        with at(place(origin, "record")):
            self._record = _metrics(study.record, find)
            self._recorders = self._identity("Every cell", self._record)
        with at(place(origin, "baseline")):
            baseline = _baseline(study.baseline, self._learners)
        resolved = study.model_dump(
            exclude={"problems", "learners", "settings", "bounds", "record"}
        )
        resolved |= {
            "record": list(self._record),
            "baseline": baseline,
            "problems": [source.resolved() for source in problems],
            "learners": [source.resolved() for source in learners],
        }
        self.manifest = manifest.Manifest(
            versions=manifest.versions(),
            study=resolved,
            simulator=simulator(),
            rounds={horizon: rounds.tolist() for horizon, rounds in self.rounds.items()},
            bounds={},
            cells=[],
            metrics={name: is_per_player(metric) for name, metric in self._record.items()},
            swept_parts=study.swept_parts,
        )
        for entry, source, shown in zip(
            study.problems, problems, resolved["problems"], strict=True
        ):
            shown["bounds"] = study.bounds if entry.bounds is None else entry.bounds
            for swept in source.variants():
                self._add_cells(source, swept, shown["bounds"])
        settings = dict.fromkeys(cell.setting for cell in self.manifest.cells)
        self.manifest.study["settings"] = list(settings)

    def game(self, index: int) -> Game:
        cell, (problem, learner) = self.manifest.cells[index], self.variants[index]
        return (
            self._problem(problem),
            learner.source.learner(learner.swept),
            cell.setting,
            cell.horizon,
            self.study.seed,
            self.study.checkpoints,
            self._record,
        )

    def has_users_code(self, index: int) -> bool:
        return self._recorders.has_users_code or any(x.has_users_code for x in self.variants[index])

    def is_compiled(self, index: int) -> bool:
        return self._compiled[index]

    def _variant(self, source: Source, swept: dict[str, Any], *value: Any) -> Variant:
        identity = self._identity(source.label, *value)
        # Without a snapshot, nothing could show that building it again gives the same.
        kept = value[0] if identity.unknown else None
        return Variant(
            source, swept, as_json(swept), identity.digest, identity.has_users_code, kept
        )

    def _identity(self, label: str, *value: Any) -> Identity:
        identity = Identity.of(*value)
        if identity.snapshot is None:
            self.notices[f"{label} is computed anew each time: {identity.unknown}."] = None
        elif holders := identity.snapshot.holders_of_generators:
            raise ValueError(f"{holders[0]} {SHARED_GENERATOR}")
        else:
            # A worker starts with empty caches, and this process must read the same files.
            for cache in identity.snapshot.caches:
                cache.cache_clear()
        return identity

    def _expand(self, learner: Source) -> Iterator[Variant]:
        for swept in learner.variants():
            with at(learner.place):
                parameters = tuple(sorted((learner.fixed | swept).items()))
                variant = self._variant(learner, swept, learner.target, parameters)
            yield variant

    def _add_cells(self, source: Source, swept: dict[str, Any], bounds: list[str]) -> None:
        """Add the cells of a problem at one point of its sweep."""
        study = self.study
        with building(source, swept):
            built = source.problem(swept, self._files)
            problem = self._variant(source, swept, built)
            bandit = seeded_instance(built, run_seeds(study.seed, range(1))[0].item())
            # This refuses a metric that the bandit does not have.
            requests(self._record, bandit.rules(None, 1))
            if not bandit.has_optimum and "own_best" in self._record.values():
                raise ValueError("own_best needs one fixed best joint arm, and a game has none")
            curves = {
                horizon: {name: _curve(name, built, bandit, rounds) for name in bounds}
                for horizon, rounds in self.rounds.items()
            }
        for given, horizon in itertools.product(
            study.each_setting or [bandit.usual_setting], curves
        ):
            with building(source, swept):
                rules = bandit.rules(given, horizon)
            setting, rounds = str(rules.setting), self.manifest.rounds[horizon]
            shared = text_digest(simulator(), study.seed, setting, rounds, self._recorders.digest)
            for number, learner in enumerate(self._learners):
                cell = Cell(
                    problem=source.label,
                    problem_sweep=problem.shown,
                    setting=setting,
                    horizon=horizon,
                    learner=learner.source.label,
                    learner_sweep=learner.shown,
                    arms=bandit.arms,
                    key=text_digest(shared, problem.digest, learner.digest),
                    problem_digest=problem.digest,
                    learner_digest=learner.digest,
                    by_player=bandit.by_player,
                )
                with at(f"{learner.source.place}, {cell.title}"):
                    self._compiled.append(self._check_learner(number, rules) and bandit.compiles)
                self.manifest.cells.append(cell)
                self.variants.append((problem, learner))
            with building(source, swept):
                # Twice its size, to leave room for working on it.
                size = 2 * study.runs * self.manifest.run_bytes(cell)
                fits_in_memory("one cell's result", size, "Use fewer runs or checkpoints.")
            if bounds:
                self.manifest.bounds[cell.scenario] = curves[horizon]

    def _runs_compiled(self, number: int, rules: Rules) -> bool:
        """Build a first player, which checks its arguments, unless that runs the user's code."""
        learner = self._learners[number]
        kind = unwrapped(learner.source.target)
        if not learner.has_users_code:
            kind = type(learner.source.learner(learner.swept)(rules, 0, 0))
        return isinstance(kind, type) and is_compiled(kind)

    def _problem(self, variant: Variant) -> Problem:
        """Build a problem again, which keeps a long sweep of large tables out of memory."""
        if variant.kept is not None:
            return variant.kept  # type: ignore[no-any-return]
        if self._built is None or self._built[0] is not variant:
            with building(variant.source, variant.swept):
                problem = variant.source.problem(variant.swept, self._files)
                if Identity.of(problem).digest != variant.digest:
                    raise ValueError(
                        "the problem differs each time it is built. For a fresh instance in "
                        "each run, name the function's first parameter `rng` and draw from that."
                    )
            self._built = variant, problem
        return self._built[1]


def _sources(origin: str, key: str, entries: Sequence[Entry], find: Find) -> list[Source]:
    sources, titles = [], set()
    for number, entry in enumerate(entries):
        with at(where := place(origin, key, number)):
            sources.append(source := resolve(entry, where, find))
            for title in (titled(source.label, swept) for swept in source.variants()):
                if title.casefold() in titles:
                    raise ValueError(f"the label {title!r} is taken: give each its own `label`")
                titles.add(title.casefold())
    return sources


def _metrics(record: list[Any] | dict[str, Any], find: Find) -> dict[str, Any]:
    def found(metric: Any) -> Any:
        return find(metric) if isinstance(metric, str) and ":" in metric else metric

    if isinstance(record, dict):
        return named({name: found(metric) for name, metric in record.items()})
    return named(map(found, record))


def _baseline(given: str | None, learners: list[Variant]) -> str:
    titles = [titled(learner.source.label, learner.shown) for learner in learners]
    return titles[0] if given is None else spelt("learner label", given, titles)


def _curve(bound: str, problem: Problem, first: Bandit, rounds: Counts) -> manifest.Curve:
    """A simulated line is left empty, since the results folder may hold it already."""
    if bound in theory.SIMULATED:
        theory.with_channels(first)
        return []
    return manifest.as_curve(getattr(theory, bound)(problem, rounds))


@contextlib.contextmanager
def building(problem: Source, swept: dict[str, Any]) -> Iterator[None]:
    """Report any failure as a fault of this problem in the study."""
    with at(f"{problem.place}, {titled(problem.label, swept)}"):
        try:
            yield
        except TypeError, ValueError:
            raise
        except Exception as error:
            raise ValueError(where_raised(error)) from None
