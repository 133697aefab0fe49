"""What the models' texts and pictures share."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLUE, RED = "#0072B2", "#D55E00"
# Arms have names from users' logs, in which a dollar sign starts no formula.
AS_TYPED = {"parse_math": False, "usetex": False}

# Each player's last arm, or None before the first round.
Arms = Sequence[int] | None


def new_axes(title: str, place: tuple[float, float, float, float]) -> Any:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 4.8), dpi=100).add_axes(place)
    axes.set_title(textwrap.fill(title, 80), fontsize=10 if len(title) <= 80 else 8)
    return axes


def as_pixels(axes: Any) -> NDArray[np.uint8]:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas: Any = FigureCanvasAgg(axes.figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3].copy()


def label_ticks(axis: Any, labels: Sequence[str], room: int) -> None:
    """Write the labels as they were typed, in lines of at most `room` characters."""
    lines = ["\n".join(textwrap.wrap(label, room)) for label in labels]
    axis.set_ticks(range(len(labels)), lines, fontsize=8, **AS_TYPED)


def listed(numbers: Any) -> str:
    return ",".join(map(str, numbers))


def as_table(title: str, rows: list[list[str]], more: int, what: str) -> str:
    """Lay the rows out in columns, and say how many `more` of `what` were left out."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    lines = ["".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]
    return "\n".join([title, *lines, *[f"and {more:,} more {what}"] * (more > 0)])
