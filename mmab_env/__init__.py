"""Cooperative multi-player bandits under information asymmetry."""

import importlib
from typing import TYPE_CHECKING, Any

from . import problems
from .bandits import Bandit, Bernoulli, Categorical, Gaussian, Markov, Uniform
from .core.agent import Agent
from .core.declarations import jit
from .core.joint_agent import JointAgent
from .core.rules import SETTINGS, Rules
from .envs import registration as _registration  # noqa: F401
from .envs.aec import BanditAECEnv
from .envs.parallel import BanditEnv
from .simulation import Result, simulate

if TYPE_CHECKING:
    from . import plots, testing, theory
    from .envs.equal_arms import equal_arms
    from .envs.gym import gym_env
    from .envs.policy import from_policy
    from .envs.vector import vector_env
    from .experiments import load_results, run_study

parallel_env = BanditEnv
env = BanditAECEnv

# Loaded on first use, to keep the import quick.
_LAZY_MODULES = ("plots", "testing", "theory")
_LAZY_NAMES = {
    "equal_arms": ".envs.equal_arms",
    "from_policy": ".envs.policy",
    "gym_env": ".envs.gym",
    "load_results": ".experiments",
    "run_study": ".experiments",
    "vector_env": ".envs.vector",
}

__all__ = [
    "SETTINGS",
    "Agent",
    "Bandit",
    "Bernoulli",
    "Categorical",
    "Gaussian",
    "JointAgent",
    "Markov",
    "Result",
    "Rules",
    "Uniform",
    "env",
    "equal_arms",
    "from_policy",
    "gym_env",
    "jit",
    "load_results",
    "parallel_env",
    "plots",
    "problems",
    "run_study",
    "simulate",
    "testing",
    "theory",
    "vector_env",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _LAZY_MODULES:
            return importlib.import_module(f".{name}", __name__)
        if name in _LAZY_NAMES:
            return getattr(importlib.import_module(_LAZY_NAMES[name], __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
