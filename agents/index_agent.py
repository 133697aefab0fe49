"""The short way to a compiled learner of one's own."""

import functools
import inspect
from typing import Any, ClassVar

from mmab_env import Rules
from mmab_env.compiled import CompiledAgent, Logic, Record
from mmab_env.core.checks import number

from .coordination import COMMON_REWARD_SETTINGS, in_lock_step
from .search import rising, scanned
from .search.rule import Index


class IndexAgent(CompiledAgent):
    """Plays every joint arm once, then in lock step the greatest `index`; ties go to the lowest.

    Subclass it and define `index`.

    Attributes:
        parameters: Names and default numbers. Each is a keyword argument and a field of `me`.
        rises: Promises that the index draws nothing at random and never falls as `t` grows.
            Most arms then need no look in most rounds.
    """

    settings = COMMON_REWARD_SETTINGS
    parameters: ClassVar[dict[str, float]] = {}
    rises: ClassVar[bool] = False

    @staticmethod
    def index(me: Record, arm: Record, t: float) -> Any:
        """Score an arm for round `t` from `arm.pulls`, `arm.mean` and `arm.total`.

        Rewards are rescaled to [0, 1]. `me` has the parameters, `me.joint_arms`, `me.horizon`,
        and the stream `me.shared` for `mmab_env.compiled.draws`. This runs under Numba and
        cannot make arrays. All numbers are floats, since there `t ** -2` is 0 for an integer.
        """
        raise NotImplementedError

    def __init__(self, rules: Rules, player: int, seed: int = 0, **parameters: float) -> None:
        name, index = type(self).__name__, type(self).index
        if index is IndexAgent.index or len(inspect.signature(index).parameters) != 3:
            raise TypeError(f"{name} must define index(me, arm, t) as a static method")
        if unknown := parameters.keys() - self.parameters.keys():
            raise TypeError(f"{name} takes {list(self.parameters)}, not {sorted(unknown)}")
        constants = {"joint_arms": float(rules.joint_arms), "horizon": float(rules.horizon)}
        for key, value in (self.parameters | parameters).items():
            constants[key] = value if isinstance(value, bool) else number(key, value)
        super().__init__(rules, player, seed, _logic(index, self.rises), constants=constants)


@functools.lru_cache(maxsize=64)
def _logic(index: Index, rises: bool) -> Logic:
    def checked_ceiling(me: Record, arm: Record, t: float, later: float) -> Any:
        ceiling = index(me, arm, later)
        if index(me, arm, t) > ceiling + 1e-9 * (1 + abs(ceiling)):
            raise ValueError("the rule sets rises = True, but its index fell while an arm waited")
        return ceiling

    return in_lock_step(rising(index, ceiling=checked_ceiling) if rises else scanned(index))
