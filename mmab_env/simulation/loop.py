"""The compiled loop: rounds of play for a batch of runs on one bandit."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bandits.law import Law, draw_reward
from ..compiled.logic import Choose, Learn, chooser, observer, own_arm
from ..core.checks import Floats
from .result import Counts


class Runs(NamedTuple):
    """The changing state of a batch. Each array's first axis is the run.

    `me` and `arms` then have an axis over the players, of length 1 for a lock-step team.
    """

    me: Any
    arms: Any
    chains: NDArray[np.int32]
    regret_so_far: Floats
    regret: Floats
    pulls: Counts


@functools.lru_cache(maxsize=64)
def build_loop(choose: Choose, learn: Learn, one_copy: bool) -> Callable[..., None]:
    """Return the loop for one learner. `one_copy` is a constant in it, which unrolls the team."""
    observe, decide = observer(learn), chooser(choose)

    def joint_arm_of(team: Any, tables: Any, t: int) -> int:
        joint_arm, agreed = decide(team[0], tables[0], t), True
        for player in range(1, 1 if one_copy else len(team)):
            agreed &= decide(team[player], tables[player], t) == joint_arm
        if not agreed:
            joint_arm = 0
            for player in range(len(team)):
                joint_arm += own_arm(team[player], team[player].chosen) * team[player].stride
        return joint_arm

    def pay(
        team: Any, tables: Any, t: int, joint_arm: int, law: Law, noise: Floats, chains: Any
    ) -> None:
        reward = 0.0
        for player in range(1 if one_copy else len(team)):
            if player == 0 or player < len(noise):
                chain = player * team[0].arm_limit + joint_arm
                reward = draw_reward(law, joint_arm, noise[player], chains, chain)
            observe(team[player], tables[player], t, joint_arm, reward)

    def play_rounds(
        runs: Runs,
        law: Law,
        gaps: Floats,
        noise: Floats,
        rounds_played: int,
        checkpoints: Counts,
        first_checkpoint: int,
        stop: NDArray[np.bool_],
    ) -> None:
        """Play one round per row of `noise[run]`, which has a column per independent reward."""
        for run in range(len(noise)):
            team, tables, chains = runs.me[run], runs.arms[run], runs.chains[run]
            regret, checkpoint = runs.regret_so_far[run], first_checkpoint
            joint_arm = committed_until = 0
            for row in range(noise.shape[1]):
                if stop[0]:
                    return
                t = rounds_played + row + 1
                if t > committed_until:
                    joint_arm = joint_arm_of(team, tables, t)
                    committed_until = team[0].committed_until
                    for player in range(1, 1 if one_copy else len(team)):
                        committed_until = min(committed_until, team[player].committed_until)
                # Chains move even when nobody looks at their rewards.
                if t > committed_until or len(chains) > 0:
                    pay(team, tables, t, joint_arm, law, noise[run, row], chains)
                runs.pulls[run, joint_arm] += 1
                regret += gaps[joint_arm]
                if t == checkpoints[checkpoint]:
                    runs.regret[run, checkpoint] = regret
                    checkpoint += 1
            runs.regret_so_far[run] = regret

    return play_rounds
