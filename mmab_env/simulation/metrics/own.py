"""Feeds the log to a user's `Recorder`, compiled if its class is under `jit`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...bandits import Bandit
from ...compiled.description import Description
from ...compiled.errors import CompileError, warn_of
from ...compiled.machine import Machine, is_enabled, machine_for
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
    warned: set[str] = field(default_factory=set, compare=False, repr=False)
    detail = EVERY_ROUND

    def numbers(self, rules: Rules) -> int:
        return rules.players if unwrapped(self.factory).per_player else 1

    def warn_once(self, recorder: Recorder, reason: object) -> None:
        message = f"{type(recorder).__name__} runs as Python, since {reason}"
        if message not in self.warned:
            self.warned.add(message)
            warn_of(CompileError(message))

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
        loader = _Loader(asked)
        self.feeds: list[Callable[..., None]] = []
        for run in range(runs):
            bandit = instances[run % len(instances)]
            make = functools.partial(
                asked.factory, bandit.rules(rules.setting, rules.horizon), bandit
            )
            self.feeds.append(loader.feed_of(make, self.curves[run]))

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

    def __init__(self, recorder: Recorder, curve: Floats) -> None:
        self.record, self._value, self.shape = recorder.record, recorder.value, curve.shape[1:]

    def value(self) -> Any:
        value = np.asarray(self._value())
        if value.shape != self.shape or value.dtype.kind not in "biuf":
            wanted = (
                "one number for each player" if self.shape else "a number, unless per_player is set"
            )
            raise ValueError(f"value() must return {wanted}, not {value.tolist()!r:.80}")
        return value


def _feed(
    recorder: Recorder | _Checked,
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


class _Loader:
    """Gives each recorder its `_feed`, and looks up the machine for each kind of recorder once."""

    def __init__(self, asked: Own) -> None:
        self._asked = asked
        self._found: list[tuple[Any, Machine | str]] = []

    def feed_of(self, make: Callable[[], Recorder], curve: Floats) -> Callable[..., None]:
        recorder = make()
        if self._asked.compiled and is_compiled(type(recorder)) and is_enabled():
            try:
                machine = self._machine(description := Description(recorder), curve)
                loaded = _Loaded(machine, recorder, description)
                if machine.compared:
                    return loaded
                return _OnTrial(self._asked, loaded, recorder, [make(), make()])
            except CompileError as error:
                self._asked.warn_once(recorder, error)
        return functools.partial(_feed, _Checked(recorder, curve))

    def _machine(self, description: Description, curve: Floats) -> Machine:
        machine = next((found for key, found in self._found if key == description.key), None)
        if machine is None:
            log = np.empty((0, 0), np.int64), np.empty((0, 0)), np.empty(0)
            for array in log:
                array.setflags(write=False)
            values = 0, *log, np.empty(0, int), curve
            try:
                machine = machine_for(_feed, [description], values, True)
            except CompileError as error:
                machine = str(error)
            self._found.append((description.key, machine))
        if isinstance(machine, str):
            raise CompileError(machine)
        return machine


class _Loaded:
    """A copy of a recorder in machine code."""

    def __init__(self, machine: Machine, recorder: Recorder, description: Description) -> None:
        self.machine, self.run = machine, machine.bound(description.code)
        self.memory = machine.image(0, recorder).load()

    def __call__(self, played: int, *arrays: Any) -> None:
        self.run(self.memory.address, played, *arrays)

    def __del__(self) -> None:
        from ...compiled.machine import release_all

        if (memory := vars(self).get("memory")) and memory.owners:
            release_all(memory.words, np.array(memory.owners, np.int64))


class _OnTrial:
    """Feeds machine code, unless the first rounds show on two `spares` that Python differs."""

    def __init__(
        self, asked: Own, loaded: _Loaded, recorder: Recorder, spares: list[Recorder]
    ) -> None:
        self.asked, self.machine, self.recorder = asked, loaded.machine, recorder
        self.spares = spares
        self.feed: Callable[..., None] = loaded

    def __call__(self, played: int, *arrays: Any) -> None:
        if self.spares:
            curve = arrays[-1]
            if not (self.machine.compared or self.machine.difference):
                self._compare([x[:_COMPARED_ROUNDS] for x in arrays[:3]], curve)
            if self.machine.difference:
                self.asked.warn_once(self.recorder, self.machine.difference)
                self.feed = functools.partial(_feed, _Checked(self.recorder, curve))
            self.spares = []
        self.feed(played, *arrays)

    def _compare(self, log: list[Any], curve: Floats) -> None:
        end, values = np.array([len(log[0])]), np.empty((2, 1, *curve.shape[1:]))
        first, second = self.spares
        _feed(_Checked(first, curve), 0, *log, end, values[0])  # type: ignore[call-arg]
        _Loaded(self.machine, second, Description(second))(0, *log, end, values[1])
        if np.allclose(values[0], values[1], rtol=1e-9, atol=0, equal_nan=True):
            self.machine.compared = True
        else:
            self.machine.difference = (
                f"it gives {values[1, 0]} compiled and {values[0, 0]} interpreted, after "
                f"{end[0]} rounds."
            )
