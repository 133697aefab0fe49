"""The named studies of `mmab reproduce`, which make the manual's figures and numbers."""

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis.tables import Table
from ..core.checks import one_of

if TYPE_CHECKING:
    from .sheets import Sheet

# Each is a module of this package, with a function `sheets() -> list[Sheet]`.
STUDIES = (
    "chang-2021",
    "markov-mucb",
    "mdsee-ties",
    "slides",
    "baudry-2020",
    "all-learners",
    "table-defaults",
    "heavy-tails",
    "matrix-games",
    "besson-2019",
    "collision-default",
    "factored",
)


def sheets_of(study: str) -> list[Sheet]:
    """Return what a named study consists of, without running it."""
    module = one_of("study", study, STUDIES).replace("-", "_")
    return list(importlib.import_module(f".{module}", __name__).sheets())


def reproduce(study: str, out: Path, seed: int = 0, workers: int | None = None) -> Iterator[Table]:
    """Run a study, write its figures and numbers into `out`, and yield a table for each panel."""
    from .sheets import run_sheets

    return run_sheets(sheets_of(study), out, seed, workers)
