"""`mmab run`."""

import ast
import errno
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from .reports import Formats, show

_WORDS = {"true": True, "false": False}
_RESUME = "Finished runs are stored, and the same command resumes."


def run(
    study: Annotated[
        Path | None, typer.Argument(help="A TOML file. Flags take the place of its keys.")
    ] = None,
    problem: Annotated[
        list[str] | None,
        typer.Option(
            "--problem",
            "-p",
            metavar="NAME",
            help="Such as figure1 or 'penalty(k=10)'. Repeatable.",
        ),
    ] = None,
    learner: Annotated[
        list[str] | None,
        typer.Option(
            "--learner",
            "-l",
            metavar="NAME",
            help="Such as MUCB, 'UCBSM(L=1)' or module:Class. Repeatable.",
        ),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Default: action_asymmetry. Repeatable."),
    ] = None,
    horizon: Annotated[
        list[float] | None,
        typer.Option(metavar="N", help="Rounds in each run, such as 1e5. Repeatable."),
    ] = None,
    runs: Annotated[
        float | None, typer.Option(metavar="N", help="Runs of each cell. Default: 100.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Default: 0.")] = None,
    bound: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A theory curve to plot. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The results folder. Default: in results/.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Cores to use. Default: all.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Go on if the folder holds another study's cells.")
    ] = False,
    formats: Formats = None,
    plots: Annotated[bool, typer.Option(help="Whether to draw the figures.")] = True,
) -> None:
    """Run or resume a study, and write its tables and figures."""
    from ..experiments import LearnersFailed, run_study

    if study is None and not (problem and learner and horizon):
        raise ValueError("give a study file, or all of --problem, --learner and --horizon")
    flags: dict[str, Any] = {
        "problems": problem and [entry("--problem", text) for text in problem],
        "learners": learner and [entry("--learner", text) for text in learner],
        "settings": setting,
        "horizon": horizon,
        "runs": runs,
        "seed": seed,
        "bounds": bound,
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
        show(results, results.last_report)
        print("For distributions, pulls and other formats, use `mmab report`.")
    if failure:
        print(failure, file=sys.stderr)
        raise typer.Exit(1)


def entry(flag: str, text: str) -> dict[str, Any]:
    """Read `name` or `name(key=value, ...)` as an entry of a study. Bare words are text."""
    name, bracket, rest = text.partition("(")
    try:
        call = ast.parse(f"entry({rest.strip() if bracket else ')'}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
            raise SyntaxError
        keys = {keyword.arg: _value(keyword.value) for keyword in call.keywords}
        if None in keys or "name" in keys or len(keys) < len(call.keywords):
            raise SyntaxError
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        raise ValueError(
            f"{flag} {text}: expected a name, or name(key=value, ...). A value is a number, a "
            "word, text in quotes, a [list] or a {key: value} table."
        ) from None
    return {"name": name.strip(), **{str(key): value for key, value in keys.items()}}


def _value(node: ast.expr | None) -> Any:
    if isinstance(node, ast.List | ast.Tuple):
        return [_value(item) for item in node.elts]
    if isinstance(node, ast.Dict):
        return {str(_value(k)): _value(x) for k, x in zip(node.keys, node.values, strict=True)}
    if isinstance(node, ast.Name | ast.Attribute):
        word = ast.unparse(node)
        return _WORDS.get(word.lower(), word)
    value = ast.literal_eval(node or "")
    # A study file could hold no set, bytes or complex number either.
    if not isinstance(value, str | int | float | None):
        raise SyntaxError
    return value
