"""Pools of workers, and feeding them without holding all of their work in memory."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any

from ...core import memory

# An untimed wait cannot be interrupted on Windows.
_POLL_SECONDS = 0.2
# About what a worker takes before its work begins, with Numba loaded.
_PROCESS_BYTES = 2**28
_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS"),
)


def split(runs: range, size: int) -> Iterator[range]:
    return (runs[start : start + size] for start in range(0, len(runs), size))


def finished[Task, Outcome](
    pool: Executor, work: Callable[[Task], Outcome], tasks: Iterable[Task], in_flight: int
) -> Iterator[Outcome]:
    """Yield `work(task)` for all tasks as they finish, with at most `in_flight` submitted."""
    pending: set[Future[Outcome]] = set()

    def drain(down_to: int) -> Iterator[Outcome]:
        while len(pending) > down_to:
            for future in wait(pending, _POLL_SECONDS, FIRST_COMPLETED).done:
                pending.remove(future)
                yield future.result()

    for task in tasks:
        pending.add(pool.submit(work, task))
        yield from drain(in_flight - 1)
    yield from drain(0)


def usable_processes(wanted: int, bytes_each: float) -> int:
    """Return how many workers this process may start, where 1 means to do the work itself."""
    # A daemon, such as a worker of `multiprocessing.Pool` or of Dask, may have no children.
    if wanted == 1 or multiprocessing.current_process().daemon:
        return 1
    return max(1, min(wanted, int(memory.room() // (_PROCESS_BYTES + bytes_each))))


def process_pool(workers: int) -> Any:
    """Return a new pool: a reused one would keep modules that have since been edited.

    Loky needs no `__main__` guard.
    """
    import loky

    # The other libraries fall back on OpenMP's setting, so a user who set that has set them all.
    limits = () if "OMP_NUM_THREADS" in os.environ else _THREAD_LIMITS
    # With one hash seed, all workers go through a set of strings in the same order.
    return loky.ProcessPoolExecutor(
        workers,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env={name: os.environ.get(name, "1") for name in (*limits, "PYTHONHASHSEED")},
    )


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it, even if it is killed outright."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    # The default would search for garbage hundreds of times while Numba loads.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
