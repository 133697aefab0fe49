"""Transition counts of two-state arms. An arm's state is its last observed reward."""

from mmab_env import Rules, jit

from .arm import Arm


@jit(checks=False)
class ChainArm(Arm):
    """`from0` counts the transitions out of state 0, and `from0_to1` those that went to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.state = 0
        self.from0 = self.from0_to1 = self.from1 = self.from1_to0 = 0.0

    def record(self, reward: float) -> None:
        state = int(reward > 0.5)
        if self.pulls > 0:
            self.from0 += 1 - self.state
            self.from0_to1 += (1 - self.state) * state
            self.from1 += self.state
            self.from1_to0 += self.state * (1 - state)
        self.state = state
        super().record(reward)

    def transitions(self) -> tuple[float, float]:
        """Return the estimates of p01 and p10, with 1/2 for a state that was never left."""
        p01 = self.from0_to1 / self.from0 if self.from0 > 0 else 0.5
        p10 = self.from1_to0 / self.from1 if self.from1 > 0 else 0.5
        return p01, p10


def two_values(rules: Rules, learner: str) -> tuple[float, float]:
    """Return the rewards of states 0 and 1, or say that `learner` cannot run."""
    if rules.reward_values is None:
        raise ValueError(
            f"{learner} needs rewards that take only two values, "
            "such as those of Bernoulli or Markov.two_state"
        )
    return rules.reward_values
