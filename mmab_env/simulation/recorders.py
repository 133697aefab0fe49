"""What a simulation keeps of its rounds.

A recorder is a class under `jit`. The loop calls `start(run)` before the first round of a
run and `record(run, t, joint, gap, game)` after each. It knows nothing else of the recorder.
"""

import math
from typing import Any

import numpy as np

from ..core.declarations import jit
from ..core.round import Round
from .result import Counts


@jit(checks=False)
class RegretAndPulls:
    """Each run's regret at the checkpoints, and how often it played what."""

    def __init__(self, runs: int, checkpoints: Counts, pulls_shape: tuple[int, ...]) -> None:
        self.checkpoints = checkpoints
        self.regret = np.empty((runs, len(checkpoints)))
        self.pulls = np.zeros((runs, math.prod(pulls_shape)), np.int64)
        self.total, self.reached, self.due = 0.0, 0, 0

    def start(self, run: int) -> None:
        self.total, self.reached, self.due = 0.0, 0, self.checkpoints[0]

    def record(self, run: int, t: int, joint: Any, gap: float, game: Round) -> None:
        game.model.count(joint, self.pulls[run])
        self.total += gap
        if t == self.due:
            self.regret[run, self.reached] = self.total
            self.reached += 1
            self.due = self.checkpoints[min(self.reached, len(self.checkpoints) - 1)]
