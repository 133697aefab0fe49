"""What is raised and warned of when code cannot run compiled."""

import warnings


class CompileError(ValueError):
    """A class under `jit` cannot be compiled, or plays otherwise than it does interpreted."""


class CompileWarning(UserWarning):
    """A class under `jit` runs as Python. Its results are right, but it is much slower."""


def warn_of(error: CompileError) -> None:
    """Say that some code runs as Python, and why."""
    warnings.warn(str(error), CompileWarning, stacklevel=1)
