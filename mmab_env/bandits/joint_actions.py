"""The two ways in which a model names a joint action: by its number, or by each player's arm."""

from typing import Any

import numpy as np

from ..core.declarations import jit
from ..core.rules import Rules
from .law import HoldsJoined


@jit(checks=False)
class Numbered:
    """A joint action is the joint arm's number, and pulls are counted by that."""

    numbered = True

    def __init__(self, rules: Rules) -> None:
        self.arms = list(rules.arms)

    def locate(self, actions: Any) -> int:
        joint_arm = 0
        for player in range(len(actions)):
            joint_arm = joint_arm * self.arms[player] + actions[player]
        return joint_arm

    def spell(self, joint: int, arms: Any) -> None:
        """Write each player's arm into `arms`. Dividing 32-bit numbers is quicker."""
        rest = np.uint32(joint)
        for player in range(len(arms) - 1, 0, -1):
            whole = np.uint32(rest // np.uint32(self.arms[player]))
            arms[player], rest = np.int64(rest) - np.int64(whole) * self.arms[player], whole
        arms[0] = np.int64(rest)

    def count(self, joint: int, pulls: Any) -> None:
        pulls[joint] += 1

    def write(self, joint: int, out: Any, at: int) -> None:
        out[at] = joint

    def is_written(self, joint: int, out: Any, at: int) -> bool:
        return bool(out[at] == joint)


@jit(checks=False)
class PerPlayer(HoldsJoined):
    """A joint action is the list of arms itself, and pulls are counted by player and arm."""

    numbered = False

    def __init__(self, rules: Rules) -> None:
        self.players, self.most_arms = rules.players, max(rules.arms)

    def locate(self, actions: Any) -> Any:
        return actions

    def spell(self, joint: Any, arms: Any) -> None:
        self.write(joint, arms, 0)

    def count(self, joint: Any, pulls: Any) -> None:
        for player in range(self.players):
            pulls[player * self.most_arms + joint[player]] += 1

    def write(self, joint: Any, out: Any, at: int) -> None:
        for player in range(self.players):
            out[at + player] = joint[player]

    def is_written(self, joint: Any, out: Any, at: int) -> bool:
        same = True
        for player in range(self.players):
            same &= out[at + player] == joint[player]
        return same
