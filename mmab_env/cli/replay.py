"""`mmab replay`."""

import functools
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Folder, Formats, Paper, ReportFolder, Where, selected
from .output import short

if TYPE_CHECKING:
    from ..experiments import Cell, Results
    from ..simulation.metrics.replaying import Window


def replay(
    folder: Folder,
    worst: Annotated[
        bool, typer.Option("--worst", help="Show the run with the most final regret.")
    ] = False,
    run: Annotated[
        int | None,
        typer.Option(
            help="Show this run, counted from 0. Use --where to leave one learner and problem."
        ),
    ] = None,
    where: Where = None,
    rounds: Annotated[
        str | None,
        typer.Option(
            metavar="FIRST:LAST", help="Show only these rounds. Either end may be left out."
        ),
    ] = None,
    player: Annotated[
        list[int] | None,
        typer.Option(help="A player to show, counted from 0. Default: all that fit. Repeatable."),
    ] = None,
    log_x: Annotated[
        bool | None,
        typer.Option(
            "--log-x/--linear-x", help="The scale of rounds. Default: log for a long run."
        ),
    ] = None,
    formats: Formats = None,
    paper: Paper = False,
    out: ReportFolder = None,
) -> None:
    """Play a stored run again, and draw who played what in each round.

    Give either --worst or --run. Unlike `mmab report`, this runs the study's code.
    """
    from .. import plots
    from ..core.files import slug
    from ..experiments.storing.figures import Drawer, checked_formats
    from ..experiments.storing.folder import REPORT

    if worst == (run is not None):
        raise ValueError("give either --worst or --run")
    endings, results = checked_formats(formats or "png"), selected(folder, where)
    cell, run = _worst(results) if run is None else (_only_cell(results), run)
    trace = results.replay(cell, run, rounds=_window(rounds, cell.horizon))
    first, last = trace.rounds[[0, -1]]
    title = f"{cell.learner_title}, run {run}: {cell.heading}"
    # A slug is cut short, so the cell's key tells long titles apart.
    name = f"timeline-{slug(cell.learner_title)}-{cell.key[:6]}-run-{run}-rounds-{first}-{last}"
    draw = functools.partial(plots.timeline, trace, players=player, log_x=log_x, title=title)
    drawer = Drawer(out or results.folder / REPORT, endings, paper)
    with drawer.style(results):
        paths = drawer.draw(name, draw, rows=4 + min(len(player or cell.arms), 24))

    off = trace.rounds[trace.gaps > 0]
    print(title)
    print(f"Regret after round {last:,}: {trace.regret[-1]:,.6g}")
    latest = f", last in round {off[-1]:,}" if len(off) else ""
    what = "Off a best joint arm" if trace.bandit.has_optimum else "Regret grew"
    print(f"{what} in {len(off):,} of rounds {first:,} to {last:,}{latest}")
    print(*map(short, paths), sep="\n")


def _worst(results: Results) -> tuple[Cell, int]:
    finals = ((cell, results.result(cell).final_regret) for cell in results.finished_cells())
    cell, final = max(finals, key=lambda pair: pair[1].max())
    return cell, int(final.argmax())


def _only_cell(results: Results) -> Cell:
    try:
        return results.only_cell()
    except ValueError as error:
        raise ValueError(f"{error}\nChoose one with --where, such as learner=NAME.") from None


def _window(text: str | None, horizon: int) -> Window:
    if text is None:
        return None
    try:
        first, last = (end.strip().replace(",", "") for end in text.split(":"))
        return float(first or 1), float(last or horizon)  # type: ignore[return-value]
    except ValueError:
        raise ValueError(f"--rounds {text}: expected FIRST:LAST, such as 1000:2000") from None
