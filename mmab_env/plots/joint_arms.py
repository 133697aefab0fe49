"""Pulls over joint arms."""

import math

import numpy as np
from matplotlib.axes import Axes

from . import style

_MOST_COLUMNS = 32


def pulls(results: style.Labelled, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """Plot the share of rounds that each learner spent on each joint arm, averaged over runs.

    Past 32 joint arms, the 31 most played are shown and the rest are added up.
    """
    results = style.labelled(results)
    shapes = {result.pulls.shape[1:] for result in results.values()}
    if len(shapes) > 1:
        raise ValueError(f"the results have different arms: {sorted(shapes)}")
    (arms,) = shapes
    shares = 100 * np.array([x.pulls.mean(axis=0).ravel() / x.rounds[-1] for x in results.values()])
    shown = np.arange(math.prod(arms))
    if len(shown) > _MOST_COLUMNS:
        shown = np.sort(np.argsort(-shares.max(axis=0), kind="stable")[: _MOST_COLUMNS - 1])
    names = [",".join(map(str, arm)) for arm in np.transpose(np.unravel_index(shown, arms))]
    if len(shown) < shares.shape[1]:
        names.append("others")
        shares = np.column_stack([shares[:, shown], np.delete(shares, shown, axis=1).sum(axis=1)])

    ax = style.prepared(ax, title, "joint arm (numbers in the cells: % of rounds)", "")
    ax.imshow(shares, "cividis", vmin=0, vmax=100, aspect="auto", interpolation="none")
    narrow, ((tiny,), options) = len(names) > 10, style.as_typed("<0.1")
    for row, column in np.ndindex(shares.shape):
        share = shares[row, column]
        ax.text(
            column,
            row,
            f"{share:.1f}" if share >= 0.05 or share == 0 else tiny,
            color="black" if share > 55 else "white",
            fontsize="x-small" if narrow else "small",
            rotation=90 * narrow,
            ha="center",
            va="center",
            in_layout=False,
            **options,
        )
    ax.set_xticks(range(len(names)), names, rotation=90 * narrow, fontsize="small")
    style.label_rows(ax, list(results))
    return ax
