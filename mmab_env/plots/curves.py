"""Regret against rounds."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..analysis.statistics import CONFIDENCE, deviation, margin
from ..core.checks import one_of
from ..simulation.result import Counts
from . import style

_BOUND_DASHES = ((1, 1.5), (6, 2), (6, 2, 1, 2, 1, 2), (3, 3))


def regret(
    results: style.Labelled,
    ax: Axes | None = None,
    *,
    band: str | None = "ci",
    confidence: float = CONFIDENCE,
    bounds: Mapping[str, Callable[[Counts], ArrayLike]] | None = None,
    log_x: bool = True,
    log_y: bool = False,
    title: str | None = None,
) -> Axes:
    """Plot mean regret against rounds.

    Args:
        results: A result for each label.
        ax: Where to draw. Default: a new figure.
        band: "ci" for the mean's confidence interval at each round, "2sd" for two standard
            deviations of the runs either side, or None.
        confidence: The level of a "ci" band.
        bounds: A function of the rounds for each label, such as
            `functools.partial(mm.theory.lai_robbins, bandit)`.
        log_x: Whether rounds are on a log scale.
        log_y: Whether regret is.
        title: The text above the plot.
    """
    results = style.labelled(results)
    band = band and one_of("band", band, ("ci", "2sd"))
    ax = style.prepared(ax, title, "round", "regret")
    for label, result in results.items():
        mean, look = result.regret.mean(axis=0), style.next_line(ax)
        ax.plot(result.rounds, mean, label=label, marker="o" if len(mean) == 1 else "", **look)
        if band:
            half = (
                margin(result.regret, confidence) if band == "ci" else 2 * deviation(result.regret)
            )
            # Pseudo-regret is never negative.
            low = np.maximum(mean - half, 0)
            ax.fill_between(result.rounds, low, mean + half, color=look["color"], alpha=0.2, lw=0)
    rounds = np.unique(np.concatenate([result.rounds for result in results.values()]))
    for number, (label, bound) in enumerate((bounds or {}).items()):
        dashes = _BOUND_DASHES[number % len(_BOUND_DASHES)]
        # A bound of 0, at round 1, has no place on a log scale.
        curve = np.ma.masked_less_equal(bound(rounds), 0) if log_y else bound(rounds)
        ax.plot(rounds, curve, label=label, color="0.4", linewidth=1, dashes=dashes)
    style.number_axis(ax.xaxis, log_x)
    style.number_axis(ax.yaxis, log_y)
    ax.margins(x=0)
    ax.grid(alpha=0.25)
    spread = f"{100 * confidence:g}% CI" if band == "ci" else "2 SD"
    has_band = band and any(len(result.regret) > 1 for result in results.values())
    style.legend(ax, f"mean ± {spread}" if has_band else None)
    return ax
