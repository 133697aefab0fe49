"""Any reward model is played by the same round in the environments and the simulator."""

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MUCB


@mm.jit
class Channels:
    """A model without a table. A player alone on a channel is paid if that channel is free."""

    numbered = False

    def __init__(self, chances, players):
        self.chances, self.best = chances, np.sort(chances)[-players:].sum()
        self.draws = self.signals = players
        self.paid = list(range(players))

    def locate(self, actions):
        return np.array([arm for arm in actions])  # noqa: C416

    def pay(self, copy, joint, noise, at, signals, seen):
        gap = self.best
        for player, channel in enumerate(joint):
            chance = self.chances[channel] if (joint == channel).sum() == 1 else 0.0
            signals[player] = float(noise[at + player] < chance)
            gap -= chance
        return gap

    def count(self, joint, pulls):
        for channel in joint:
            pulls[channel] += 1


class Spectrum(mm.Bernoulli):
    pulls_shape = (3,)

    def __init__(self):
        super().__init__(np.zeros((3, 3)))

    @staticmethod
    def model(instances, rules, copies):
        return Channels(np.array([0.0, 0.5, 1.0]), rules.players)


@mm.jit
class Scripted(mm.Agent):
    t = 0

    def act(self):
        return [(2, 1), (2, 2), (0, 2)][self.t % 3][self.player]

    def observe(self, observation, reward):
        self.t += 1


def test_a_model_that_numbers_no_joint_arms():
    env, envs = mm.parallel_env(Spectrum(), "full_asymmetry"), mm.vector_env(Spectrum(), num_envs=2)
    env.reset(seed=0)
    envs.reset(seed=0)
    for arms, paid in [((2, 2), [0, 0]), ((0, 2), [0, 1])]:
        assert [*env.step(dict(zip(env.agents, arms, strict=True)))[1].values()] == paid
        assert envs.step([arms, arms])[1].tolist() == [paid, paid]
    assert [env.regret, *envs.regret] == [2, 2, 2]
    for compiled in (True, False):
        result = mm.simulate(Spectrum(), Scripted, horizon=3, compiled=compiled)
        assert result.regret.tolist() == [[0, 1.5, 2]]
        assert result.pulls.tolist() == [[1, 1, 4]]


class TwoDraws(mm.Uniform):
    def fill_noise(self, rng, out):
        out[:] = (rng.random(out.shape) + rng.random(out.shape)) / 2


@pytest.mark.parametrize("setting", ["action_asymmetry", "full_asymmetry"])
def test_a_family_whose_noise_depends_on_the_size_of_the_block(setting):
    bandit = TwoDraws([[0.4, 0.5], [0.45, 0.55]], 0.4)
    one, other = (
        mm.simulate(bandit, MUCB, setting, horizon=70_000, compiled=compiled)
        for compiled in (True, False)
    )
    np.testing.assert_array_equal(one.regret, other.regret)
    env, envs = mm.parallel_env(bandit, setting, 600), mm.vector_env(bandit, setting, 1, 600)
    for seed in (0, None):
        env.reset(seed=seed)
        envs.reset(seed=seed)
        for _ in range(550):
            rewards = env.step({"player_0": 0, "player_1": 1})[1]
            assert envs.step([[0, 1]])[1].tolist() == [[*rewards.values()]]
