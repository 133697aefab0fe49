"""The index learners against transcriptions that solve for every index in every round."""

from functools import partial, reduce
from math import inf, log, sqrt
from operator import add

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts import as_learner, assert_same_play, pick

import mmab_env as mm
from mmab_agents import MCTopM, RandTopM, RhoRand, Selfish
from mmab_agents.collision.indices import Indices
from mmab_agents.parts.divergence import Divergence, bernoulli_upper
from mmab_env.compiled import draws


def indices(samples, index="kl", log_logs=0):
    t = sum(map(len, samples))
    budget = max(log(t) + log_logs * log(log(t)), 0) if t > 1 else 0
    upper = bernoulli_upper if index == "kl" else lambda mean, level: mean + sqrt(2 * level)
    # In order, as a learner adds them. `sum` rounds less than that.
    return [upper(reduce(add, x) / len(x), budget / len(x)) if x else inf for x in samples]


def with_rank(u, rank):
    level = sorted(u)[-rank]
    return [k for k in range(len(u)) if u[k] == level]


def top(u, count):
    return sorted(range(len(u)), key=u.__getitem__)[-count:]


def selfish(me, randomised=False, index="kl"):
    samples, t = [[] for _ in range(me.rules.channels)], 0
    while True:
        u = indices(samples, index, 3 if randomised else 0)
        if randomised:
            u = [x + draws.normal(me.private) / (t + 1) for x in u]
        channel = pick(me, with_rank(u, 1))
        draw, collided = yield channel
        samples[channel].append(0 if collided else draw)
        t += 1


def rho_rand(me, index="kl"):
    samples = [[] for _ in range(me.rules.channels)]
    while True:
        rank, collided = 1 + draws.below(me.private, me.rules.players), False
        while not collided:
            channel = pick(me, with_rank(indices(samples, index), rank))
            draw, collided = yield channel
            samples[channel].append(draw)


def top_m(me, chairs, order="code", index="kl"):
    channels, players = me.rules.channels, me.rules.players
    samples, seated = [[] for _ in range(channels)], False
    for _ in range(channels if order == "code" else 1):
        before = indices(samples, index)
        channel = pick(me, with_rank(before, 1))
        draw, collided = yield channel
        samples[channel].append(draw)
    while True:
        u = indices(samples, index)
        best = top(u, players)
        lower = [k for k in best if before[k] <= before[channel]]
        if order == "paper" and channel not in best:
            channel, seated = pick(me, lower), False
        elif collided and not seated:
            channel = pick(me, best)
        elif channel not in best:
            channel, seated = pick(me, lower), False
        else:
            seated = chairs
        draw, collided = yield channel
        samples[channel].append(draw)
        before = u


PAIRS = {
    "Selfish": (Selfish, selfish),
    "randomised": (partial(Selfish, randomised=True), partial(selfish, randomised=True)),
    "RhoRand": (RhoRand, rho_rand),
    "RandTopM": (RandTopM, partial(top_m, chairs=False)),
    "MCTopM": (MCTopM, partial(top_m, chairs=True)),
    "paper": (partial(MCTopM, order="paper"), partial(top_m, chairs=True, order="paper")),
}
BANDITS = [
    mm.problems.nine_channels(3),
    mm.Collision(mm.Bernoulli([1, 0, 1, 0.97, 0, 1]), 2),
    mm.Collision(mm.Bernoulli([0.5, 0.6, 0.2, 0.55]), 4),
    mm.Collision(mm.Bernoulli(np.linspace(0.9, 0.05, 20)), 4),
    mm.Collision(mm.Markov.two_state([0.1, 0.3, 0.2], [0.2, 0.1, 0.3]), 2),
]


@pytest.mark.parametrize(("learner", "transcription"), PAIRS.values(), ids=PAIRS)
def test_it_plays_as_its_transcription(learner, transcription):
    for seed, bandit in enumerate(BANDITS):
        assert_same_play(bandit, learner, as_learner(transcription), 400, seed=seed)
    ucb = partial(learner, index="ucb"), as_learner(transcription, index="ucb")
    assert_same_play(BANDITS[0], *ucb, 300)


@pytest.mark.parametrize("feedback", ["collision", "reward"])
def test_selfish_needs_only_what_it_earns(feedback):
    bandit = mm.Collision(mm.Bernoulli([[0.2, 0.9, 0.5], [0.3, 0.8, 0.1]]), feedback=feedback)
    assert_same_play(bandit, Selfish, as_learner(selfish), 300)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(1, 12), st.sampled_from([1, 2, 1000]), st.booleans())
def test_lazy_rankings_are_those_of_all_indices(seed, channels, levels, gaussian):
    rng, samples = np.random.default_rng(seed), [[] for _ in range(channels)]
    lazy, chances = Indices(channels, Divergence(gaussian, 1.0)), rng.random(channels) ** 0.3
    channel, index = 0, "ucb" if gaussian else "kl"
    for _ in range(100):
        channel = channel if rng.random() < 0.7 else int(rng.integers(channels))
        before = indices(samples, index)
        samples[channel].append(rng.binomial(levels, chances[channel]) / levels)
        lazy.record(channel, samples[channel][-1])
        count = int(rng.integers(channels)) + 1
        best = top(indices(samples, index), count)
        assert lazy.played_is_among_best(count) == (channel in best)
        assert lazy.last_index_of_played() == before[channel]
        if rng.random() < 0.5:
            lazy.find_best(count)
            assert (set(lazy.best[:count]), lazy.best[count - 1]) == (set(best), best[0])
            for other in set(range(channels)) - {channel}:
                level = before[channel]
                assert lazy.was_at_most(other, level) == (before[other] <= level)


# Mean and deviation at T = 10,000 with 3 and 6 players, from chapter 5 of Besson's thesis.
THESIS = {
    Selfish: [(243, 31), (743, 113)],
    RhoRand: [(394, 96), (2385, 412)],
    RandTopM: [(258, 43), (902, 234)],
    MCTopM: [(248, 40), (410, 54)],
}


@pytest.mark.parametrize("learner", THESIS)
def test_regret_is_near_the_thesis(learner):
    for players, (mean, deviation) in zip((3, 6), THESIS[learner], strict=True):
        bandit = mm.problems.nine_channels(players)
        regret = mm.simulate(bandit, learner, horizon=10_000, runs=60, workers=1).regret[:, -1]
        # Four standard errors of these runs. The thesis's own repeats differ by about two.
        assert regret.mean() == pytest.approx(mean, abs=4 * deviation / sqrt(60))
