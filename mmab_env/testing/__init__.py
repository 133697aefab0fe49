"""Checks that your own environment, wrapper, agent or game keeps to the rules of a setting.

A leak of information crashes nothing, and only makes a learner look better than it is.
"""

from .agents import check_agent
from .environments import check_env
from .failure import ConformanceError
from .games import check_game

__all__ = ["ConformanceError", "check_agent", "check_env", "check_game"]
