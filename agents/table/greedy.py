"""Learners that play the best sample mean, with or without random exploration."""

from mmab_env import Rules, jit
from mmab_env.compiled import draws
from mmab_env.core.checks import number, positive

from ..index_agent import IndexAgent
from ..parts.arm import Arm
from ..search import Lines


@jit(checks=False)
class Greedy(IndexAgent):
    """Plays every joint arm once, and then always the one with the best sample mean.

    It is a baseline for a table with a common reward. It never explores again, so one unlucky
    reward can cost it linear regret.
    """

    _search_class = Lines

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        # Without this, its signature would offer the `**parameters` of `IndexAgent`.
        super().__init__(rules, player, seed)

    def index(self, arm: Arm, t: float) -> float:
        return arm.mean


@jit(checks=False)
class EpsilonGreedy(Greedy):
    """`Greedy`, except that with probability ε the team plays a uniformly random joint arm.

    It is for a table with a common reward. The players draw the same numbers from the team's seed,
    and so explore together. Give at most one of the two parameters.

    Args:
        epsilon: A constant ε. The default is 0.1.
        decay: A number c, for ε = min(1, cK/t) in round t with K joint arms.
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
        if t > self._first_sweep and draws.uniform(self.shared) < epsilon:
            return int(draws.below(self.shared, count))
        return greedy
