"""Final regret, or another metric, against a swept parameter."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from ..analysis.metrics import Metric
from ..analysis.statistics import CONFIDENCE
from ..analysis.sweeps import Sweep, sweep_estimates, swept_values
from ..simulation import Result
from . import style, text
from .legends import legend
from .looks import looks_for
from .ticks import number_axis

_MOST_TICKED_VALUES = 8


def sweep(
    series: Sweep,
    ax: Axes | None = None,
    *,
    parameter: str = "",
    metric: str | Metric = "regret",
    confidence: float = CONFIDENCE,
    log_x: bool | None = None,
    log_y: bool = False,
    title: str | None = None,
) -> Axes:
    """Plot each learner's mean final regret, with its confidence interval, against a parameter.

    Args:
        series: For each label, a result for each value of the parameter, as `Results.sweep`
            returns them.
        ax: The axes to draw on. By default a new figure is made with pyplot.
        parameter: The name on the horizontal axis.
        metric: What to show in place of regret, as a name or a `Metric`.
        confidence: The level of the confidence intervals.
        log_x: Whether the parameter is on a log scale. By default it is if its values are
            horizons, or are positive and span a factor of 30.
        log_y: Whether regret is on a log scale.
        title: The text above the plot.

    Returns:
        The axes.
    """
    metric = Metric.of(metric)
    estimates = sweep_estimates(series, metric, confidence)
    values, numeric = swept_values(estimates)
    if log_x and numeric and values[0] <= 0:
        raise ValueError(f"log_x would hide the results at {parameter or 'the value'} {values[0]}")
    horizons = parameter == "horizon" or _over_horizons(series)
    ax = style.prepared(ax, title, parameter or "horizon" * horizons, f"final {metric.title}")
    position = {value: value if numeric else number for number, value in enumerate(values)}
    thickness = rcParams["lines.linewidth"]
    for number, (label, look) in enumerate(zip(estimates, looks_for(ax, estimates), strict=True)):
        ordered = sorted(estimates[label], key=position.__getitem__)
        x = np.array([position[value] for value in ordered], float)
        means, margins = np.transpose([estimates[label][value] for value in ordered])
        if not numeric:
            look["linestyle"] = "none"
            x += 0.5 * ((number + 0.5) / len(estimates) - 0.5)
        ax.plot(x, means, label=label, gid="learner", **{"markersize": 2.7 * thickness} | look)
        lows = metric.lower_ends(means, margins)
        ax.vlines(x, lows, means + margins, [look["color"]], linewidth=0.7 * thickness)
    if numeric:
        if log_x is None:
            log_x = values[0] > 0 and (horizons or values[-1] >= 30 * values[0])
        ticked = len(values) <= _MOST_TICKED_VALUES and all(float(f"{x:.3g}") == x for x in values)
        whole = all(value % 1 == 0 for value in values)
        number_axis(ax.xaxis, "log" if log_x else "linear", values if ticked else (), whole)
    else:
        _name_columns(ax, list(map(str, values)))
    number_axis(ax.yaxis, "log" if log_y else "linear")
    ax.grid(alpha=0.25)
    legend(ax, f"mean ± {100 * confidence:g}% CI")
    return ax


def _over_horizons(series: Sweep) -> bool:
    return all(
        isinstance(at, Result) and value == at.rounds[-1]
        for points in series.values()
        for value, at in points.items()
    )


def _name_columns(ax: Axes, names: list[str]) -> None:
    size, step = rcParams["xtick.labelsize"], style.room(ax)[0] / len(names)
    upright = [text.wrapped(name, 0.9 * step, size) for name in names]
    slant: dict[str, Any] = {}
    if text.width(upright, size) <= step:
        names = upright
    else:
        angle = 30 if step > 2.5 * text.points(size) else 90
        slant = {"rotation": angle, "ha": "right", "rotation_mode": "anchor", "va": "center"}
    strings, options = text.as_typed(*names)
    ax.set_xticks(range(len(names)), strings, **slant, **options)
    ax.set_xlim(-0.5, len(names) - 0.5)
