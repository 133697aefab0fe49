"""The user's code by value, its digest, and the global random generators.

One snapshot serves workers, each player's copy of a policy, a study's identity and the compile
cache. Nothing outside this package knows how code is pickled.
"""

from .snapshot import NoSnapshot, Snapshot, dumps, text_digest

__all__ = ["NoSnapshot", "Snapshot", "dumps", "text_digest"]
