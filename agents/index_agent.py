"""The base of all index rules, and the short way to a compiled learner of one's own."""

import inspect
from annotationlib import Format
from typing import Any, ClassVar

from mmab_env import JointAgent, Rules, jit
from mmab_env.core.checks import number
from mmab_env.core.declarations import declaring_base, overridden
from mmab_env.core.many import Many

from .parts.arm import Arm
from .parts.settings import COMMON_REWARD
from .search import CheckedCeilings, RandomTies, Scan, search_for


@jit(checks=False)
class IndexAgent(JointAgent):
    """The base of learners that give each joint arm a score, its index, and play the greatest.

    The team plays every joint arm once first, and ties go to the lowest. With a common reward all
    players compute the same indices, and so agree. Subclass it and define `index`, which is
    compiled without a decorator.

    Under a delay, the team goes on through the joint arms in turn until each has paid once. The
    statistics hold only the rewards that have arrived.

    Attributes:
        parameters: The names and default numbers of the rule's parameters. Each becomes a keyword
            argument and an attribute.
        rises: Set it to True to promise that the index draws nothing at random and never falls as
            `t` grows. Most indices then need not be computed in most rounds.
        statistics: For each joint arm, an object with its `pulls`, `mean` and `total`.
        joint_arms: The number of joint arms, as a float.
        horizon: The number of rounds in an episode, as a float.
    """

    settings: ClassVar[tuple[str, ...]] = COMMON_REWARD
    lock_step = True
    parameters: ClassVar[dict[str, float]] = {}
    rises: ClassVar[bool] = False
    _arm_class: ClassVar[type[Any]] = Arm
    _search_class: ClassVar[type[Any]] = Scan

    def __init__(self, rules: Rules, player: int, seed: int = 0, **parameters: float) -> None:
        super().__init__(rules, player, seed)
        name = type(self).__name__
        if not self._defines_index:
            raise TypeError(f"{name} must define index(self, arm, t)")
        if unknown := parameters.keys() - self.parameters.keys():
            raise TypeError(f"{name} takes {list(self.parameters)}, not {sorted(unknown)}")
        self.joint_arms, self.horizon = float(self._choices), float(rules.horizon)
        self.statistics = Many(self._arm_class, self._choices)
        self._first_sweep = self._choices + rules.delay
        self._search = search_for(self._search_class, self._choices, rules)
        for key, value in (self.parameters | parameters).items():
            if key in vars(self) or hasattr(IndexAgent, key):
                raise TypeError(f"{name} cannot have a parameter {key}: IndexAgent uses that name")
            setattr(self, key, value if isinstance(value, bool) else number(key, value))

    def index(self, arm: Any, t: float) -> float:
        """Return the score of one joint arm. It is only asked of arms that have paid a reward.

        Args:
            arm: Has the arm's `pulls`, and the `mean` and `total` of its rewards, which are
                rescaled from their declared range to [0, 1]. All are floats.
            t: The number of the round being chosen, from 1, as a float.
        """
        raise NotImplementedError

    def choose(self, t: int) -> int:
        if t <= self._first_sweep:
            return (t - 1) % self._choices
        return self._search.best(self, t)  # type: ignore[no-any-return]

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        self.statistics[joint_arm].record(reward)
        self._search.changed(self, joint_arm)

    def _level(self, t: int) -> float:
        """Return what `index` is given beside the arm."""
        return float(t)

    def _ceiling(self, arm: Any, level: float, later: float) -> float:
        """Bound the index of an arm that waits from one level to a later one."""
        return self.index(arm, later)

    _defines_index: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        own = vars(cls)
        if isinstance(own.get("index"), staticmethod):
            # Its first argument is the agent, whatever it is called.
            cls.index = own["index"].__func__  # type: ignore[method-assign]
        takes = len(inspect.signature(cls.index, annotation_format=Format.STRING).parameters)
        cls._defines_index = cls.index is not IndexAgent.index and takes == 3
        # A quick search rests on promises about the methods, and those do not bind new ones.
        parent = next(base for base in cls.__bases__ if issubclass(base, IndexAgent))
        if "rises" in own:
            cls._search_class = CheckedCeilings if cls.rises else Scan
        elif "_search_class" not in own and overridden(cls, parent):
            cls._search_class = RandomTies if cls._search_class is RandomTies else Scan
            cls.rises = False
        if overridden(cls, declaring_base(cls) or IndexAgent) == {"index"}:
            jit(cls)
