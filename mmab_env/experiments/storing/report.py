"""The tables and figures of a study, as files."""

import functools
import importlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...analysis.statistics import CONFIDENCE, QUANTILE, Summary
from ...analysis.tables import Table, summary_table
from ...core import memory
from ...core.checks import one_of, whole_number
from ...core.files import FIGURE_FORMATS, slug, write_text
from ..cells import Cell
from .selection import Selection

PLOTS = ("regret", "distribution", "pulls", "sweep")
MOST_LEARNERS_IN_A_FIGURE = 16
_WRITTEN = ".written"


class Report(NamedTuple):
    """`skipped` counts the figures that were too many, too crowded or too large to draw."""

    tables: list[Table]
    files: list[Path]
    skipped: int


class _Figure(NamedTuple):
    """`size` is the bytes of the runs that drawing it loads."""

    title: str
    learners: int
    draw: Callable[[Any], object]
    size: int = 0


def write_report(
    results: Selection,
    folder: Path,
    *,
    formats: Sequence[str] = ("png",),
    plots: Sequence[str] = PLOTS,
    baseline: str | None = None,
    confidence: float = CONFIDENCE,
    quantile: float = QUANTILE,
    most: int = 12,
    band: str = "ci",
    log_x: bool = True,
    log_y: bool = False,
) -> Report:
    """Write `summary.md`, `summary.tex` and the figures.

    Args:
        formats: Any of "png", "pdf" and "svg". With none, only the tables are written.
        plots: Any of `PLOTS`.
        baseline: The learner that the others are paired with. Default: the study's.
        confidence: The level of all intervals.
        quantile: The level of the tables' upper quantile.
        most: The most figures to draw of each kind.
        band: As for `plots.regret`, like `log_x` and `log_y`.
    """
    kinds = [one_of("plot", kind, PLOTS) for kind in _several(plots)]
    endings = checked_formats(formats)
    curves = {"band": one_of("band", band, ("ci", "2sd")), "log_x": log_x, "log_y": log_y}
    most = whole_number("most", most)
    results.finished_cells()
    summaries = dict(results.summaries(baseline, confidence, quantile))
    tables = [summary_table(x, title, confidence, quantile) for title, x in summaries.items()]
    files = _listed(folder, ["summary.md", "summary.tex"])
    write_text(files[0], "\n".join(table.markdown() for table in tables))
    write_text(files[1], "\n".join(table.latex() for table in tables))

    skipped = 0
    for kind in kinds if endings else ():
        if kind == "sweep":
            figures = _sweep_figures(results, summaries, confidence, log_y)
        else:
            options = curves | {"confidence": confidence} if kind == "regret" else {}
            figures = _scenario_figures(results, kind, options)
        drawn = 0
        for title, learners, draw, size in figures:
            if learners > MOST_LEARNERS_IN_A_FIGURE or drawn == most or size > memory.room():
                skipped += 1
                continue
            drawn += 1
            name = f"{kind}-{drawn}-{slug(title.replace(',0', '0'))}"
            files += _save(draw, _listed(folder, [f"{name}.{ending}" for ending in endings]))
    return Report(tables, files, skipped)


def remove_report(folder: Path) -> None:
    """Remove the files that reports wrote in this folder, and none of the user's."""
    if names := _written(folder):
        for path in folder.iterdir():
            if path.name in names:
                path.unlink()
        (folder / _WRITTEN).unlink()


def _written(folder: Path) -> set[str]:
    record = folder / _WRITTEN
    return set(record.read_text("utf-8", "replace").split()) if record.exists() else set()


def _listed(folder: Path, names: list[str]) -> list[Path]:
    """Record that these files are about to be written, and return their paths."""
    write_text(folder / _WRITTEN, "\n".join(sorted({*_written(folder), *names})))
    return [folder / name for name in names]


def warm_up(figures: bool) -> None:
    """Load what a report needs, for a process that has nothing to do until workers answer."""
    drawing = ("mmab_env.plots", "matplotlib.backends.backend_agg") if figures else ()
    for module in ("scipy.special", *drawing):
        importlib.import_module(module)


def checked_formats(formats: Sequence[str]) -> list[str]:
    return [one_of("format", ending, FIGURE_FORMATS) for ending in _several(formats)]


def _several(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _save(draw: Callable[[Any], object], paths: list[Path]) -> list[Path]:
    from ... import plots

    figure, (ax,) = plots.new_figure()
    draw(ax)
    return [plots.save(figure, path) for path in paths]


def _scenario_figures(results: Selection, kind: str, options: dict[str, Any]) -> Iterator[_Figure]:
    from ... import plots

    def draw(title: str, cells: list[Cell], ax: Any) -> None:
        runs = {cell.learner_title: results.result(cell) for cell in cells}
        bounds = {
            name: functools.partial(_stored_curve, curve)
            for name, curve in results.bounds(title).items()
        }
        extra = {"bounds": bounds} if kind == "regret" else {}
        getattr(plots, kind)(runs, ax, title=title, **options, **extra)

    for title, cells in results.scenarios():
        size = sum(map(results.size, cells))
        yield _Figure(title, len(cells), functools.partial(draw, title, cells), size)


def _stored_curve(curve: list[float | None], rounds: Any) -> Any:
    return np.array(curve, float)


def _sweep_figures(
    results: Selection, summaries: dict[str, dict[str, Summary]], confidence: float, log_y: bool
) -> Iterator[_Figure]:
    from ... import plots

    def draw(title: str, parameter: str, series: dict[str, dict[Any, Cell]], ax: Any) -> None:
        means = {
            label: {x: summaries[at.scenario][at.learner_title].regret for x, at in points.items()}
            for label, points in series.items()
        }
        plots.sweep(means, ax, parameter=parameter, confidence=confidence, log_y=log_y, title=title)

    for parameter in (*results.parameters, "horizon"):
        for title, series in results.sweep_cells(parameter).items():
            if any(len(points) > 1 for points in series.values()):
                drawing = functools.partial(draw, title, parameter, series)
                yield _Figure(f"{parameter} {title}", len(series), drawing)
