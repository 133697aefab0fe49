"""Checks that rewards are shared, or independent, as the setting says."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..core.rules import Rules
from .episodes import Episode
from .failure import ConformanceError

# By Hoeffding's inequality, independent rewards pass this score less than once in 10^6 times.
_DEPENDENT = 5.5
# Among more players, each is compared with the next only.
_ALL_PAIRS = 32


def require_common(episodes: Sequence[Episode], players: list[str], rules: Rules) -> None:
    """Each player must get what the first player with its label does."""
    firsts = np.array(rules.drawers)[list(rules.draw_of)]
    for episode in episodes:
        if len(unequal := np.argwhere(episode.rewards != episode.rewards[:, firsts])):
            t, player = unequal[0]
            first, whose = firsts[player], "" if rules.common_reward else " for equal labels"
            raise ConformanceError(
                f"this setting has a common reward{whose}, but round {t + 1} paid {players[first]} "
                f"{episode.rewards[t, first]:g} and {players[player]} "
                f"{episode.rewards[t, player]:g}"
            )


def require_independent(episodes: Sequence[Episode], players: list[str], rules: Rules) -> None:
    """Each episode must repeat one joint action, and have a seed of its own."""
    arrived = [episode.rewards[rules.delay :] for episode in episodes]
    rewards = np.concatenate(arrived)
    # The difference of two draws from one arm is free of its mean, which all players share.
    noise = np.concatenate([paid[1::2] - paid[:-1:2] for paid in arrived])
    everyone = rules.drawers
    many = len(everyone) > _ALL_PAIRS
    for one, other in itertools.pairwise(everyone) if many else itertools.combinations(everyone, 2):
        due = f"this setting has independent rewards, but {players[one]} and {players[other]}"
        if np.array_equal(rewards[:, one], rewards[:, other]):
            raise ConformanceError(f"{due} got a common reward in all {len(rewards):,} rounds")
        products = noise[:, one] * noise[:, other]
        if abs(products.sum()) > _DEPENDENT * np.linalg.norm(products):
            correlation = np.corrcoef(noise[:, one], noise[:, other])[0, 1]
            raise ConformanceError(f"{due} get rewards with correlation {correlation:.2f}")
