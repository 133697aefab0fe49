"""What identifies a study's problems, learners and recorders."""

import uuid
from typing import Any, NamedTuple

from ...snapshots import NoSnapshot, Snapshot, text_digest
from ...snapshots.origins import libraries_of

SHARED_GENERATOR = (
    "draws from a random generator that all runs share, so they would be neither independent nor "
    "repeatable. Draw from the agent's private_rng or shared_rng, or in a problem from its "
    "argument `rng`."
)


class Identity(NamedTuple):
    """All that is known of some code and data.

    Attributes:
        digest: Without a snapshot it is new each time, so that no stored run is taken for its own.
        unknown: Why there is no snapshot, if there is none.
    """

    digest: str
    snapshot: Snapshot | None
    unknown: str = ""

    @classmethod
    def of(cls, *roots: Any) -> Identity:
        """A library that defines one of the `roots` counts like the user's own code."""
        try:
            snapshot = Snapshot(roots, libraries_of(roots))
            return cls(text_digest(snapshot.digest, snapshot.named_files()), snapshot)
        except NoSnapshot as cause:
            return cls(text_digest(uuid.uuid4()), None, str(cause))

    @property
    def has_users_code(self) -> bool:
        return self.snapshot is None or bool(self.snapshot.modules)
