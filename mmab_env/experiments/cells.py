"""A cell is one learner on one problem, in one setting and at one horizon."""

from dataclasses import dataclass, replace
from typing import Any

from .. import problems
from ..analysis.labels import in_words
from ..bandits import Problem
from ..core.agent import AgentFactory
from ..core.setting import SETTINGS
from .names import titled
from .settings import setting_in_words

# The problem, learner, setting, horizon, seed, checkpoints and record that a cell simulates.
Game = tuple[Problem, AgentFactory, str, int, int, int | list[int], dict[str, Any]]
# The checksum of each file that some runs read, by its path. It is empty for a missing file.
Checksums = dict[str, str]


@dataclass(frozen=True, slots=True)
class Cell:
    """One learner on one problem, in one setting and at one horizon.

    A study has a cell for each such combination, and for each value that it sweeps. The cells that
    differ only in their learner form a scenario. `Results.result` returns a cell's runs.

    Attributes:
        problem: The problem's label.
        problem_sweep: The value of each parameter that the problem sweeps, by name.
        setting: The whole name of the setting, such as "symmetric(delay=5)".
        horizon: The number of rounds in each run.
        learner: The learner's label.
        learner_sweep: The value of each parameter that the learner sweeps, by name.
        arms: Each player's number of arms.
        key: The name that its runs are stored under.
        problem_digest: A hash of the problem's code and arguments.
        learner_digest: A hash of the learner's code and arguments.
        by_player: Whether its pulls are counted by player and arm, and not by joint arm.
    """

    problem: str
    problem_sweep: dict[str, Any]
    setting: str
    horizon: int
    learner: str
    learner_sweep: dict[str, Any]
    arms: tuple[int, ...]
    key: str
    problem_digest: str
    learner_digest: str
    by_player: bool = False

    @property
    def pulls_shape(self) -> tuple[int, ...]:
        """The shape of one run's entry in `Result.pulls`."""
        return (len(self.arms), max(self.arms)) if self.by_player else self.arms

    @property
    def digest(self) -> str:
        """A hash of all the code and the arguments that decide the outcome of each run."""
        return self.key.partition("-")[0]

    @property
    def scenario(self) -> str:
        """The title of the problem, the setting and the horizon, without the learner."""
        problem = titled(self.problem, self.problem_sweep)
        return f"{problem}, {self.setting}" + (f", {self.horizon:,} rounds" if self.horizon else "")

    @property
    def heading(self) -> str:
        """The scenario as plots and tables show it, with built-in names spelt out in words."""
        name, *parameters = self.problem.partition(", ")
        problem = "".join([in_words(name) if name in problems.__all__ else name, *parameters])
        # `Results.without` gives cells whose setting is in words already.
        is_name = self.setting.partition("(")[0] in SETTINGS
        setting = setting_in_words(self.setting) if is_name else self.setting
        return replace(self, problem=problem, setting=setting).scenario

    @property
    def learner_title(self) -> str:
        """The learner's label with its swept values, such as "UCB, L=2"."""
        return titled(self.learner, self.learner_sweep)

    @property
    def title(self) -> str:
        """The title of the learner and the scenario together."""
        return f"{self.learner_title} on {self.scenario}"
