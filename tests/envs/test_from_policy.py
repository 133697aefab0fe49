import random

import numpy as np
import pytest

import mmab_env as mm

PAYOFFS = mm.Gaussian([[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]], std=0)


def pulls(agent, horizon=6, runs=2, seed=0):
    return mm.simulate(PAYOFFS, agent, horizon=horizon, runs=runs, seed=seed, workers=1).pulls


def test_a_policy_gets_what_the_environment_shows_starting_with_the_reset():
    seen = []

    def spy(observation):
        seen.append(observation.tolist())
        return np.array([2])

    team = [mm.from_policy(lambda observation: 1), mm.from_policy(spy)]
    assert pulls(team, horizon=2, runs=1).tolist() == [[[0, 0, 0], [0, 0, 2]]]
    assert seen == [[1, 0, 0, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 1, np.float32(0.9)]]


class Counter:
    rounds = 0

    def __call__(self, observation):
        self.rounds += 1
        return int(self.rounds > 2)


def count(observation, rounds):
    rounds = (rounds or 0) + 1
    return int(rounds > 2), rounds


@pytest.mark.parametrize(
    "agent",
    [
        mm.from_policy(Counter()),
        mm.from_policy(Counter().__call__),
        mm.from_policy(count, recurrent=True),
    ],
)
def test_memory_belongs_to_one_player_and_one_run(agent):
    assert pulls(agent).tolist() == [[[2, 0, 0], [0, 4, 0]]] * 2
    mm.testing.check_agent(agent, "full_asymmetry")


def test_asking_twice_does_not_advance_the_policy():
    agent = mm.from_policy(Counter())(PAYOFFS.rules("symmetric", 9), 0, 0)
    assert [agent.act() for _ in range(4)] == [0] * 4


class Coin:
    def __init__(self, rng):
        self.rng = rng

    def __call__(self, observation):
        return int(self.rng.random() < 0.25)


@pytest.mark.parametrize(
    "agent",
    [
        mm.from_policy(Coin(np.random.default_rng(0))),
        mm.from_policy(Coin(np.random.RandomState(0))),
        mm.from_policy(Coin(random.Random(0))),
        mm.from_policy(lambda _: [0.75, 0.25], probabilities=True),
    ],
)
def test_random_policies_draw_independently_and_by_the_seed(agent):
    def play(seed):
        bandit = mm.Bernoulli(np.zeros((2, 2)))
        return mm.simulate(bandit, agent, horizon=2000, runs=2, seed=seed, workers=1).pulls

    first = play(0)
    np.testing.assert_allclose(first.mean(0) / 2000, np.array([[9, 3], [3, 1]]) / 16, atol=0.03)
    assert first.tolist() == play(0).tolist() != play(1).tolist()
    assert first[0].tolist() != first[1].tolist()


def test_equal_arms_folds_as_the_environment_does():
    assert pulls(mm.from_policy(lambda _: 5, equal_arms=True))[0].tolist() == [[0, 0, 0], [0, 0, 6]]
    certain = mm.from_policy(lambda _: np.eye(6)[4], probabilities=True, equal_arms=True)
    assert pulls(certain)[0].tolist() == [[0, 6, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (2, {}, "player_0's action must be from 0 to 1"),
        (0.5, {}, "whole number"),
        (6, {"equal_arms": True}, "from 0 to 5"),
        ((0, None), {}, "recurrent=True"),
        ([0.5, 0.5], {}, "probabilities=True"),
        (0, {"recurrent": True}, r"\(action, state\)"),
        ([0.5, 0.5], {"probabilities": True}, "player_1's policy must return 3 probabilities"),
        ([2.0, -1.0], {"probabilities": True}, "2 probabilities"),
        ([0.3, 0.3], {"probabilities": True}, "sum to 1"),
        ([np.nan, 1], {"probabilities": True}, "sum to 1"),
    ],
)
def test_a_wrong_output_is_named(output, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pulls(mm.from_policy(lambda *_: output, **options))


def test_a_policy_must_be_callable():
    with pytest.raises(TypeError, match="policy must be a function"):
        mm.from_policy([0, 1])
