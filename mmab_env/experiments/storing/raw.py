"""The `raw` folder, which finished runs are only ever added to.

Each row of each Parquet file holds consecutive runs of one cell, under the cell's key, and the
checksums of the files that they read. A changed cell has another key, so its runs can never be
taken for those of the cell as it was.
"""

import contextlib
import json
import time
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ...core.files import atomic
from ...simulation import Result
from ..cells import Cell, Files
from ..errors import StudyError

FOLDER = "raw"
_FLUSH_SECONDS, _FLUSH_BYTES = 1.0, 2**21
_TABLES_KEPT = 3
_INDEX, _NUMBERS = ("key", "first_run", "runs", "files"), ("regret", "pulls", "crc")


class _Stored(NamedTuple):
    start: int
    stop: int
    file: Path
    row: int


class RawStore:
    def __init__(self, results_folder: Path) -> None:
        self.folder = results_folder / FOLDER
        self._index: dict[str, list[_Stored]] = {}
        self._files: dict[str, Files] = {}
        self._waiting: list[tuple[str, range, Result, Files]] = []
        self._waiting_bytes, self._due = 0, 0.0
        self._tables: dict[Path, Any] = {}
        # Systems put hidden files of their own beside a file, such as `._name` on macOS.
        for file in sorted(self.folder.glob("[!.]*.parquet")):
            with _naming(file):
                self._add_to_index(file, _read(file, _INDEX))

    def __bool__(self) -> bool:
        return bool(self._index)

    def has(self, key: str) -> bool:
        return key in self._index

    def first_run(self, key: str) -> int:
        return min(self._index[key]).start

    def extent(self, key: str) -> int:
        """Return the number of the last stored run, plus one."""
        return max(stored.stop for stored in self._index[key])

    def files(self, key: str) -> Files:
        return self._files.get(key, {})

    def missing(self, key: str, runs: int) -> list[range]:
        gaps, reached = [], 0
        for start, stop, _, _ in sorted(self._index.get(key, ())):
            gaps.append(range(reached, min(start, runs)))
            reached = max(reached, stop)
        return [gap for gap in (*gaps, range(reached, runs)) if gap]

    def add(self, key: str, runs: range, result: Result, files: Files) -> None:
        self._waiting.append((key, runs, result, files))
        self._waiting_bytes += result.regret.nbytes + result.pulls.nbytes
        self._note_files(key, files)

    def flush_if_due(self) -> None:
        if self._waiting_bytes >= _FLUSH_BYTES or time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        keys, runs, results, files = zip(*self._waiting, strict=True)
        self._waiting, self._waiting_bytes = [], 0
        table = pa.table(
            {
                "key": keys,
                "first_run": [numbers.start for numbers in runs],
                "runs": [len(numbers) for numbers in runs],
                "regret": pa.array(
                    [x.regret.ravel() for x in results], pa.large_list(pa.float64())
                ),
                "pulls": pa.array([x.pulls.ravel() for x in results], pa.large_list(pa.int64())),
                "files": [json.dumps(checksums) for checksums in files],
                "crc": [_crc(x.regret, x.pulls) for x in results],
            }
        )
        path = self.folder / f"{uuid.uuid4().hex}.parquet"
        with atomic(path) as file:
            pq.write_table(table, file, use_dictionary=False, write_page_checksum=True)
        self._add_to_index(path, table.select(_INDEX))
        self._due = time.monotonic() + _FLUSH_SECONDS

    def read(self, cell: Cell, runs: int, rounds: list[int]) -> Result:
        """Return the first `runs` runs of a cell, of which none is missing."""
        regret, pulls = np.empty((runs, len(rounds))), np.empty((runs, *cell.arms), np.int64)
        for stored in self._index[cell.key]:
            start, stop = stored.start, min(stored.stop, runs)
            if start < stop:
                for whole, part in zip((regret, pulls), self._numbers(stored), strict=True):
                    with _naming(stored.file):
                        whole[start:stop] = part[: stop - start].reshape(-1, *whole.shape[1:])
        return Result(np.array(rounds, np.int64), regret, pulls)

    def flat_run(self, key: str, run: int) -> Result:
        """Return one run's numbers, without their rounds or the shape of their arms."""
        stored = next(x for x in self._index[key] if x.start <= run < x.stop)
        regret, pulls = (part[run - stored.start][None] for part in self._numbers(stored))
        return Result(np.empty(0, np.int64), regret, pulls)

    def agree(self, cell: Cell, key: str) -> bool:
        """Return whether the runs that are stored both for `cell` and under `key` are equal."""
        for one in self._index[cell.key]:
            for other in self._index.get(key, ()):
                start, stop = max(one.start, other.start), min(one.stop, other.stop)
                if start < stop and not all(
                    np.array_equal(
                        a[start - one.start : stop - one.start],
                        b[start - other.start : stop - other.start],
                    )
                    for a, b in zip(self._numbers(one), self._numbers(other), strict=True)
                ):
                    return False
        return True

    def _numbers(self, stored: _Stored) -> list[NDArray[Any]]:
        """Return the regret and the pulls, with a row for each run."""
        with _naming(stored.file):
            if stored.file not in self._tables:
                recent = list(self._tables.items())[-_TABLES_KEPT:]
                self._tables = {**dict(recent), stored.file: _read(stored.file, _NUMBERS)}
            table = self._tables[stored.file]
            parts = [table[name][stored.row].values.to_numpy() for name in ("regret", "pulls")]
            if "crc" in table.column_names and table["crc"][stored.row].as_py() != _crc(*parts):
                raise ValueError("its numbers do not match their checksum")
            return [part.reshape(stored.stop - stored.start, -1) for part in parts]

    def _add_to_index(self, file: Path, table: Any) -> None:
        for row, entry in enumerate(table.to_pylist()):
            key, start = entry["key"], entry["first_run"]
            self._index.setdefault(key, []).append(_Stored(start, start + entry["runs"], file, row))
            self._note_files(key, json.loads(entry.get("files", "{}")))

    def _note_files(self, key: str, files: Files) -> None:
        for name, checksum in files.items():
            known = self._files.setdefault(key, {})
            known[name] = known.get(name) or checksum


def _crc(regret: NDArray[Any], pulls: NDArray[Any]) -> int:
    """Parquet's own checksums leave out the headers that say how to read the numbers."""
    return zlib.crc32(pulls.ravel().data, zlib.crc32(regret.ravel().data))


def _read(path: Path, names: tuple[str, ...]) -> Any:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        # The first release wrote neither `files` nor `crc`.
        return file.read([x for x in names if x in file.schema_arrow.names], use_threads=False)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        pa.ArrowException,
    ) as error:
        raise StudyError(
            f"{path} cannot be read ({error}). Delete it and run the study again to replace it."
        ) from None
