"""Learners that play the best sample mean, with or without random exploration."""

from mmab_env import Rules, jit
from mmab_env.compiled import draws
from mmab_env.core.checks import number, positive

from ..index_agent import IndexAgent
from ..parts.arm import Arm
from ..search import Lines


@jit(checks=False)
class Greedy(IndexAgent):
    """Plays every arm once, then always the best sample mean."""

    _search_class = Lines

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)

    def index(self, arm: Arm, t: float) -> float:
        return arm.mean


@jit(checks=False)
class EpsilonGreedy(Greedy):
    """`Greedy`, except that with probability ε the team plays a uniformly random joint arm.

    Args:
        epsilon: A constant ε. Default: 0.1.
        decay: A number c, for ε = min(1, cK/t) instead.
    """

    _search_class = Lines

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        epsilon: float | None = None,
        decay: float | None = None,
    ) -> None:
        super().__init__(rules, player, seed)
        if epsilon is not None and decay is not None:
            raise ValueError("give either epsilon or decay, not both")
        self.epsilon = 0.1 if epsilon is None else number("epsilon", epsilon, 0, 1)
        self.decay = 0.0 if decay is None else positive("decay", decay)

    def choose(self, t: int) -> int:
        greedy, count = super().choose(t), len(self.statistics)
        epsilon = self.decay * count / t if self.decay else self.epsilon
        if t > count and draws.uniform(self.shared) < epsilon:
            return int(draws.below(self.shared, count))
        return greedy
