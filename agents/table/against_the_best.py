"""The base of IMED and its relatives, which measure each arm against the best mean."""

from abc import abstractmethod
from typing import Any

from mmab_env import Rules, jit

from ..index_agent import IndexAgent
from ..search import Scores


@jit(checks=False)
class AgainstTheBest(IndexAgent):
    """Plays every joint arm once, and then the least `cost`."""

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        self.means = Scores(rules.joint_arms)

    @abstractmethod
    def cost(self, arm: Any, best_mean: float) -> float:
        """Return the papers' index, which must not fall as the best mean rises."""

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        super().learn(t, joint_arm, reward)
        self.means.set(joint_arm, self.statistics[joint_arm].mean)

    # Both signs are flipped, because searches seek the greatest index that rises with a level.

    def index(self, arm: Any, minus_best_mean: float) -> float:
        return -self.cost(arm, -minus_best_mean)

    def _level(self, t: int) -> float:
        return -self.means.top().height
