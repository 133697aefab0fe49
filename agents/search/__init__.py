"""Ways to find the arm with the greatest index. They give the same arm at different costs.

A search is made for a number of arms. `best(rule, t)` asks an `IndexAgent` for indices, and
`changed(rule, number)` follows each new reward. Unplayed arms come first. Ties go to the lowest.

Ceilings trust an index to rise down to its last bit. Where rounding breaks that, as it does for the
Bernoulli divergence between means within about 1e-8, a search may take an arm whose index is only
a rounding error short of the greatest.
"""

from typing import Any

from mmab_env import Rules

from .ceilings import Ceilings, CheckedCeilings
from .few_lines import FewLines
from .lines import Lines, LinesWithRandomTies
from .scan import RandomTies, Scan
from .tournament import Scores
from .two_caps import TwoCaps

__all__ = [
    "Ceilings",
    "CheckedCeilings",
    "Lines",
    "LinesWithRandomTies",
    "RandomTies",
    "Scan",
    "Scores",
    "TwoCaps",
    "search_for",
]

# The most arms for which `FewLines` and `Ceilings` are used.
_FEW_LINES, _CROWD = 32, 2048


def search_for(search: type[Any], count: int, rules: Rules) -> Any:
    """Return this search for `count` arms, or a simpler one where that is quicker."""
    if search is Lines and count <= _FEW_LINES:
        return FewLines(count)
    # With two-valued rewards most arms have equal statistics, which `Ceilings` passes over at once.
    if search is TwoCaps and (count <= _CROWD or rules.binary):
        return Ceilings(count)
    return search(count)
