"""Copies a policy so that nothing it remembers or draws is shared with the original."""

import copy
import functools
import random
import sys
from typing import Any

import gymnasium
import numpy as np

from ..snapshots import NoSnapshot, Snapshot
from ..snapshots.objects import HANDLES

_SEEDED = (
    *(np.random.BitGenerator, np.random.Generator, np.random.RandomState, np.random.SeedSequence),
    *(random.Random, gymnasium.Space),
)
_WITHOUT_RANDOM = {
    *("_operator", "builtins", "cloudpickle", "collections", "copyreg", "functools", "math"),
    *("mmab_env", "numpy", "types"),
}


def private_copy(policy: Any, rng: np.random.Generator) -> tuple[Any, bool]:
    """Return a copy, with its own classes and modules, whose generators are seeded from `rng`.

    Also return whether it may draw from the `random` module.
    """
    try:
        snapshot = Snapshot(policy, apart=_is_apart)
        own = snapshot.copy(functools.partial(_stand_in, rng=rng))
        return own, not snapshot.packages <= _WITHOUT_RANDOM
    except NoSnapshot as cause:
        raise TypeError(
            f"each player needs its own copy of the policy, but {cause}. Pass a factory "
            "that builds one, as in from_policy(make_policy, factory=True), or pass recurrent=True "
            "and keep the memory in the state."
        ) from None


def _is_apart(value: Any) -> bool | None:
    torch = sys.modules.get("torch")
    kinds = (*HANDLES, *_SEEDED, *([torch.Generator] if torch else []))
    # A plain object is a marker, which a library may compare with its own.
    return (type(value) is object or isinstance(value, kinds)) or None


def _stand_in(value: Any, rng: np.random.Generator) -> Any:
    """Return a handle itself, and otherwise a new generator with a seed sequence of its own."""
    if isinstance(value, HANDLES) or type(value) is object:
        return value
    if isinstance(value, np.random.Generator):
        return type(value)(_stand_in(value.bit_generator, rng))
    seed = int(rng.integers(2**63))
    if isinstance(value, np.random.BitGenerator | np.random.SeedSequence):
        return type(value)(seed)
    if isinstance(value, np.random.RandomState):
        return type(value)(np.random.MT19937(seed))
    if isinstance(value, random.Random | gymnasium.Space):
        fresh = copy.deepcopy(value)
        fresh.seed(seed)
        return fresh
    return sys.modules["torch"].Generator(value.device).manual_seed(seed)
