"""Sends the user's code to other processes, as it is in this one. Every worker gets it this way.

The code travels as a snapshot, so that neither a patch nor a later edit of its file is missed. The
worker then checks that its copy has the original's digest. What cannot be copied faithfully raises
`CannotTravel`, and the sender runs it itself.
"""

import contextlib
import decimal
import functools
import os
import pickle
import sys
import uuid
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ...snapshots import NoSnapshot, Snapshot, text_digest
from ...snapshots.global_generators import USERS_CODE
from ...snapshots.origins import libraries_of, users_modules
from ...snapshots.our_code import our_digest

_START = uuid.uuid4().hex


class CannotTravel(Exception):
    """Only the calling process can run this as it is. The message says why."""


class Parcel(NamedTuple):
    """Code and data on their way to a worker.

    Attributes:
        libraries: Those that define the learner or the problem, and so travel like the user's code.
        may_differ: Whether a library's settings, or the order of a set, may have stayed behind.
        numpy_errors, decimals, torch_type: The sender's settings that decide what arithmetic gives.
    """

    data: bytes
    digest: str
    has_users_code: bool
    libraries: frozenset[str]
    may_differ: bool
    sender: tuple[str, int]
    numpy_errors: tuple[tuple[str, Any], ...]
    decimals: bytes
    torch_type: str


def pack(value: Any, roots: Iterable[Any]) -> Parcel:
    """`roots` are the problem and the learners in `value`."""
    with _as_obstacle():
        snapshot = Snapshot(value, libraries := frozenset(libraries_of(roots)))
        return Parcel(
            digest=_digest(snapshot),
            data=bytes(snapshot),
            has_users_code=bool(snapshot.modules),
            libraries=libraries,
            may_differ=bool(snapshot.libraries) or snapshot.has_sets,
            sender=(_START, os.getpid()),
            numpy_errors=tuple(np.geterr().items()),
            decimals=pickle.dumps(decimal.getcontext()),
            torch_type=_torch_type(),
        )


@contextlib.contextmanager
def opened(parcel: Parcel, session: str) -> Iterator[Any]:
    """In a worker, yield the parcel's value. Whatever goes wrong inside raises `CannotTravel`.

    The tasks of one `session` share a copy, which a cluster's worker keeps from later sessions.
    """
    if parcel.has_users_code and parcel.sender == (_START, os.getpid()):
        raise CannotTravel("the workers are threads of this process")
    with _as_obstacle(), contextlib.ExitStack() as stack:
        stack.enter_context(np.errstate(**dict(parcel.numpy_errors)))
        stack.enter_context(decimal.localcontext(pickle.loads(parcel.decimals)))
        if parcel.has_users_code:
            stack.enter_context(_only_modules_sent(_unpacked(parcel, session)[1]))
        yield _checked(parcel, session)
        if "torch" in sys.modules and _torch_type() != parcel.torch_type:
            raise CannotTravel("PyTorch's default type differs in the workers")


def require_unchanged(value: Any, parcel: Parcel) -> None:
    """Raise `CannotTravel` if runs have left something in the value for later runs to find."""
    snapshot = Snapshot(value, parcel.libraries)
    if _digest(snapshot) != parcel.digest or snapshot.has_filled_cache:
        raise CannotTravel("its runs share something that they change")


@functools.lru_cache(maxsize=2)
def _unpacked(parcel: Parcel, session: str) -> tuple[Any, dict[str, ModuleType]]:
    with USERS_CODE:
        return pickle.loads(parcel.data)  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=2)
def _checked(parcel: Parcel, session: str) -> Any:
    value = _unpacked(parcel, session)[0]
    if _digest(Snapshot(value, parcel.libraries)) != parcel.digest:
        raise CannotTravel("a library, a data file or a setting of it differs in the workers")
    return value


@contextlib.contextmanager
def _only_modules_sent(sent: dict[str, ModuleType]) -> Iterator[None]:
    """Libraries look modules up by name. Any that the worker has itself may be out of date."""
    with USERS_CODE:
        sent = {name: module for name, module in sent.items() if name != "__main__"}
        hidden = {x: sys.modules.pop(x) for x in {*users_modules(), *sent} & sys.modules.keys()}
        sys.modules.update(sent)
        try:
            yield
            if imported := users_modules().keys() - sent.keys():
                raise CannotTravel(f"a library imports {min(imported)} for it")
        finally:
            for name in {*users_modules(), *sent}:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)


@contextlib.contextmanager
def _as_obstacle() -> Iterator[None]:
    try:
        yield
    except CannotTravel:
        raise
    except NoSnapshot as cause:
        raise CannotTravel(str(cause)) from None
    except (Exception, SystemExit) as error:
        raise CannotTravel(f"a worker met {type(error).__name__}: {error}") from None


def _digest(snapshot: Snapshot) -> str:
    """Our own code travels by name, so it must be the same at both ends."""
    return text_digest(snapshot.digest, snapshot.named_files(), our_digest(snapshot.named))


def _torch_type() -> str:
    torch = sys.modules.get("torch")
    return str(torch.get_default_dtype()) if torch else "torch.float32"
