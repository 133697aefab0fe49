"""Learners as a researcher first writes them stay compiled, and play long runs as Python does."""

import math

import numpy as np
import pytest
from catalogue import assert_compiles_alike
from exhaustive import exhaustive

import mmab_env as mm

TABLE = mm.Categorical([0.1, 0.7], [[[0.8, 0.2], [0.5, 0.5]], [[0.55, 0.45], [0.3, 0.7]]])


@mm.jit
class Counting(mm.JointAgent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.k = rules.joint_arms
        self.n, self.s = np.zeros(self.k, dtype=int), np.zeros(self.k)

    def learn(self, t, joint_arm, reward):
        self.n[joint_arm] += 1
        self.s[joint_arm] += reward


@mm.jit
class UCB(Counting):
    def choose(self, t):
        with np.errstate(divide="ignore", invalid="ignore"):
            index = np.where(self.n > 0, self.s / self.n + np.sqrt(2 * np.log(t) / self.n), np.inf)
        return self.shared_rng.choice(np.where(np.isclose(index, index.max()))[0])


@mm.jit
class Thompson(Counting):
    def choose(self, t):
        return int(np.argmax(self.shared_rng.beta(1 + self.s, 1 + self.n - self.s)))

    def learn(self, t, joint_arm, reward):
        super().learn(t, joint_arm, self.shared_rng.binomial(1, min(reward, 1)))


@mm.jit
class Exp3(Counting):
    def choose(self, t):
        eta = math.sqrt(math.log(self.k) / (t * self.k))
        weights = np.exp(-eta * (self.s - self.s.min()))
        self.p = weights / weights.sum()
        return self.shared_rng.choice(self.k, p=self.p)

    def learn(self, t, joint_arm, reward):
        self.s[joint_arm] += (1 - reward) / self.p[joint_arm]


@mm.jit
class EpsilonGreedy(Counting):
    def choose(self, t):
        if t < 1:
            raise ValueError("rounds count from 1")
        if self.shared_rng.uniform() < min(1, 20 / t) or not self.n.all():
            return self.shared_rng.integers(low=0, high=self.k)
        means = self.s / self.n
        best = [arm for arm, mean in enumerate(means) if mean == max(means)]
        return best[self.shared_rng.integers(len(best))]


@mm.jit
class SlidingWindow(Counting):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.arms, self.rewards = np.full(50, -1), np.zeros(50)

    def choose(self, t):
        played = self.arms[None, :] == np.arange(self.k)[:, None]
        counts = played.sum(axis=1)
        if np.any(counts == 0):
            return np.flatnonzero(counts == 0)[0]
        means = (played * self.rewards).sum(axis=1) / counts
        return (means + np.sqrt(math.log(min(t, 50)) / counts) / 4).argmax()

    def learn(self, t, joint_arm, reward):
        self.arms = np.roll(self.arms, 1)
        self.arms[0] = joint_arm
        self.rewards[1:] = self.rewards[:-1]
        self.rewards[0] = reward


@mm.jit
class ListWindows(Counting):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.windows = [[] for _ in range(self.k)]

    def choose(self, t):
        if t % 7 == 0 or t <= self.k:
            return t % self.k
        return np.argmax([np.sum(window) for window in self.windows])

    def learn(self, t, joint_arm, reward):
        window = self.windows[joint_arm]
        window.append(reward)
        if len(window) > 20:
            window.pop(0)


@mm.jit
class LinUCB(Counting):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.features = np.random.default_rng(1).normal(size=(self.k, 3))
        self.gram, self.b = np.eye(3), np.zeros(3)

    def choose(self, t):
        theta, inverse = np.linalg.solve(self.gram, self.b), np.linalg.inv(self.gram)
        widths = np.sqrt(np.sum(self.features @ inverse * self.features, axis=1))
        noise = np.linalg.cholesky(inverse) @ self.shared_rng.standard_normal(3)
        return np.argmax(self.features.dot(theta + noise) + widths)

    def learn(self, t, joint_arm, reward):
        x = self.features[joint_arm]
        self.gram += np.outer(x, x)
        self.b += reward * x


@mm.jit
class Elimination(Counting):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.active = np.ones(self.k, dtype=bool)

    def choose(self, t):
        if self.n.min() > 0:
            means, radius = self.s / self.n, (math.log(t) / (8 * self.n)) ** 0.5
            self.active &= means + radius >= np.max((means - radius)[self.active])
        candidates = np.nonzero(self.active)[0]
        return candidates[np.argmin(self.n[candidates])]


def kl(p, q, tiny=1e-12):
    p, q = np.clip(p, tiny, 1 - tiny), min(max(q, tiny), 1 - tiny)
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


@mm.jit
class KLUCB(Counting):
    def bound(self, arm, t):
        if self.n[arm] == 0:
            return float("inf")
        low, high = self.s[arm] / self.n[arm], 1.0
        while high - low > 1e-3:
            middle = (low + high) / 2
            if self.n[arm] * kl(self.s[arm] / self.n[arm], middle) <= math.log(t):
                low = middle
            else:
                high = middle
        return low

    def choose(self, t):
        return max(range(self.k), key=lambda arm: self.bound(arm, t))


@mm.jit
class Duelling(Counting):
    def choose(self, t):
        scale = 1 / np.sqrt(self.n + 1)
        samples = self.shared_rng.normal(self.s / (self.n + 1), scale, size=(5, self.k))
        order = np.argsort(-samples.mean(axis=0) - samples.std(axis=0), kind="stable")
        first, second = order[:2]
        return first if self.shared_rng.random() < 0.8 else second


@mm.jit
class FictitiousPlay(mm.Agent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.q, self.beliefs = np.zeros(rules.arms), np.ones(rules.arms[1 - player])

    def act(self):
        table = self.q if self.player == 0 else self.q.T
        values = (table * self.beliefs / self.beliefs.sum()).sum(axis=1)
        return np.argmax(values + self.private_rng.gumbel(0, 0.1, len(values)))

    def observe(self, observation, reward):
        seen = self.seen_actions(observation)
        self.beliefs *= 0.99
        self.beliefs[seen[1 - self.player]] += 1
        row, column = seen
        self.q[row, column] += 0.05 * (reward - self.q[row, column])


@mm.jit
class Chairs(mm.Agent):
    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.values, self.arm, self.stay = np.ones(rules.arms[player]), 0, False

    def act(self):
        if not self.stay:
            top = sorted(range(len(self.values)), key=lambda arm: self.values[arm], reverse=True)
            self.arm = self.private_rng.choice(top[: self.rules.players])
        return self.arm

    def observe(self, observation, reward):
        draw, collided = self.feedback(observation)
        self.values[self.arm] += (draw - self.values[self.arm]) / 20
        self.stay = not collided and self.values[self.arm] >= np.median(self.values)


GAMES = {
    FictitiousPlay: (TABLE, "reward_asymmetry"),
    Chairs: (mm.Collision(mm.Bernoulli([0.2, 0.4, 0.6, 0.8, 0.9]), 3, "sensing"), None),
}


@pytest.mark.parametrize("horizon", [1500, exhaustive(30_000)])
@pytest.mark.parametrize(
    "learner",
    [
        *(UCB, Thompson, Exp3, EpsilonGreedy, SlidingWindow, ListWindows),
        *(LinUCB, Elimination, KLUCB, Duelling, FictitiousPlay, Chairs),
    ],
)
def test_it_compiles_and_plays_as_python_does(learner, horizon):
    bandit, setting = GAMES.get(learner, (TABLE, None))
    assert_compiles_alike(bandit, learner, setting, horizon=horizon, runs=2)
