"""Making and saving figures without a display."""

import os
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.checks import one_of
from ..core.files import FIGURE_FORMATS, atomic
from .style import SIZE

FORMATS = FIGURE_FORMATS

# Without dates and random ids, equal figures make equal files.
_METADATA: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
# Publishers refuse the default Type 3 fonts.
_SETTINGS: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "mmab"}


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = SIZE
) -> tuple[Figure, list[Axes]]:
    """Return a figure that pyplot does not track, and its axes by rows. `size` is each panel's."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def save(figure: Figure | Axes, path: str | os.PathLike[str], dpi: float = 150) -> Path:
    """Save a figure, or the one that holds these axes, as PNG, PDF or SVG by the path's ending."""
    path = Path(path)
    kind = one_of("figure format", path.suffix.removeprefix("."), FORMATS)
    whole: Any = figure.figure.figure
    with matplotlib.rc_context(_SETTINGS), atomic(path) as file:
        whole.savefig(file, format=kind, dpi=dpi, metadata=_METADATA[kind])
    return path
