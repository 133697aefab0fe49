"""Measures cases. Every figure is a cost, so less is better, and it is the least of its passes."""

import contextlib
import faulthandler
import multiprocessing
import sys
import tempfile
import time
import timeit
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from functools import partial

import loky

# A case that hangs ends its process after this many seconds.
PATIENCE = 300
_LONG_ENOUGH = 0.03
_QUICK_SHARE = 1000


def _cpu_seconds(play, amount):
    return timeit.timeit(partial(play, amount), timer=time.process_time, number=1)


def cpu_time(play, amount):
    """CPU seconds for each unit of a fixed amount of work."""
    return _cpu_seconds(play, amount) / amount


def cpu_time_of_enough(play, amount):
    """The same, for an amount that grows until it takes long enough to time."""
    while (seconds := _cpu_seconds(play, amount)) < _LONG_ENOUGH:
        amount *= 2 if seconds > _LONG_ENOUGH / 4 else 4
    return seconds / amount


def cpu_time_after_start(play, amount):
    """CPU seconds for each unit of a fixed amount of work, without the time of `play(0)`."""
    tries = [(_cpu_seconds(play, 0), _cpu_seconds(play, amount)) for _ in range(3)]
    start, whole = map(min, zip(*tries, strict=True))
    return (whole - start) / amount


def wall_time(play, amount):
    """Seconds on the clock for all of the work, which other processes may do."""
    return timeit.timeit(partial(play, amount), number=1)


def own_reading(play, amount):
    """Whatever the work itself returns, such as its peak memory."""
    return play(amount)


@dataclass(frozen=True)
class Case:
    """A piece of work and how to measure it. Cases of one name are one case.

    Attributes:
        set_up: Returns `play(amount)`, with all that it needs compiled.
        together: How many runs or copies share each unit of the amount.
        compiles: Cases that compile the same code give it the same name. None compiles nothing.
        is_timed: If not, as for memory, it may be measured while other work is going on.
        packages: A folder with another version of the packages, to time instead of this one.
    """

    name: str
    set_up: Callable = field(compare=False)
    amount: int = field(default=1, compare=False)
    meter: Callable = field(default=cpu_time, compare=False)
    passes: int = field(default=2, compare=False)
    together: int = field(default=1, compare=False)
    compiles: str | None = field(default=None, compare=False)
    is_timed: bool = field(default=True, compare=False)
    packages: str | None = field(default=None, compare=False)

    def quick(self):
        """Return the case with so little work that it only shows whether it runs."""
        meter = cpu_time if self.meter in (cpu_time_of_enough, cpu_time_after_start) else self.meter
        return replace(self, amount=max(1, self.amount // _QUICK_SHARE), meter=meter, passes=1)


def work_ahead(cases):
    """Use all cores to fill the compile cache, and to measure what is not a time.

    Returns the costs that it found. Whatever fails here is left for `measure` to report.
    """
    costs = {}
    for packages in {case.packages for case in cases}:
        own, groups = [case for case in cases if case.packages == packages], {}
        for case in own:
            if case.compiles:
                groups.setdefault(case.compiles, []).append(case)
        with _pool(loky.cpu_count(), packages) as pool, contextlib.suppress(BrokenProcessPool):
            untimed = {case: pool.submit(_one_pass, case) for case in own if not case.is_timed}
            list(pool.map(_set_up_all, sorted(groups.values(), key=len, reverse=True)))
            for case, future in untimed.items():
                if not isinstance(outcome := future.result(), str):
                    costs[case.name] = outcome
    return costs


def measure(cases):
    """Yield each pass of each case: the case, and its cost or the text of its failure.

    A shared machine has slow spells, so each case's passes are spread over the whole run. They
    take place in another process, one at a time, so that even a crash loses only one case.
    """
    turns = sorted(
        ((turn + place / len(cases)) / case.passes, place)
        for place, case in enumerate(cases)
        for turn in range(case.passes)
    )
    pools, failed = {}, set()
    with contextlib.ExitStack() as stack:
        for case in (cases[place] for _, place in turns):
            if case in failed:
                continue
            if case.packages not in pools:
                pools[case.packages] = stack.enter_context(_pool(1, case.packages))
            try:
                outcome = pools[case.packages].submit(_one_pass, case).result()
            except BrokenProcessPool:
                del pools[case.packages]
                outcome = f"Its process crashed, or took more than {PATIENCE} seconds."
            if isinstance(outcome, str):
                failed.add(case)
            yield case, outcome


@contextlib.contextmanager
def _pool(workers, packages):
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prefer, [packages])
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _prefer(packages):
    if packages:
        sys.path.insert(0, packages)


@contextlib.contextmanager
def _prepared(case):
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    try:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            yield case.set_up()
    finally:
        faulthandler.cancel_dump_traceback_later()


def _set_up_all(cases):
    for case in cases:
        with contextlib.suppress(Exception), _prepared(case):
            pass


def _one_pass(case):
    try:
        with _prepared(case) as play:
            return case.meter(play, case.amount) / case.together
    except Exception, SystemExit:
        return traceback.format_exc()
