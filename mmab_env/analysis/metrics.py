"""Which of a result's curves a plot or a table shows."""

from dataclasses import dataclass

import numpy as np

from ..core.checks import Floats, one_of, whole_number
from ..simulation import Result

# What each curve counts, and whether low or high values are best.
_BUILT_IN = {
    "regret": ("regret", "low"),
    "optimal": ("optimal plays", "high"),
    "reward": ("reward", "high"),
    "switches": ("changes of arm", "low"),
    "own_best": ("plays of own best arm", "high"),
    "collisions": ("collisions", "low"),
}


@dataclass(frozen=True)
class Metric:
    """What a plot or a table shows: regret, or another curve that a simulation recorded.

    Wherever a function takes a `Metric`, it takes the name alone too, as in `metric="optimal"`.

    Attributes:
        name: "regret", or the name of something that `record` asked for.
        player: Whose curve to show, counted from 0, if each player has one. By default the mean
            over the players is shown.
        per_round: Whether to divide by the rounds so far, which turns a count into a share.
        best: Whether "low" or "high" values are best, so that a table can put the best in bold.
            Only a metric of your own needs it.
    """

    name: str = "regret"
    player: int | None = None
    per_round: bool = False
    best: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise TypeError(f'a metric is a name, such as "optimal", not {self.name!r:.80}')
        best = self.best or _BUILT_IN.get(self.name, ("", None))[1]
        object.__setattr__(self, "best", best and one_of("best", best, ("low", "high")))

    @classmethod
    def of(cls, metric: str | Metric) -> Metric:
        """Return the `Metric` that a name stands for, or the one that is given."""
        return metric if isinstance(metric, Metric) else cls(metric)

    @property
    def title(self) -> str:
        """The metric in words, for an axis or a table."""
        counted = _BUILT_IN.get(self.name, (self.name,))[0]
        rate = " per round" if self.per_round else ""
        return counted + rate + ("" if self.player is None else f", player {self.player}")

    @property
    def least(self) -> float:
        """The value that the metric cannot fall below. No interval is drawn past it."""
        return 0.0 if self.name in _BUILT_IN and self.name != "reward" else -np.inf

    def lower_ends(self, means: Floats, margins: Floats) -> Floats:
        """Return where intervals end below. A `Game` with gaps below 0 can fall past `least`."""
        return np.maximum(means - margins, np.where(means < self.least, -np.inf, self.least))

    def curves(self, result: Result, checkpoints: slice = slice(None)) -> Floats:
        """Return the metric with a row for each run, and a column for each of these checkpoints."""
        recorded = result.regret if self.name == "regret" else result.metrics.get(self.name)
        if recorded is None:
            raise ValueError(
                f"the metric {self.name!r} was not recorded: the results hold "
                f"{', '.join(['regret', *result.metrics])}. Name it in `record`, and run again."
            )
        values = np.asarray(recorded[:, checkpoints], float)
        if self.player is not None:
            if values.ndim == 2:
                raise ValueError(f"{self.name!r} is the team's metric, so it takes no player")
            values = values[:, :, whole_number("player", self.player, 0, values.shape[2] - 1)]
        elif values.ndim == 3:
            values = values.mean(axis=2)
        return values / result.rounds[checkpoints] if self.per_round else values

    def finals(self, result: Result) -> Floats:
        """Return each run's value of the metric after the last round."""
        return self.curves(result, slice(-1, None))[:, 0]


REGRET = Metric()
