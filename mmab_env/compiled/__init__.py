"""Turns ordinary classes into machine code.

An object's attributes are described (`description`) and copied into one block of memory (`image`).
Its methods are typed and compiled by Numba against that block (`backend`), and cached (`machine`).
"""

from . import draws
from .errors import CompileError, CompileWarning

__all__ = ["CompileError", "CompileWarning", "draws"]
