"""The options that several subcommands take."""

import contextlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..experiments import Results

Folder = Annotated[Path, typer.Argument(help="A study's results folder, such as results/first.")]
Formats = Annotated[
    list[str] | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="The figures' format: png (the default), pdf or svg. Repeatable.",
    ),
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE",
        help="Use only the results with this problem, setting, horizon or learner, or this value "
        "of a swept parameter, as in learner=MUCB. Repeatable.",
    ),
]
Paper = Annotated[
    bool, typer.Option("--paper", help="Draw figures one column of a paper wide, in a serif font.")
]
ReportFolder = Annotated[
    Path | None,
    typer.Option("--out", "-o", help="Where to write. Default: report/ in the results folder."),
]


def selected(folder: Path, conditions: list[str] | None) -> Results:
    """Open a folder's results, and keep those that each `--where` asks for."""
    from ..experiments import load_results

    results = load_results(folder)
    for condition in conditions or ():
        column, equals, text = (part.strip() for part in condition.partition("="))
        if not equals:
            raise ValueError(f"--where {condition}: expected COLUMN=VALUE")
        value: Any = text
        # A label is text, even if it reads as a number.
        if column.lower() not in ("learner", "problem"):
            with contextlib.suppress(ValueError):
                value = json.loads(text)
        results = results.select(**{column: value})
    return results
