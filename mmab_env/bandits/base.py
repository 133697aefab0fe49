"""What all reward families share."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.checks import Floats, number, whole_number
from ..core.round import Model
from ..core.rules import LARGEST_SCALE, Rules, checked_range
from ..core.setting import Setting, SettingLike
from .law import RESAMPLED, Law
from .noise import entry_by_entry, noise_kind
from .ranges import default_range, require_fit
from .rendering import table as table_rendering
from .stack import Stack
from .table import Table

# For each player, the name of each of its arms.
Names = tuple[tuple[str, ...], ...]

# Means that differ by less than this share of their size count as equal.
ROUNDING = 1e-14

# Fresh instances mostly declare the same rules, and checking them costs more than a short run.
_checked_rules = functools.lru_cache(maxsize=16, typed=True)(Rules)
# Finding them may take a second, and each run of a simulation asks.
_remembered_parts: Callable[[Any], NDArray[np.bool_]] = functools.lru_cache(maxsize=2)(
    lambda bandit: bandit._best_parts()
)


def gaps_below(best: Any, means: Floats, lowest: Any, noise: Any) -> Floats:
    """Return the gaps of one table, or of a table in each row if the others are columns."""
    gaps: Floats = best - means
    # A mean near 0 carries the rounding of the values that it sums, but not of other means.
    larger, smaller = (max, min) if isinstance(best, float) else (np.maximum, np.minimum)
    gaps[gaps < ROUNDING * larger(abs(best), smaller(abs(lowest), noise))] = 0
    return gaps


class Bandit:
    """The base of all bandits. A bandit gives each joint arm a distribution of rewards.

    A joint arm is one arm for each player. A bandit is immutable, and is checked when it is built.
    Build one from a family such as `Bernoulli`, whose bandits are tables with one axis per player,
    or join tables with `Factored` or `Collision`.

    Attributes:
        arms: Each player's number of arms.
        arm_names: For each player, the name of each of its arms, if they come from an `Empirical`
            bandit, and otherwise None. Actions and `best_arm` are always numbers from 0.
        means: The expected reward of each joint arm of a table.
        gaps: The best mean minus each of a table's means. Differences at rounding level count as 0.
        mean_range: An interval that holds every mean. For a table, it is the narrowest.
        support: The least and the greatest possible reward.
        reward_range: The interval that players are told holds every mean.
        range_is_given: Whether `reward_range` was given, and so may hold for other instances too.
        noise_scale: The size of the noise that players are told. See `Rules`.
        own_noise_scale: The noise scale that follows from the distributions themselves.
    """

    means: Floats
    gaps: Floats
    arms: tuple[int, ...]
    mean_range: tuple[float, float]
    support: tuple[float, float]
    reward_range: tuple[float, float]
    range_is_given: bool
    noise_scale: float
    own_noise_scale: float
    reward_values: tuple[float, float] | None
    law: Law
    parts: tuple[Bandit, ...] = ()
    arm_names: Names | None = None
    # Whether there is a best joint arm, which stays the same.
    has_optimum = True
    # What all instances of a problem must share, besides their arms.
    outline: Hashable = ()
    usual_setting = "action_asymmetry"
    # Whether the team's reward is the sum of independent rewards, and not their average.
    rewards_add_up = False
    markovian = False
    counts = False
    heavy_tails: tuple[float, float] | None = None

    def __init__(
        self,
        means: Floats,
        law: Law,
        *,
        support: tuple[float, float],
        noise_scale: float,
        reward_range: tuple[float, float] | None,
        reward_values: tuple[float, float] | None = None,
        given_noise_scale: float | None = None,
        **parameters: Floats,
    ) -> None:
        """Set up a table. A family's own constructor calls this with what it has worked out.

        Args:
            means: The mean of each joint arm.
            law: How a number of noise becomes a joint arm's reward.
            support: The least and the greatest possible reward.
            noise_scale: The family's own sub-Gaussian σ.
            reward_range: The user's range, or None for the default.
            reward_values: The lower and the higher reward, if only two exist.
            given_noise_scale: The user's noise scale, which replaces the family's.
            **parameters: Arrays to keep as attributes.
        """
        lowest, best = extremes = float(means.min()), float(means.max())
        support, noise = (float(support[0]), float(support[1])), float(noise_scale)
        if reward_range is None:
            finite = law.outcomes > 0 or law.kind == RESAMPLED
            declared_range = default_range(extremes, support, noise, finite)
        else:
            declared_range = checked_range(reward_range)
            require_fit(declared_range, extremes, noise)
        self.__setstate__(
            {
                "means": means,
                "gaps": gaps_below(best, means, lowest, noise),
                "arms": means.shape,
                "mean_range": extremes,
                "support": support,
                "reward_range": declared_range,
                "range_is_given": reward_range is not None,
                "noise_scale": noise,
                "own_noise_scale": noise,
                "reward_values": reward_values,
                "law": law,
                **parameters,
            }
        )
        if given_noise_scale is not None:
            vars(self)["noise_scale"] = self._checked_noise_scale(given_noise_scale)

    def _checked_noise_scale(self, given: float) -> float:
        scale, least = number("noise_scale", given, 0, LARGEST_SCALE), self._largest_std()
        if scale < least * (1 - 1e-9):
            raise ValueError(
                f"noise_scale must be at least the largest standard deviation of an arm's "
                f"rewards, {least:g}, not {given!r}"
            )
        require_fit(self.reward_range, self.mean_range, scale)
        return scale

    def _largest_std(self) -> float:
        return self.own_noise_scale

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in (*state.values(), *state.get("law", ())):
            if isinstance(value, np.ndarray):
                value.setflags(write=False)
        vars(self).update(state)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"bandits are immutable: build a new one to change {name}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} bandit, {'×'.join(map(str, self.arms))} arms>"

    @property
    def best_arm(self) -> tuple[int, ...]:
        """Each player's arm in a joint arm with the best mean. In a table, it is the first such."""
        return tuple(int(arm) for arm in np.unravel_index(self.gaps.argmin(), self.arms))

    @property
    def best_mean(self) -> float:
        """The team's expected reward on a best joint arm."""
        return self.mean(self.best_arm)

    def mean(self, arms: Sequence[int]) -> float:
        """Return the team's expected reward on a joint arm, which lists one arm for each player."""
        return float(self.means[self._checked_arms(arms)])

    def gap(self, arms: Sequence[int]) -> float:
        """Return the best mean minus this joint arm's, which one round on it adds to the regret."""
        model = self.model([self], self.rules("symmetric", 1), 1)
        joint = model.locate(self._checked_arms(arms))
        return float(model.pay(0, joint, [0.0] * model.draws, 0, [0.0] * model.signals, False))

    def arm_name(self, player: int, arm: int) -> str:
        """Return the name of a player's arm, which is its number if it has no other."""
        player = whole_number("player", player, 0, len(self.arms) - 1)
        arm = whole_number(f"player_{player}'s arm", arm, 0, self.arms[player] - 1)
        return names[player][arm] if (names := self.arm_names) else str(arm)

    def best_parts(self) -> NDArray[np.bool_]:
        """Return a table `[player, arm]` that says whether the arm is part of a best joint arm."""
        return _remembered_parts(self).copy()

    def _best_parts(self) -> NDArray[np.bool_]:
        parts = np.zeros((len(self.arms), max(self.arms)), bool)
        for player, arms in enumerate(np.nonzero(self.gaps == 0)):
            parts[player, arms] = True
        return parts

    def _checked_arms(self, arms: Sequence[int]) -> tuple[int, ...]:
        if isinstance(arms, Mapping | Set) or len(arms) != len(self.arms):
            raise ValueError(f"arms must list one arm for each of {len(self.arms):,} players")
        return tuple(
            whole_number(f"player_{player}'s arm", arm, 0, count - 1)
            for player, (arm, count) in enumerate(zip(arms, self.arms, strict=True))
        )

    @property
    def min_gap(self) -> float:
        """A table's smallest gap above zero, or infinity if all joint arms are equally good."""
        return float(self.gaps.min(where=self.gaps > 0, initial=np.inf))

    def rules(self, setting: SettingLike | None, horizon: int) -> Rules:
        """Return the `Rules`, which are all that players know of this bandit beforehand.

        Args:
            setting: A `Setting` or its name, or None for the one in which it is usually played.
            horizon: The number of rounds in an episode.
        """
        low, high = self.reward_range
        slack = 1e-12 * (high - low)
        return _checked_rules(
            self.arms,
            *self._checked_terms(setting, horizon),
            self.reward_range,
            self.noise_scale,
            low - slack <= self.support[0] and self.support[1] <= high + slack,
            self.reward_values,
            self.markovian,
            self.counts,
            self.heavy_tails,
        )

    def _checked_terms(self, given: SettingLike | None, horizon: int) -> tuple[Setting, int]:
        """Check them before a cache of rules is asked, which would only call a list unhashable."""
        setting = Setting.of(self.usual_setting if given is None else given)
        rounds = horizon if type(horizon) is int else whole_number("horizon", horizon)
        return setting.for_players(len(self.arms)), rounds

    @entry_by_entry
    def fill_noise(self, rng: np.random.Generator, out: Floats) -> None:
        """Fill `out` with the noise that `law` turns into rewards."""
        rng.random(out=out)

    @staticmethod
    def model(instances: Sequence[Bandit], rules: Rules, copies: int) -> Model:
        """Return the start of an episode for copies that share one instance, or have one each."""
        return Table(Stack.of(instances), rules, copies)

    def compiled_model(self, instances: Sequence[Bandit], rules: Rules, copies: int) -> Model:
        """Return the same for compiled code to play, if the bandit `compiles`."""
        return self.model(instances, rules, copies)

    @property
    def compiles(self) -> bool:
        return True

    @property
    def has_state(self) -> bool:
        """Whether a round may leave something behind for the next."""
        return self.markovian

    @property
    def by_player(self) -> bool:
        """Whether pulls are counted by player and arm, since the joint arms are not numbered."""
        return False

    @property
    def form(self) -> Hashable:
        """Instances of one form can share a model, and a block of noise."""
        return noise_kind(self), self.law.form

    @property
    def tables(self) -> tuple[Bandit, ...]:
        """The tables that rewards are drawn from: its `parts`, or else the bandit itself."""
        return self.parts or (self,)

    @property
    def noise_source(self) -> Bandit:
        """The bandit whose `fill_noise` does the work."""
        return self

    @property
    def pulls_shape(self) -> tuple[int, ...]:
        """The shape of a run's counts: a table's own, and otherwise one row of arms per player."""
        return (len(self.arms), max(self.arms)) if self.by_player else self.arms

    def render(self, played: Any, title: str, players: list[str], as_text: bool) -> Any:
        """Return text or an RGB array that shows the means, and the joint action `played` last."""
        return table_rendering.render(self, played, title, players, as_text)

    def model_bytes(self, rules: Rules, fresh: bool, chains: int = 0) -> int:
        """Return the memory that one more copy takes, with a `fresh` instance or with this one.

        `chains` is the number of Markov chains per joint arm, if that is not one for each reward.
        """
        states = 8 * self.means.size * (chains or rules.rewards_per_round) * self.markovian
        return states + fresh * int(2000 + 4 * (self.law.values.nbytes + self.law.weights.nbytes))
