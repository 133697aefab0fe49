"""What the bandits that are made of other bandits share."""

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.checks import Floats
from ..core.rules import Rules
from ..core.setting import Setting, SettingLike
from .base import Bandit
from .noise import noise_kind

MAX_PLAYERS = 10_000


class Composite(Bandit):
    """A bandit without a table of joint arms. Its ranges are those of the team's total.

    Attributes:
        parts: The tables that it draws its rewards from.
        feedback: What players are shown beside their reward: one of `feedbacks`.
    """

    feedback: str
    feedbacks: tuple[str, ...]
    _best_arm: tuple[int, ...]
    _has_one_noise: bool

    def _declare(self, summed: Sequence[tuple[Bandit, bool]], **attributes: Any) -> None:
        """Set the attributes, for a total that has one draw of each of `summed`, or else 0."""

        def total(name: str) -> tuple[float, float]:
            ends = [(*getattr(part, name), *[0.0] * or_zero) for part, or_zero in summed]
            return math.fsum(map(min, ends)), math.fsum(map(max, ends))

        terms = [part for part, _ in summed]
        alone = len(summed) == 1 and not summed[0][1]
        self.__setstate__(
            {
                **{name: total(name) for name in ("support", "reward_range", "mean_range")},
                "noise_scale": math.hypot(*(part.noise_scale for part in terms)),
                "own_noise_scale": math.hypot(*(part.own_noise_scale for part in terms)),
                "range_is_given": all(x.range_is_given for x in terms),
                "reward_values": terms[0].reward_values if alone else None,
                "markovian": any(part.markovian for part in terms),
                "counts": all(part.counts for part in terms),
                "heavy_tails": terms[0].heavy_tails if alone else _tails_of_sum(terms),
                "_has_one_noise": len(set(map(noise_kind, terms))) == 1,
                **attributes,
            }
        )

    def with_parts(self, parts: Sequence[Bandit]) -> Composite:
        """Return the same game on other tables."""
        raise NotImplementedError

    def rules(self, setting: SettingLike | None, horizon: int) -> Rules:
        return _remembered_rules(self, *self._checked_terms(setting, horizon))

    def _rules(self, total: Rules, local: tuple[Rules, ...]) -> Rules:
        """Return the rules, given those of the total and of the parts."""
        raise NotImplementedError

    @property
    def by_player(self) -> bool:
        return True

    @property
    def best_arm(self) -> tuple[int, ...]:
        """A joint arm with the best mean."""
        return self._best_arm

    @property
    def noise_source(self) -> Bandit:
        return self.parts[0] if self._has_one_noise else self

    def fill_noise(self, rng: np.random.Generator, out: Floats) -> None:
        """The parts take turns along `out`, and each gets the noise of its own family."""
        if self.noise_source is not self:
            self.noise_source.fill_noise(rng, out)
            return
        columns: dict[object, list[int]] = {}
        for column, part in enumerate(self.parts):
            columns.setdefault(noise_kind(part), []).append(column)
        rows = out.reshape(-1, len(self.parts))
        for alike in columns.values():
            block = np.empty((len(rows), len(alike)))
            self.parts[alike[0]].fill_noise(rng, block.reshape(-1))
            rows[:, alike] = block

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            hint = ": it has no table of joint arms. Use mean(arms), gap(arms) and best_arm."
            raise AttributeError(
                f"a {type(self).__name__} bandit has no {name}"
                + hint * (name in ("means", "gaps", "min_gap", "law"))
            )


def require_table(name: str, given: object) -> Bandit:
    if not isinstance(given, Bandit) or given.parts or not given.has_optimum:
        raise TypeError(f"{name} must be a table such as Bernoulli(means), not {given!r:.80}")
    return given


# Each player asks for the rules, and they take as long to make as there are parts.
@functools.lru_cache(maxsize=4, typed=True)
def _remembered_rules(bandit: Composite, setting: Setting, horizon: int) -> Rules:
    total = Bandit.rules(bandit, setting, horizon)
    return bandit._rules(total, tuple(x.rules(setting.preset, horizon) for x in bandit.parts))


def _tails_of_sum(terms: Sequence[Bandit]) -> tuple[float, float] | None:
    """A moment of order 1 to 2 of a sum of independent noises is at most twice their sum."""
    if not any(part.heavy_tails for part in terms):
        return None
    moments = [part.heavy_tails or (1.0, part.noise_scale**2) for part in terms]
    epsilon = min(own for own, _ in moments)
    return epsilon, 2 * math.fsum(v ** ((1 + epsilon) / (1 + own)) for own, v in moments)
