"""Identifies the code that goes into machine code."""

from types import FunctionType
from typing import Any

from ..snapshots import NoSnapshot, Snapshot, text_digest
from ..snapshots.origins import is_ours, libraries_of
from ..snapshots.our_code import our_digest
from .errors import CompileError


def digest_of(*code: Any) -> str:
    """Return a digest of some classes and functions, with all that their compiled code can reach.

    Raises:
        CompileError: They have no snapshot, so no machine code can be known to be theirs.
    """
    try:
        if all(map(is_ours, code)):
            return our_digest(code, _never_compiled)
        snapshot = Snapshot(code, libraries_of(code), _never_compiled)
        return text_digest(snapshot.digest, our_digest(snapshot.named, _never_compiled))
    except NoSnapshot as cause:
        raise CompileError(f"a change to its code could go unnoticed: {cause}") from None


def _never_compiled(value: Any) -> object:
    """Return all that machine code knows of a function that runs in the interpreter."""
    if type(value) is not FunctionType:
        return None
    if value.__code__.co_name in ("__init__", "__init_subclass__", "__post_init__"):
        return "constructor"
    return (mark := vars(value).get("__in_python__")) and (value.__qualname__, mark)
