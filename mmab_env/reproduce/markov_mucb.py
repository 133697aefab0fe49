"""Theorem 3 of Chang, Jafarnia-Jahromi and Jain (2021): mUCB on rested Markov rewards."""

import functools

import numpy as np

from .. import theory
from ..bandits import Bernoulli, Markov
from .sheets import Panel, Sheet, learner

# p01 + p10. The stationary means are the same in every panel.
_SWITCHING = {"i.i.d.": 1.0, "alternating": 1.2, "sticky": 0.1, "very sticky": 0.005}


def sheets() -> list[Sheet]:
    means = np.array([[[0.5, 0.2], [0.3, 0.6]], [[0.25, 0.8], [0.4, 0.7]]])
    panels = []
    for memory, switching in _SWITCHING.items():
        bandit = Markov.two_state(means * switching, (1 - means) * switching)
        # The theorem covers i.i.d. rewards, so it is drawn for those of the same means.
        bound = functools.partial(theory.mucb_gap_dependent, Bernoulli(bandit.means))
        panels.append(
            Panel(
                f"{memory} chains: p01 + p10 = {switching:g}",
                bandit,
                "action_asymmetry",
                {"mUCB": learner("MUCB")},
                horizon=1_000_000,
                runs=200,
                plot={"bounds": {"Theorem 1 (i.i.d. rewards)": bound}},
            )
        )
    return [Sheet("markov-mucb", panels)]
