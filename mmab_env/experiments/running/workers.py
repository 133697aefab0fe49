"""The places where tasks run besides this process: local processes and a Dask cluster."""

import contextlib
import math
import pickle
import time
import uuid
from concurrent.futures import Future
from typing import Any, Protocol

from ...core.checks import whole_number
from ...simulation.run import available_cores
from ...simulation.workers.pools import process_pool, usable_processes
from ...simulation.workers.shipping import Parcel
from ..errors import StudyError
from . import tasks
from .backlog import Backlog

# Starting processes costs about this much.
_SECONDS_WORTH_PROCESSES = 0.7
# Roughly what a player keeps for each joint arm.
_BYTES_PER_ARM = 128


class Place(Protocol):
    def capacity(self) -> int:
        """Return how many tasks to keep submitted."""

    def submit(self, task: bytes) -> Future[Any]:
        """Start a task, which runs as it is unpickled."""

    def explain(self, error: BaseException) -> None:
        """Raise `StudyError`, unless the task could have killed its worker."""

    def close(self) -> None:
        """Stop all unfinished tasks."""


class Workers:
    """Starts a place when one is first needed, and keeps it until it is closed."""

    def __init__(self, cores: int | None, client: Any = None) -> None:
        if cores is not None and client is not None:
            raise ValueError("give either workers or a Dask scheduler, not both")
        self.cores = available_cores() if cores is None else whole_number("workers", cores)
        self.client, self.session = client, uuid.uuid4().hex
        self.notices_given: set[str] = set()
        self._place: Place | None = None

    def place_for(self, backlog: Backlog) -> Place | None:
        """Return None if this process should do the work."""
        if self.client is not None:
            self._place = self._place or Cluster(self.client)
            return self._place
        cells = [number for number, _ in backlog.queue]
        # A plain Python agent may be as slow as it likes.
        is_small = backlog.total_weight() < _SECONDS_WORTH_PROCESSES
        if is_small and all(map(backlog.plan.is_compiled, cells)):
            return None
        teams = {backlog.cells[number].arms for number in cells}
        entries = max(math.prod(arms) * (1 + len(arms)) for arms in teams)
        wanted = min(self.cores, max(2, sum(len(runs) for _, runs in backlog.queue)))
        if (count := usable_processes(wanted, _BYTES_PER_ARM * entries)) == 1:
            return None
        if not (isinstance(self._place, LocalProcesses) and self._place.count == count):
            self.close()
            # Some systems offer no semaphores, and so no pool.
            with contextlib.suppress(OSError, NotImplementedError):
                self._place = LocalProcesses(count)
        return self._place

    def task(self, work: list[tuple[range, bool, Parcel]]) -> bytes:
        return pickle.dumps(_Call(tasks.installation(), self.session, pickle.dumps(work)))

    def close(self) -> None:
        if self._place is not None:
            self._place.close()
        self._place = None


class _Call:
    """Only a worker opens it, so a scheduler needs neither this package nor this Python."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return tasks.play_sent, self.arguments


class LocalProcesses:
    def __init__(self, count: int) -> None:
        self.count = count
        self.pool = process_pool(self.count)

    def capacity(self) -> int:
        return self.count + 1 + self.count // 4

    def submit(self, task: bytes) -> Future[Any]:
        import loky

        try:
            pending: Future[Any] = self.pool.submit(pickle.loads, task)
        except loky.BrokenProcessPool:
            self.close()
            self.pool = process_pool(self.count)
            pending = self.pool.submit(pickle.loads, task)
        return pending

    def explain(self, error: BaseException) -> None:
        if isinstance(error, StudyError):
            raise error

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)


class Cluster:
    """Dask places the tasks, and runs again those of a worker that it lost."""

    # Enough waiting tasks for an adaptive cluster to see a reason to grow.
    _LEAST_CAPACITY = 8
    _RECOUNT_SECONDS = 2

    def __init__(self, client: Any) -> None:
        self.stack = contextlib.ExitStack()
        self.client = self._connect(client) if isinstance(client, str) else client
        self.executor = self.client.get_executor(pure=False)
        self.stack.callback(self.executor.shutdown, wait=False)
        self.threads, self.next_count = 0, 0.0

    def capacity(self) -> int:
        if self.client.status != "running":
            raise StudyError("the Dask scheduler is gone. Run the study again to resume it.")
        if time.monotonic() >= self.next_count:
            self.threads = sum(self.client.nthreads().values())
            self.next_count = time.monotonic() + self._RECOUNT_SECONDS
        return max(2 * self.threads, self._LEAST_CAPACITY)

    def submit(self, task: bytes) -> Future[Any]:
        pending: Future[Any] = self.executor.submit(pickle.loads, task)
        return pending

    def explain(self, error: BaseException) -> None:
        from distributed import KilledWorker

        if isinstance(error, StudyError):
            raise error
        if not isinstance(error, KilledWorker):
            raise StudyError(
                f"the cluster cannot run a task ({type(error).__name__}: {error}). Its workers "
                f"need the mmab-env and the Dask of this process, with {tasks.installation()}."
            )

    def close(self) -> None:
        self.stack.close()

    def _connect(self, address: str) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise StudyError("a scheduler needs Dask: pip install distributed") from None
        try:
            client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise StudyError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        return self.stack.enter_context(client)
