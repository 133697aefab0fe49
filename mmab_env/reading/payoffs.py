"""A table of numbers from a NumPy file, or from a spreadsheet with its title and labels."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.checks import Floats, one_of
from .cells import MISSING, as_numbers, opened, require_no_summary, rows_of, unpacked

_SEPARATORS = {".csv": "\t;,", ".tsv": "\t", ".txt": "\t;, "}
_SIDES = ("top", "left", "both", "none")
# It takes a space, since a spreadsheet's faulty cell, such as #N/A, is no comment.
_COMMENT = re.compile(r"(^|\s)#(\s.*|$)")
# A cell such as "50%" or "about 0.5" may be a mistyped payoff, so it is never passed over.
_WORDS = re.compile(r"(?!.*\d[.,]\d|inf(inity)?$|true$|false$)[^\W\d]", re.IGNORECASE | re.DOTALL)

Rows = list[tuple[int, list[str]]]


def read_payoffs(
    file: Path, labels: str | None = None, decimal: str | None = None, encoding: str = "utf-8-sig"
) -> Any:
    """Return the numbers in a file. `labels` is one of `_SIDES`, and says where it has them."""
    labels = None if labels is None else one_of("side for labels", labels, _SIDES)
    # A compressed file has one more ending.
    endings = [x for x in map(str.lower, file.suffixes[-2:]) if x == ".npy" or x in _SEPARATORS]
    if not endings:
        raise ValueError("give its numbers, or the name of a .npy, .csv, .tsv or .txt file")
    if (ending := endings[-1]) == ".npy":
        with unpacked(file) as binary:
            return np.lib.format.read_array(binary, allow_pickle=False)
    with opened(file, encoding) as text:
        lines = [_COMMENT.sub("", line.rstrip()) + "\n" for line in text]
    last = next((line for line in reversed(lines) if line.strip(',;"\t\n ')), "")
    choices = _SEPARATORS[ending].replace(",", "") if decimal == "," else _SEPARATORS[ending]
    separator = _separator_of(last, choices)
    rows = [(n, row) for n, row in enumerate(rows_of(lines, separator), 1) if "".join(row).strip()]
    if separator == "," and decimal is None and _may_be_one_column(rows):
        raise ValueError(
            "it may be two columns of whole numbers, or one column with decimal commas. "
            'Give { file = "...", decimal = "." } for two columns, or decimal = "," for one.'
        )
    return _numbers(rows, labels, decimal, separator)


def _separator_of(line: str, choices: str) -> str:
    """Return the first of `choices` that stands outside quotation marks, or else the last."""
    unquoted = re.sub(r'"[^"]*"', "", line)
    return next((sign for sign in choices if sign in unquoted), choices[-1])


def _may_be_one_column(rows: Rows) -> bool:
    """A 2×2 game of whole numbers is let through, unless it reads like two fractions."""
    lines = [",".join(row) for _, row in rows if not _is_words(row[0]) or len(row) > 1]
    is_game = len(lines) == 2 and not all(re.match(r"-?0,|.*,0\d", line) for line in lines)
    fits = all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines)
    # A cell in quotation marks has its comma inside.
    return fits and not is_game and any(len(row) > 1 for _, row in rows)


def _numbers(rows: Rows, labels: str | None, decimal: str | None, separator: str) -> Floats:
    rows = list(itertools.dropwhile(lambda row: _is_title(row[1], rows[-1][1], labels), rows))
    if not rows:
        raise ValueError("it holds no numbers")
    # A table may stand anywhere in its sheet, with empty columns on both sides.
    left = min(next(i for i, cell in enumerate(row) if cell.strip()) for _, row in rows)
    right = max(max(i for i, cell in enumerate(row) if cell.strip()) for _, row in rows) + 1
    grid = [[*row, *[""] * (right - len(row))][left:right] for _, row in rows]
    sides = _labelled_sides(grid) if labels is None else labels
    down, across = int(sides in ("top", "both")), int(sides in ("left", "both"))
    height, width = len(grid) - down, right - left - across
    if not height or not width:
        raise ValueError("it holds no numbers")
    if across:
        _check_labels({f"row {rows[i][0]}": grid[i][0] for i in range(down, len(grid))})
    if down:
        _check_labels({f"column {left + i + 1}": grid[0][i] for i in range(across, right - left)})

    def place(index: int) -> str:
        return f"row {rows[down + index // width][0]}, column {left + across + index % width + 1}"

    cells = pa.chunked_array([row[across:] for row in grid[down:]], pa.string())
    table = as_numbers(cells, place, decimal, separator).reshape(height, width)
    return table if sides == "both" or 1 not in table.shape else table.ravel()


def _check_labels(labels: dict[str, str]) -> None:
    for place, label in labels.items():
        if not label.strip():
            raise ValueError(f"{place} has no label. Labels take one whole row or column.")
    require_no_summary(place, label)


def _is_words(cell: str) -> bool:
    return bool(_WORDS.match(cell.strip())) and not MISSING.fullmatch(cell.strip())


def _is_title(row: list[str], last_row: list[str], labels: str | None) -> bool:
    """A title is text in the first column alone. Above a single column, it may be a cell of it."""
    filled, below = ([i for i, x in enumerate(cells) if x.strip()] for cells in (row, last_row))
    if len(filled) != 1 or filled[0] > below[0]:
        return False
    if len(below) == 1:
        return labels in (None, "none") and _is_words(row[filled[0]])
    return bool(re.search(r"[^\W\d]{2}", row[filled[0]]))


def _labelled_sides(grid: list[list[str]]) -> str:
    """Labels may be numbers too, so words on one side leave the other in doubt."""
    corner, top, left = grid[0][0].strip(), grid[0][1:], [row[0] for row in grid[1:]]
    on_top, on_left = (bool(side) and all(map(_is_words, side)) for side in (top, left))
    if on_top and on_left:
        return "both"
    if on_top or on_left:
        side, line, other = ("top", "row", "column") if on_top else ("left", "column", "row")
        raise ValueError(
            f"its first {line} holds labels, and its first {other} may be labels or payoffs. "
            f'Give {{ file = "...", labels = "{side}" }}, or labels = "both".'
        )
    if not corner or _is_words(corner):
        raise ValueError(
            f"its first cell holds {corner!r}, not a number. If it has labels, say where: "
            'give { file = "...", labels = "both" }, or labels = "top" or "left".'
        )
    _require_no_numbering(grid, "top", "row")
    _require_no_numbering(list(zip(*grid, strict=True)), "left", "column")
    return "none"


def _require_no_numbering(lines: Sequence[Sequence[str]], side: str, line: str) -> None:
    """Refuse a first line that counts from 0, as pandas' labels do, or rises beside fractions."""
    first, rest = [cell.strip() for cell in lines[0]], [cell for x in lines[1:] for cell in x]
    # A single row is a player's means, and the first of those may well be 0.
    if not rest or (side == "left" and len(first) == 1):
        return
    if not all(re.fullmatch(r"\d{1,18}", cell) for cell in first):
        return
    numbers = list(map(int, first))
    rises = len(numbers) > 1 and numbers == sorted(set(numbers))
    fractions = sum("." in cell or "," in cell for cell in rest)
    if numbers == list(range(len(numbers))) or (rises and 2 * fractions > len(rest)):
        shown = ", ".join(first[:4]) + ", ..." * (len(first) > 4)
        raise ValueError(
            f"its first {line} ({shown}) may be payoffs, or labels such as the header and the "
            f'index that pandas writes. Give {{ file = "...", labels = "{side}" }} to skip it, or '
            'labels = "none" if all cells are payoffs.'
        )
