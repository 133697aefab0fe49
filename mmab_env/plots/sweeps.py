"""Final regret against a swept parameter."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..analysis.statistics import CONFIDENCE, Estimate, estimate
from ..simulation import Result
from . import style

_MARKERS = "os^Dv"


def sweep(
    series: Mapping[str, Mapping[Any, Result | Estimate]],
    ax: Axes | None = None,
    *,
    parameter: str = "",
    confidence: float = CONFIDENCE,
    log_x: bool | None = None,
    log_y: bool = False,
    title: str | None = None,
) -> Axes:
    """Plot mean final regret, with confidence intervals, against a parameter.

    Args:
        series: For each label, a result for each value of the parameter.
        ax: Where to draw. Default: a new figure.
        parameter: The name on the horizontal axis.
        confidence: The level of the intervals.
        log_x: Default: whether the values are positive and span a factor of 30 or more.
        log_y: Whether regret is on a log scale.
        title: The text above the plot.
    """
    values = list(dict.fromkeys(value for points in series.values() for value in points))
    if not values:
        raise ValueError("there are no results to plot")
    numeric = all(isinstance(x, numbers.Real) and not isinstance(x, bool) for x in values)
    position = {value: value if numeric else number for number, value in enumerate(values)}
    ax = style.prepared(ax, title, parameter, "final regret")
    for number, (label, points) in enumerate(series.items()):
        ordered = sorted(points, key=position.__getitem__)
        x = [position[value] for value in ordered]
        means, margins = np.transpose([_estimate(points[value], confidence) for value in ordered])
        look = style.next_line(ax)
        if not numeric:
            look["linestyle"] = "none"
        ax.plot(x, means, label=label, marker=_MARKERS[number % len(_MARKERS)], ms=4, **look)
        ax.vlines(x, np.maximum(means - margins, 0), means + margins, look["color"], linewidth=1)
    if numeric:
        wide = min(values) > 0 and max(values) >= 30 * min(values)
        style.number_axis(ax.xaxis, wide if log_x is None else log_x)
        if ax.get_xscale() == "linear":
            ax.locator_params("x", integer=all(value % 1 == 0 for value in values))
    else:
        slant: dict[str, Any] = {"rotation": 20, "ha": "right"} if len(values) > 3 else {}
        words, options = style.as_typed(*map(str, values))
        ax.set_xticks(range(len(values)), words, **slant, **options)
        ax.set_xlim(-0.5, len(values) - 0.5)
    style.number_axis(ax.yaxis, log_y)
    ax.grid(alpha=0.25)
    style.legend(ax, f"mean ± {100 * confidence:g}% CI")
    return ax


def _estimate(point: Result | Estimate, confidence: float) -> Estimate:
    return estimate(point.final_regret, confidence) if isinstance(point, Result) else point
