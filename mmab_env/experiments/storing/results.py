"""A study's stored results, and the files that can be written from them."""

import os
from pathlib import Path
from typing import Any

from ...analysis.statistics import CONFIDENCE, QUANTILE
from . import folder as folders
from . import tidy
from .manifest import read_manifest
from .raw import RawStore
from .report import Report, write_report
from .selection import Selection

PathLike = str | os.PathLike[str]


def load_results(folder: PathLike) -> "Results":
    """Open the results in a study's folder, which may be unfinished or still running."""
    path = Path(folder).absolute()
    return Results(path, read_manifest(path), RawStore(path))


class Results(Selection):
    """The cells of a study. Their runs are read from the disk when they are asked for.

    Methods that take `**where` keep the cells whose `problem`, `setting`, `horizon`, `learner`
    or swept parameter has the given value.

    Attributes:
        folder: Where the results are.
        study: The resolved study.
        versions: The versions of the packages that ran it.
        cells: The cells that have all their runs.
        unfinished: The other cells. They are in no table or figure, since the runs that did
            finish need not be a fair sample.
        parameters: The names of the swept parameters.
        last_report: What `report` last wrote.
    """

    last_report: Report | None = None

    def summary(
        self,
        baseline: str | None = None,
        confidence: float = CONFIDENCE,
        quantile: float = QUANTILE,
    ) -> Any:
        """Return a `pyarrow.Table` with one row per cell, like `summary.parquet`."""
        self.finished_cells()
        return tidy.summary_table(self, baseline=baseline, confidence=confidence, quantile=quantile)

    def to_csv(self, folder: PathLike | None = None) -> list[Path]:
        """Write the tidy tables as CSV, by default into `csv` in the results folder."""
        self.finished_cells()
        return tidy.write_csv(self, Path(folder or self.folder / folders.CSV))

    def report(self, folder: PathLike | None = None, **options: Any) -> Report:
        """Write the tables and figures, by default into `report` in the results folder.

        The options are those of `write_report`.
        """
        target = Path(folder or self.folder / folders.REPORT)
        self.last_report = write_report(self, target, **options)
        return self.last_report
