"""Regret, or another metric, against rounds."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..analysis.labelled import Labelled, labelled
from ..analysis.metrics import Metric
from ..analysis.statistics import CONFIDENCE, deviation, margin
from ..core.checks import one_of
from ..simulation.result import Counts
from . import style
from .legends import legend
from .looks import looks_for
from .ticks import number_axis

_BOUND_DASHES = ((1, 1.5), (6, 2), (6, 2, 1, 2, 1, 2), (3, 3))


def regret(
    results: Labelled,
    ax: Axes | None = None,
    *,
    metric: str | Metric = "regret",
    band: str | None = "ci",
    confidence: float = CONFIDENCE,
    bounds: Mapping[str, Callable[[Counts], ArrayLike]] | None = None,
    log_x: bool = True,
    log_y: bool = False,
    title: str | None = None,
) -> Axes:
    """Plot each learner's mean regret against the round, with a shaded band around it.

    Args:
        results: One `Result`, or a result for each label, such as `{"mUCB": mm.simulate(...)}`.
        ax: The axes to draw on. By default a new figure is made with pyplot.
        metric: What to show in place of regret, as a name or a `Metric`.
        band: "ci" shades the confidence interval of the mean at each round, "2sd" shades two
            standard deviations of the runs on either side, and None shades nothing.
        confidence: The level of a "ci" band.
        bounds: Grey lines to add. Each label has a function of the rounds, such as
            `functools.partial(mm.theory.lai_robbins, bandit)`.
        log_x: Whether the rounds are on a log scale.
        log_y: Whether regret is on a log scale.
        title: The text above the plot.

    Returns:
        The axes.
    """
    results, metric = labelled(results), Metric.of(metric)
    band = band and one_of("band", band, ("ci", "2sd"))
    bounds = {} if bounds is None else bounds
    if not isinstance(bounds, Mapping) or not all(map(callable, bounds.values())):
        raise TypeError(
            "bounds must have a function of the rounds for each label, such as "
            '{"bound": functools.partial(mm.theory.lai_robbins, bandit)}'
        )
    ax = style.prepared(ax, title, "round", metric.title)
    for (label, result), look in zip(results.items(), looks_for(ax, results), strict=True):
        runs = metric.curves(result)
        mean = runs.mean(axis=0)
        if len(mean) > 1:
            look["marker"] = ""
        ax.plot(result.rounds, mean, label=label, gid="learner", **look)
        if band:
            half = margin(runs, confidence) if band == "ci" else 2 * deviation(runs)
            low = metric.lower_ends(mean, half)
            ax.fill_between(result.rounds, low, mean + half, color=look["color"], alpha=0.2, lw=0)
    rounds = np.unique(np.concatenate([result.rounds for result in results.values()]))
    for number, (label, bound) in enumerate(bounds.items()):
        dashes = _BOUND_DASHES[number % len(_BOUND_DASHES)]
        # A bound of 0, at round 1, has no place on a log scale.
        curve = np.ma.masked_less_equal(bound(rounds), 0) if log_y else bound(rounds)
        ax.plot(rounds, curve, label=label, color="0.4", linewidth=1, dashes=dashes)
    number_axis(ax.xaxis, "log" if log_x else "linear", whole=True)
    number_axis(ax.yaxis, "log" if log_y else "linear")
    ax.margins(x=0)
    ax.grid(alpha=0.25)
    spread = f"{100 * confidence:g}% CI" if band == "ci" else "2 SD"
    has_band = band and any(len(result.regret) > 1 for result in results.values())
    legend(ax, f"mean ± {spread}" if has_band else "")
    return ax
