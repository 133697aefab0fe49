"""One round of many copies, as plain functions for the compiler.

What has an entry per player comes as a tuple, whose fixed length lets the compiler unroll loops.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit
from ..bandits.law import Law, draw_reward
from ..core.checks import Floats
from ..core.observations import Observation
from ..core.origins import is_built_in

Integers = NDArray[np.int64]


class Group(NamedTuple):
    """Copies whose laws have one form, joined into the tables of one long bandit.

    The tables of the group's i-th copy start at joint arm `i * stride`, where `stride` is 0 if
    all copies play one instance. `noise` has a row per copy and a column per independent reward.
    """

    copies: Integers
    law: Law
    gaps: Floats
    stride: int
    chains: NDArray[np.int32]
    noise: Floats


def shared_group(bandit: Bandit, copies: int, draws: int) -> Group:
    return _joined([bandit], range(copies), draws)


def grouped(bandits: Sequence[Bandit], draws: int) -> list[Group]:
    """Return the groups for one instance per copy. A bandit function may mix families."""
    members: dict[Any, list[int]] = {}
    for copy, bandit in enumerate(bandits):
        fill_noise = type(bandit).fill_noise
        # The noise of a user's family may depend on the instance.
        noise = fill_noise if is_built_in(fill_noise) else copy
        members.setdefault((noise, bandit.law.outcomes, bandit.law.rows), []).append(copy)
    return [_joined([bandits[i] for i in copies], copies, draws) for copies in members.values()]


def _joined(bandits: list[Bandit], copies: Sequence[int], draws: int) -> Group:
    first = bandits[0]
    return Group(
        np.array(copies, np.int64),
        first.law._replace(
            values=np.concatenate([bandit.law.values for bandit in bandits], dtype=float),
            weights=np.concatenate([bandit.law.weights for bandit in bandits], dtype=float),
        ),
        np.concatenate([bandit.gaps.ravel() for bandit in bandits]),
        first.means.size if len(bandits) > 1 else 0,
        first.new_chains(len(copies) * draws),
        np.empty((len(copies), draws)),
    )


def number_joint_arms(arms: Integers, counts: tuple[int, ...], joint_arms: Integers) -> bool:
    """Fill `joint_arms` with each copy's joint arm, and return whether all `arms` exist."""
    valid = True
    for copy in range(len(arms)):
        joint_arm = 0
        for player in range(len(counts)):
            arm = arms[copy, player]
            valid &= (arm >= 0) & (arm < counts[player])
            joint_arm = joint_arm * counts[player] + arm
        joint_arms[copy] = joint_arm
    return valid


def pay(group: Group, joint_arms: Integers, rewards: Floats, regret: Floats) -> None:
    """Turn the group's noise into its copies' rewards, and add to their regret."""
    copies, law, gaps, stride, chains, noise = group
    draws = noise.shape[1]
    chains_per_draw = len(chains) // noise.size
    for row in range(len(copies)):
        copy = copies[row]
        joint_arm = joint_arms[copy]
        entry = row * stride + joint_arm
        regret[copy] += gaps[entry]
        reward = 0.0
        for player in range(rewards.shape[1]):
            if player < draws:
                chain = (row * draws + player) * chains_per_draw + joint_arm
                reward = draw_reward(law, entry, noise[row, player], chains, chain)
            rewards[copy, player] = reward


def show(
    observations: Observation,
    arms: Integers,
    rewards: Floats,
    starts: tuple[int, ...],
    sees_actions: bool,
    reward_bounds: tuple[float, float],
) -> None:
    """Write the round into `observations`, which are all zero. `starts` is the layout's."""
    low, high = reward_bounds
    for copy in range(len(observations)):
        for player in range(len(starts)):
            observation = observations[copy, player]
            for other in range(len(starts)):
                slot = 1 + arms[copy, other] if sees_actions or other == player else 0
                observation[np.uint64(starts[other] + slot)] = 1
            observation[-1] = min(max(rewards[copy, player], low), high)
