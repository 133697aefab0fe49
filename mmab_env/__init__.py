"""Cooperative multi-player bandits under information asymmetry.

Make a bandit, such as `Bernoulli`. Play it with a team from `mmab_agents` in `simulate`, compare
many teams with `run_study`, or train on it in `parallel_env`, `vector_env` or `jax_env`.
"""

import importlib
import sys
from typing import TYPE_CHECKING

# Numba, Matplotlib and pandas rely on the side effects of imports, and fail if all are deferred.
if sys.version_info >= (3, 15) and sys.get_lazy_imports() == "all":
    sys.set_lazy_imports("normal")

import lazy_loader

from . import problems
from .bandits import (
    Bandit,
    Bernoulli,
    Categorical,
    Collision,
    Empirical,
    Factored,
    Gaussian,
    Markov,
    Pareto,
    Poisson,
    Uniform,
)
from .core.agent import Agent
from .core.declarations import jit, python
from .core.game import Game
from .core.joint_agent import JointAgent
from .core.recorder import Recorder
from .core.rules import Rules
from .core.setting import SETTINGS, Setting
from .core.team_agent import TeamAgent
from .entries import as_problem
from .envs.aec import BanditAECEnv
from .envs.parallel import BanditEnv
from .envs.registration import register_ids as _register_ids

if TYPE_CHECKING:
    from . import plots, testing, theory
    from .envs.equal_arms import equal_arms
    from .envs.gym import gym_env
    from .envs.jax import jax_env
    from .envs.policy import from_policy
    from .envs.vector import vector_env
    from .experiments import load_results, run_study
    from .simulation import Result, Trace, replay, simulate
else:
    # Loaded on first use, to keep the import quick.
    _load, _, _ = lazy_loader.attach(
        __name__,
        ["plots", "testing", "theory"],
        {
            "envs.equal_arms": ["equal_arms"],
            "envs.gym": ["gym_env"],
            "envs.jax": ["jax_env"],
            "envs.policy": ["from_policy"],
            "envs.vector": ["vector_env"],
            "experiments": ["load_results", "run_study"],
            "simulation": ["Result", "Trace", "replay", "simulate"],
        },
    )

    def __getattr__(name):
        if name in __all__:
            return _load(name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}{_advice(name)}")


_register_ids()

parallel_env = BanditEnv
env = BanditAECEnv

__all__ = [
    "SETTINGS",
    "Agent",
    "Bandit",
    "Bernoulli",
    "Categorical",
    "Collision",
    "Empirical",
    "Factored",
    "Game",
    "Gaussian",
    "JointAgent",
    "Markov",
    "Pareto",
    "Poisson",
    "Recorder",
    "Result",
    "Rules",
    "Setting",
    "TeamAgent",
    "Trace",
    "Uniform",
    "as_problem",
    "env",
    "equal_arms",
    "from_policy",
    "gym_env",
    "jax_env",
    "jit",
    "load_results",
    "parallel_env",
    "plots",
    "problems",
    "python",
    "replay",
    "run_study",
    "simulate",
    "testing",
    "theory",
    "vector_env",
]


def _advice(name: str) -> str:
    """Say where a name is, if it is a problem's or a learner's."""
    if name in problems.__all__:
        return f". It is a problem: use mmab_env.problems.{name}"
    # Python asks for each submodule before importing it, which must not load the learners.
    if name[:1].isupper() or name == "recommended":
        for learner in getattr(importlib.import_module("mmab_agents"), "__all__", ()):
            if learner.casefold() == name.casefold():
                return (
                    f". The learners have a module of their own: from mmab_agents import {learner}"
                )
    return ""


def __dir__() -> list[str]:
    return __all__
