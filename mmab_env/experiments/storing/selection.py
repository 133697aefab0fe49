"""Some or all of a study's cells, with their runs and statistics."""

import contextlib
import copy
import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from ...analysis.metrics import Metric
from ...analysis.statistics import CONFIDENCE, QUANTILE, Summary, summarise_finals
from ...analysis.tables import Table, summary_table
from ...core.setting import Setting
from ...entries.spelling import respelt, spelt
from ...simulation import Result
from ..cells import Cell
from ..errors import StudyError
from ..names import as_json, as_text
from ..settings import AMOUNTS, part_of, setting_in_words
from .manifest import Manifest
from .raw import RawStore

LABELS = ("problem", "setting", "horizon", "learner")
STATISTICS = (
    *("runs", "mean", "ci_low", "ci_high", "median", "upper_quantile"),
    *("baseline", "difference", "difference_ci_low", "difference_ci_high"),
)
# The tables' other columns. The second lot exist only with metrics, or with pulls by player.
_OF_RUNS = ("run", "round", "regret", "joint_arm", "pulls", "final_regret", "ends_optimal")
_OF_PLAYERS = ("metric", "player", "arm", "value")


class Selection:
    """The part of `Results` that only reads, which the tables and the report are made from."""

    def __init__(self, folder: Path, manifest: Manifest, store: RawStore) -> None:
        self.folder, self.study, self.versions = folder, manifest.study, manifest.versions
        self._manifest, self._store = manifest, store
        self._swept = _swept_columns(manifest)
        self.parameters, self.metrics = list(self._swept), list(manifest.metrics)
        self.learner_titles = list(dict.fromkeys(cell.learner_title for cell in manifest.cells))
        self.cells: list[Cell] = []
        self.unfinished: list[Cell] = []
        for cell in manifest.cells:
            (self.unfinished if store.missing(cell.key, manifest.runs) else self.cells).append(cell)

    def __repr__(self) -> str:
        unfinished = f", {len(self.unfinished):,} unfinished" if self.unfinished else ""
        return f"<Results: {len(self.cells):,} cells of {self._manifest.runs:,} runs{unfinished}>"

    def value(self, cell: Cell, name: str) -> Any:
        """Return a cell's `problem`, `setting`, `horizon` or `learner`, or a value that it sweeps.

        The value is None if the cell does not sweep the parameter of this `name`. Every cell has a
        value for a swept part of the setting.
        """
        if name in LABELS:
            return getattr(cell, name)
        owner, parameter = self._swept[name]
        if owner == "setting":
            return part_of(cell.setting, parameter)
        return _sweep_of(cell, owner).get(parameter)

    def result(self, cell: Cell) -> Result:
        """Return the runs of one of `cells`, exactly as `simulate` gives them."""
        if not isinstance(cell, Cell):
            raise TypeError(f"cell must be one of `cells`, not {cell!r:.80}. `get` takes labels.")
        if self._store.missing(cell.key, self._manifest.runs):
            raise StudyError(f"{cell.title} is unfinished. Run the study again to finish it.")
        return self._store.read(cell, self._manifest.runs, self._manifest.rounds[cell.horizon])

    def size(self, cell: Cell) -> int:
        """Return how many bytes of memory a cell's runs take."""
        return self._manifest.runs * self._manifest.run_bytes(cell)

    def select(self, /, **where: Any) -> Self:
        """Return the results of the cells that match.

        Learners that do not sweep a named parameter are kept, to compare the others with.

        Args:
            **where: The wanted `problem`, `setting`, `horizon` or `learner`, or value of a swept
                parameter, as in `learner="UCB", L=2`. Problems and learners go by their labels.
                A setting that has no delay stands for all its delays if those are swept, and the
                same holds for `misread`.

        Raises:
            ValueError: No cell has such a value. The message lists those that there are.
        """
        chosen = copy.copy(self)
        for name, wanted in respelt("column", where, [*LABELS, *self.parameters]).items():
            values = [self.value(cell, name) for cell in (*chosen.cells, *chosen.unfinished)]
            if name == "setting":
                values += [x for setting in dict.fromkeys(values) for x in self._names_for(setting)]
            wanted = as_json(self._as_stored(name, wanted))
            if wanted not in values:
                by_text = {as_text(value): value for value in values if value is not None}
                wanted = by_text[spelt(name, as_text(wanted), by_text)]
            chosen.cells, chosen.unfinished = (
                [cell for cell in cells if self._matches(cell, name, wanted)]
                for cells in (chosen.cells, chosen.unfinished)
            )
        return chosen

    def get(self, /, **where: Any) -> Result:
        """Return the runs of the one cell that matches, such as `get(learner="UCB", L=2)`.

        Args:
            **where: The conditions, as for `select`.

        Raises:
            StudyError: Several cells match, or the cell is unfinished.
        """
        return self.result(self.select(**where).only_cell())

    def only_cell(self) -> Cell:
        """Return the one cell of these results, or raise `StudyError` if there are several."""
        cells = self.cells + self.unfinished
        _require_one("cells", [cell.title for cell in cells])
        return cells[0]

    def by_learner(self, /, **where: Any) -> dict[str, Result]:
        """Return each learner's runs by its title, as `mm.plots.regret` and the tables take them.

        Args:
            **where: The conditions, as for `select`. They must leave one scenario, which is one
                problem in one setting and at one horizon.
        """
        cells = self.select(**where).finished_cells()
        _require_one("scenarios", list(dict.fromkeys(cell.scenario for cell in cells)))
        return {cell.learner_title: self.result(cell) for cell in cells}

    def sweep(self, parameter: str, /, **where: Any) -> dict[str, dict[Any, Result]]:
        """Return each learner's runs at each value of a parameter, as `mm.plots.sweep` takes them.

        Args:
            parameter: One of `parameters`, or "horizon".
            **where: The conditions, as for `select`. Apart from `parameter`, they must leave one
                problem, one setting and one horizon.
        """
        parameter = spelt("parameter", parameter, ["horizon", *self.parameters])
        groups = self.select(**where).sweep_cells(parameter)
        _require_one("scenarios", list(groups))
        (series,) = groups.values()
        return {
            label: {value: self.result(cell) for value, cell in points.items()}
            for label, points in series.items()
        }

    def sweep_cells(self, parameter: str) -> dict[str, dict[str, dict[Any, Cell]]]:
        """Group the cells that sweep a parameter by scenario, learner and the parameter's value."""
        groups: dict[str, dict[str, dict[Any, Cell]]] = {}
        for cell in self.cells:
            if self._has(cell, parameter):
                value, rest = self.value(cell, parameter), self.without(cell, parameter)
                points = groups.setdefault(rest.scenario, {}).setdefault(rest.learner_title, {})
                points[value if isinstance(value, int | float) else as_text(value)] = cell
        return groups

    def without(self, cell: Cell, parameter: str) -> Cell:
        """Return a copy of a cell whose titles leave out a swept parameter, or the horizon."""
        if parameter == "horizon":
            return dataclasses.replace(cell, horizon=0)
        owner, name = self._swept[parameter]
        if owner == "setting":
            return dataclasses.replace(cell, setting=setting_in_words(cell.setting, without=name))
        rest: Any = {x: value for x, value in _sweep_of(cell, owner).items() if x != name}
        return dataclasses.replace(cell, **{f"{owner}_sweep": rest})

    def bounds(self, scenario: str) -> dict[str, list[float | None]]:
        """Return the study's `bounds` by name, for the scenario with this title."""
        return self._manifest.bounds.get(scenario, {})

    def finished_cells(self) -> list[Cell]:
        """Return `cells`, or raise `StudyError` if there are none."""
        if not self.cells:
            raise StudyError(f"no cell is finished in {self.folder}. Run the study again.")
        return self.cells

    def scenarios(self) -> Iterator[tuple[str, list[Cell]]]:
        """Yield the title and the cells of each scenario, whose cells differ only in learner."""
        for title, cells in itertools.groupby(self.cells, lambda cell: cell.scenario):
            yield title, list(cells)

    def summaries(
        self,
        baseline: str | None = None,
        confidence: float = CONFIDENCE,
        quantile: float = QUANTILE,
        metric: str | Metric = "regret",
    ) -> Iterator[tuple[str, dict[str, Summary]]]:
        """Yield each scenario's title, and a `Summary` for each of its learners.

        The arguments are those of `tables`.
        """
        metric, titles = Metric.of(metric), dict.fromkeys(cell.learner_title for cell in self.cells)
        baseline = spelt("baseline", baseline, titles) if baseline else self.study["baseline"]
        for title, cells in self.scenarios():
            # Copied, since the whole curves of a long sweep may not fit in memory.
            finals = {cell.learner_title: metric.finals(self.result(cell)).copy() for cell in cells}
            paired = baseline if baseline in finals else cells[0].learner_title
            yield title, summarise_finals(finals, paired, confidence, quantile)

    def tables(
        self,
        baseline: str | None = None,
        confidence: float = CONFIDENCE,
        quantile: float = QUANTILE,
        metric: str | Metric = "regret",
    ) -> list[Table]:
        """Return a table for each scenario, to print or to turn into Markdown or LaTeX.

        Args:
            baseline: The title of the learner that the others are compared with, run by run. It
                defaults to the study's. In a scenario without it, the first learner stands in.
            confidence: The level of the confidence intervals.
            quantile: The level of the upper quantile.
            metric: What to show in place of regret, as a name or a `Metric`.
        """
        headings = {title: cells[0].heading for title, cells in self.scenarios()}
        return [
            summary_table(summaries, headings[title], confidence, quantile, Metric.of(metric))
            for title, summaries in self.summaries(baseline, confidence, quantile, metric)
        ]

    def _has(self, cell: Cell, name: str) -> bool:
        """Return whether a cell has an entry in a column. A swept value may itself be None."""
        if name in LABELS:
            return True
        owner, parameter = self._swept[name]
        return owner == "setting" or parameter in _sweep_of(cell, owner)

    def _as_stored(self, name: str, wanted: Any) -> Any:
        """A setting has many spellings. What is none of them is left for `select` to refuse."""
        with contextlib.suppress(TypeError, ValueError):
            if name == "setting":
                return str(Setting.of(wanted))
            if name in self._swept and self._swept[name][0] == "setting":
                part = self._swept[name][1]
                return part_of(Setting(**{part: wanted}), part)
        return wanted

    def _names_for(self, setting: str) -> list[str]:
        """Return the names that select a setting: its own, and those less any swept amounts."""
        names = [setting]
        for part in AMOUNTS:
            if part in self._manifest.swept_parts:
                names += [str(Setting.of(name).replaced(**{part: 0})) for name in names]
        return names

    def _matches(self, cell: Cell, name: str, wanted: Any) -> bool:
        if name == "setting":
            return wanted in self._names_for(cell.setting)
        if self.value(cell, name) == wanted:
            return True
        return not self._has(cell, name) and self._swept[name][0] == "learner"


def _sweep_of(cell: Cell, owner: str) -> dict[str, Any]:
    return cell.learner_sweep if owner == "learner" else cell.problem_sweep


def _swept_columns(manifest: Manifest) -> dict[str, tuple[str, str]]:
    """Return the owner and the parameter behind each column, which is prefixed only on a clash."""
    cells, taken = manifest.cells, {*LABELS, *STATISTICS, *_OF_RUNS}
    if manifest.metrics or any(cell.by_player for cell in cells):
        taken.update(_OF_PLAYERS)
    names = {
        "problem": dict.fromkeys(name for cell in cells for name in cell.problem_sweep),
        "learner": dict.fromkeys(name for cell in cells for name in cell.learner_sweep),
        "setting": dict.fromkeys(manifest.swept_parts),
    }
    owners = Counter(name for parameters in names.values() for name in parameters)
    clashes = taken | {name for name, count in owners.items() if count > 1}
    return {
        f"{owner}_{name}" if name in clashes or name.startswith("arm_") else name: (owner, name)
        for owner, parameters in names.items()
        for name in parameters
    }


def _require_one(what: str, titles: Sequence[str]) -> None:
    if len(titles) != 1:
        examples = "".join(f"\n  {title}" for title in titles[:5])
        raise StudyError(f"expected one of the {what} to match, but {len(titles):,} do{examples}")
