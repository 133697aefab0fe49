"""What a learner knows of one arm."""

from mmab_env import jit


@jit(checks=False)
class Arm:
    """The count, sum and mean of an arm's rewards. All are floats."""

    def __init__(self) -> None:
        self.pulls = self.total = self.mean = 0.0

    def record(self, reward: float) -> None:
        self.pulls += 1
        self.total += reward
        # From the total, so that arms with the same rewards in another order tie exactly.
        self.mean = self.total / self.pulls
