"""KL-UCB on the sample mean, in its usual and its round-robin form."""

from math import inf, log

from mmab_env import Rules, jit
from mmab_env.core.checks import positive

from ..index_agent import IndexAgent
from ..parts.arm import Arm
from ..parts.divergence import Divergence
from ..search import Ceilings, TwoCaps


def log_f(t: float) -> float:
    """Return ln f(t), with f(t) = 1 + t ln²t."""
    return log(1 + t * log(t) ** 2)


@jit(checks=False)
class KLUCB(IndexAgent):
    """KL-UCB (Garivier and Cappé 2011), which Roy, Shakkottai and Srikant call KL-UCB-SM.

    It is for a table with a common reward. The team plays every joint arm once, and then the one
    with the greatest index. In round t, that is the greatest q with pulls × KL(mean, q) ≤ ln f(t),
    where f(t) = 1 + t ln²t.

    Args:
        divergence: Which KL divergence to use. "bernoulli" is valid for any rewards that stay in
            their declared range, and "gaussian" uses the declared noise scale. "auto" takes the
            first if the rewards are bounded, and otherwise the second.
    """

    _search_class = TwoCaps

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, divergence: str = "auto"
    ) -> None:
        super().__init__(rules, player, seed)
        self.divergence = Divergence.for_rules(rules, divergence)

    def index(self, arm: Arm, t: float) -> float:
        return self.divergence.upper(arm.mean, log_f(t) / arm.pulls)


@jit(checks=False)
class RoundRobinKLUCB(IndexAgent):
    """Round-robin KL-UCB (Moulos 2020), which Roy, Shakkottai and Srikant call KL-UCB-SM2.

    It is for a table of Markov arms with a common reward. The leader is the joint arm with the best
    mean among those played in at least a share δ of the past rounds. In each round the next joint
    arm in turn challenges it. The challenger is played if its `KLUCB` index exceeds the leader's
    mean, and otherwise the leader is.

    † This definition was reconstructed without the paper's text.

    Args:
        delta: The share δ, which must be below 1/K for K joint arms. The default is 1/(2K).
        divergence: "bernoulli", "gaussian" or "auto", as for `KLUCB`.
    """

    _search_class = Ceilings

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        delta: float | None = None,
        divergence: str = "auto",
    ) -> None:
        super().__init__(rules, player, seed)
        self.delta = 0.5 / rules.joint_arms if delta is None else positive("delta", delta)
        if self.delta * rules.joint_arms >= 1:
            raise ValueError(f"delta must be below 1/{rules.joint_arms}, not {delta}")
        self.divergence = Divergence.for_rules(rules, divergence)

    def choose(self, t: int) -> int:
        leader, challenger = super().choose(t), (t - 1) % len(self.statistics)
        arm = self.statistics[challenger]
        if challenger != leader and (
            arm.pulls == 0
            or self.divergence.upper(arm.mean, log_f(float(t)) / arm.pulls)
            > self.statistics[leader].mean
        ):
            return challenger
        return leader

    def index(self, arm: Arm, minus_past_rounds: float) -> float:
        """The leader is the arm with the greatest index."""
        return arm.mean if arm.pulls >= self.delta * -minus_past_rounds else -inf

    def _level(self, t: int) -> float:
        # Time only ever disqualifies a waiting arm, so its index rises with minus the time.
        # Under a delay, the past rounds are those whose rewards have arrived.
        return 1.0 - (t - self._rules_delay)
