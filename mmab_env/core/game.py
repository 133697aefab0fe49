"""The base of a user's own game."""

import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from .checks import whole_number
from .rules import Rules
from .setting import Setting

Arms = tuple[int, ...]

MAX_CONTEXT = 10**7


class Game:
    """The base of a game of your own, whose rewards may depend on the round and on a state.

    Define `reward` and `gap`, and any of the other methods that you need. Pass the game wherever a
    bandit is accepted. Each run and each episode then plays its own copy, so the object that you
    made never changes. Add `@jit` to compile it.

    The arguments are what the players are told. They see nothing else of the game.

    Args:
        arms: Each player's number of arms.
        reward_range: An interval that holds every reward, or every mean if you give `noise_scale`.
        noise_scale: For rewards that can leave the range, a σ for which their noise has tails no
            heavier than those of a normal distribution with that deviation.
        reward_values: The lower and the higher reward, if only two exist.
        stationary: Whether each joint arm has one mean, for all rounds and players. Only then does
            `recommended` play the game.
        context_size: The length of the arrays that `context` returns.
        context_range: An interval that holds their entries. It becomes the bounds of those entries
            in an observation's space.

    Attributes:
        arms: Each player's number of arms.
    """

    def __init__(
        self,
        arms: Iterable[int],
        reward_range: tuple[float, float] = (0.0, 1.0),
        *,
        noise_scale: float | None = None,
        reward_values: tuple[float, float] | None = None,
        stationary: bool = False,
        context_size: int = 0,
        context_range: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        if not isinstance(arms, Iterable) or isinstance(arms, Mapping | Set):
            raise TypeError(
                f"arms must list each player's number of arms, as in (2, 3), not {arms}"
            )
        if stationary not in (False, True):
            raise TypeError(f"stationary must be True or False, not {stationary!r}")
        checked = Rules(tuple(arms), Setting(), 1, reward_range)
        low, high = checked.reward_range
        self.arms = checked.arms
        self._declared: dict[str, Any] = {
            "arms": checked.arms,
            "reward_range": checked.reward_range,
            "noise_scale": (high - low) / 2 if noise_scale is None else noise_scale,
            "bounded": noise_scale is None,
            "reward_values": _pair("reward_values", reward_values, low, high),
            "stationary": bool(stationary),
            "context_size": whole_number("context_size", context_size, 0, MAX_CONTEXT),
            "context_range": _pair("context_range", context_range, -math.inf, math.inf),
        }
        Rules(setting=Setting(), horizon=1, **self._declared)

    def reward(self, t: int, arms: Arms, rng: np.random.Generator) -> float:
        """Return one draw of the team's reward.

        Args:
            t: The round, counted from 1.
            arms: A tuple with each player's arm.
            rng: The generator that all the game's randomness must come from.
        """
        raise NotImplementedError

    def gap(self, t: int, arms: Arms) -> float:
        """Return what playing these arms in round `t` adds to the regret.

        That is usually the round's best mean minus theirs. It is called before `move`.
        """
        raise NotImplementedError

    def start(self, rng: np.random.Generator) -> None:
        """Set the attributes that are drawn afresh for each run, before its first round."""

    def context(self, t: int, player: int) -> Any:
        """Return the `context_size` numbers that this player is shown before it acts in round `t`.

        It is also asked for the round after an episode's last.
        """
        return np.zeros(0)

    def own_reward(self, t: int, arms: Arms, player: int, rng: np.random.Generator) -> float:
        """Return this player's reward where rewards are not common. It defaults to `reward`.

        Of the players who share a draw, it is called for the first.
        """
        return self.reward(t, arms, rng)

    def move(self, t: int, arms: Arms, rng: np.random.Generator) -> None:
        """Change the game's own attributes, after the rewards and the gap of round `t`."""


def _pair(name: str, given: Any, least: float, most: float) -> tuple[float, float] | None:
    if given is None and name == "reward_values":
        return None
    try:
        low, high = map(float, given)
    except TypeError, ValueError:
        low = high = math.nan
    if not least <= low < high <= most:
        raise ValueError(
            f"{name} must be two numbers in [{least:g}, {most:g}], low then high, not {given!r}"
        )
    return low, high
