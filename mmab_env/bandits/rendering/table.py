"""Shows a person the payoff table and where the team plays.

The table has the first half of the players down the side and the rest across the top. Of a
large table, only a window around the last joint arm is shown.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.checks import Floats
from .canvas import as_pixels, label_ticks, new_axes

_WINDOW = 8
_LEGEND = "[ ] played last    * best"


class _Table(NamedTuple):
    title: str
    side: str
    top: str
    row_labels: list[str]
    column_labels: list[str]
    means: Floats
    cells: list[list[str]]
    played: tuple[int, int] | None


def render(bandit: Any, played: int | None, title: str, players: list[str], as_text: bool) -> Any:
    table = _table(bandit, played, title, players)
    return _text(table) if as_text else _picture(table, bandit.reward_range)


def _table(bandit: Any, played: int | None, title: str, players: list[str]) -> _Table:
    arms = bandit.arms
    split = len(arms) // 2
    width = math.prod(arms[split:])
    means, gaps = bandit.means.reshape(-1, width), bandit.gaps.reshape(-1, width)
    row, column = divmod(played or 0, width)
    rows, columns = _window(row, len(means)), _window(column, width)

    def cell(r: int, c: int) -> str:
        text = f"{means[r, c]:.3g}" + ("*" if gaps[r, c] == 0 else "")
        return f"[{text}]" if r * width + c == played else text

    part = "" if len(rows) * len(columns) == means.size else " (part of the table)"
    return _Table(
        title + part,
        ", ".join(players[:split]),
        ", ".join(players[split:]),
        [_label(bandit, r, range(split)) for r in rows],
        [_label(bandit, c, range(split, len(arms))) for c in columns],
        means[np.ix_(rows, columns)],
        [[cell(r, c) for c in columns] for r in rows],
        None if played is None else (row - rows.start, column - columns.start),
    )


def _window(centre: int, length: int) -> range:
    start = max(0, min(centre - _WINDOW // 2, length - _WINDOW))
    return range(start, min(start + _WINDOW, length))


def _label(bandit: Any, number: int, players: range) -> str:
    arms = np.unravel_index(number, [bandit.arms[player] for player in players])
    return ",".join(map(bandit.arm_name, players, arms, strict=True))


def _text(table: _Table) -> str:
    grid = [["", *table.column_labels]]
    grid += [[label, *row] for label, row in zip(table.row_labels, table.cells, strict=True)]
    width = 2 + max(len(cell) for row in grid for cell in row)
    axes = f"columns: {table.top}" + (f"; rows: {table.side}" if table.side else "")
    rows = ("".join(cell.center(width) for cell in row).rstrip() for row in grid)
    return "\n".join([table.title, f"mean rewards ({axes})", *rows, _LEGEND])


def _picture(table: _Table, reward_range: tuple[float, float]) -> NDArray[np.uint8]:
    from matplotlib.patches import Rectangle

    axes = new_axes(f"{table.title}\nmean rewards    {_LEGEND}", (0.14, 0.17, 0.82, 0.7))
    low, high = reward_range
    axes.imshow(table.means, cmap="Blues", vmin=low, vmax=high, aspect="auto")
    for (row, column), mean in np.ndenumerate(table.means):
        colour = "white" if mean > low + 0.6 * (high - low) else "black"
        axes.text(column, row, table.cells[row][column], ha="center", va="center", color=colour)
    if table.played is not None:
        corner = (table.played[1] - 0.5, table.played[0] - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec="#E69F00", lw=5, clip_on=False))
    label_ticks(axes.xaxis, table.column_labels, 80 // len(table.column_labels) + 1)
    label_ticks(axes.yaxis, table.row_labels, 11)
    axes.set(xlabel=table.top, ylabel=table.side)
    return as_pixels(axes)
