"""`mmab report` and `mmab export`."""

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..experiments import Results
    from ..experiments.storing.report import Report

_MOST_PRINTED_ROWS = 200

Folder = Annotated[Path, typer.Argument(help="A study's results folder.")]
Formats = Annotated[
    list[str] | None,
    typer.Option("--format", metavar="NAME", help="png (the default), pdf or svg. Repeatable."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Keep only the matching cells. Repeatable."),
]


def report(
    folder: Folder,
    formats: Formats = None,
    plot: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="regret, distribution, pulls or sweep. Default: all. Repeatable."
        ),
    ] = None,
    where: Where = None,
    baseline: Annotated[
        str | None, typer.Option(help="The learner that the others are paired with.")
    ] = None,
    confidence: Annotated[float, typer.Option(help="The level of the intervals.")] = 0.95,
    quantile: Annotated[float, typer.Option(help="The level of the upper quantile.")] = 0.95,
    band: Annotated[str, typer.Option(help="ci, or 2sd for two standard deviations.")] = "ci",
    log_x: Annotated[bool, typer.Option("--log-x/--linear-x", help="The scale of rounds.")] = True,
    log_y: Annotated[bool, typer.Option("--log-y/--linear-y", help="The scale of regret.")] = False,
    most: Annotated[int, typer.Option(help="The most figures to draw of each kind.")] = 12,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Default: report/ in the folder.")
    ] = None,
) -> None:
    """Redraw the tables and figures from stored results."""
    from ..experiments.storing.report import PLOTS

    results = _selected(folder, where)
    written = results.report(
        out,
        formats=formats or "png",
        plots=plot or PLOTS,
        baseline=baseline,
        confidence=confidence,
        quantile=quantile,
        most=most,
        band=band,
        log_x=log_x,
        log_y=log_y,
    )
    show(results, written)


def export(
    folder: Folder,
    where: Where = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Default: csv/ in the folder.")
    ] = None,
) -> None:
    """Write stored results as CSV files."""
    results = _selected(folder, where)
    print(*map(_short, results.to_csv(out)), sep="\n")
    _note_unfinished(results)


def show(results: "Results", written: "Report") -> None:
    from rich.console import Console

    if len(results.cells) <= _MOST_PRINTED_ROWS:
        # A pipe has no width to fit.
        console = Console(width=None if sys.stdout.isatty() else 10_000)
        for table in written.tables:
            console.print(table, "")
    print(f"Results: {_short(results.folder)}")
    print(f"Tables and figures: {_short(written.files[0].parent)}")
    if written.skipped:
        print(
            f"Figures not drawn, as too many, crowded or large: {written.skipped:,}. "
            "See --where and --most of `mmab report`."
        )
    _note_unfinished(results)


def _note_unfinished(results: "Results") -> None:
    if results.unfinished:
        first, *rest = results.unfinished
        more = f", and {len(rest):,} more" if rest else ""
        print(f"Left out as unfinished: {first.title}{more}", file=sys.stderr)


def _selected(folder: Path, conditions: list[str] | None) -> "Results":
    from ..experiments import load_results

    results = load_results(folder)
    for condition in conditions or ():
        column, equals, text = (part.strip() for part in condition.partition("="))
        if not equals:
            raise ValueError(f"--where {condition}: expected COLUMN=VALUE")
        value: Any = text
        if column.lower() not in ("learner", "problem"):
            with contextlib.suppress(ValueError):
                value = json.loads(text)
        results = results.select(**{column: value})
    return results


def _short(path: Path) -> str:
    return str(path).removeprefix(f"{Path.cwd()}{os.sep}")
