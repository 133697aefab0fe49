"""`mmab run`."""

import errno
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import Formats
from .output import show_report

_RESUME = "Finished runs are stored, and the same command resumes."


def run(
    study: Annotated[
        Path | None,
        typer.Argument(help="A study file in TOML. Options take the place of its keys."),
    ] = None,
    problem: Annotated[
        list[str] | None,
        typer.Option(
            "--problem",
            "-p",
            metavar="NAME",
            help="A problem, such as figure1, 'penalty(k=10)' or your own game as module:Class. "
            "Repeatable.",
        ),
    ] = None,
    learner: Annotated[
        list[str] | None,
        typer.Option(
            "--learner",
            "-l",
            metavar="NAME",
            help="A learner, such as MUCB, 'UCBSM(L=1)' or your own module:Class. Repeatable.",
        ),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="What players see and are paid, from `mmab list settings`, such as symmetric, "
            "'symmetric(delay=5)' or 'symmetric(sweep={delay: [0, 10]})'. Default: each problem's "
            "usual setting. Repeatable.",
        ),
    ] = None,
    horizon: Annotated[
        list[float] | None,
        typer.Option(metavar="N", help="The rounds in each run, such as 1e5. Repeatable."),
    ] = None,
    runs: Annotated[
        float | None,
        typer.Option(metavar="N", help="The runs of each learner on each problem. Default: 100."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of all runs. Default: 0.")] = None,
    bound: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A curve from `mmab list bounds` to draw beside regret. Repeatable.",
        ),
    ] = None,
    record: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A metric to keep beside regret, such as optimal or reward. Repeatable.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="The results folder. Default: one in results/."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="The number of cores to use. Default: all.")
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."),
    ] = None,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace",
            help="Go on if the folder holds other results, and drop them from its tables.",
        ),
    ] = False,
    formats: Formats = None,
    plots: Annotated[bool, typer.Option(help="Whether to draw the figures.")] = True,
) -> None:
    """Run or resume a study, and write its tables and figures.

    A study plays every learner on every problem. Give a study file, or all of --problem, --learner
    and --horizon. Runs are stored as they finish, so the same command resumes after a stop.

    \b
    Examples:
      mmab run study.toml
      mmab run -p figure1 -l MUCB -l Thompson --horizon 1e4
    """
    from ..experiments import LearnersFailed, run_study

    if study is None and not (problem and learner and horizon):
        raise ValueError("give a study file, or all of --problem, --learner and --horizon")
    flags: dict[str, Any] = {
        "problems": problem,
        "learners": learner,
        "settings": setting,
        "horizon": horizon,
        "runs": runs,
        "seed": seed,
        "bounds": bound,
        "record": record,
    }
    changes: dict[str, Any] = {key: x for key, x in flags.items() if x not in (None, [])}
    failure = None
    try:
        results = run_study(
            study or {},
            out,
            workers=workers,
            client=scheduler,
            replace=replace,
            figures=(formats or "png") if plots else (),
            **changes,
        )
    except LearnersFailed as error:
        results, failure = error.results, error
    except KeyboardInterrupt:
        print(f"Stopped. {_RESUME}", file=sys.stderr)
        raise typer.Exit(130) from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(f"cannot write the results: {error.strerror}. {_RESUME}") from None
        raise
    if results.last_report:
        show_report(results, results.last_report)
        print("For distributions, pulls and other formats, use `mmab report`.")
    if failure:
        print(failure, file=sys.stderr)
        raise typer.Exit(1)
