"""Other packages' learners, on the Bernoulli arms that ours play beside them."""

import contextlib
import io
import sys
import warnings
from functools import cache

import numba
import numpy as np
import scipy.special


def pymab_experiment(problem, policy, runs):
    import pymab
    from pymab.distributions import BernoulliReward

    means = np.array(problem.make().means)

    def play(horizon):
        pymab.Experiment(
            environment=pymab.BanditEnvironment(means=means, reward_model=BernoulliReward()),
            policies={"peer": getattr(pymab.policies, policy)(n_arms=len(means))},
            config=pymab.ExperimentConfig(
                horizon=horizon, n_replicates=runs, seed=0, backend="rust"
            ),
        ).run()

    play(100)
    return play


@cache
def _smpybandits_modules():
    """SMPyBandits takes `jit` from a module that Numba has dropped, and runs slowly without it.

    It also imports a function of SciPy's by a name that is gone.
    """
    scipy.special.btdtri = scipy.special.betaincinv
    sys.modules["numba.decorators"] = numba
    with (
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore", category=SyntaxWarning),
    ):
        from SMPyBandits import Policies, PoliciesMultiPlayers

    assert numba.extending.is_jitted(Policies.klucbBern)
    return Policies, PoliciesMultiPlayers


def smpybandits_player(problem, policy):
    """Its player in a bare loop, without its evaluator's records."""
    policies, _ = _smpybandits_modules()
    means, rng = problem.make().means, np.random.default_rng(0)

    def play(horizon):
        learner = getattr(policies, policy)(len(means))
        learner.startGame()
        for noise in rng.random(horizon):
            arm = learner.choice()
            learner.getReward(arm, float(noise < means[arm]))

    play(100)
    return play


def smpybandits_team(problem, policy):
    """The same for its players on shared channels."""
    single, multi = _smpybandits_modules()
    bandit, rng = problem.make(), np.random.default_rng(0)

    @np.errstate(invalid="ignore", divide="ignore")
    def play(horizon):
        team = getattr(multi, policy)(len(bandit.arms), len(bandit.means), single.klUCB).children
        for player in team:
            player.startGame()
        for sensed in (1.0 * (rng.random((horizon, len(bandit.means))) < bandit.means)).tolist():
            choices = [player.choice() for player in team]
            for player, channel in zip(team, choices, strict=True):
                alone = choices.count(channel) == 1
                (player.getReward if alone else player.handleCollision)(channel, sensed[channel])

    play(100)
    return play
