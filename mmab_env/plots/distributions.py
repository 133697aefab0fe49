"""The distribution of final regret, or of another metric."""

import math

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from ..analysis.labelled import Labelled, labelled
from ..analysis.metrics import Metric
from ..core.checks import Floats
from . import style, text
from .looks import looks_for
from .ticks import number_axis

# More points than this would swell a PDF or an SVG, so they go in as an image.
_MOST_VECTOR_POINTS = 2000
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def distribution(
    results: Labelled,
    ax: Axes | None = None,
    *,
    metric: str | Metric = "regret",
    log_x: bool | None = None,
    title: str | None = None,
) -> Axes:
    """Plot every run's final regret, under a box of the quartiles and a diamond at the mean.

    Args:
        results: One `Result`, or a result for each label, such as `{"mUCB": mm.simulate(...)}`.
        ax: The axes to draw on. By default a new figure is made with pyplot.
        metric: What to show in place of regret, as a name or a `Metric`.
        log_x: Whether regret is on a log scale, where runs at 0 stand at the far left. By default
            it is if some learner's box would otherwise end in the first tenth of the axis, unless
            high values of the metric are best.
        title: The text above the plot.

    Returns:
        The axes.
    """
    results, metric = labelled(results), Metric.of(metric)
    finals = [metric.finals(result) for result in results.values()]
    everything = np.concatenate(finals)
    if log_x is None:
        log_x = bool(metric.best != "high" and everything.min() >= 0 and _squashed(finals))
    elif log_x and everything.min() < 0:
        raise ValueError(f"log_x would hide the runs whose {metric.title} is below 0")
    label = f"final {metric.title} of each run"
    ax = style.prepared(ax, title, label, "", list(results))
    label += " (box: quartiles, diamond: mean)"
    if text.width(label, rcParams["axes.labelsize"]) < 0.9 * style.room(ax)[0]:
        text.write(ax.xaxis.label, label)
    scale = rcParams["lines.linewidth"] / 1.5
    for row, (final, look) in enumerate(zip(finals, looks_for(ax, results), strict=True)):
        # Multiples of the golden ratio spread the points evenly, and need no random draws.
        heights = row + 0.5 * ((np.arange(len(final)) * _GOLDEN_RATIO + 0.5) % 1 - 0.5)
        crowded, area = len(final) > _MOST_VECTOR_POINTS, 12 * scale**2
        ax.scatter(final, heights, area, color=look["color"], alpha=0.5, lw=0, rasterized=crowded)
        low, median, high = np.quantile(final, [0.25, 0.5, 0.75])
        ax.barh(row, high - low, 0.64, low, fill=False, linewidth=0.8 * scale)
        ax.vlines(median, row - 0.32, row + 0.32, "black", linewidth=1.2 * scale)
        ax.plot(final.mean(), row, "D", color="black", mfc="white", ms=5 * scale, mew=scale)
    ax.use_sticky_edges = False
    ax.set_ylim(len(finals) - 0.4, -0.6)
    if not log_x or not everything.any():
        number_axis(ax.xaxis, "linear")
    elif everything.all():
        number_axis(ax.xaxis, "log")
    else:
        first_decade = 10.0 ** math.floor(math.log10(everything[everything > 0].min()))
        number_axis(ax.xaxis, "symlog", linthresh=first_decade, linscale=0.7)
    # The margins were those of a linear axis.
    ax.autoscale_view()
    ax.grid(axis="x", alpha=0.25)
    return ax


def _squashed(finals: list[Floats]) -> bool:
    largest = max(final.max() for final in finals)
    return any(0 < 10 * (np.quantile(x, 0.75) or x.max()) < largest for x in finals)
