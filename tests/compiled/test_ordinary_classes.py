"""What a researcher writes without thinking plays the same compiled as it does in Python."""

import argparse
import dataclasses
import enum
import functools
import math
from typing import NamedTuple

import numpy as np
import pytest
from catalogue import simulate_compiled
from exhaustive import exhaustive

import mmab_env as mm
from mmab_agents import MUCB, Thompson, UniformRandom

BANDIT = mm.Bernoulli([[0.2, 0.5, 0.3], [0.4, 0.1, 0.8]])
OPTIONS = argparse.Namespace(rate=0.25, steps=[0.5, 0.25])


def assert_same(agent, setting="action_asymmetry", bandit=BANDIT):
    """Compare the last of many compiled runs, which must each start afresh, with Python's."""
    compiled = simulate_compiled(bandit, agent, setting, horizon=600, runs=20)
    last = {"runs": 3, "first_run": 17, "workers": 1}
    interpreted = mm.simulate(bandit, agent, setting, horizon=600, compiled=False, **last)
    np.testing.assert_array_equal(compiled.pulls[-3:], interpreted.pulls)
    np.testing.assert_array_equal(compiled.regret[-3:], interpreted.regret)
    assert np.count_nonzero(compiled.pulls.sum(0)) > 1


@mm.jit
class Decaying(mm.Agent):
    """An int that becomes a float, an attribute made in `act`, and both generators."""

    def __init__(self, rules, player, seed, epsilon=1):
        super().__init__(rules, player, seed)
        self.epsilon = epsilon
        self.values = np.zeros(rules.arms[player])
        self.count = np.zeros(rules.arms[player], int)

    def act(self):
        self.epsilon *= 0.99
        if self.shared_rng.random() < self.epsilon:
            self.arm = self.private_rng.integers(self.rules.arms[self.player])
        else:
            self.arm = self.private_rng.choice(np.flatnonzero(self.values == self.values.max()))
        return self.arm

    def observe(self, observation, reward):
        self.count[self.arm] += 1
        self.values[self.arm] += (reward - self.values[self.arm]) / self.count[self.arm]


@mm.jit
class NaiveMUCB(mm.Agent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.pulls, self.totals, self.t = np.zeros(rules.joint_arms), np.zeros(rules.joint_arms), 0

    def act(self):
        self.t += 1
        self.choice = self.t - 1
        if self.t > len(self.pulls):
            bonus = np.sqrt(2 * math.log(1 / self.t**-2) / self.pulls)
            self.choice = np.argmax(self.totals / self.pulls + bonus)
        return self.own_part(self.choice)

    def observe(self, observation, reward):
        self.pulls[self.choice] += 1
        self.totals[self.choice] += reward


@mm.jit
class Watcher(mm.Agent):
    """A table with an axis per player, rebound arrays, and a kept observation."""

    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.q = np.ones(rules.arms)
        self.flat = self.q.reshape(-1)
        self.trace = np.zeros(rules.joint_arms)
        self.previous = None

    def act(self):
        if self.shared_rng.random() < 0.1:
            return self.arms_of(self.shared_rng.integers(0, self.rules.joint_arms))[self.player]
        return np.unravel_index((self.flat - self.trace).argmax(), self.rules.arms)[self.player]

    def observe(self, observation, reward):
        seen = self.seen_actions(observation)
        self.trace = 0.5 * self.trace
        if self.rules.sees_actions:
            self.q[tuple(seen)] += 0.1 * (reward - self.q[seen[0], seen[1]])
            self.trace[self.joint_arm_of(seen)] += 0.01
            self.trace[self.seen_joint_arm(observation)] += 0.01
        elif seen[1 - self.player] is None and self.previous is not None:
            self.flat[self.previous[:-1].argmax()] -= 0.01 * float(self.previous[-1])
        self.previous = observation


class Phase(enum.IntEnum):
    EXPLORE = 1
    EXPLOIT = 2


class Bounds(NamedTuple):
    low: float
    high: float


@dataclasses.dataclass
class Estimate:
    pulls: int = 0
    mean: float = 0

    def update(self, reward, weight=1):
        self.pulls += weight
        self.mean += weight * (reward - self.mean) / self.pulls

    @property
    def bounds(self):
        return Bounds(self.mean - self.pulls**-1, self.mean + self.pulls**-0.5)


def softened(value, power=0.5):
    return abs(value) ** power


@mm.jit
class WithHelpers(mm.Agent):
    """Helper objects and functions, lists, enumerations, None and class attributes."""

    sweeps = 3
    t = 0

    def __init__(self, rules, player, seed, decay=None, upper=True):
        super().__init__(rules, player, seed)
        self.estimates = [Estimate() for _ in range(rules.joint_arms)]
        self.active, self.history = list(range(rules.joint_arms)), []
        self.wins = [[0] * 2 for _ in self.active]
        self.phase, self.upset, self.best = Phase.EXPLORE, False, None
        self.decay, self.upper, self.soften = decay, upper, softened
        self.unused = {"any": object()}

    @functools.cached_property
    def first_exploiting_round(self):
        return self.t

    @staticmethod
    def pick(values):
        return np.argmax(values)

    def act(self):
        if self.t < self.sweeps * len(self.estimates):
            self.choice = self.t % len(self.estimates)
        else:
            self.phase = Phase.EXPLOIT
            ends = [self.estimates[arm].bounds.high + self.wins[arm][1] for arm in self.active]
            self.choice = self.active[self.pick(ends)]
            if self.upper and self.upset:
                self.choice = self.active[(self.t - self.first_exploiting_round) % len(self.active)]
        return self.own_part(self.choice)

    def observe(self, observation, reward):
        self.t += 1
        self.best = self.estimates[self.choice]
        self.best.update(self.soften(reward), weight=2)
        self.wins[self.choice][int(reward)] += OPTIONS.rate * OPTIONS.steps[1] / self.t
        self.history.append(reward)
        self.upset = np.sum(self.history[-3:]) == 0
        if self.decay is not None:
            self.best.mean *= self.decay
        if self.phase == Phase.EXPLOIT and self.t % 100 == 0 and len(self.active) > 2:
            self.active.remove(self.active[0])


@mm.jit
class Optimistic(Decaying):
    def observe(self, observation, reward):
        super().observe(observation, reward + 1 / (1 + self.count[self.arm]))


@mm.jit
class Restless(MUCB):
    def act(self):
        return 0 if self.private_rng.random() < 0.05 else super().act()


@mm.jit
class WinStay(mm.Agent):
    """`act` uses what only `observe` assigns."""

    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.t, self.arm, self.previous, self.seen = 0, 0, None, [[], [], []]

    def act(self):
        if self.t > 1 and self.last + self.previous < 1 + np.sum(self.seen[self.arm][-2:]) / 4:
            self.arm = (self.arm + 1 + self.t * self.player) % self.rules.arms[self.player]
        return self.arm

    def observe(self, observation, reward):
        self.previous, self.last = self.last if self.t else 0.5, reward
        self.seen[self.arm].append(reward)
        self.t += 1


@mm.jit
class DividesByZeroPulls(NaiveMUCB):
    def act(self):
        self.t += 1
        indices = [
            (self.totals[arm] + 1) / self.pulls[arm] + self.t % 3 for arm in range(len(self.pulls))
        ]
        self.choice = indices.index(max(indices))
        return self.own_part(self.choice)


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(
    "agent",
    [
        *(NaiveMUCB, WithHelpers, Optimistic, Restless),
        # Optimistic runs all of its code.
        exhaustive(Decaying),
        *(DividesByZeroPulls, WinStay),
        exhaustive(functools.partial(WithHelpers, decay=0.99, upper=False)),
    ],
)
def test_it_plays_as_it_does_interpreted(agent):
    assert_same(agent)


@mm.jit
class Counter(mm.Agent):
    """Uses what it sees as the list that it is, with or without Nones."""

    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.values, self.before, self.score = np.zeros(rules.arms), None, 0

    def value(self, arm):
        return (self.score + arm * self.private_rng.integers(3)) % 5

    def act(self):
        self.arm = max(range(self.rules.arms[self.player]), key=self.value)
        return self.arm

    def observe(self, observation, reward):
        seen = self.seen_actions(observation)
        self.score += seen.count(self.arm) + 2 * (0 in seen[1:])
        if self.before is not None and tuple(seen) == tuple(self.before):
            self.score += 1
        if None not in seen:
            self.values[tuple(seen)] += reward
            self.score += int(self.values.max())
        self.before = seen


@pytest.mark.parametrize("agent", [Watcher, Counter])
@pytest.mark.parametrize("setting", ["reward_asymmetry", "full_asymmetry"])
def test_observations(agent, setting):
    assert_same(agent, setting)


def test_state_whose_size_differs_by_player():
    assert_same(Optimistic, bandit=mm.problems.random_bernoulli((2, 8)))


def test_a_naive_mucb_is_mucb():
    naive, shipped = (mm.simulate(BANDIT, x, horizon=3000, runs=3) for x in (NaiveMUCB, MUCB))
    np.testing.assert_array_equal(naive.pulls, shipped.pulls)


@pytest.mark.parametrize("setting", ["action_asymmetry", "reward_asymmetry"])
@pytest.mark.parametrize(
    "team", [[UniformRandom, NaiveMUCB, UniformRandom], exhaustive([MUCB, Decaying, Thompson])]
)
def test_a_mixed_team_runs_compiled(team, setting):
    assert_same(team, setting, mm.problems.random_gaussian((2, 3, 2)))


def test_a_subclass_that_overrides_without_the_decorator_is_interpreted():
    calls = []

    class Logged(NaiveMUCB):
        def act(self):
            calls.append(self.player)
            return super().act()

    mm.simulate(BANDIT, Logged, horizon=7)
    assert calls == [0, 1] * 7


def test_the_class_stays_plain_python():
    agent = Decaying(BANDIT.rules("symmetric", 10), 0, 0)
    agent.act()
    assert agent.epsilon == 0.99
    assert Decaying.act.__code__.co_filename == __file__


def test_memory_that_a_run_allocates_is_freed():
    from numba.core.runtime import _nrt_python, rtsys

    _nrt_python.memsys_enable_stats()
    try:
        for agent in (WithHelpers, Watcher):
            mm.simulate(BANDIT, agent, "reward_asymmetry", horizon=50, runs=30)
        counts = rtsys.get_allocation_stats()
    finally:
        _nrt_python.memsys_disable_stats()
    assert counts.mi_alloc == counts.mi_free > 1000
