"""Each quick search against a scan of all indices, round by round, ties included."""

from functools import partial
from math import inf, log, sqrt

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import IMED, KLUCB, MUCB, Greedy, IndexAgent, SharpIMED, search
from mmab_agents.search import CheckedCeilings, Scan, TwoCaps
from mmab_agents.search.few_lines import FewLines

# Whether the rules declare bounded rewards, and the rewards of arms with these means.
REWARDS = {
    "uniform": (True, lambda rng, mean: mean + rng.uniform(-0.1, 0.1)),
    "unrelated to the arm": (True, lambda rng, mean: rng.random()),
    "often equal": (True, lambda rng, mean: rng.binomial(2, mean) / 2),
    "equal but for rounding": (True, lambda rng, mean: rng.choice([0.1, 0.2, 0.7])),
    "nearly equal": (True, lambda rng, mean: 0.3 + 1e-5 * rng.random()),
    "beyond their range": (True, lambda rng, mean: rng.normal(mean, 1)),
    "gaussian": (False, lambda rng, mean: rng.normal(mean, 0.1)),
    "counts": (False, lambda rng, mean: rng.poisson(5 * mean) / 10),
    "noiseless": (False, lambda rng, mean: round(mean, 1)),
}


class Rising(IndexAgent):
    rises = True

    def index(self, arm, t):
        return -inf if arm.pulls > t / 50 else round(arm.mean + sqrt(log(t) / arm.pulls), 2)


def play_against(oracle, agent, count, reward, rng, rounds):
    """Teammates make some seeds' plays stray from the choice, which also leaves arms unplayed."""
    means, straying = rng.uniform(0.1, 0.9, count), rng.choice([0, 0.3])
    for t in range(1, count + rounds):
        arm = agent.choose(t)
        assert t <= count or arm == oracle(agent, t), f"round {t}"
        if rng.random() < straying:
            arm = int(rng.integers(count))
        agent.learn(t, arm, float(reward(rng, means[arm])))


@pytest.fixture
def small_crowds(monkeypatch):
    monkeypatch.setattr(search, "_CROWD", 1)


@pytest.mark.usefixtures("small_crowds")
@pytest.mark.parametrize("rewards", REWARDS)
@pytest.mark.parametrize(
    ("learner", "markovian", "kind"),
    [
        (KLUCB, False, TwoCaps),
        (Rising, False, CheckedCeilings),
        (IMED, False, TwoCaps),
        (SharpIMED, False, TwoCaps),
        (SharpIMED, True, TwoCaps),
    ],
)
def test_a_search_for_crowds_agrees_with_the_scan(learner, markovian, kind, rewards):
    bounded, reward = REWARDS[rewards]
    for count in (2, 19, 50, 150):
        rules = mm.Rules((count,), "symmetric", 1, (0, 1), 0.1, bounded, markovian=markovian)
        agent, rng = learner(rules, 0), np.random.default_rng([count, *rewards.encode()])
        assert type(agent._search) is kind
        play_against(Scan(count).best, agent, count, reward, rng, 250)


@pytest.mark.parametrize("arms", [2, 3000])
def test_a_broken_promise_is_noticed_in_the_first_search(arms):
    class Falling(IndexAgent):
        rises = True

        def index(self, arm, t):
            return arm.mean + 1 / t

    bandit = mm.Gaussian(np.linspace(0.2, 0.5, arms), 0.1)
    with pytest.raises(ValueError, match="its index fell"):
        mm.simulate(bandit, Falling, horizon=arms + 1, compiled=False)


@pytest.mark.usefixtures("small_crowds")
def test_compiled_crowds_play_as_the_scan_does():
    """The two kinds of reward share a machine, which holds `TwoCaps`."""

    class Scanning(IMED):
        def cost(self, arm, best_mean):
            return super().cost(arm, best_mean)

    means = np.random.default_rng(0).uniform(0.1, 0.9, (6, 6))
    for bandit in (mm.Uniform(means, 0.1), mm.Gaussian(means, 0.3)):
        run = partial(mm.simulate, bandit, setting="full_asymmetry", horizon=400, runs=2)
        np.testing.assert_array_equal(run(IMED).pulls, run(Scanning).pulls)


def highest_line(agent, t):
    level = sqrt(4 * log(t)) if isinstance(agent, MUCB) else 0.0
    lines = [x.mean + 1 / sqrt(x.pulls) * level if x.pulls else inf for x in agent.statistics]
    return lines.index(max(lines))


@pytest.mark.parametrize("rewards", REWARDS)
@pytest.mark.parametrize("learner", [MUCB, Greedy])
def test_the_search_among_few_lines_agrees_with_the_scan(learner, rewards):
    play = partial(play_against, highest_line, rounds=1200)
    for count in (1, 2, 3, 4, 8):
        agent = learner(mm.Rules((count,), "symmetric", 1), 0)
        assert type(agent._search) is FewLines
        play(agent, count, REWARDS[rewards][1], np.random.default_rng([count, *rewards.encode()]))


def test_the_search_among_few_lines_allows_for_the_rounding_of_large_rewards():
    for seed in range(4):
        agent, rng = MUCB(mm.Rules((4,), "symmetric", 1), 0), np.random.default_rng(seed)
        play_against(highest_line, agent, 4, lambda rng, mean: rng.normal(1e13 + mean), rng, 1200)
