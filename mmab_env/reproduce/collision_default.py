"""`recommended` on shared channels, against the published learners.

Its constants were chosen with seeds 0 and 1, mostly on the nine channels and on random ones of
other sizes than these. The docs report seed 2.
"""

import functools
from collections.abc import Mapping

import numpy as np

from ..bandits import Collision, Gaussian, Markov, Problem
from ..core.agent import AgentFactory
from ..problems import nine_channels, random_channels
from .sheets import MEANS_ONLY, Panel, Sheet, learner, named

# A problem, its horizon and its runs, by title.
Cases = Mapping[str, tuple[Problem, int, int]]


def sheets() -> list[Sheet]:
    nine = {f"nine channels, {m} players": (nine_channels(m), 10_000, 400) for m in (3, 6)}
    total: Cases = {
        "nine channels, 3 players": (nine_channels(3, "reward"), 10_000, 100),
        "2 on 12": (random_channels(2, 12, "reward"), 10_000, 100),
        "4 on 6": (random_channels(4, 6, "reward"), 100_000, 30),
        "own means, 2 on 4": (random_channels(2, 4, "reward", shared=False), 10_000, 100),
        "own means, 4 on 6": (random_channels(4, 6, "reward", shared=False), 100_000, 30),
    }
    selfish = named("Selfish") | {"Selfish, randomised": learner("Selfish", randomised=True)}
    return [
        _sheet("nine", nine, named("MCTopM Selfish SICMMAB")),
        _sheet("sensing", _shared("sensing"), named("MCTopM Selfish")),
        _sheet("reward", _shared("reward"), selfish),
        _sheet("own-means", _own_means("collision"), named("BEACON Selfish")),
        _sheet("own-means-reward", _own_means("reward"), selfish),
        _sheet("total", total, named("SharpIMED"), "action_asymmetry"),
    ]


def _shared(feedback: str) -> Cases:
    problem = functools.partial(random_channels, feedback=feedback)
    return {
        "4 on 12, T = 1,000": (problem(4, 12), 1_000, 200),
        "4 on 12": (problem(4, 12), 10_000, 100),
        "4 on 12, T = 1,000,000": (problem(4, 12), 1_000_000, 12),
        "2 on 40": (problem(2, 40), 10_000, 100),
        "8 on 9": (problem(8, 9), 10_000, 100),
        "16 on 48": (problem(16, 48), 10_000, 20),
        "close means": (problem(4, 12, low=0.45, high=0.55), 100_000, 30),
        "low means": (problem(4, 12, low=0.01, high=0.1), 100_000, 30),
        "Gaussian": (functools.partial(_gaussian, feedback), 10_000, 100),
        "sticky chains": (functools.partial(_sticky, feedback), 100_000, 30),
    }


def _own_means(feedback: str) -> Cases:
    problem = functools.partial(random_channels, feedback=feedback, shared=False)
    return {
        "4 on 6, T = 1,000": (problem(4, 6), 1_000, 100),
        "4 on 6": (problem(4, 6), 10_000, 100),
        "4 on 6, T = 1,000,000": (problem(4, 6), 1_000_000, 16),
        "4 on 4, T = 100,000": (problem(4, 4), 100_000, 40),
        "2 on 12, T = 100,000": (problem(2, 12), 100_000, 40),
        "low means, T = 100,000": (problem(4, 6, low=0.01, high=0.1), 100_000, 40),
    }


def _gaussian(feedback: str, rng: np.random.Generator) -> Collision:
    return Collision(Gaussian(rng.uniform(0.1, 0.9, 12), 0.2), 4, feedback)


def _sticky(feedback: str, rng: np.random.Generator) -> Collision:
    up, down = rng.uniform(0.005, 0.1, (2, 12))
    return Collision(Markov.two_state(up, down), 4, feedback)


def _sheet(
    name: str, cases: Cases, rivals: Mapping[str, AgentFactory], setting: str = "full_asymmetry"
) -> Sheet:
    learners = {**named("recommended"), **rivals}
    panels = [
        Panel(title, problem, setting, learners, horizon, runs, MEANS_ONLY)
        for title, (problem, horizon, runs) in cases.items()
    ]
    return Sheet(f"collision-default-{name}", panels, columns=3)
