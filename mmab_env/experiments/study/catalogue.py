"""The built-in learners and problems, and the parameters that any of either takes."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from ... import bandits, problems
from ...core.origins import unwrapped

REQUIRED = inspect.Parameter.empty
AGENT_ARGUMENTS = ("rules", "player", "seed")


class Parameters(NamedTuple):
    """Each parameter's default or `REQUIRED`, and whether other names are taken too."""

    defaults: dict[str, Any]
    open_ended: bool = False


def built_in_learners() -> dict[str, Callable[..., Any]]:
    agents = importlib.import_module("mmab_agents")
    return {name: getattr(agents, name) for name in agents.__all__ if name != "IndexAgent"}


def built_in_problems() -> dict[str, Callable[..., Any]]:
    families = ("Bernoulli", "Gaussian", "Uniform", "Categorical", "Markov")
    return {
        **{name: getattr(problems, name) for name in problems.__all__},
        **{name: getattr(bandits, name) for name in families},
        "Markov.two_state": bandits.Markov.two_state,
    }


def parameters_of(function: Callable[..., Any], skip: int = 0) -> Parameters:
    """Return the parameters that can be named, after `skip` positional ones."""
    signature = inspect.signature(function)
    taken = signature.bind_partial(*[None] * skip).arguments
    found = [x for x in signature.parameters.values() if x.name not in taken]
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return Parameters(
        {parameter.name: parameter.default for parameter in found if parameter.kind in named},
        any(parameter.kind is parameter.VAR_KEYWORD for parameter in found),
    )


def learner_parameters(learner: Callable[..., Any]) -> Parameters:
    try:
        defaults, open_ended = parameters_of(learner, len(AGENT_ARGUMENTS))
    except TypeError:
        raise ValueError(f"a learner must take ({', '.join(AGENT_ARGUMENTS)})") from None
    # An `IndexAgent` declares the keywords that it takes.
    declared = getattr(unwrapped(learner), "parameters", None)
    if open_ended and isinstance(declared, dict):
        return Parameters(declared | defaults | getattr(learner, "keywords", {}))
    return Parameters(defaults, open_ended)
