"""Pickling for objects that hold a user's function."""

import pickle

from ..snapshots import dumps


class PicklesFunctions:
    """The standard pickle refuses the lambdas that bandit functions and policies usually are."""

    def __getstate__(self) -> bytes:
        return dumps(self._saved_attributes())

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    def _saved_attributes(self) -> dict[str, object]:
        return vars(self)
