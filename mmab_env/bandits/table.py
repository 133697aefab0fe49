"""The model of one table: each joint arm has a reward law of its own."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.checks import Floats
from ..core.declarations import jit
from ..core.rules import Rules
from .law import Law


@jit(checks=False)
class Table:
    """The laws and gaps of one instance that all copies play, or of one instance for each copy.

    A common reward is one draw from the joint arm's law. Independent rewards are one draw for
    each player, who then has Markov chains of its own.
    """

    numbered = True

    def __init__(
        self, laws: Sequence[Law], gaps: Sequence[Floats], rules: Rules, copies: int
    ) -> None:
        self.arms, self.joint_arms = list(rules.arms), rules.joint_arms
        self.draws = self.signals = rules.rewards_per_round
        self.paid = [player % self.draws for player in range(rules.players)]
        self.outcomes, self.rows = laws[0].outcomes, laws[0].rows
        self.markovian = self.rows > 1
        self.values = _joined([law.values for law in laws])
        self.weights = _joined([law.weights for law in laws])
        self.gaps = _joined(gaps)
        self.stride = self.joint_arms if len(laws) > 1 else 0
        # The row of its law that each chain is at.
        self.chains = array("q", [0]) * (copies * self.draws * self.joint_arms * self.markovian)

    def locate(self, actions: Any) -> int:
        joint_arm = 0
        for player in range(len(actions)):
            joint_arm = joint_arm * self.arms[player] + actions[player]
        return joint_arm

    def pay(self, copy: int, joint: int, noise: Any, at: int, signals: Any, seen: bool) -> float:
        arm, draw = copy * self.stride + joint, 0
        values, weights = self.values, self.weights
        # Chains move even when nobody looks at their rewards.
        while seen or self.markovian:
            if self.outcomes == 0:
                signals[draw] = values[arm] + weights[arm] * noise[at + draw]
            else:
                row = first = arm * self.outcomes
                if self.markovian:
                    chain = (copy * self.draws + draw) * self.joint_arms + joint
                    row = (arm * self.rows + self.chains[chain]) * self.outcomes
                chance = noise[at + draw]
                # Arithmetic at first, so that two-valued arms cost no mispredicted branch.
                place = row + (chance >= weights[row])
                while chance >= weights[place]:
                    place += 1
                if self.markovian:
                    self.chains[chain] = place - row + 1
                    place += first - row
                signals[draw] = values[place]
            draw += 1
            if draw == self.draws:
                break
        return self.gaps[arm]  # type: ignore[no-any-return]

    def count(self, joint: int, pulls: Any) -> None:
        pulls[joint] += 1

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {name: np.asarray(vars(self)[name]) for name in _TABLES}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, **{name: _joined([state[name]]) for name in _TABLES})


# Memory views cannot be pickled.
_TABLES = ("values", "weights", "gaps")


def _joined(tables: Sequence[Floats]) -> Any:
    """Python indexes lists quickest and NumPy arrays slowest, but long lists are slow to build."""
    whole = tables[0] if len(tables) == 1 else np.concatenate(tables, axis=None)
    flat = np.ascontiguousarray(whole, np.float64).ravel()
    return flat.tolist() if len(flat) <= 64 else flat.data.toreadonly()
