"""Decides which stored runs are still the study's, and computes the rest.

A cell's digest covers what can be read from its code. Stored runs under that digest count only if
the files that they read are unchanged and the first of them comes out the same again. Otherwise
the cell starts afresh, as the digest's next generation.
"""

import dataclasses
import hashlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...simulation.result import Columns
from ..cells import Cell, Checksums
from ..errors import StudyError
from ..storing.manifest import Manifest
from ..storing.raw import RawStore
from ..study.plan import Plan
from .backlog import Backlog, Chunk
from .dispatch import Dispatcher, Keep
from .reads import checksum_of
from .tasks import Outcome
from .workers import Workers

_MOST_LISTED = 5


class _Replay(NamedTuple):
    digests: dict[str, bytes]
    files: Checksums


class Resumption:
    """Brings a folder's stored runs up to a plan. A cell's `number` is its place in the plan.

    `title` is that of the progress bar, or None for no bar.
    """

    def __init__(self, plan: Plan, store: RawStore, workers: Workers, title: str | None) -> None:
        self.plan, self.store, self.workers, self.title = plan, store, workers, title
        self.cells = plan.manifest.cells
        # Cells that differ only in their labels share their runs, and the last stands for all.
        self.numbers = {cell.digest: number for number, cell in enumerate(self.cells)}
        self.replays: dict[tuple[int, int], _Replay] = {}
        self.failing: set[int] = set()

    def choose_keys(self) -> None:
        """Give each cell the key of the stored runs that are its own, or else an unused one."""
        stored = {
            number: list(itertools.takewhile(self.store.has, _generations(self.cells[number])))
            for number in self.numbers.values()
        }
        self._replay((number, key) for number, keys in stored.items() for key in keys)
        chosen = {
            number: next(
                key
                for key in _generations(self.cells[number])
                if not self.store.has(key) or self._is_current(number, key)
            )
            for number in stored
        }
        self.cells[:] = [
            dataclasses.replace(cell, key=chosen[self.numbers[cell.digest]]) for cell in self.cells
        ]

    def require_same_study(self, old: Manifest, folder: Path) -> None:
        """Refuse to drop stored runs from the tables, unless this study gives the same numbers."""
        keys = {cell.key for cell in self.cells}
        by_title = {cell.title: self.numbers[cell.digest] for cell in self.cells}
        # Each stored cell that would be dropped, with the number of the cell that takes its place.
        successors = [
            (was, self.numbers.get(was.digest, by_title.get(was.title)))
            for was in old.cells
            if was.key not in keys and self.store.has(was.key)
        ]
        lost, doubtful = [], []
        for was, number in successors:
            if number is None or self._study_change(old, was, self.cells[number]):
                lost.append((was, number))
            # A failure is reported as such, and the runs are there again once it is mended.
            elif not (number in self.failing and was.digest == self.cells[number].digest):
                doubtful.append((was, number))
        # One run settles most cases. Only a cell that passes is worth computing whole.
        self._replay((number, was.key) for was, number in doubtful)
        lost += [(was, number) for was, number in doubtful if not self._repeats(number, was.key)]
        if not lost:
            self.compute({number: self.store.extent(was.key) for was, number in doubtful})
            lost = [
                (was, number)
                for was, number in doubtful
                if not self.store.agree(was.key, self.cells[number].key)
            ]
        if lost:
            lines = [
                f"  {was.title}: {self._change(old, was, number)}"
                for was, number in lost[:_MOST_LISTED]
            ]
            if len(lost) > _MOST_LISTED:
                lines.append(f"  and {len(lost) - _MOST_LISTED:,} more")
            raise StudyError(
                f"{folder} holds results that are not this study's:\n" + "\n".join(lines) + "\n"
                "Choose another folder with --out, or add --replace (in Python, replace=True) to "
                "drop those from the tables and compute only what changed."
            )

    def compute(
        self, limits: dict[int, int] | None = None, meanwhile: Callable[[], None] = lambda: None
    ) -> dict[str, str]:
        """Store the missing runs, and return the traceback of each cell that failed, by title.

        `limits` restricts this to the first runs of some cells.
        """
        runs = self.plan.study.runs
        if limits is None:
            limits = dict.fromkeys(self.numbers.values(), runs)
        chunks = [
            Chunk(number, gap)
            for number, limit in limits.items()
            for gap in self.store.missing(self.cells[number].key, min(limit, runs))
        ]
        failures = self._dispatch(chunks, self._store, self.title, meanwhile)
        causes = ((cell, failures.get(self.numbers[cell.digest])) for cell in self.cells)
        return {cell.title: cause for cell, cause in causes if cause}

    def _store(self, chunk: Chunk, outcome: Outcome) -> str | None:
        key, files = self.cells[chunk.cell].key, outcome.recalled | outcome.files
        for name, earlier in self.store.files(key).items():
            if earlier and files.get(name, "") not in ("", earlier):
                return f"{name} changed while the study was running. Run it again.\n"
        self.store.add(key, chunk.runs, outcome.result, files)
        return None

    def _replay(self, wanted: Iterable[tuple[int, str]]) -> None:
        """Play, for each cell, the first run that is stored under each key."""

        def note(chunk: Chunk, outcome: Outcome) -> None:
            self.replays[chunk.cell, chunk.runs[0]] = _Replay(
                _digests(outcome.result.columns()), outcome.files
            )

        firsts = {(number, self.store.first_run(key)) for number, key in wanted}
        chunks = [Chunk(n, range(run, run + 1)) for n, run in sorted(firsts - self.replays.keys())]
        self.failing.update(self._dispatch(chunks, note, self.title and "Checking", lambda: None))

    def _dispatch(
        self, chunks: list[Chunk], keep: Keep, title: str | None, meanwhile: Callable[[], None]
    ) -> dict[int, str]:
        if not chunks:
            return {}
        dispatcher = Dispatcher(Backlog(self.plan, chunks), self.workers, self.store, keep)
        return dispatcher.run(title, meanwhile)

    def _repeats(self, number: int, key: str) -> bool:
        """Return whether a cell's replay gave the first run that is stored under `key`."""
        run = self.store.first_run(key)
        replay = self.replays.get((number, run))
        stored = _digests(self.store.flat_run(key, run))
        # A study may come to record more, or less.
        return replay is not None and all(
            stored.get(name, digest) == digest for name, digest in replay.digests.items()
        )

    def _is_current(self, number: int, key: str) -> bool:
        return self._repeats(number, key) and not self._changed_files(number, key)

    def _changed_files(self, number: int, key: str) -> list[str]:
        then, replay = self.store.files(key), self.replays.get((number, self.store.first_run(key)))
        # The replay's account comes first, since a file may exist only on a cluster's workers.
        now = {name: checksum_of(name) for name in then} | (replay.files if replay else {})
        return [name for name in now if now[name] != then.get(name, "")]

    def _study_change(self, old: Manifest, was: Cell, now: Cell) -> str | None:
        new = self.plan.manifest
        if old.study["seed"] != new.study["seed"]:
            return f"seed was {old.study['seed']}"
        if old.rounds[was.horizon] != new.rounds[now.horizon]:
            return f"checkpoints was {old.study['checkpoints']}"
        return None

    def _change(self, old: Manifest, was: Cell, number: int | None) -> str:
        """Say why a stored cell is no longer this study's."""
        if number is None:
            return "it is not in this study"
        new, now = self.plan.manifest, self.cells[number]
        if change := self._study_change(old, was, now):
            return change
        if was.digest == now.digest:
            if files := self._changed_files(number, was.key):
                return f"{files[0]}, which it reads, has changed"
            return (
                "its runs no longer come out the same. Something that it depends on has changed, "
                "or it draws from a generator that has no seed"
            )
        pythons = {manifest.versions["python"].rpartition(".")[0] for manifest in (old, new)}
        if old.simulator != new.simulator or len(pythons) > 1:
            made_with = ", ".join(f"{x} {old.versions[x]}" for x in ("mmab-env", "numpy", "python"))
            return f"the simulator has changed (it was run with {made_with})"
        if was.problem_digest != now.problem_digest:
            return "the problem has changed"
        if was.learner_digest == now.learner_digest and old.metrics:
            return "a recorder has changed"
        return "the learner's code or parameters have changed"


def _generations(cell: Cell) -> Iterator[str]:
    """Yield the keys that runs with this cell's digest are stored under, from the oldest on."""
    yield cell.digest
    yield from (f"{cell.digest}-{number}" for number in itertools.count(2))


def _digests(columns: Columns) -> dict[str, bytes]:
    return {name: hashlib.sha256(array.tobytes()).digest() for name, array in columns.items()}
