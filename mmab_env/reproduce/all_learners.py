"""The published table learners in each setting, whether or not they were designed for it."""

from .. import problems
from ..core.setting import SETTINGS
from .sheets import MEANS_ONLY, Panel, Sheet, learner, named

_PARAMETER_FREE = (
    "MUCB MDSEE IndependentUCB MUCBIntervals KLUCB KLUCBMC TVKLUCB UCBSM RoundRobinKLUCB "
    "Thompson IMED Greedy EpsilonGreedy UniformRandom"
)


def sheets() -> list[Sheet]:
    learners = named(_PARAMETER_FREE)
    # Each run has its own instance, so DisCo is told a typical smallest gap and not the true one.
    learners["DisCo (min_gap=0.05)"] = learner("DisCo", min_gap=0.05)
    panels = [
        Panel(setting, problems.random_bernoulli(), setting, learners, 100_000, 100, MEANS_ONLY)
        for setting in SETTINGS
    ]
    return [Sheet("all-learners", panels)]
