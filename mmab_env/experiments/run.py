"""The `run_study` function."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.checks import whole_number
from ..simulation.run import available_cores
from . import folder as folders
from . import schema, tidy
from . import workers as places
from .backlog import Backlog
from .digests import text_digest
from .dispatch import Dispatcher
from .errors import LearnersFailed, describe_failures
from .files import write_text
from .plan import Plan
from .progress import progress_bar
from .raw import RawStore
from .report import checked_formats, warm_up
from .results import PathLike, Results
from .user_code import importing_from, sent_by_value

# Starting processes costs about this much.
_SECONDS_WORTH_PROCESSES = 0.7
# Of each kind. Drawing them all could take longer than the runs did.
_MAIN_FIGURES = 4


def run_study(
    study: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    client: Any = None,
    replace: bool = False,
    figures: Sequence[str] = ("png",),
    progress: bool = True,
    **changes: Any,
) -> Results:
    """Run whatever part of a study its folder does not hold yet, and return all its results.

    Args:
        study: A TOML file, or a mapping with the same keys. In a mapping, a learner or a
            problem may be the object itself instead of its name.
        out: The results folder. Default: one in `results`, named after the file or the study.
        workers: How many local cores to use. Default: all.
        client: A Dask client, or a scheduler's address, to run on instead.
        replace: Whether to go on if the folder holds cells that are not this study's. They
            leave the tables, and stay in its `raw` folder.
        figures: The formats of the figures, or `()` for none. Only the main ones are drawn:
            `Results.report` draws the rest.
        progress: Whether to show a progress bar in a terminal or a notebook.
        **changes: Keys of the study to set, such as `runs=1000`.

    Raises:
        StudyError: The study is faulty, or the folder is in use or holds another study.
        LearnersFailed: Some cells failed. The error carries the results of the others.
    """
    if workers is not None and client is not None:
        raise ValueError("give either workers or a Dask scheduler, not both")
    cores = available_cores() if workers is None else whole_number("workers", workers)
    figures = checked_formats(figures)
    if isinstance(study, Mapping):
        given, origin, home, name = study, "the study", Path(), None
    else:
        path = Path(study)
        given, origin, home, name = schema.read_file(path), str(path), path.parent, path.stem
    checked = schema.validated(origin, given, changes)

    with importing_from([Path(), home]) as find:
        plan = Plan(checked, origin, home.absolute(), find)
        name = name or "study-" + text_digest([cell.key for cell in plan.manifest.cells])[:8]
        folder = Path(out or Path("results", name)).absolute()
        with folders.claimed(folder, plan.manifest, replace) as store:
            with sent_by_value(plan.modules):
                tracebacks = _compute(plan, store, cores, client, progress, bool(figures))
            results = Results(folder, plan.manifest, store)
            if tracebacks:
                write_text(folder / folders.FAILURES, describe_failures(tracebacks))
            if results.cells:
                tidy.write_parquet(results, folder)
                results.report(formats=figures, plots=("regret", "sweep"), most=_MAIN_FIGURES)
    if tracebacks:
        raise LearnersFailed(tracebacks, results)
    return results


def _compute(
    plan: Plan, store: RawStore, cores: int, client: Any, show: bool, draws: bool
) -> dict[str, str]:
    """Store the missing runs, and return the traceback of each cell that failed."""
    backlog = Backlog(plan, lambda key: store.missing(key, plan.study.runs))
    if not backlog.queue:
        return {}
    weight = sum(backlog.weight(*waiting) for waiting in backlog.queue)
    # A plain Python agent may be as slow as it likes.
    small = weight < _SECONDS_WORTH_PROCESSES and all(plan.is_compiled(n) for n, _ in backlog.queue)
    workers: places.Workers
    if client is not None:
        workers = places.Cluster(client)
    elif cores == 1 or small:
        workers = places.ThisProcess()
    else:
        workers = places.LocalProcesses(min(cores, sum(len(runs) for _, runs in backlog.queue)))
    with contextlib.closing(workers), progress_bar(weight, show=show) as advance:
        dispatcher = Dispatcher(backlog, workers, store, advance)
        dispatcher.run(meanwhile=lambda: warm_up(draws))
    cells = plan.manifest.cells
    causes = {cells[number].key: cause for number, cause in dispatcher.failures.items()}
    return {cell.title: causes[cell.key] for cell in cells if cell.key in causes}
