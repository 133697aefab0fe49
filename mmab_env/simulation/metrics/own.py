"""Feeds the log to a user's `Recorder`, compiled if its class is under `jit`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...bandits import Bandit
from ...core.checks import Floats
from ...core.declarations import is_compiled
from ...core.recorder import Recorder
from ...core.rules import Rules
from ...snapshots.origins import unwrapped
from ..result import METRIC, Columns, Counts
from .log import EVERY_ROUND, Block

_COMPARED_ROUNDS = 300


@dataclass(frozen=True)
class Own:
    """The request for a user's recorder. `factory(rules, bandit)` builds one for each run."""

    name: str
    factory: Callable[[Rules, Bandit], Recorder]
    compiled: bool
    detail = EVERY_ROUND

    def numbers(self, rules: Rules) -> int:
        return rules.players if unwrapped(self.factory).per_player else 1

    def reader(
        self, rules: Rules, rounds: Counts, instances: Sequence[Bandit], runs: int
    ) -> _Feeder:
        return _Feeder(self, rules, rounds, instances, runs)


class _Feeder:
    def __init__(
        self, asked: Own, rules: Rules, rounds: Counts, instances: Sequence[Bandit], runs: int
    ) -> None:
        self.name, self.rules, self.rounds = asked.name, rules, rounds
        each = (rules.players,) if unwrapped(asked.factory).per_player else ()
        self.curves = np.empty((runs, len(rounds), *each))
        machines: list[tuple[Any, Any]] = []
        self.feeds = []
        for run in range(runs):
            bandit = instances[run % len(instances)]
            make = functools.partial(
                asked.factory, bandit.rules(rules.setting, rules.horizon), bandit
            )
            self.feeds.append(
                _feed_of(make, self.curves[run], machines)
                if asked.compiled
                else functools.partial(_feed, _Checked(make(), self.curves))
            )

    def read(self, block: Block) -> None:
        flat = *block.of_each_player(self.rules), block.gaps.copy()
        arrays = [array.reshape(block.runs, -1, *array.shape[1:]) for array in flat]
        for array in arrays:
            array.setflags(write=False)
        reached = int(self.rounds.searchsorted(block.played + 1))
        for run, rows in enumerate(zip(*arrays, strict=True), block.first):
            try:
                self.feeds[run](
                    block.played, *rows, self.rounds[reached:], self.curves[run, reached:]
                )
            except Exception as error:
                error.add_note(f"This came from the recorder {self.name!r}.")
                raise

    def columns(self) -> Columns:
        return {METRIC + self.name: self.curves}


class _Checked:
    """An interpreted recorder. NumPy would store None as NaN, and give a number to all players."""

    def __init__(self, recorder: Recorder, curves: Floats) -> None:
        self.record, self._value, self.shape = recorder.record, recorder.value, curves.shape[2:]

    def value(self) -> Any:
        value = np.asarray(self._value())
        if value.shape != self.shape or value.dtype.kind not in "biuf":
            wanted = (
                "one number for each player" if self.shape else "a number, unless per_player is set"
            )
            raise ValueError(f"value() must return {wanted}, not {value.tolist()!r:.80}")
        return value


def _feed(
    recorder: Any,
    played: int,
    actions: Counts,
    rewards: Floats,
    gaps: Floats,
    checkpoints: Counts,
    curve: Floats,
) -> None:
    reached = 0
    for place in range(len(gaps)):
        recorder.record(played + place + 1, actions[place], rewards[place], float(gaps[place]))
        if reached < len(checkpoints) and played + place + 1 == checkpoints[reached]:
            curve[reached] = recorder.value()
            reached += 1


def _feed_of(
    make: Callable[[], Recorder], curve: Floats, machines: list[tuple[Any, Any]]
) -> Callable[..., None]:
    """Return `_feed` for a new recorder. `machines` remembers those that were looked up."""
    from ...compiled.description import Description
    from ...compiled.errors import CompileError
    from ...compiled.machine import is_enabled, machine_for

    recorder = make()
    if not (is_compiled(type(recorder)) and is_enabled()):
        return functools.partial(_feed, _Checked(recorder, curve[None]))
    description, name = Description(recorder), type(recorder).__name__
    machine = next((found for key, found in machines if key == description.key), None)
    if machine is None:
        log = np.empty((0, 0), np.int64), np.empty((0, 0)), np.empty(0)
        for array in log:
            array.setflags(write=False)
        try:
            machine = machine_for(_feed, [description], (0, *log, np.empty(0, int), curve), True)
        except CompileError as error:
            raise CompileError(
                f"{name} cannot be compiled: {error}\nChange that, or remove @mm.jit."
            ) from None
        machines.append((description.key, machine))
    return _Loaded(machine, recorder, None if machine.compared else [make(), make()])


class _Loaded:
    """A recorder in machine code. `spares` are two more, to compare that with Python."""

    def __init__(self, machine: Any, recorder: Recorder, spares: list[Recorder] | None) -> None:
        self.machine, self.spares = machine, spares
        self.memory = machine.image(0, recorder).load()

    def __call__(self, played: int, *arrays: Any) -> None:
        if self.spares and not self.machine.compared:
            self._compare(self.spares, [x[:_COMPARED_ROUNDS] for x in arrays[:3]], arrays[-1])
        self.spares = None
        self.machine.run(self.memory.address, played, *arrays)

    def __del__(self) -> None:
        from ..playing.loop import release_all

        if (memory := vars(self).get("memory")) and memory.owners:
            release_all(memory.words, np.array(memory.owners, np.int64))

    def _compare(self, spares: list[Recorder], log: list[Any], curve: Floats) -> None:
        from ...compiled.errors import CompileError

        end, values = np.array([len(log[0])]), np.empty((2, 1, *curve.shape[1:]))
        _feed(_Checked(spares[0], values), 0, *log, end, values[0])  # type: ignore[call-arg]
        _Loaded(self.machine, spares[1], None)(0, *log, end, values[1])
        if not np.allclose(*values, rtol=1e-9, atol=0, equal_nan=True):  # type: ignore[misc]
            raise CompileError(
                f"{type(spares[0]).__name__} gives {values[1, 0]} compiled and {values[0, 0]} "
                f"interpreted, after {end[0]} rounds. Remove @mm.jit to get Python's answer."
            )
        self.machine.compared = True
