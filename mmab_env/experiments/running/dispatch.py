"""Keeps the workers busy, hands on what they finish, and sets aside the cells that fail."""

import functools
import logging
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from ...compiled.errors import CompileError, warn_of
from ...simulation.workers.shipping import CannotTravel, Parcel, pack
from ..errors import StudyError
from ..storing.raw import RawStore
from .backlog import Backlog, Chunk
from .progress import progress_bar
from .reads import checksum_of
from .tasks import Outcome, compare_here, play_here
from .workers import Workers

_POLL_SECONDS = 0.2
# Tasks lengthen as a study goes on. A stop or an idle core then costs about 2% of the time spent.
_SHORTEST_TASK, _LONGEST_TASK, _SHARE_OF_ELAPSED = 0.15, 30.0, 0.02

# It takes each outcome, and may return why the cell has failed all the same.
Keep = Callable[[Chunk, Outcome], str | None]


class Dispatcher:
    def __init__(self, backlog: Backlog, workers: Workers, store: RawStore, keep: Keep) -> None:
        self.backlog, self.workers, self.store, self.keep = backlog, workers, store, keep
        self.plan, self.place = backlog.plan, workers.place_for(backlog)
        self.failures: dict[int, str] = {}
        self.running: dict[Future[Any], list[Chunk]] = {}
        # Why each cell that only this process can play is such a cell.
        self.staying: dict[int, CannotTravel] = {}
        # Whether each cell that was sent still has to be compared with a run played here.
        self.unproven: dict[int, bool] = {}
        # A process that dies takes innocent tasks with it, so each chunk is tried again alone.
        self.suspects: deque[Chunk] = deque()
        self.on_trial: Future[Any] | None = None
        self.parcel = functools.lru_cache(maxsize=1)(self._pack)
        self.started = time.monotonic()

    def run(self, title: str | None, meanwhile: Callable[[], None]) -> dict[int, str]:
        """Do all the work, and return the traceback of each cell that failed, by its number.

        `title` is the progress bar's, if any. `meanwhile` is called while the workers start.
        """
        total = self.backlog.total_weight()
        with progress_bar(total, title or "", show=bool(title)) as self.advance:
            try:
                self._submit()
                meanwhile()
                while self.running or self.suspects or self.backlog.queue:
                    self._submit()
                    self.store.flush_if_due()
                    for pending in wait(self.running, _POLL_SECONDS, FIRST_COMPLETED).done:
                        self._collect(pending)
            finally:
                self.store.flush()
        return self.failures

    def _pack(self, cell: int) -> Parcel:
        game = self.plan.game(cell)
        return pack(game, roots=game)

    def _submit(self) -> None:
        capacity = self.place.capacity() if self.place else 1
        if self.suspects and not self.running:
            self.on_trial = self._start([self.suspects.popleft()])
        if self.suspects or self.on_trial in self.running:
            return
        while self.backlog.queue and len(self.running) < capacity:
            seconds = _SHARE_OF_ELAPSED * (time.monotonic() - self.started)
            self._start(self.backlog.take(min(max(seconds, _SHORTEST_TASK), _LONGEST_TASK)))

    def _start(self, chunks: list[Chunk]) -> Future[Any] | None:
        sent, work = [], []
        for chunk in chunks:
            if self.place and chunk.cell not in self.staying and chunk.cell not in self.failures:
                try:
                    parcel = self.parcel(chunk.cell)
                    work.append((chunk.runs, self.plan.has_users_code(chunk.cell), parcel))
                    self.unproven.setdefault(chunk.cell, parcel.may_differ)
                    sent.append(chunk)
                    continue
                except CannotTravel as obstacle:
                    self.staying[chunk.cell] = obstacle
            self._play_here(chunk)
        if not (self.place and sent):
            return None
        pending = self.place.submit(self.workers.task(work))
        self.running[pending] = sent
        return pending

    def _collect(self, pending: Future[Any]) -> None:
        chunks = self.running.pop(pending)
        if pending.cancelled():
            raise StudyError("the cluster cancelled a task. Run the study again to resume it.")
        if (error := pending.exception()) is None:
            for chunk, answer in zip(chunks, pending.result(), strict=True):
                try:
                    outcome = _trusted(answer)
                    self._compare(chunk, outcome)
                    self._record(chunk, outcome)
                except CannotTravel as obstacle:
                    self.staying.setdefault(chunk.cell, obstacle)
                    self._play_here(chunk)
            return
        if self.place:
            self.place.explain(error)
        if pending is self.on_trial:
            self._record(chunks[0], "".join(traceback.format_exception(error)))
        else:
            self.suspects.extend(chunks)

    def _compare(self, chunk: Chunk, outcome: Outcome) -> None:
        """Play the start of one run here too, if the cell may differ and has not been compared."""
        if obstacle := self.staying.get(chunk.cell):
            raise obstacle
        if self.unproven[chunk.cell]:
            self.unproven[chunk.cell] = False
            compare_here(self.plan.game(chunk.cell), chunk.runs.start, outcome.result)

    def _play_here(self, chunk: Chunk) -> None:
        cell = chunk.cell
        if cell in self.failures:
            return self._record(chunk, self.failures[cell])
        # Nothing is stored while this process plays, which may take long.
        if self.backlog.expected(chunk) > 1:
            self.store.flush()
        threads = self.workers.cores if self.plan.is_compiled(cell) else 1
        watch, game = self.plan.has_users_code(cell), self.plan.game(cell)
        self._record(chunk, play_here(self.workers.session, chunk.runs, watch, threads, game))
        self.store.flush_if_due()
        if cell in self.staying and cell not in self.failures:
            label = self.backlog.cells[cell].learner
            if self._is_news(notice := f"{label} runs in this process: {self.staying[cell]}."):
                logging.getLogger("mmab_env").warning(notice)
        return None

    def _is_news(self, notice: str) -> bool:
        is_new = notice not in self.workers.notices_given
        self.workers.notices_given.add(notice)
        return is_new

    def _record(self, chunk: Chunk, outcome: Outcome | str) -> None:
        if isinstance(outcome, Outcome):
            self.backlog.timed(chunk, outcome.seconds)
            for refusal in filter(self._is_news, outcome.refusals):
                warn_of(CompileError(refusal))
        cause = outcome if isinstance(outcome, str) else self.keep(chunk, outcome)
        self.advance(self.backlog.weight(chunk))
        if cause:
            self.failures.setdefault(chunk.cell, cause)
            self.advance(self.backlog.drop(chunk.cell))


def _trusted(answer: Outcome | CannotTravel) -> Outcome:
    """Return a worker's outcome, if all that it read is as it is here."""
    if isinstance(answer, CannotTravel):
        raise answer
    for name, theirs in answer.files.items():
        if checksum_of(name) not in ("", theirs):
            raise CannotTravel(f"{name} differs in the workers")
    return answer
