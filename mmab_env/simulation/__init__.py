"""Many independent runs of a team on a problem."""

from .metrics.replaying import Trace, replay
from .result import Result
from .run import simulate

__all__ = ["Result", "Trace", "replay", "simulate"]
