"""The public rules that players may agree on beforehand."""

import itertools
import math
import operator
from dataclasses import dataclass, field
from functools import cached_property

from .checks import number, positive, whole_number
from .observations import Layout
from .setting import Setting

Groups = tuple[tuple[int, ...], ...]

MAX_JOINT_ARMS = 10**7
MAX_HORIZON = 10**12
# Observations are float32, and their bounds lie several noise scales beyond the range.
LARGEST_SCALE = 1e36
# Learners divide by the width.
_NARROWEST_RANGE = 1e-300


def checked_arms(arms: tuple[int, ...]) -> tuple[int, ...]:
    """Return the arm counts as ints."""
    if len(arms) == 0:
        raise ValueError("a bandit needs at least one player")
    return tuple(whole_number("each player's number of arms", count) for count in arms)


def checked_range(reward_range: tuple[float, float]) -> tuple[float, float]:
    try:
        low, high = (number("reward_range", end) for end in reward_range)
    except TypeError, ValueError:
        low = high = math.nan
    if not low < high:
        raise ValueError(
            f"reward_range must be two finite numbers, low then high, not {reward_range!r}"
        )
    if low < -LARGEST_SCALE or high > LARGEST_SCALE or high - low < _NARROWEST_RANGE:
        raise ValueError(
            f"reward_range must lie within ±{LARGEST_SCALE:g} and be at least "
            f"{_NARROWEST_RANGE:g} wide, not {reward_range!r}"
        )
    return low, high


@dataclass(frozen=True)
class Rules:
    """All that players know beforehand. It holds no means, and no way back to the environment.

    Get it from `env.rules` or `bandit.rules(setting, horizon)`. A joint arm is one arm for each
    player, and a table is a bandit that is neither `Factored` nor a `Collision`.

    Attributes:
        arms: Each player's number of arms.
        setting: The `Setting`, which is also the string of its name.
        horizon: The number of rounds in an episode.
        reward_range: An interval that holds every mean. Learners rescale it to [0, 1].
        noise_scale: A σ for which every reward is σ-sub-Gaussian around its mean, so that its
            tails are no heavier than those of a normal distribution with that deviation.
        bounded: Whether every reward, and not only every mean, lies in `reward_range`.
        reward_values: The lower and the higher reward if only two exist, and otherwise None.
        markovian: Whether a reward may depend on the joint arm's previous one.
        counts: Whether rewards are Poisson counts. `noise_scale` then bounds only their standard
            deviation, as it does for a sum in which some groups pay counts.
        heavy_tails: None, or a pair (ε, v) if all that is promised of the noise is that its
            absolute moment of order 1 + ε is at most v. No σ then exists, and `noise_scale` is
            only the noise's size.
        groups: The players of each group, if the bandit is `Factored`.
        channels: The number of channels if the bandit is a `Collision`, and otherwise 0.
        local: The rules of each group's own table, or those of the channels' table.
        feedback: The bandit's `feedback`, which says what players see beside their reward. For a
            table it is "none".
        feedback_sizes: How many entries of feedback each player is shown. It is empty for a table.
        stationary: Whether each joint arm keeps its mean. Only a `Game` may say that it does not.
        context_size: How many numbers a `Game` shows each player before each round.
        context_range: An interval that holds those numbers.
    """

    arms: tuple[int, ...]
    setting: Setting
    horizon: int
    reward_range: tuple[float, float] = (0.0, 1.0)
    noise_scale: float = 0.5
    bounded: bool = True
    reward_values: tuple[float, float] | None = None
    markovian: bool = False
    counts: bool = False
    heavy_tails: tuple[float, float] | None = None
    groups: Groups = ()
    channels: int = 0
    local: tuple[Rules, ...] = field(default=(), repr=False)
    feedback: str = "none"
    feedback_sizes: tuple[int, ...] = field(default=(), repr=False)
    stationary: bool = field(default=True, repr=False)
    context_size: int = field(default=0, repr=False)
    context_range: tuple[float, float] = field(default=(-math.inf, math.inf), repr=False)

    def __post_init__(self) -> None:
        vars(self).update(
            arms=checked_arms(self.arms),
            setting=Setting.of(self.setting).for_players(len(self.arms)),
            horizon=whole_number("horizon", self.horizon),
            reward_range=checked_range(self.reward_range),
            noise_scale=number("noise_scale", self.noise_scale, 0, LARGEST_SCALE),
        )
        if self.heavy_tails is not None:
            epsilon, v = self.heavy_tails
            vars(self)["heavy_tails"] = positive("epsilon", epsilon, 1), positive("v", v)

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is cached, which follows from the rest."""
        cached = (name for name, x in vars(Rules).items() if isinstance(x, cached_property))
        return {name: vars(self)[name] for name in sorted(vars(self).keys() - set(cached))}

    @property
    def players(self) -> int:
        """The number of players."""
        return len(self.arms)

    @cached_property
    def joint_arms(self) -> int:
        """The number of joint arms, which is the product of the players' arm counts."""
        return math.prod(self.arms)

    @cached_property
    def strides(self) -> tuple[int, ...]:
        """What one step of each player's arm adds to a joint arm's number.

        Joint arms are numbered in lexicographic order, so a number is the sum of each player's arm
        times its stride.
        """
        return tuple(itertools.accumulate(self.arms[:0:-1], operator.mul, initial=1))[::-1]

    @cached_property
    def groups_of(self) -> Groups:
        """For each player, the numbers of its groups. Its "own" feedback comes in this order."""
        own: list[list[int]] = [[] for _ in self.arms]
        for group, players in enumerate(self.groups):
            for player in players:
                own[player].append(group)
        return tuple(map(tuple, own))

    @property
    def shared_means(self) -> bool:
        """Whether there are channels, and each has the same mean for all players."""
        return self.channels > 0 and self.local[0].players == 1

    @cached_property
    def layout(self) -> Layout:
        """Where things stand in an observation. Only tables have blocks for hidden actions."""
        own_only = bool(self.local) and self.setting.sees is False
        feedback = max(self.feedback_sizes, default=0)
        return Layout.of(self.arms, own_only, feedback, self.context_size, self.context_range)

    @property
    def sees_actions(self) -> bool:
        """Whether each player sees which arms all the others played, and never misreads one."""
        return self.setting.sees is True and not self.setting.misread

    @property
    def delay(self) -> int:
        """The number of rounds by which rewards, feedback and the others' actions arrive late."""
        return self.setting.delay

    @property
    def common_reward(self) -> bool:
        """Whether all players get the same reward in a round, and not independent ones."""
        return self.setting.rewards == "common"

    @property
    def rewards_per_round(self) -> int:
        """How many independent rewards a round draws."""
        return len(self.drawers)

    @cached_property
    def draw_of(self) -> tuple[int, ...]:
        """For each player, which of those rewards it gets, counted from 0."""
        if isinstance(draws := self.setting.rewards, tuple):
            return draws
        return (0,) * self.players if self.common_reward else tuple(range(self.players))

    @cached_property
    def drawers(self) -> tuple[int, ...]:
        """For each of those rewards, the first player who gets it."""
        firsts = {draw: player for player, draw in reversed([*enumerate(self.draw_of)])}
        return tuple(sorted(firsts.values()))

    @property
    def binary(self) -> bool:
        """Whether rewards are random and take only two values, which are the `reward_values`."""
        return self.reward_values is not None
