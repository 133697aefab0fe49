"""What all plots share: their input, titles, and axes that list names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from ..core.checks import Floats
from . import text

SIZE = (6.4, 4.0)
COLUMN = (3.25, 2.3)
# Matplotlib ships these fonts, which match Times, so a figure is the same on every machine.
PAPER: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.1,
    "axes.linewidth": 0.6,
    "grid.linewidth": 0.5,
    "axes.labelpad": 2,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            **{"major.size": 2.5, "major.width": 0.6, "major.pad": 2},
            **{"minor.size": 1.5, "minor.width": 0.4},
        }.items()
    },
}


def room(ax: Axes) -> Floats:
    """Return about how many points wide and high the axes will be, once they are laid out."""
    return np.asarray(np.array(ax.bbox.size) * 72 / ax.figure.dpi)


def panel_width(ax: Axes) -> float:
    """Return the points that the axes, their labels and their colour bar have between them."""
    place = ax.get_subplotspec()
    if place is None:
        return float(room(ax)[0])
    share = len(place.colspan) / place.get_gridspec().ncols
    return float(min(share * ax.figure.bbox.width * 72 / ax.figure.dpi, 1.5 * room(ax)[0]))


def prepared(
    ax: Axes | None, title: str | None, x_label: str, y_label: str, rows: Sequence[str] = ()
) -> Axes:
    """Return the axes with their texts. `rows` are names for the vertical axis, from 0 on."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=SIZE, layout="constrained")
    elif not isinstance(ax, Axes):
        raise TypeError(
            f"ax must be the Matplotlib axes of one panel, not a {type(ax).__name__}. "
            "`new_figure` returns a figure and a list of its panels' axes."
        )
    across, down = room(ax)
    if title:
        text.write(ax.set_title("", fontsize="medium"), text.wrapped(title, across, "medium"))
    if rows:
        size = rcParams["ytick.labelsize"]
        if down / text.points(size) - 1.3 * ax.get_title().count("\n") > 2.8 * len(rows):
            rows = [text.wrapped(row, 0.3 * panel_width(ax), size) for row in rows]
        strings, options = text.as_typed(*rows)
        ax.set_yticks(range(len(rows)), strings, **options)
        across -= max(0, text.width(rows, size) - 0.2 * across)
        # Long names push the axes to the right, where a centred title would leave the figure.
        if text.width(text.wrapped(title or "", room(ax)[0], "medium"), "medium") > across:
            ax.title.set(x=1, horizontalalignment="right")
    size = rcParams["axes.labelsize"]
    text.write(ax.xaxis.label, text.wrapped(x_label, across, size))
    text.write(ax.yaxis.label, text.wrapped(y_label, down, size))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def colour_bar(ax: Axes, image: Any, label: str, ticks: Any, form: str) -> Any:
    bar = ax.figure.colorbar(image, ax=ax, ticks=ticks, format=form, aspect=30, pad=0.02)
    bar.minorticks_off()
    text.write(bar.ax.yaxis.label, label)
    return bar
