"""Work that Numba would do while it compiles, and that makes our machine code no quicker."""

import contextlib
import gc
from collections.abc import Iterator
from typing import Any

from numba.core import config


@contextlib.contextmanager
def paused_garbage_collection() -> Iterator[None]:
    """Nearly all that a compilation allocates lives until its end."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def simplify_lightly(library: Any) -> None:
    """Optimise each function at LLVM's level 1 before inlining, and only the whole at level 3.

    Level 3 copies a loop for each branch inside it, with the calls that are then inlined into
    every copy. That doubles LLVM's time, and pays only in classes that are compiled with checks.
    """
    optimise = library._optimize_functions

    def lightly(module: Any) -> None:
        level, config.OPT = config.OPT, min(config.OPT, 1)
        try:
            optimise(module)
        finally:
            config.OPT = level

    library._optimize_functions = lightly
