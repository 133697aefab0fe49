"""Reads the `record` argument, and turns it into requests for the curves to keep."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from ...bandits import Bandit
from ...core.checks import one_of
from ...core.recorder import Recorder
from ...core.rules import Rules
from ...snapshots.origins import unwrapped
from ..result import Columns, Counts
from .built_in import BUILT_IN, BuiltIn
from .log import Block
from .own import Own

Record = str | Callable[..., Recorder] | Iterable[Any] | Mapping[str, Any]


class Reader(Protocol):
    """Works through the log of some runs, block by block."""

    def read(self, block: Block) -> None: ...

    def columns(self) -> Columns: ...


class Request(Protocol):
    """Something that a simulation was asked to keep."""

    @property
    def detail(self) -> int:
        """How much the log must tell."""

    def numbers(self, rules: Rules) -> int:
        """Return how many numbers it keeps at each checkpoint."""

    def reader(
        self, rules: Rules, rounds: Counts, instances: Sequence[Bandit], runs: int
    ) -> Reader:
        """Return the reader for so many runs, which have an instance each or share one."""


def named(record: Record) -> dict[str, Any]:
    """Return each metric by its name. A built-in one stands for itself."""
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(record, Mapping):
        pairs = record.items()
    else:
        is_one = isinstance(record, str) or not isinstance(record, Iterable)
        pairs = ((None, one) for one in ([record] if is_one else record))  # type: ignore[union-attr]
    found: dict[str, Any] = {}
    for given, one in pairs:
        if isinstance(one, str):
            name = one = one_of("metric", one, BUILT_IN)
            if given not in (None, name):
                raise ValueError(f"the built-in metric {name!r} cannot be renamed")
        elif isinstance(cls := unwrapped(one), type) and issubclass(cls, Recorder):
            name = str(given or cls.name or cls.__name__)
            if name in (*BUILT_IN, "regret"):
                raise ValueError(f"{name!r} is a built-in metric: give the recorder another name")
        else:
            raise TypeError(
                f"record takes the names of metrics and subclasses of Recorder, not {one!r:.80}"
            )
        if found.setdefault(name, one) is not one:
            raise ValueError(f"two recorders are named {name!r}: give record a dict of names")
    return found


def is_per_player(metric: Any) -> bool:
    return metric == "own_best" if isinstance(metric, str) else bool(unwrapped(metric).per_player)


def requests(record: Record, rules: Rules, compiled: bool = True) -> tuple[Request, ...]:
    """Return the requests that `record` stands for under these rules."""
    metrics = named(record)
    if "collisions" in metrics and not rules.channels:
        raise ValueError("only a Collision bandit has collisions to record")
    built_in = tuple(name for name in metrics if name in BUILT_IN)
    own = [
        Own(name, factory, compiled) for name, factory in metrics.items() if name not in BUILT_IN
    ]
    return (BuiltIn(built_in), *own) if built_in else tuple(own)
