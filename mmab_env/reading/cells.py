"""The cells of a text file, and the numbers in them."""

import codecs
import contextlib
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.checks import Floats, one_of

# What spreadsheets, R and pandas write where there is no value.
MISSING = re.compile(r"|#n/a|#[a-z/0]+[!?]|<?na>?|n/a|nan|null", re.IGNORECASE)
# What they call a last row or column that sums up the others. "All" is from pandas.
_SUMMARY = re.compile(r"(?i:(grand |sub)?totals?( result)?|sum|average|avg\.?|mean):?|All")
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_MARKS = {".": "point", ",": "comma"}


def note_read(path: Path) -> None:
    """Open a file from Python, since a study does not see those that PyArrow opens."""
    path.open("rb").close()


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[Any]:
    """Open a file for its bytes. PyArrow unpacks it if its name ends as a compressed one's does."""
    note_read(path)
    try:
        with pa.input_stream(path) as stream:
            yield stream
    except OSError as error:
        raise ValueError(f"it is damaged, or not compressed as its name says ({error})") from None


@contextlib.contextmanager
def opened(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a text file, past any byte-order mark, and say what to do if it is not such text."""
    try:
        is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
        with unpacked(path) as stream:
            yield io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else encoding, newline="")
    except UnicodeError:
        fault = (
            'it is not UTF-8 text. Save it as "CSV UTF-8", or give its encoding, '
            'such as encoding="cp1252" or "utf-16".'
            if is_utf8
            else f"it is not text in the encoding {encoding}."
        )
        raise ValueError(
            f"{fault} Of compressed files, only those named .gz, .bz2, .zst or .lz4 can be read."
        ) from None
    except LookupError as error:
        raise ValueError(str(error)) from None


def rows_of(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[list[str]]:
    """Yield each row's cells. `first` is the number of the first line, for errors."""
    # Unless it is strict, a quote that never closes swallows the rest of the file.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        raise ValueError(
            f"a quotation mark in line {first - 1 + reader.line_num:,} or above it does not "
            f"enclose a whole cell ({error})"
        ) from None


def tidied(name: str) -> str:
    """Return a name without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def require_no_summary(place: str, name: str) -> None:
    if _SUMMARY.fullmatch(name.strip()):
        raise ValueError(
            f"{place}: {name!r} looks like a summary of the others, not an arm. "
            "Delete it, or give the arm another name."
        )


def as_numbers(
    cells: Any, place: Callable[[int], str], decimal: str | None, separator: str = ","
) -> Floats:
    """Return the numbers that an array of text holds. `place` words where an entry stands."""
    cells = pc.utf8_trim_whitespace(cells)
    if decimal is not None:
        one_of("decimal mark", decimal, _MARKS)

    def first(flags: Any) -> str:
        index = pc.index(flags, True).as_py()
        return "" if index < 0 else f"{place(index)} holds {cells[index].as_py()[:40]!r}"

    if (empty := pc.index(cells, "").as_py()) >= 0:
        raise ValueError(f"{place(empty)} has no value")

    if fault := first(pc.invert(pc.match_substring_regex(cells, _NUMBER))):
        raise ValueError(
            f"{fault}, which is not a plain number. Write digits with one decimal mark, "
            "and no unit or thousands separator."
        )
    flags = {mark: pc.match_substring(cells, mark) for mark in _MARKS}
    examples = {mark: example for mark in _MARKS if (example := first(flags[mark]))}
    if len(examples) > 1:
        raise ValueError(
            f"{examples['.']}, but {examples[',']}. Use one decimal mark, "
            "and no thousands separator."
        )
    for mark, example in examples.items():
        if decimal is not None and mark != decimal:
            raise ValueError(f"{example}, but the decimal mark is given as {decimal!r}")
        # Where the comma is the decimal mark, semicolons or tabs separate the cells.
        is_plain = decimal is not None or (mark == "." and separator not in ";\t")
        if not is_plain and _all_match(cells.filter(flags[mark]), _THOUSANDS):
            raise ValueError(
                f"{example}, and no cell shows whether the {_MARKS[mark]} marks decimals or "
                f'thousands. Give decimal="{mark}", or save it without thousands separators.'
            )
    return np.asarray(pc.replace_substring(cells, ",", ".").cast(pa.float64()))


def _all_match(cells: Any, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())
