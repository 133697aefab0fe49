"""The error for code that cannot run compiled."""


class CompileError(ValueError):
    """A class under `jit` cannot be compiled, or plays otherwise than it does interpreted."""
