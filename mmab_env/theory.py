"""Regret bounds and reference lines as functions of the round, to plot beside measured regret.

Each function takes a bandit, or a name such as "figure1", and a round or an array of rounds. It
returns the regret after each of those rounds, in the bandit's own units. A bound that is stated for
rewards in [0, 1] is applied to the rescaled rewards that the learners use.

In the formulas, T is the round, and Δ is a joint arm's gap, which is the best mean minus its own.
KL is the Kullback–Leibler divergence. An asymptotic bound describes regret as T grows without end,
so measured regret may lie on either side of it.
"""

import importlib
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .bandits import Bandit, Collision, Gaussian, Markov
from .bandits.source import draw_instance
from .bandits.tables import as_table, require
from .core.checks import Floats
from .core.schedules import Schedule, mdsee_phases
from .entries import ProblemLike, as_problem
from .simulation import simulate

__all__ = [
    "centralised_kl_ucb",
    "centralised_thompson",
    "collision_lower_bound",
    "lai_robbins",
    "markov_lower_bound",
    "mdsee_exploration_cost",
    "mucb_gap_dependent",
    "mucb_gap_free",
    "tv_kl_ucb_upper_bound",
]

# These are simulated, and take `runs`, `seed` and `workers`.
SIMULATED = ("centralised_kl_ucb", "centralised_thompson")

_MUCB_CONSTANT = 6 + 4 * math.sqrt(2)


def mucb_gap_dependent(bandit: ProblemLike, rounds: ArrayLike) -> Floats:
    """Return the upper bound on mUCB's regret in Theorem 1 of Chang et al. (2021).

    It is 3 ΣΔ + Σ (6 + 4√2) ln T / Δ, where both sums are over the gaps above zero.

    Args:
        bandit: One fixed table of joint arms, with light tails and no memory.
        rounds: A round, or an array of rounds, counted from 1.
    """
    span, gaps = _rescaled_gaps(_fixed_table(bandit))
    log_rounds = np.log(_checked_rounds(rounds))
    return np.asarray(span * (3 * gaps.sum() + _MUCB_CONSTANT * (1 / gaps).sum() * log_rounds))


def mucb_gap_free(bandit: ProblemLike, rounds: ArrayLike) -> Floats:
    """Return the upper bound on mUCB's regret in Theorem 2 of Chang et al. (2021).

    It is 3K + (1 + (6 + 4√2) n) √(T ln T), where K is the number of joint arms, and n is the
    number of those whose gap exceeds √(ln T / T).

    Args:
        bandit: One fixed table of joint arms, with light tails and no memory.
        rounds: A round, or an array of rounds, counted from 1.
    """
    bandit = _fixed_table(bandit)
    span, gaps = _rescaled_gaps(bandit)
    t = _checked_rounds(rounds)
    wide = len(gaps) - np.sort(gaps).searchsorted(np.sqrt(np.log(t) / t), side="right")
    growth = (1 + _MUCB_CONSTANT * wide) * np.sqrt(t * np.log(t))
    return np.asarray(span * (3 * bandit.means.size + growth))


def mdsee_exploration_cost(
    bandit: ProblemLike, rounds: ArrayLike, schedule: Schedule = 1
) -> Floats:
    """Return the exact regret of the rounds in which mDSEE explores.

    The rounds in which it plays the joint arm that looks best may add more.

    Args:
        bandit: One fixed table of joint arms.
        rounds: A round, or an array of rounds, counted from 1.
        schedule: How often each phase plays every joint arm, as for `MDSEE`.
    """
    gaps, t = _fixed_table(bandit).gaps.ravel(), _checked_rounds(rounds)
    sweep_so_far = np.concatenate([[0], gaps.cumsum()])
    cost = np.zeros(t.shape)
    for start, repeats in mdsee_phases(len(gaps), int(t.max(initial=1)), schedule):
        arms_done = (t - start + 1) / repeats
        cost += repeats * np.interp(arms_done, np.arange(len(gaps) + 1), sweep_so_far)
    return cost


def lai_robbins(bandit: ProblemLike, rounds: ArrayLike) -> Floats:
    """Return Lai and Robbins's asymptotic lower bound, for a team that gets one reward a round.

    It is Σ Δ ln T / KL(arm, best arm), over the joint arms that are not best. If M players get
    independent rewards and see each other's actions, they can pool them and divide it by M.

    Args:
        bandit: One fixed table of joint arms. Its rewards must take two values and have no
            memory, or be Gaussian, in which case their standard deviations count as known.
        rounds: A round, or an array of rounds, counted from 1.
    """
    bandit = _fixed_table(bandit)
    return _times_log(_costs_of_ruling_out("lai_robbins", bandit, bandit.gaps), rounds)


def collision_lower_bound(bandit: ProblemLike, rounds: ArrayLike) -> Floats:
    """Return the asymptotic lower bound for M players on shared channels.

    It is Σ (μ_M − μ) ln T / KL(μ, μ_M), over the channels whose mean μ is below the M-th best
    mean, μ_M. It holds even for a central controller.

    Args:
        bandit: One fixed `Collision` bandit, whose means are the same for all players. Its
            rewards must be of a kind that `lai_robbins` takes.
        rounds: A round, or an array of rounds, counted from 1.
    """
    bandit = with_channels(_fixed(bandit))
    if bandit.means.ndim > 1:
        raise ValueError("collision_lower_bound needs means that all players share")
    (channels,) = bandit.parts
    shortfalls = np.sort(bandit.means)[-len(bandit.arms)] - bandit.means
    shortfalls[bandit.best_parts()[0]] = 0
    return _times_log(_costs_of_ruling_out("collision_lower_bound", channels, shortfalls), rounds)


def centralised_kl_ucb(
    bandit: ProblemLike,
    rounds: ArrayLike,
    *,
    runs: int = 100,
    seed: int = 0,
    workers: int | None = None,
) -> Floats:
    """Simulate the mean regret of a central controller that uses KL-UCB on shared channels.

    The controller sees every player's draw, and puts the players on the channels with the best
    indices, so that they never collide. It shows what the lack of a controller costs a team.

    Args:
        bandit: A `Collision` bandit, or a function that draws one for each run.
        rounds: A round, or an array of rounds, counted from 1.
        runs: The number of runs to average over.
        seed: The seed, as for `simulate`. With a learner's seed, the line meets its instances.
        workers: How many cores to use. By default all are used.
    """
    return _centralised("CentralisedKLUCB", bandit, rounds, runs, seed, workers)


def centralised_thompson(
    bandit: ProblemLike,
    rounds: ArrayLike,
    *,
    runs: int = 100,
    seed: int = 0,
    workers: int | None = None,
) -> Floats:
    """Simulate the mean regret of a central controller that uses Thompson sampling.

    The controller is that of `centralised_kl_ucb`, but ranks the channels by a draw from the
    posterior of each one's mean.

    Args:
        bandit: A `Collision` bandit, or a function that draws one for each run.
        rounds: A round, or an array of rounds, counted from 1.
        runs: The number of runs to average over.
        seed: The seed, as for `simulate`. With a learner's seed, the line meets its instances.
        workers: How many cores to use. By default all are used.
    """
    return _centralised("CentralisedThompson", bandit, rounds, runs, seed, workers)


def markov_lower_bound(bandit: ProblemLike, rounds: ArrayLike) -> Floats:
    """Return the asymptotic lower bound for two-state Markov chains in Roy et al.'s slides.

    It is Σ Δ ln T / (π(0) KL(p01, q01) + π(1) KL(p10, q10)), over the joint arms that are not
    best. Here p01 is an arm's chance of moving from state 0 to state 1, which pays more, and p10
    its chance of moving back. π is its stationary distribution, and q01 and q10 are the best arm's
    chances. The slides count pulls, so each term is multiplied by its gap here.

    Args:
        bandit: One fixed `Markov` bandit, whose chains have two states and pay the same two values.
        rounds: A round, or an array of rounds, counted from 1.
    """
    gaps, p01, p10, best01, best10 = _two_state_arms(_fixed_table(bandit))
    rate = (p10 * _kl(p01, best01) + p01 * _kl(p10, best10)) / (p01 + p10)
    return _times_log(gaps / rate, rounds)


def tv_kl_ucb_upper_bound(bandit: ProblemLike, rounds: ArrayLike) -> Floats:
    """Return the asymptotic upper bound on TV-KL-UCB's regret, Theorem 1 of Roy et al.'s slides.

    In the terms of `markov_lower_bound`, a joint arm is pulled 2 ln T / KL(p10, p01 q10 / q01)
    times, and 2 ln T / KL(p01, p10 q01 / q10) more times if that second argument is below 1. Each
    pull costs the arm's gap. Every chain must have memory, which means that p01 + p10 is not 1.

    Args:
        bandit: One fixed `Markov` bandit, whose chains have two states and pay the same two values.
        rounds: A round, or an array of rounds, counted from 1.
    """
    gaps, p01, p10, best01, best10 = _two_state_arms(_fixed_table(bandit))
    if np.isclose(np.append(p01 + p10, best01 + best10), 1, rtol=0, atol=1e-12).any():
        raise ValueError("tv_kl_ucb_upper_bound needs p01 + p10 != 1 for every arm")
    odds = best01 / best10
    pulls = 2 / _kl(p01, np.minimum(p10 * odds, 1)) + 2 / _kl(p10, p01 / odds)
    return _times_log(gaps * pulls, rounds)


def _costs_of_ruling_out(name: str, bandit: Bandit, shortfalls: Floats) -> Floats:
    """Return Δ / KL(mean, mean + Δ) for each arm whose shortfall Δ is above zero."""
    worse = shortfalls > 0
    gaps = shortfalls[worse]
    # A subclass may draw other noise.
    if isinstance(bandit, Gaussian) and type(bandit).fill_noise is Gaussian.fill_noise:
        return 2 * bandit.std[worse] ** 2 / gaps
    if bandit.reward_values is None or _has_memory(bandit):
        raise ValueError(f"{name} needs Bernoulli or Gaussian rewards, not {bandit}")
    low, high = bandit.reward_values
    chances = (bandit.means - low) / (high - low)
    return gaps / _kl(chances[worse], chances[~worse].min())


def _centralised(
    name: str, given: ProblemLike, rounds: ArrayLike, runs: int, seed: int, workers: int | None
) -> Floats:
    # The learners depend on this package, so it reaches them only by name.
    module = importlib.import_module("mmab_agents.collision.centralised")
    problem, t = as_problem(given), _checked_rounds(rounds)
    require("rounds", t, t % 1 == 0, "whole numbers")

    def overseen(rng: np.random.Generator) -> Any:
        return module.Overseen(with_channels(draw_instance(problem, rng)))

    result = simulate(
        overseen if callable(problem) else overseen(np.random.default_rng(0)),
        getattr(module, name),
        horizon=int(t.max(initial=1)),
        checkpoints=map(int, t.flat),
        runs=runs,
        seed=seed,
        workers=workers,
    )
    return np.asarray(result.regret.mean(axis=0)[result.rounds.searchsorted(t)])


def _two_state_arms(bandit: Bandit) -> tuple[Floats, Floats, Floats, float, float]:
    """Return the worse arms' gaps, p01 and p10, then the best arm's. State 1 pays more."""
    if not (
        isinstance(bandit, Markov)
        and bandit.values.shape[-1] == 2
        and bandit.reward_values
        and np.ptp(bandit.values, axis=-1).all()
    ):
        raise ValueError(f"this bound needs two-state chains that share two values, not {bandit}")
    ordered = bandit.values[..., 0] < bandit.values[..., 1]
    leave0, leave1 = bandit.transitions[..., 0, 1], bandit.transitions[..., 1, 0]
    p01, p10 = np.where(ordered, leave0, leave1), np.where(ordered, leave1, leave0)
    worse, best = bandit.gaps > 0, bandit.best_arm
    if not np.allclose(p01[~worse], p01[best], rtol=1e-9, atol=0):
        raise ValueError("this bound needs one best chain, but several share the best mean")
    return bandit.gaps[worse], p01[worse], p10[worse], p01[best], p10[best]


def _kl(p: Floats, q: ArrayLike) -> Floats:
    from scipy.special import rel_entr

    return np.asarray(rel_entr(p, q) + rel_entr(1 - p, np.subtract(1, q)))


def _times_log(terms: Floats, rounds: ArrayLike) -> Floats:
    return np.asarray(terms.sum() * np.log(_checked_rounds(rounds)))


def _rescaled_gaps(bandit: Bandit) -> tuple[float, Floats]:
    low, high = bandit.reward_range
    if _has_memory(bandit):
        raise ValueError(
            f"mUCB's bounds need i.i.d. rewards, but those of {bandit} depend on earlier ones"
        )
    if bandit.heavy_tails:
        raise ValueError(f"mUCB's bounds need light tails, but {bandit} has heavy ones")
    if bandit.own_noise_scale > high - low:
        raise ValueError(
            f"mUCB's bounds need a noise scale within the reward range's width, {high - low:g}, "
            f"not {bandit.own_noise_scale:g}"
        )
    return high - low, bandit.gaps[bandit.gaps > 0] / (high - low)


def _has_memory(bandit: Bandit) -> bool:
    """A chain is i.i.d. if its first state and every next one follow the same law."""
    if not bandit.markovian or bandit.law.rows == 1:
        return bandit.markovian
    rows = np.minimum(bandit.law.weights, 1).reshape(-1, bandit.law.rows, bandit.law.outcomes)
    return not np.allclose(rows, rows[:, :1], rtol=1e-12, atol=0)


def _fixed_table(given: ProblemLike) -> Bandit:
    bandit = _fixed(given)
    if bandit.parts:
        advice = " Use collision_lower_bound." * isinstance(bandit, Collision)
        raise ValueError(f"this bound needs one table of joint arms, not {bandit}.{advice}")
    return bandit


def with_channels(bandit: Bandit) -> Collision:
    """Return the bandit if it is a `Collision`, as the simulated lines need."""
    if not isinstance(bandit, Collision):
        raise ValueError(f"this curve needs a Collision bandit, not {bandit}")
    return bandit


def _fixed(given: ProblemLike) -> Bandit:
    bandit = as_problem(given)
    if not isinstance(bandit, Bandit):
        raise TypeError(f"a bound needs one fixed bandit, not a {type(bandit).__name__}")
    if not bandit.has_optimum:
        raise ValueError(f"a bound needs fixed means, and {bandit} does not declare any")
    return bandit


def _checked_rounds(rounds: ArrayLike) -> Floats:
    t = as_table("rounds", rounds).astype(float)
    require("rounds", t, (t >= 1) & np.isfinite(t), "finite and at least 1")
    return t
