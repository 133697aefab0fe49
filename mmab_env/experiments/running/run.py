"""The `run_study` function."""

import contextlib
import importlib
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...core.files import write_text
from ...snapshots import text_digest
from ..results import PathLike, Results
from ..storing import folder as folders
from ..storing import tidy
from ..storing.figures import checked_formats
from ..study import schema
from ..study.plan import Plan
from ..study.user_code import importing_from
from .reference_lines import add_reference_lines
from .resuming import Resumption
from .workers import Workers

# Of each kind. Drawing them all could take longer than the runs did.
_MAIN_FIGURES = 4


class LearnersFailed(RuntimeError):
    """Some cells of a study failed. All the others are finished and stored.

    Attributes:
        tracebacks: The traceback of each failed cell, by the cell's title.
        results: The results of the finished cells.
    """

    def __init__(self, tracebacks: Mapping[str, str], results: Results) -> None:
        self.tracebacks, self.results = tracebacks, results
        super().__init__(_describe(tracebacks))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tracebacks, self.results)


def run_study(
    study: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    client: Any = None,
    replace: bool = False,
    figures: str | Sequence[str] = ("png",),
    progress: bool = True,
    **changes: Any,
) -> Results:
    """Run or resume a study, store its runs, and write its tables and main figures.

    A study plays every learner on every problem, in every setting and at every horizon. Each such
    combination is a cell. Only the runs that the results folder does not hold yet are computed.

    Args:
        study: The path of a TOML file, or a mapping with the same keys. In a mapping, a learner
            or a problem may be the object itself instead of its name.
        out: The results folder. The default is a folder in `results`, which is named after the
            file, or after a hash of the study if that is a mapping.
        workers: How many of this machine's cores to use. By default all are used.
        client: A Dask client, or the address of a Dask scheduler, to run on instead.
        replace: Whether to go on if the folder holds cells that are not this study's. They leave
            the tables, but their runs stay in its `raw` folder.
        figures: The formats of the figures, from "png", "pdf" and "svg", or `()` for no figures.
            Only the main ones are drawn, and `Results.report` draws the rest.
        progress: Whether to show a progress bar in a terminal or a notebook.
        **changes: Keys of the study to set, such as `runs=1000`.

    Returns:
        The results of all the study's cells.

    Raises:
        StudyError: The study is faulty, or the folder is in use or holds another study.
        LearnersFailed: Some cells failed. The error carries the results of the others.
    """
    figures, title = checked_formats(figures), "Running" if progress else None
    with (
        contextlib.closing(Workers(workers, client)) as pool,
        computed(
            study, out, pool, title=title, draws=bool(figures), replace=replace, changes=changes
        ) as results,
    ):
        # The tables may need the memory that the workers hold.
        pool.close()
        if results.cells:
            tidy.write_parquet(results, results.folder)
            results.report(formats=figures, plots=("regret", "sweep"), most=_MAIN_FIGURES)
    return results


@contextlib.contextmanager
def computed(
    study: PathLike | Mapping[str, Any],
    out: PathLike | None,
    workers: Workers,
    *,
    title: str | None,
    draws: bool,
    replace: bool = False,
    changes: Mapping[str, Any] | None = None,
) -> Iterator[Results]:
    """Store all of a study's runs, and yield its results while its folder is still locked.

    `title` is that of the progress bar, if any, and `draws` says whether figures will follow.
    """
    if isinstance(study, Mapping):
        given, origin, home, name = study, "the study", Path(), None
    else:
        path = Path(study)
        given, origin, home, name = schema.read_file(path), str(path), path.parent, path.stem
    checked = schema.validated(origin, given, changes or {})

    with importing_from([Path(), home]) as find:
        plan = Plan(checked, origin, home.absolute(), find)
        for notice in plan.notices:
            logging.getLogger("mmab_env").warning(notice)
        name = name or "study-" + text_digest([cell.key for cell in plan.manifest.cells])[:8]
        folder = Path(out or Path("results", name)).absolute()
        # On Windows, no relative path leads to another drive.
        with contextlib.suppress(ValueError):
            plan.manifest.home = Path(os.path.relpath(home.resolve(), folder.resolve())).as_posix()
        with folders.claimed(folder) as (store, old):
            resumption = Resumption(plan, store, workers, title)
            resumption.choose_keys()
            if old and not replace:
                resumption.require_same_study(old, folder)
            add_reference_lines(plan, old, store, workers.cores)
            folders.turn_over(folder, old, plan.manifest)
            tracebacks = resumption.compute(meanwhile=lambda: _load_report_libraries(draws))
            if tracebacks:
                write_text(folder / folders.FAILURES, _describe(tracebacks))
            results = Results(folder, plan.manifest, store, plan)
            yield results
    if tracebacks:
        raise LearnersFailed(tracebacks, results)


def _load_report_libraries(draws: bool) -> None:
    """This process has nothing else to do until the workers answer."""
    drawing = ("mmab_env.plots", "matplotlib.backends.backend_agg") if draws else ()
    for module in ("scipy.special", *drawing):
        importlib.import_module(module)


def _describe(tracebacks: Mapping[str, str]) -> str:
    """Give each different traceback once, however many cells of a sweep ended with it."""
    titles: dict[str, list[str]] = {}
    for title, traceback in tracebacks.items():
        titles.setdefault(traceback, []).append(title)
    return "\n".join(
        f"Failed: {first}{f', and {len(rest):,} more' if rest else ''}\n{traceback}"
        for traceback, (first, *rest) in titles.items()
    )
