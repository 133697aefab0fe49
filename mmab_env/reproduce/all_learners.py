"""Every published learner in each setting, whether or not it was designed for it."""

from .. import problems
from ..core.rules import SETTINGS
from .sheets import Panel, Sheet, learner

_PARAMETER_FREE = (
    "MUCB MDSEE IndependentUCB MUCBIntervals KLUCB KLUCBMC TVKLUCB UCBSM RoundRobinKLUCB "
    "Thompson IMED Greedy EpsilonGreedy UniformRandom"
)


def sheets() -> list[Sheet]:
    learners = {name: learner(name) for name in _PARAMETER_FREE.split()}
    # Each run has its own instance, so DisCo is told a typical smallest gap and not the true one.
    learners["DisCo (min_gap=0.05)"] = learner("DisCo", min_gap=0.05)
    plot = {"log_y": True, "band": None}
    panels = [
        Panel(setting, problems.random_bernoulli(), setting, learners, 100_000, 100, plot)
        for setting in SETTINGS
    ]
    return [Sheet("all-learners", panels)]
