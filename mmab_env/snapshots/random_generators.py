"""The kinds of random generator, and those that a whole process shares."""

import importlib
import random
from typing import Any

import numpy as np

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def global_generator(library: str) -> Any:
    """Return the generator behind the functions of "numpy.random" or "random"."""
    return importlib.import_module(library).random.__self__


def is_global(value: Any) -> bool:
    """Return whether `value` is the generator behind the functions of NumPy or of Python."""
    return isinstance(value, GENERATORS) and any(
        value is global_generator(library) for library in ("numpy.random", "random")
    )
