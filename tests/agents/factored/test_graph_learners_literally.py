"""Each learner against its formulas in raw units, with the maximum found by brute force."""

import math
from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from graph_games import all_cells, best_by, cells_in, joint_arms, random_bandit, rounds_of, team_of
from scipy import stats

import mmab_env as mm
from mmab_agents.factored.diagonal_thompson import DiagonalThompson
from mmab_agents.factored.linear_thompson import LinearThompson
from mmab_agents.factored.llr import LLR
from mmab_agents.factored.mats import MATS
from mmab_agents.factored.mauce import MAUCE
from mmab_agents.factored.tacit_thompson import TacitThompson
from mmab_env.compiled import draws

SEEDS = pytest.mark.parametrize("seed", range(8))


def ends(local):
    return local.reward_values or local.reward_range


def hoeffding_range(local):
    low, high = ends(local)
    return high - low if local.bounded else 2 * local.noise_scale


def check_index(bandit, learner, index, **parameters):
    """The team must play as many untried cells as it can, and then have the greatest index."""
    rules = bandit.rules("action_asymmetry", 80)
    pulls, total = Counter(), Counter()
    for t, arms, _, feedback in rounds_of(bandit, team_of(learner, rules, **parameters)):
        value = index(rules, t, pulls, total)
        untried = {x: sum(not pulls[c] for c in cells_in(rules, x)) for x in joint_arms(rules)}
        assert untried[arms] == max(untried.values())
        if not untried[arms]:
            best = max(value(cells_in(rules, x)) for x in joint_arms(rules))
            assert value(cells_in(rules, arms)) == pytest.approx(best, abs=1e-7)
        for cell, reward in zip(cells_in(rules, arms), feedback, strict=True):
            pulls[cell] += 1
            total[cell] += reward
    assert len(pulls) == len(all_cells(rules))


@SEEDS
def test_llr(seed):
    def index(rules, t, pulls, total):
        R = [hoeffding_range(local) for local in rules.local]
        return lambda cells: sum(
            total[x] / pulls[x] + R[x[0]] * sqrt((seed + 1) * log(t) / pulls[x]) for x in cells
        )

    check_index(random_bandit(seed), LLR, index, L=seed)


@SEEDS
def test_mauce(seed):
    def index(rules, t, pulls, total):
        R, level = [hoeffding_range(x) for x in rules.local], log(t * rules.joint_arms) / 2
        return lambda cells: (
            sum(total[x] / pulls[x] for x in cells)
            + sqrt(level * sum(R[x[0]] ** 2 / pulls[x] for x in cells))
        )

    check_index(random_bandit(seed), MAUCE, index)


@SEEDS
def test_mats(seed):
    bandit = random_bandit(seed)
    rules = bandit.rules("action_asymmetry", 80)
    stream, pulls, total = MATS(rules, 0, 7).shared, Counter(), Counter()

    def gamma(shape):
        return draws.normal(stream) ** 2 / 2 if shape == 0.5 else draws.gamma(stream, shape)

    def draw(cell):
        local, n = rules.local[cell[0]], pulls[cell]
        if local.binary:
            low, high = local.reward_values
            wins = (total[cell] - n * low) / (high - low)
            x, y = gamma(0.5 + wins), gamma(0.5 + n - wins)
            return low + (high - low) * x / (x + y)
        if n == 0:
            return 1e6
        if local.counts:
            return gamma(0.5 + total[cell]) / n
        return total[cell] / n + local.noise_scale / sqrt(n) * draws.normal(stream)

    compared = 0
    for _, arms, _, feedback in rounds_of(bandit, team_of(MATS, rules)):
        scores = {cell: draw(cell) for cell in all_cells(rules)}
        played, best = cells_in(rules, arms), cells_in(rules, best_by(rules, scores))
        assert sum(scores[x] == 1e6 for x in played) == sum(scores[x] == 1e6 for x in best)
        if 1e6 not in scores.values():
            assert played == best
            compared += 1
        for cell, reward in zip(played, feedback, strict=True):
            pulls[cell] += 1
            total[cell] += reward
    assert compared > 40


def test_mats_draws_from_the_posteriors_that_it_names():
    parts = [
        mm.Bernoulli([0.5]),
        mm.Bernoulli([0.5]),
        mm.Poisson([0.5]),
        mm.Poisson([0.5]),
        mm.Gaussian([0.5], 0.3, reward_range=(0, 1)),
    ]
    agent = MATS(mm.Factored([((0,), x) for x in parts], "all").rules("symmetric", 9), 0)
    arms, drawn = np.zeros(1, np.int64), []
    for rewards in ([1, 0, 2, 0, 0.25], [0, 0, 3, 0, 0.5], [1, 0, 0, 0, 1.5]):
        agent.learn(1, arms, sum(rewards), np.array(rewards, np.float32))
    for _ in range(3000):
        agent.choose(4, arms)
        drawn.append(agent.scores.copy())
    laws = [
        stats.beta(2.5, 1.5),
        stats.beta(0.5, 3.5),
        stats.gamma(5.5, scale=1 / 3),
        stats.gamma(0.5, scale=1 / 3),
        stats.norm(0.75, 0.3 / sqrt(3)),
    ]
    for law, sample in zip(laws, np.transpose(drawn), strict=True):
        assert stats.kstest(sample, law.cdf).pvalue > 1e-3


def prior(rules):
    """Return each cell's mean and variance, if it is uniform on its group's range."""
    ranges = {cell: ends(rules.local[cell[0]]) for cell in all_cells(rules)}
    mean = {cell: (low + high) / 2 for cell, (low, high) in ranges.items()}
    return mean, {cell: (high - low) ** 2 / 12 for cell, (low, high) in ranges.items()}


@SEEDS
@pytest.mark.parametrize("refresh", [0, 0.05])
def test_linear_thompson(seed, refresh):
    bandit = random_bandit(seed, "team")
    rules = bandit.rules("action_asymmetry", 80)
    stream, cells = LinearThompson(rules, 0, 7).shared, all_cells(rules)
    mean, variance = (np.array([*x.values()]) for x in prior(rules))
    precision, shift, last = np.diag(1 / variance), mean / variance, 0
    for t, arms, reward, _ in rounds_of(bandit, team_of(LinearThompson, rules, refresh=refresh)):
        if t >= last * (1 + refresh):
            last, mean, root = t, np.linalg.solve(precision, shift), np.linalg.cholesky(precision)
        drawn = mean + np.linalg.solve(root.T, [draws.normal(stream) for _ in cells])
        assert arms == best_by(rules, dict(zip(cells, drawn, strict=True)))
        x = np.array([cell in cells_in(rules, arms) for cell in cells], float)
        precision = precision + np.outer(x, x) / rules.noise_scale**2
        shift = shift + x * reward / rules.noise_scale**2


def variance_bound(rules, totals):
    if not rules.bounded:
        return math.inf
    lows, highs = np.transpose([ends(local) for local in rules.local])
    mean = np.mean([(lows.sum() + highs.sum()) / 2] * 20 + totals)
    return max(highs - lows) * (mean - lows.sum())


def rare_rewards():
    tables = np.random.default_rng(0).uniform(0, 0.1, (3, 2, 2))
    chances = np.stack([1 - tables, tables], -1)
    return mm.Factored([((x, x + 1), mm.Categorical([3, 5], chances[x])) for x in range(3)])


def test_linear_thompson_with_the_observed_noise():
    bandit, totals, features = rare_rewards(), [], np.empty((0, 12))
    rules = bandit.rules("action_asymmetry", 150)
    stream, cells = LinearThompson(rules, 0, 7).shared, all_cells(rules)
    team = team_of(LinearThompson, rules, refresh=0, noise="observed")
    for _, arms, reward, _ in rounds_of(bandit, team):
        noise = min(3, variance_bound(rules, totals))
        precision = 3 * np.eye(12) + features.T @ features / noise
        mean = np.linalg.solve(precision, 3 * 4 + features.T @ totals / noise)
        normals = [draws.normal(stream) for _ in cells]
        drawn = mean + np.linalg.solve(np.linalg.cholesky(precision).T, normals)
        assert arms == best_by(rules, dict(zip(cells, drawn, strict=True)))
        features = np.vstack([features, [cell in cells_in(rules, arms) for cell in cells]])
        totals.append(reward)
    assert noise < 2


class Filter:
    """One normal belief for each cell. `shown` lists the groups that are seen one by one."""

    def __init__(self, rules, shown):
        self.rules, self.shown, self.rounds, self.usual = rules, shown, 0, 0
        self.mean, self.variance = prior(rules)
        self.totals = []

    def best(self, stream):
        drawn = {x: m + sqrt(self.variance[x]) * draws.normal(stream) for x, m in self.mean.items()}
        return best_by(self.rules, drawn)

    def update(self, arms, reward, feedback):
        cells = cells_in(self.rules, arms)
        for group, own in zip(self.shown, feedback, strict=True):
            self.explain([cells[group]], own, math.inf, 0)
        rest, remainder = [x for x in cells if x[0] not in self.shown], reward - sum(feedback)
        self.rounds += 1
        square = (remainder - sum(self.mean[x] for x in rest)) ** 2
        self.usual += 2 / (self.rounds + 20) * (square - self.usual)
        self.totals.append(reward)
        self.explain(rest, remainder, variance_bound(self.rules, self.totals), self.usual)

    def explain(self, cells, reward, most_noise, least):
        surprise = reward - sum(self.mean[x] for x in cells)
        noise = min(most_noise, sum(self.rules.local[x[0]].noise_scale ** 2 for x in cells))
        spread = noise + sum(self.variance[x] for x in cells)
        for cell in cells:
            gain = self.variance[cell] / max(spread, least)
            self.mean[cell] += gain * surprise
            self.variance[cell] *= 1 - gain


@pytest.mark.parametrize("bandit", [rare_rewards(), *(random_bandit(x, "own") for x in range(8))])
def test_diagonal_thompson(bandit):
    rules = bandit.rules("action_asymmetry", 80)
    stream, beliefs = DiagonalThompson(rules, 0, 7).shared, Filter(rules, [])
    for _, arms, reward, _ in rounds_of(bandit, team_of(DiagonalThompson, rules)):
        assert arms == beliefs.best(stream)
        beliefs.update(arms, reward, [])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("feedback", ["team", "own", "all"])
@pytest.mark.parametrize("setting", ["reward_asymmetry", "full_asymmetry"])
def test_tacit_thompson(seed, feedback, setting):
    bandit = random_bandit(seed, feedback)
    rules = bandit.rules(setting, 250)
    seat, stream = rules.players - 1, TacitThompson(rules, 0, 7).shared
    shown = {"team": [], "own": rules.groups_of[seat], "all": range(len(rules.groups))}[feedback]
    cells = len(all_cells(rules)) / len(rules.groups)
    widest = max(high - low for low, high in map(ends, rules.local))
    blur = 1 if feedback == "all" else max(1, rules.noise_scale**2 / (widest**2 / 4))
    start, epoch, survey, beliefs, due = 0, 2 * cells * blur, cells, Filter(rules, shown), 1
    team = team_of(TacitThompson, rules, survey=1, first_epoch=2)
    for t, arms, reward, seen in rounds_of(bandit, team, seat):
        if t > start + epoch:
            start, epoch, survey = start + epoch, 8 * epoch, 4 * survey
            beliefs, totals = Filter(rules, shown), beliefs.totals
            beliefs.totals = totals
        if t <= start + survey:
            meant = [draws.below(stream, count) for count in rules.arms]
        elif t >= due:
            meant = beliefs.best(stream)
            due = t + 1 + (feedback != "team") * min(math.floor(t / 64), 15)
        assert arms[seat] == meant[seat]
        assert team[seat]._team_arms.tolist() == list(meant)
        beliefs.update(meant, reward, seen)
    assert start > 0
