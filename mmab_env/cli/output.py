"""What several subcommands print."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from ..experiments import Report, Results

_MOST_PRINTED_ROWS = 200


def console() -> Console:
    from rich.console import Console

    # A pipe has no width to fit.
    return Console(width=None if sys.stdout.isatty() else 10_000)


def show_report(results: Results, report: Report) -> None:
    if len(results.cells) <= _MOST_PRINTED_ROWS:
        screen = console()
        for table in report.tables:
            screen.print(table, "")
    print(f"Results: {short(results.folder)}")
    print(f"Tables and figures: {short(report.files[0].parent)}")
    if report.skipped:
        print(
            f"Figures not drawn, as too many, crowded or large: {report.skipped:,}. "
            "See --where and --most of `mmab report`."
        )
    note_unfinished(results)


def note_unfinished(results: Results) -> None:
    if results.unfinished:
        first, *rest = results.unfinished
        more = f", and {len(rest):,} more" if rest else ""
        print(f"Left out as unfinished: {first.title}{more}", file=sys.stderr)


def short(path: Path) -> str:
    """Return a path without the working folder in front."""
    return str(path).removeprefix(f"{Path.cwd()}{os.sep}")
