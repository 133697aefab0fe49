"""A log of play, with a column for each player's arm and one for the reward."""

import csv
import itertools
import operator
import os
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..core.checks import Floats, one_of
from .cells import MISSING, as_numbers, opened, require_no_summary, rows_of, tidied

# The header is looked for in this many lines, since a title may stand above it.
_HEADER_LINES = 100
_BATCH = 2**14
_PARQUET = (".parquet", ".pq")
_TRUTHS = {"false": "0", "true": "1"}


class Records(NamedTuple):
    """`actions[row, player]` is an index into `arm_names[player]`."""

    actions: NDArray[np.int32]
    rewards: Floats
    arm_names: tuple[tuple[str, ...], ...]


class _Columns(NamedTuple):
    """The columns that were asked for. `separator` is empty unless they are a text file's."""

    arrays: list[Any]
    row: Callable[[int], str] = "the row at position {:,}".format
    separator: str = ""


def read_log(
    log: Any, arms: Sequence[Any], reward: Any, decimal: str | None, encoding: str
) -> Records:
    names = [*arms, reward]
    if not isinstance(log, str | os.PathLike):
        columns = _from_frame(log, names)
    elif (path := Path(log).expanduser()).is_dir() or path.suffix.lower() in _PARQUET:
        columns = _from_parquet(path, names)
    else:
        columns = _from_text(path, names, encoding)
    if len(columns.arrays[0]) == 0:
        raise ValueError("it has no rows below its header")

    def place(column: int) -> Callable[[int], str]:
        return lambda index: f"{columns.row(index)}, column {names[column]!r}"

    arrays = list(map(_without_categories, columns.arrays))
    for column, array in enumerate(arrays):
        if pa.types.is_nested(array.type):
            raise ValueError(f"the column {names[column]!r} must hold one value in each row")
        if (index := pc.index(array.is_null(nan_is_null=True), True).as_py()) >= 0:
            raise ValueError(f"{place(column)(index)} has no value")
    actions, arm_names = zip(
        *(_arms(x, place(i), bool(columns.separator)) for i, x in enumerate(arrays[:-1])),
        strict=True,
    )
    rewards = _rewards(arrays[-1], place(-1), decimal, columns.separator or ",")
    return Records(np.stack(actions, axis=1), rewards, arm_names)


def _from_frame(frame: Any, names: list[Any]) -> _Columns:
    if hasattr(frame, "keys"):
        # Only the columns asked for are converted, since others may hold anything.
        header = list(frame.keys())
        chosen = [header[i] for i in _positions(header, names)]
        arrays = [_converted(name, frame[name]) for name in chosen]
        return _Columns(pa.table(arrays, names=list(map(str, chosen))).columns)
    if not hasattr(frame, "__arrow_c_stream__"):
        raise ValueError(
            f"give a file's path, a data frame or a dict of columns, not a {type(frame).__name__}"
        )
    table = pa.table(frame)
    return _Columns(table.select(_positions(table.column_names, names)).columns)


def _converted(name: Any, column: Any) -> Any:
    try:
        return pa.table({"": column})[0]
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"the column {name!r} must hold values of one type: {error}") from None


def _without_categories(array: Any) -> Any:
    """Return the values that a column of categories stands for."""
    if not pa.types.is_dictionary(array.type):
        return array
    values = array.type.value_type
    # PyArrow cannot look up the kind of text that Polars uses.
    values = pa.large_string() if pa.types.is_string_view(values) else values
    return array.cast(pa.dictionary(array.type.index_type, values)).cast(values)


def _from_parquet(path: Path, names: list[Any]) -> _Columns:
    from .parquet import read_columns

    def choose(header: list[str]) -> list[str]:
        return [header[i] for i in _positions(header, names)]

    return _Columns(read_columns(path, choose))


def _from_text(path: Path, names: list[Any], encoding: str) -> _Columns:
    with opened(path, encoding) as file:
        head = list(itertools.islice(file, _HEADER_LINES))
        if not any(map(str.strip, head)):
            raise ValueError("it is empty")
        start, separator = _find_header(head, names)
        rows = rows_of(itertools.chain(head[start:], file), separator, start + 1)
        header = next(rows)
        pick = operator.itemgetter(*_positions(header, names))
        cells = itertools.chain.from_iterable(
            map(pick, _equally_wide(rows, len(header), start + 2))
        )
        batches = iter(lambda: list(itertools.islice(cells, _BATCH * len(names))), [])
        flat = pa.chunked_array(
            (pa.array(x, pa.large_string()) for x in batches), pa.large_string()
        )
    flat = pc.utf8_trim_whitespace(flat).combine_chunks()
    filled = np.flatnonzero(np.asarray(pc.not_equal(flat, "")).reshape(-1, len(names)).any(axis=1))
    arrays = [flat.take(filled * len(names) + column) for column in range(len(names))]
    return _Columns(arrays, lambda index: f"row {start + 2 + filled[index]:,}", separator)


def _equally_wide(rows: Iterator[list[str]], width: int, first: int) -> Iterator[list[str]]:
    """Yield the rows, of which an empty one is filled up. `first` is the first one's number."""
    for number, row in enumerate(rows, first):
        if len(row) == width:
            yield row
        elif not "".join(row).strip():
            yield [""] * width
        else:
            advice = " A cell that holds the separator, such as 0,5, needs quotation marks."
            raise ValueError(
                f"row {number:,} has {len(row)} cells, but the header has {width}."
                + advice * (len(row) > width)
            )


def _spelling(name: Any) -> str:
    return re.sub(r"[\s_]", "", tidied(str(name)).casefold())


def _find_header(lines: list[str], names: list[Any]) -> tuple[int, str]:
    """Return the first line, and the separator, that give most of the names as cells.

    Failing that, it is the first with several cells, so that an error can list them.
    """
    wanted = set(map(_spelling, names))

    def score(choice: tuple[int, str]) -> tuple[int, bool]:
        line, separator = lines[choice[0]][: csv.field_size_limit()], choice[1]
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        cells = set(map(_spelling, row)) - {""}
        return len(cells & wanted), len(cells) > 1

    return max(itertools.product(range(len(lines)), "\t;,"), key=score)


def _positions(header: list[Any], names: list[Any]) -> list[int]:
    """Find each name in a header, by its exact spelling or else by a looser one."""
    positions: list[int] = []
    for name in names:
        found = [i for i, x in enumerate(header) if x == name] or [
            i for i, x in enumerate(header) if _spelling(x) == _spelling(name)
        ]
        if not found:
            one_of("column", name, [str(x)[:40] for x in header[:200]])
        if len(found) != 1:
            raise ValueError(f"{len(found)} columns are named {name!r}")
        if found[0] in positions:
            raise ValueError(f"the column {name!r} is asked for twice")
        positions += found
    return positions


def _arms(
    array: Any, place: Callable[[int], str], is_text: bool
) -> tuple[NDArray[np.int32], tuple[str, ...]]:
    """Number the arms in sorted order, so that the order of the rows makes no difference."""
    written = array.cast(pa.large_string())
    spellings = pc.unique(written)
    codes = np.asarray(pc.index_in(written, spellings))
    names = [tidied(spelling) for spelling in spellings.to_pylist()]
    keys = [_sort_key(name) for name in names]
    chosen: dict[Any, str] = {}
    for code, (key, name) in enumerate(zip(keys, names, strict=True)):
        if not name or (is_text and MISSING.fullmatch(name)):
            raise ValueError(f"{place(int((codes == code).argmax()))} holds {name!r}, not an arm")
        if chosen.setdefault(key, name) != name:
            raise ValueError(
                f"{place(int((codes == code).argmax()))} holds {name!r}, and an earlier row "
                f"{chosen[key]!r}. Spell them alike if they are one arm, or rename one."
            )
    if np.count_nonzero(codes == codes[-1]) == 1:
        require_no_summary(place(len(codes) - 1), names[codes[-1]])
    ranks = {key: rank for rank, key in enumerate(sorted(chosen))}
    arms = np.array([ranks[key] for key in keys], np.int32)[codes]
    return arms, tuple(chosen[key] for key in ranks)


def _sort_key(name: str) -> tuple[Any, ...]:
    """Numbers come first, by value. Among names, "ch2" comes before "CH10"."""
    try:
        if (value := Decimal(name.replace(",", "."))).is_finite():
            return 0, value
    except InvalidOperation:
        pass
    parts = re.split(r"(\d+)", name.casefold())
    return 1, *(int(part) if i % 2 else part for i, part in enumerate(parts))


def _rewards(
    array: Any, place: Callable[[int], str], decimal: str | None, separator: str
) -> Floats:
    if pa.types.is_integer(array.type) or pa.types.is_floating(array.type):
        return np.asarray(array, np.float64)
    text = pc.ascii_lower(cells := array.cast(pa.large_string()))
    for word, digit in _TRUTHS.items():
        cells = pc.if_else(pc.equal(text, word), digit, cells)
    return as_numbers(cells, place, decimal, separator)
