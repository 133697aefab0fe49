"""The built-in learners, and the parameters that any learner takes."""

import importlib
from collections.abc import Callable
from typing import Any

from ...entries.parameters import Parameters, parameters_of
from ...snapshots.origins import unwrapped

AGENT_ARGUMENTS = ("rules", "player", "seed")


def built_in_learners() -> dict[str, Callable[..., Any]]:
    agents = importlib.import_module("mmab_agents")
    names = sorted(agents.__all__, key=str.casefold)
    return {name: getattr(agents, name) for name in names if name != "IndexAgent"}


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
