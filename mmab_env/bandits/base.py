"""What all reward families share."""

import functools
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.checks import Floats
from ..core.round import Model
from ..core.rules import Rules, checked_range
from .law import Law
from .noise import entry_by_entry, is_entry_by_entry
from .table import Table

# Fresh instances mostly declare the same rules, and checking them costs more than a short run.
_checked_rules = functools.lru_cache(maxsize=16, typed=True)(Rules)


class Bandit:
    """A reward law for each joint arm.

    Attributes:
        means: The expected reward of each joint arm, with one axis per player.
        gaps: The best mean minus each mean. Differences at rounding level count as 0.
        arms: Each player's number of arms.
        support: The least and the greatest possible reward.

    `reward_range`, `noise_scale`, `reward_values` and `markovian` are declared to the players:
    see `Rules`.
    """

    means: Floats
    gaps: Floats
    arms: tuple[int, ...]
    support: tuple[float, float]
    reward_range: tuple[float, float]
    noise_scale: float
    reward_values: tuple[float, float] | None
    law: Law
    markovian = False

    def __init__(
        self,
        means: Floats,
        law: Law,
        *,
        support: tuple[float, float],
        noise_scale: float,
        reward_range: tuple[float, float] | None,
        reward_values: tuple[float, float] | None = None,
        **parameters: Floats,
    ) -> None:
        lowest, best = float(means.min()), float(means.max())
        if reward_range is None:
            low, high = _default_range(lowest, best, support, finite=law.outcomes > 0)
        else:
            low, high = checked_range(reward_range)
        if lowest < low or best > high:
            raise ValueError(
                f"reward_range {reward_range} must hold every mean, "
                f"but the means run from {lowest:g} to {best:g}"
            )
        gaps = best - means
        gaps[gaps < 1e-14 * max(abs(best), abs(lowest))] = 0
        self.__setstate__(
            {
                "means": means,
                "gaps": gaps,
                "arms": means.shape,
                "support": (float(support[0]), float(support[1])),
                "reward_range": (float(low), float(high)),
                "noise_scale": float(noise_scale),
                "reward_values": reward_values,
                "law": law,
                **parameters,
            }
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in (*state.values(), *state["law"]):
            if isinstance(value, np.ndarray):
                value.setflags(write=False)
        vars(self).update(state)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"bandits are immutable: build a new one to change {name}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} bandit, {'×'.join(map(str, self.arms))} arms>"

    @property
    def best_arm(self) -> tuple[int, ...]:
        """The lowest joint arm with the best mean."""
        return tuple(int(arm) for arm in np.unravel_index(self.gaps.argmin(), self.arms))

    @property
    def min_gap(self) -> float:
        """The smallest gap above zero, or infinity if all joint arms are equally good."""
        return float(self.gaps.min(where=self.gaps > 0, initial=np.inf))

    def rules(self, setting: str, horizon: int) -> Rules:
        """Return what players know of this bandit."""
        low, high = self.reward_range
        slack = 1e-12 * (high - low)
        return _checked_rules(
            self.arms,
            setting,
            horizon,
            self.reward_range,
            self.noise_scale,
            low - slack <= self.support[0] and self.support[1] <= high + slack,
            self.reward_values,
            self.markovian,
        )

    @entry_by_entry()
    def fill_noise(self, rng: np.random.Generator, out: Floats) -> None:
        """Fill `out` with the noise that `law` turns into rewards."""
        rng.random(out=out)

    @staticmethod
    def model(instances: Sequence["Bandit"], rules: Rules, copies: int) -> Model:
        """Return the start of an episode for copies that share one instance, or have one each."""
        return Table([one.law for one in instances], [one.gaps for one in instances], rules, copies)

    @property
    def form(self) -> Hashable:
        """Instances of one form can share a model, and a block of noise."""
        noise = type(self).fill_noise if is_entry_by_entry(self) else id(self)
        return noise, self.law.outcomes, self.law.rows

    @property
    def pulls_shape(self) -> tuple[int, ...]:
        return self.arms

    def model_bytes(self, rules: Rules, fresh: bool) -> int:
        """Return the memory that one more copy takes, with a `fresh` instance or with this one."""
        chains = 4 * self.means.size * rules.rewards_per_round * self.markovian
        return chains + fresh * int(2000 + 4 * (self.law.values.nbytes + self.law.weights.nbytes))

    def new_chains(self, copies: int) -> NDArray[np.int32]:
        """Return `copies` unstarted chains per joint arm; i.i.d. arms need none."""
        return np.zeros(copies * self.means.size if self.markovian else 0, np.int32)


def _default_range(
    lowest: float, best: float, support: tuple[float, float], finite: bool
) -> tuple[float, float]:
    """Return a range that holds the means and does not single out the best one."""
    if lowest >= 0 and best <= 1:
        return 0.0, 1.0
    if finite and support[0] < support[1]:
        return support
    half_spread = (best - lowest or abs(best)) / 2
    power = 10.0 ** math.floor(math.log10(half_spread))
    step = power * (5 if 5 * power <= half_spread else 2 if 2 * power <= half_spread else 1)
    low = step * math.floor(lowest / step)
    return min(low, lowest), max(step * (math.floor(best / step) + 1), best)
