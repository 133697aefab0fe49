"""What is raised and warned of when code cannot run compiled."""

import linecache
import warnings
from collections.abc import Iterable
from typing import NamedTuple


class CompileError(ValueError):
    """A class under `jit` cannot be compiled, or plays otherwise than it does interpreted."""


class DifferenceError(CompileError):
    """Machine code gave another result than Python did."""


class CompileWarning(UserWarning):
    """A class under `jit` runs as Python. Its results are right, but it is much slower."""


class Obstacle(NamedTuple):
    """Why code does not compile, and where. `file` is empty if no line of the user's is known."""

    reason: str
    file: str = ""
    line: int = 0
    function: str = ""


def listing(obstacles: Iterable[Obstacle]) -> str:
    """Return the end of "It runs as Python, since", with the first reason for each line."""
    first: dict[tuple[str, int], Obstacle] = {}
    for obstacle in obstacles:
        first.setdefault((obstacle.file, obstacle.line), obstacle)
    placed = [first[place] for place in sorted(first) if place[0]]
    if not placed:
        return first["", 0].reason
    lines = [
        f"{'this line is' if len(placed) == 1 else f'these {len(placed)} lines are'} in the way:"
    ]
    for reason, file, line, function in placed:
        source = linecache.getline(file, line).strip()
        lines += [f'  File "{file}", line {line}, in {function}', f"    {source}", f"    {reason}"]
    lines.append(
        'The manual\'s page "Writing a learner" lists what compiles. A function under @mm.python '
        "may do anything."
    )
    return "\n".join(filter(str.strip, lines))


def warn_of(error: CompileError) -> None:
    """Say that some code runs as Python, and why."""
    warnings.warn(str(error), CompileWarning, stacklevel=1)
