"""The tidy tables, written a batch at a time as Parquet or CSV."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ...core.files import atomic
from ...simulation import Result
from ..names import as_text
from .selection import LABELS, STATISTICS, Selection

TABLES = ("summary", "runs", "regret", "pulls")
_BATCH_ROWS = 2**16
# A spreadsheet would run text that starts with one of these as a formula.
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def summary_table(results: Selection, text: Callable[[str], str] = str, **options: Any) -> Any:
    rows = np.full((len(results.cells), len(STATISTICS)), np.nan)
    baselines = []
    summaries = (pair for _, group in results.summaries(**options) for pair in _paired(group))
    for row, (baseline, summary) in zip(rows, summaries, strict=True):
        mean, margin = summary.regret
        row[:6] = summary.runs, mean, mean - margin, mean + margin, summary.median, summary.upper
        if summary.difference:
            mean, margin = summary.difference
            row[7:] = mean, mean - margin, mean + margin
        baselines.append(text(baseline) if summary.difference else None)
    values = {
        name: pa.array(x, mask=np.isnan(x)) for name, x in zip(STATISTICS, rows.T, strict=True)
    }
    values["runs"] = rows[:, 0].astype(np.int64)
    values["baseline"] = pa.array(baselines, pa.string())
    return pa.table(_labels(results, text) | values)


def write_parquet(results: Selection, folder: Path) -> None:
    for name in TABLES:
        _write(folder / f"{name}.parquet", _batches(results, name, str), _parquet_writer)


def write_csv(results: Selection, folder: Path) -> list[Path]:
    from pyarrow.csv import CSVWriter

    paths = [folder / f"{name}.csv" for name in TABLES]
    for name, path in zip(TABLES, paths, strict=True):
        _write(path, _batches(results, name, _not_a_formula), CSVWriter)
    return paths


def _parquet_writer(file: Any, schema: Any) -> Any:
    # Regret seldom repeats, so a dictionary of its values would only cost time.
    repeating = [name for name in schema.names if name not in ("regret", "final_regret")]
    return pq.ParquetWriter(file, schema, use_dictionary=repeating)


def _not_a_formula(text: str) -> str:
    return "'" + text if text.lstrip(" ").startswith(_FORMULA_SIGNS) else text


def _write(path: Path, batches: Iterator[Any], open_writer: Callable[[Any, Any], Any]) -> None:
    first = next(batches)
    with atomic(path) as file, open_writer(file, first.schema) as writer:
        writer.write_table(first)
        for batch in batches:
            writer.write_table(batch)


def _paired(summaries: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    baseline = next(label for label, summary in summaries.items() if summary.difference is None)
    return ((baseline, summary) for summary in summaries.values())


def _labels(results: Selection, text: Callable[[str], str]) -> dict[str, Any]:
    """Return the columns that name the cells, with one row per cell."""
    found = {}
    for name in (*LABELS, *results.parameters):
        values = [results.value(cell, name) for cell in results.cells]
        kinds = set(map(type, values)) - {type(None)}
        filled = [x or 0 for x in values]
        if kinds == {bool} or (kinds and kinds <= {int, float} and max(map(abs, filled)) < 2**63):
            dtype = bool if bool in kinds else np.float64 if float in kinds else np.int64
            column = pa.array(np.array(filled, dtype), mask=np.array([x is None for x in values]))
        else:
            column = pa.array(
                [None if x is None else text(as_text(x)) for x in values], pa.string()
            )
        found[text(name)] = column
    return found


def _batches(results: Selection, table: str, text: Callable[[str], str]) -> Iterator[Any]:
    if table == "summary":
        yield summary_table(results, text)
        return
    labels = _labels(results, text)
    players = max(len(cell.arms) for cell in results.cells)
    pieces: list[dict[str, NDArray[Any]]] = []
    size = 0
    for number, cell in enumerate(results.cells):
        for piece in _pieces(table, results.result(cell), players):
            pieces.append(piece | {"cell": np.full(len(piece["run"]), number, np.int32)})
            size += len(piece["run"])
            if size >= _BATCH_ROWS:
                yield _joined(labels, pieces)
                pieces, size = [], 0
    if pieces:
        yield _joined(labels, pieces)


def _pieces(table: str, result: Result, players: int) -> Iterator[dict[str, NDArray[Any]]]:
    """Yield a cell's rows, a bounded number at a time. A player who is absent has arm -1."""
    values: NDArray[Any] = {"runs": result.final_regret, "regret": result.regret}.get(
        table, result.pulls
    )
    flat, arms = values.ravel(), result.pulls.shape[1:]
    for start in range(0, flat.size, _BATCH_ROWS):
        part = flat[start : start + _BATCH_ROWS]
        run, entry = np.divmod(np.arange(start, start + part.size), math.prod(values.shape[1:]))
        if table == "runs":
            yield {"run": run, "final_regret": part}
        elif table == "regret":
            yield {"run": run, "round": result.rounds[entry], "regret": part}
        else:
            own = [
                *np.unravel_index(entry, arms),
                *[np.full(part.size, -1)] * (players - len(arms)),
            ]
            by_player = {f"arm_{player}": arm for player, arm in enumerate(own)}
            yield {"run": run, "joint_arm": entry, **by_player, "pulls": part}


def _joined(labels: dict[str, Any], pieces: list[dict[str, NDArray[Any]]]) -> Any:
    values = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    cells = values.pop("cell")
    return pa.table(
        {name: column.take(cells) for name, column in labels.items()}
        | {
            name: pa.array(x, mask=x < 0 if name.startswith("arm_") else None)
            for name, x in values.items()
        }
    )
