"""Pulls over joint arms, or over each player's own arms."""

import math
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from ..analysis.labelled import Labelled, labelled
from ..analysis.pulls import arm_names_of, shares_of
from ..core.checks import Floats
from ..simulation import Result
from . import style, text

_MOST_COLUMNS = 32
_MOST_BANDS = 50
# In per cent. A learner gives most arms a tiny share, so the colours are on a log scale.
_LEAST_SHARE = 0.01
_STAR = "*"
_COLOURS = colormaps["viridis"].with_extremes(bad="white")


def pulls(
    results: Labelled,
    ax: Axes | None = None,
    *,
    by_rank: bool | None = None,
    title: str | None = None,
) -> Axes:
    """Plot the share of rounds that each learner spent on each joint arm, averaged over runs.

    A star marks a best arm. On a `Factored` or a `Collision` bandit the columns are the players'
    own arms, and a learner has a band for each player, or for each group of neighbours in a large
    team. Arms for which there is no room are added up in a last column. A `Game` has no fixed
    best arm, so it gets neither stars nor ranks.

    Args:
        results: One `Result`, or a result for each label, such as `{"mUCB": mm.simulate(...)}`.
        ax: The axes to draw on. By default a new figure is made with pyplot.
        by_rank: Whether to sort each run's arms from best to worst before averaging. Equally good
            arms are sorted by their plays. By default they are sorted if their order differs
            between runs, or if players share a band.
        title: The text above the plot.

    Returns:
        The axes.
    """
    results = labelled(results)
    shares, best, by_rank = shares_of(list(results.values()), by_rank, _MOST_BANDS)
    first, (learners, players, _) = next(iter(results.values())), shares.shape
    by_player = first.by_player

    ax = style.prepared(ax, title, "", "", list(results))
    size = rcParams["ytick.labelsize"]
    em, down = text.points(size), style.room(ax)[1]
    # The names of the rows and the colour bar take their share of the panel.
    names_width = text.width([name.get_text() for name in ax.get_yticklabels()], size)
    across = max(style.panel_width(ax) - names_width - (5.5 + 3 * by_player) * em, 3 * em)
    shown = _columns(shares, best, by_rank, int(np.clip(across / (1.15 * em), 4, _MOST_COLUMNS)))
    names = [f"{rank + 1}" for rank in shown] if by_rank else _names(list(results.values()), shown)
    best, rest = best[..., shown], np.delete(shares, shown, axis=2)
    shares = shares[..., shown]
    if rest.size:
        names.append("others")
        shares = np.dstack([shares, rest.sum(axis=2)])

    edges = np.linspace(0, players, min(players, _MOST_BANDS) + 1).round().astype(int)
    bands = np.add.reduceat(shares, edges[:-1], axis=1) / np.diff(edges)[:, None]
    cells = bands.reshape(-1, len(names))
    image = ax.imshow(
        cells,
        _COLOURS,
        LogNorm(_LEAST_SHARE, 100),
        aspect="auto",
        interpolation="none",
        extent=(-0.5, len(names) - 0.5, learners - 0.5, -0.5),
    )
    ax.hlines(np.arange(1, learners) - 0.5, -0.5, len(names) - 0.5, "white", linewidth=1.5)
    style.colour_bar(ax, image, "% of rounds", [0.01, 0.1, 1, 10, 100], "{x:g}")

    cell_width, cell_height = across / len(names), down / len(cells)
    slant = 90 if text.width(names[: len(shown)], size) > 0.85 * cell_width else 0
    # An arm that is best for everyone has one star, beside its name.
    everywhere = best.all(axis=(0, 1))
    for column in np.flatnonzero(everywhere):
        names[column] += _STAR
    # A band of several players has no one best arm, unless all have the same.
    stars = np.zeros(cells.shape, bool)
    if players <= _MOST_BANDS:
        stars[:, : len(shown)] = (best & ~everywhere).reshape(len(cells), -1)
    _annotate(ax, cells, stars, bands.shape[1], cell_width > 2.2 * em and cell_height > 1.1 * em)
    starred = bool(everywhere.any() or stars.any())
    strings, options = text.as_typed(*names)
    ax.set_xticks(range(len(names)), strings, rotation=slant, **options)
    if rest.size and text.width(names[-1], size) > 0.85 * cell_width:
        ax.get_xticklabels()[-1].set_rotation(90)
    if by_player:
        _number_players(ax, learners, players, down / learners / em)
    what = "player's arm" if by_player else "joint arm"
    label = what + " by rank" * by_rank + ", * best" * starred
    text.write(ax.xaxis.label, text.wrapped(label, across + 4 * em, rcParams["axes.labelsize"]))
    return ax


def _columns(shares: Floats, best: Any, by_rank: bool, most: int) -> Any:
    """Choose the arms that get a column: the first by rank, or the best and most played."""
    arms = shares.shape[2]
    if arms <= most or by_rank:
        return np.arange(arms if arms <= most else most - 1)
    weights = shares.max(axis=(0, 1))
    (stars,) = np.nonzero(best.any(axis=(0, 1)))
    weights[stars[np.argsort(-weights[stars], kind="stable")[: most // 2]]] = np.inf
    return np.sort(np.argsort(-weights, kind="stable")[: most - 1])


def _names(results: list[Result], shown: Any) -> list[str]:
    """Return the columns' names. Players who share a column must agree on its name."""
    first, names = results[0], arm_names_of(results)
    arms = np.transpose(np.unravel_index(shown, first.pulls.shape[1 + first.by_player :]))
    if names is None or (first.by_player and len(set(names)) > 1):
        return [",".join(map(str, joint)) for joint in arms]
    return [",".join(names[player][arm] for player, arm in enumerate(joint)) for joint in arms]


def _annotate(ax: Axes, cells: Floats, stars: Any, bands: int, numbered: bool) -> None:
    """Write the shares in their cells if there is room, and star the cells of best arms."""
    heights = (np.arange(len(cells)) + 0.5) / bands - 0.5
    em = text.points(rcParams["ytick.labelsize"])
    if not numbered:
        rows, columns = np.nonzero(stars)
        across = min(style.room(ax)[1] / len(cells), em)
        ax.scatter(columns, heights[rows], across**2, "crimson", marker="*", lw=0, gid="best")
        return
    for (row, column), share in np.ndenumerate(cells):
        digits = "<0.1" if 0 < share < 0.05 else f"{round(share, 1):g}"
        colour = "black" if share > 2 or share == 0 else "white"
        place = ax.text(column, float(heights[row]), "", color=colour, size=0.85 * em)
        place.set(ha="center", va="center", in_layout=False)
        text.write(place, digits + _STAR * int(stars[row, column]))


def _number_players(ax: Axes, learners: int, players: int, ems: float) -> None:
    """Number each learner's players, who together are `ems` high, beside the learners' names."""
    strides = (factor * 10**power for power in range(9) for factor in (1, 2, 5))
    stride = next(x for x in strides if x * ems >= 1.2 * players or x >= players)
    numbers = np.arange(0, max(1, players - math.ceil(1.2 * players / ems) + 1), stride)
    heights = np.add.outer(np.arange(learners), (numbers + 0.5) / players - 0.5).ravel()
    ax.yaxis.remove_overlapping_locs = False
    size = 0.85 * text.points(rcParams["ytick.labelsize"])
    ax.set_yticks(heights, [str(number) for number in numbers] * learners, minor=True)
    ax.tick_params("y", which="minor", labelsize=size, pad=1)
    ax.tick_params("y", which="major", length=0, pad=text.width(str(numbers[-1]), size) + 7)
    text.write(ax.yaxis.label, "player")
