"""Ways to find the arm with the greatest index. They give the same arm at different costs.

A search is made for a number of arms. `best(rule, t)` asks an `IndexAgent` for indices, and
`changed(rule, number)` follows each new reward. Unplayed arms come first. Ties go to the lowest.
"""

from .ceilings import Ceilings, CheckedCeilings
from .lines import Lines, LinesWithRandomTies
from .scan import RandomTies, Scan
from .tournament import Scores

__all__ = [
    "Ceilings",
    "CheckedCeilings",
    "Lines",
    "LinesWithRandomTies",
    "RandomTies",
    "Scan",
    "Scores",
]
