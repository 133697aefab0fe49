"""Checks what a game declares against what it pays."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..core.checks import Floats
from ..core.game import Arms
from ..core.rules import Rules
from ..games.adapter import GameBandit
from .episodes import Plan
from .game_runs import ROUNDING, Caller, Run, fault, paying, play, some_joint_arms, when

# An honest game fails any one of the statistical tests with a chance of exp(-_SURPRISE).
_SURPRISE = 30.0
_ARMS_PER_ROUND = 32
_NOISE_PROBES, _DRAWS = 24, 1000
_STEADY_ARMS, _STEADY_RUNS = 4, 8


class _Stretch(NamedTuple):
    """Bounds on the mean of some rounds, with the method that paid them and words for a message."""

    low: float
    high: float
    method: str
    what: str


def require_valid_numbers(run: Run) -> None:
    rules = run.rules
    for row in np.flatnonzero(run.gaps < -_slack(rules))[:1].tolist():
        _require_gap(rules, row + 1, tuple(run.actions[row].tolist()), run.gaps[row])
    if rules.reward_values:
        distances = np.abs(run.rewards[..., None] - rules.reward_values).min(-1)
        for row, draw in np.argwhere(distances > _slack(rules))[:1].tolist():
            raise fault(
                paying(rules),
                f"returned {run.rewards[row, draw]:g} {when(row + 1)}, which is not one of its "
                f"reward_values {rules.reward_values}",
            )
    if rules.stationary:
        gaps: dict[Arms, tuple[int, float]] = {}
        for t, (arms, gap) in enumerate(zip(run.actions.tolist(), run.gaps, strict=True), 1):
            first, known = gaps.setdefault(tuple(arms), (t, gap))
            if abs(gap - known) > _slack(rules):
                raise fault(
                    "gap",
                    f"for the arms {tuple(arms)} is {known:g} {when(first)} and {gap:g} {when(t)}, "
                    "but the game declares stationary=True",
                )


def require_fair_alternatives(bandit: GameBandit, setting: str, plan: Plan, seed: int) -> None:
    """Ask for the gaps and the noise of arms that are not played, which needs pure methods."""
    play(bandit, setting, plan, seed, _Curious(len(plan), np.random.default_rng(seed)))


def require_declared_means(
    bandit: GameBandit, settings: list[str], horizon: int, rng: np.random.Generator
) -> None:
    """Repeat some joint arms in many runs, and compare the averages of stretches of rounds."""
    rules = bandit.rules(settings[0], horizon)
    if rules.bounded and not rules.stationary:
        return
    (low, high), scale = rules.reward_range, rules.noise_scale / math.sqrt(_STEADY_RUNS)
    for arms in some_joint_arms(rules, _STEADY_ARMS, rng):
        plan, seeds = np.tile(arms, (horizon, 1)), rng.integers(2**63, size=_STEADY_RUNS).tolist()
        stretches: list[_Stretch] = []
        for setting in settings:
            runs = [play(bandit, setting, plan, seed) for seed in seeds]
            for run in runs:
                require_valid_numbers(run)
            stretches += _extremes(np.mean([x.rewards for x in runs], 0), runs[0].rules, scale)
        top, bottom = max(stretches), min(stretches, key=lambda stretch: stretch.high)
        if top.low > high or bottom.high < low:
            *_, method, what = top if top.low > high else bottom
            raise fault(
                method,
                f"{what} for the arms {arms}, but its reward_range ({low:g}, {high:g}) must hold "
                "every mean",
            )
        if rules.stationary and top.low > bottom.high:
            raise fault(
                top.method,
                f"{top.what} for the arms {arms}, while its {bottom.method} {bottom.what}, but the "
                "game declares stationary=True, which promises one mean for all rounds and players",
            )


def _extremes(rewards: Floats, rules: Rules, scale: float) -> Iterator[_Stretch]:
    """Yield bounds on the mean of the highest and the lowest stretch of each length."""
    sums = np.vstack([np.zeros(rewards.shape[1]), rewards.cumsum(0)])
    for length in {len(rewards), *(2**x for x in range(len(rewards).bit_length()))}:
        means = (sums[length:] - sums[:-length]) / length
        margin = scale * math.sqrt(2 * _SURPRISE / length) + _slack(rules)
        for place in (means.argmin(), means.argmax()):
            row, draw = divmod(int(place), means.shape[1])
            whose = "" if rules.common_reward else f" for player_{rules.drawers[draw]}"
            rounds = when(row + 1) if length == 1 else f"in rounds {row + 1:,} to {row + length:,}"
            mean = means[row, draw]
            what = f"averages {mean:.3g}{whose} {rounds}"
            yield _Stretch(mean - margin, mean + margin, paying(rules), what)


class _Curious(Caller):
    def __init__(self, horizon: int, rng: np.random.Generator) -> None:
        self.rng, self.probed = rng, [1, horizon, *rng.integers(1, horizon, _NOISE_PROBES).tolist()]

    def gap(self, t: int, arms: Arms) -> Any:
        gap = super().gap(t, arms)
        for other in some_joint_arms(self.rules, _ARMS_PER_ROUND, self.rng):
            _require_gap(self.rules, t, other, super().gap(t, other))
        return gap

    def move(self, t: int, arms: Arms, rng: np.random.Generator) -> None:
        for _ in range(0 if self.rules.bounded else self.probed.count(t)):
            self._require_noise(t, arms)
        super().move(t, arms, rng)

    def _require_noise(self, t: int, arms: Arms) -> None:
        rules, method = self.rules, paying(self.rules)
        player = () if rules.common_reward else (int(self.rng.choice(rules.drawers)),)
        draws = np.array([self.call(method, t, arms, *player, self.rng) for _ in range(_DRAWS)])
        noise = np.abs(draws - draws.mean(dtype=float))
        scale = rules.noise_scale + _slack(rules)
        # These bounds on the sum of squares and on one draw hold for any sub-Gaussian noise.
        most = _DRAWS + 2 * math.sqrt(_DRAWS * _SURPRISE) + 2 * _SURPRISE
        declared = f"{when(t)} for the arms {arms}, but its noise_scale is {rules.noise_scale:g}"
        if not noise @ noise <= most * scale**2:
            raise fault(method, f"has a standard deviation of {draws.std():.3g} {declared}")
        if noise.max() > scale * math.sqrt(2 * _SURPRISE):
            raise fault(method, f"has heavy tails: it strayed by {noise.max():.3g} {declared}")


def _require_gap(rules: Rules, t: int, arms: Arms, gap: Any) -> None:
    if not -_slack(rules) <= gap < math.inf:
        raise fault(
            "gap",
            f"returned {gap:g} {when(t)} for the arms {arms}, but a gap must be finite and never "
            "negative: no joint arm may beat the one that regret is measured against",
        )


def _slack(rules: Rules) -> float:
    # Tables in single precision are common, and their sums round at this scale.
    low, high = rules.reward_range
    return max(1e-6 * (high - low), ROUNDING * max(-low, high))
