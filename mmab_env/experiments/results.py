"""A study's stored results, and the files that can be written from them."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.metrics import Metric
from ..analysis.statistics import CONFIDENCE, QUANTILE
from ..bandits import Bandit, Problem
from ..core.agent import AgentFactory
from ..core.checks import one_of, whole_number
from ..simulation import Result, Trace
from ..simulation.job import Job
from ..simulation.metrics.replaying import Window, traced
from ..simulation.result import Instances, fingerprint
from .cells import Cell
from .errors import StudyError
from .storing import folder as folders
from .storing import tidy
from .storing.figures import Drawer, checked_formats
from .storing.manifest import Manifest, read_manifest
from .storing.raw import RawStore
from .storing.report import PLOTS, Contents, Report, write_report
from .storing.selection import Selection

PathLike = str | os.PathLike[str]


def load_results(folder: PathLike) -> Results:
    """Open the results of a study, which may be unfinished or still running.

    This runs none of the study's code, and shows the study as it was last run.

    Args:
        folder: The study's results folder, which holds `study.json`.

    Raises:
        StudyError: The folder holds no results, or they are damaged.
    """
    path = Path(folder).absolute()
    return Results(path, read_manifest(path), RawStore(path))


class Results(Selection):
    """The results of a study, as `run_study` and `load_results` return them.

    They consist of cells, each of which is one learner on one problem, in one setting and at one
    horizon. A cell's runs are read from the disk when they are asked for.

    Attributes:
        folder: The results folder.
        study: The study's keys, with every default filled in.
        versions: The versions of Python and of the packages that ran it.
        cells: The cells that have all their runs.
        unfinished: The other cells. They are in no table or figure, since the runs that did
            finish need not be a fair sample.
        parameters: The names of the swept parameters.
        metrics: The names of what the study recorded besides regret.
        learner_titles: The title of each of the study's learners, such as "UCB, L=2".
        last_report: What `report` last wrote, if it was called.
    """

    last_report: Report | None = None

    def __init__(self, folder: Path, manifest: Manifest, store: RawStore, plan: Any = None) -> None:
        super().__init__(folder, manifest, store)
        # A study that was just run has a plan, which holds the very objects that it was given.
        self._plan = plan

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plan": None}

    def __copy__(self) -> Results:
        # A copy keeps the plan, which `__getstate__` would drop.
        vars(copied := object.__new__(type(self))).update(vars(self))
        return copied

    def result(self, cell: Cell) -> Result:
        """Return the runs of one of `cells`, exactly as `simulate` gives them."""
        return dataclasses.replace(super().result(cell), instances=_StoredInstances(self, cell))

    def replay(
        self, cell: Cell | None = None, run: int = 0, rounds: Window = None, **where: Any
    ) -> Trace:
        """Play one run of a cell again, and return every round of it. This runs the study's code.

        Args:
            cell: One of `cells`. Leave it out to choose the cell with `where`.
            run: The number of the run, counted from 0.
            rounds: The first and the last round to keep, as for `mm.replay`. By default all are.
            **where: The conditions, as for `select`. They must leave one cell.

        Raises:
            StudyError: The run no longer gives the regret that is stored for it.
        """
        if cell is None:
            cell = self.select(**where).only_cell()
        elif not isinstance(cell, Cell):
            raise TypeError(f"cell must be one of `cells`, not {cell!r:.80}. Name a run with run=.")
        elif where:
            raise TypeError(f"give either a cell or conditions such as {next(iter(where))}=")
        run, seed = whole_number("run", run, 0, self._manifest.runs - 1), self.study["seed"]
        stored = super().result(cell)
        with self._game(cell) as (problem, learner):
            job = Job.of(problem, learner, cell.setting, stored.rounds, seed, run)
            trace, regret = traced(job, run, rounds, to_checkpoint=True)
        fingerprints = stored.fingerprints
        if not np.array_equal(regret, stored.regret[run, : len(regret)]) or (
            fingerprints is not None and fingerprints[run] != fingerprint(trace.bandit)
        ):
            raise StudyError(
                f"run {run} of {cell.title} no longer comes out as it is stored. Its code, its "
                "files or the simulator have changed since. Run the study again."
            )
        return trace

    @contextlib.contextmanager
    def _game(self, cell: Cell) -> Iterator[tuple[Problem, AgentFactory]]:
        from .study.rebuilding import rebuilt

        if self._plan is None:
            with rebuilt(cell, self.study, self.folder / self._manifest.home) as game:
                yield game
        else:
            yield self._plan.game(self._manifest.cells.index(cell))[:2]

    def summary(
        self,
        baseline: str | None = None,
        confidence: float = CONFIDENCE,
        quantile: float = QUANTILE,
    ) -> Any:
        """Return the statistics of final regret as a `pyarrow.Table`, with one row for each cell.

        Its columns are those of `summary.parquet`, and the arguments are those of `tables`.
        """
        self.finished_cells()
        return tidy.summary_table(self, baseline=baseline, confidence=confidence, quantile=quantile)

    def to_csv(self, folder: PathLike | None = None) -> list[Path]:
        """Write the Parquet tables of these cells as CSV files, as `mmab export` does.

        Args:
            folder: Where to write them. The default is `csv` in the results folder.

        Returns:
            The paths of the files.
        """
        self.finished_cells()
        return tidy.write_csv(self, Path(folder or self.folder / folders.CSV))

    def report(
        self,
        folder: PathLike | None = None,
        *,
        formats: str | Sequence[str] = ("png",),
        plots: str | Sequence[str] = PLOTS,
        metrics: str | Metric | Sequence[str | Metric] | None = None,
        baseline: str | None = None,
        confidence: float = CONFIDENCE,
        quantile: float = QUANTILE,
        most: int = 12,
        band: str | None = "ci",
        log_x: bool = True,
        log_y: bool = False,
        paper: bool = False,
        looks: Mapping[str, Any] | None = None,
    ) -> Report:
        """Write the tables, in Markdown and LaTeX, and the figures, as `mmab report` does.

        Args:
            folder: Where to write them. The default is `report` in the results folder.
            formats: Any of "png", "pdf" and "svg". With none, only the tables are written.
            plots: Any of "regret", "distribution", "pulls" and "sweep".
            metrics: What to show, by name or as a `Metric`. The default is regret, then each
                metric that the study recorded.
            baseline: The title of the learner that the others are compared with, run by run. It
                defaults to the study's.
            confidence: The level of all confidence intervals.
            quantile: The level of the tables' upper quantile.
            most: The most figures to draw of each kind and metric.
            band: What is shaded around a curve, as for `mm.plots.regret`.
            log_x: Whether the curves have their rounds on a log scale.
            log_y: Whether the curves and the sweeps have their regret on a log scale.
            paper: Whether to draw figures one column of a paper wide, in `mm.plots.PAPER`'s
                style, and to write all LaTeX tables for the `booktabs` package.
            looks: The colours and lines of some learners, as for `mm.plots.set_looks`.
        """
        contents = Contents(
            plots=[one_of("plot", name, PLOTS) for name in _one_or_more(plots)],
            metrics=list(map(Metric.of, _one_or_more(metrics or ["regret", *self.metrics]))),
            baseline=baseline,
            confidence=confidence,
            quantile=quantile,
            most=whole_number("most", most),
            band=band and one_of("band", band, ("ci", "2sd")),
            log_x=log_x,
            log_y=log_y,
            looks=looks,
        )
        target = Path(folder or self.folder / folders.REPORT)
        drawer = Drawer(target, checked_formats(formats), paper)
        self.finished_cells()
        self.last_report = write_report(self, contents, drawer)
        return self.last_report


def _one_or_more(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | Metric) else list(given)


@dataclasses.dataclass(frozen=True)
class _StoredInstances:
    """Builds a stored run's bandit again. A result is pickled without it."""

    results: Results
    cell: Cell

    def __call__(self, run: int) -> Bandit:
        with self.results._game(self.cell) as (problem, _):
            return Instances(problem, self.results.study["seed"], 0)(run)

    def __reduce__(self) -> tuple[Any, ...]:
        return Instances, (None, 0, 0)
