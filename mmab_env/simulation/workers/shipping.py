"""Sends the user's code to other processes, as it is in this one. Every worker gets it this way.

The code travels by value, so that neither a patch nor a later edit of its file is missed. The
worker then checks that its copy has the original's digest. What cannot be copied faithfully raises
`CannotTravel`, and the sender runs it itself.
"""

import contextlib
import decimal
import functools
import io
import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from ...snapshots.identity import Survey, text_digest
from ...snapshots.origins import (
    package_of,
    users_modules,
)
from .by_value import ByValuePickler, Excerpt

# The digest of each of the user's modules that a worker had to import by itself.
Imports = dict[str, str]

# Modules and global generators belong to a whole process, so its threads take turns with them.
USERS_CODE = threading.RLock()

_START = uuid.uuid4().hex
_shipped_surveys: dict[Any, Survey] = {}


class CannotTravel(Exception):
    """Only the calling process can run this as it is. The message says why."""


class _Arithmetic(NamedTuple):
    """A process's own settings that decide what arithmetic gives."""

    numpy: tuple[tuple[str, Any], ...]
    decimals: bytes
    torch: str


class Parcel(NamedTuple):
    """Code and data on their way to a worker.

    Attributes:
        modules: The modules that its code is from, other than ours and libraries'.
        uses_libraries: Whether it reaches a library whose settings may stay behind.
    """

    data: bytes
    digest: str
    modules: frozenset[str]
    uses_libraries: bool
    sender: tuple[str, int]
    arithmetic: _Arithmetic


def pack(value: Any) -> Parcel:
    survey = Survey(value)
    loaded = users_modules() if survey.modules else {}
    # Importing a module needs its parents, and `from package import module` its children.
    packages = {package_of(name) for name in survey.imported}
    reached = {id(item) for _, item in survey.seen.values()}
    sent = {
        name: module
        if package_of(name) in packages or id(module) in reached
        else Excerpt.of(module, reached)
        for name, module in loaded.items()
        if package_of(name) in packages or name in survey.modules
    }
    file = io.BytesIO()
    with USERS_CODE, contextlib.ExitStack() as stack:
        for name in loaded.keys() - cloudpickle.list_registry_pickle_by_value():
            if loaded[name].__name__ == name:
                cloudpickle.register_pickle_by_value(loaded[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, loaded[name])
        try:
            ByValuePickler(file).dump((value, sent))
        except Exception as error:
            raise CannotTravel(f"it cannot be copied to another process ({error})") from None
    modules = frozenset(survey.modules)
    here = _Arithmetic(
        tuple(np.geterr().items()), pickle.dumps(decimal.getcontext()), _torch_type()
    )
    sender = _START, os.getpid()
    return Parcel(file.getvalue(), _digest(survey), modules, bool(survey.libraries), sender, here)


class Host:
    """A worker's side of one job. The user's modules that it holds are that job's alone."""

    def __init__(self) -> None:
        self._imported: dict[str, ModuleType] = {}
        self._unpack = functools.lru_cache(maxsize=2)(_unpack)

    def call[Outcome](
        self, work: Callable[[Any], Outcome], parcel: Parcel
    ) -> tuple[Outcome, Imports]:
        """Return `work(value)`, and what the sender must pass to `check_imports`."""
        if parcel.modules and parcel.sender == (_START, os.getpid()):
            # Unpacking would overwrite the classes that were packed.
            raise CannotTravel("the workers are threads of this process")
        errors, decimals, _ = parcel.arithmetic
        try:
            with np.errstate(**dict(errors)), decimal.localcontext(pickle.loads(decimals)):
                if not parcel.modules:
                    return work(self._unpack(parcel)[0]), {}
                with USERS_CODE, self._own_modules():
                    return self._call(work, parcel)
        except CannotTravel:
            raise
        except (Exception, SystemExit) as error:
            raise CannotTravel(f"a worker met {type(error).__name__}: {error}") from None

    def _call[Outcome](
        self, work: Callable[[Any], Outcome], parcel: Parcel
    ) -> tuple[Outcome, Imports]:
        value, sent = self._unpack(parcel)
        with _modules_replaced(sent):
            outcome = work(value)
        if "torch" in sys.modules and _torch_type() != parcel.arithmetic.torch:
            raise CannotTravel("PyTorch's default type differs in the workers")
        for name, module in sent.items():
            if missed := vars(module).get("__missed__"):
                raise CannotTravel(f"it looks up {name}.{missed} by name")
        return outcome, {name: Survey(module).digest for name, module in users_modules().items()}

    @contextlib.contextmanager
    def _own_modules(self) -> Iterator[None]:
        """A cluster's worker outlives a job, and may hold older copies of the user's modules."""
        others = {name: sys.modules.pop(name) for name in users_modules()}
        sys.modules.update(self._imported)
        wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield
        finally:
            self._imported = {name: sys.modules.pop(name) for name in users_modules()}
            sys.modules.update(others)
            sys.dont_write_bytecode = wrote_bytecode


@functools.lru_cache(maxsize=2)
def host_of(job: str) -> Host:
    return Host()


def check_imports(imports: Imports) -> None:
    """Raise `CannotTravel` unless the modules that a worker imported are as they are here."""
    for name, digest in imports.items():
        # One that only the workers have is the only copy there is.
        with contextlib.suppress(ImportError):
            if Survey(import_module(name)).digest != digest:
                raise CannotTravel(f"the module {name} differs in the workers")


def _unpack(parcel: Parcel) -> tuple[Any, dict[str, ModuleType]]:
    value, sent = pickle.loads(parcel.data)
    with _modules_replaced(sent):
        if _digest(Survey(value)) != parcel.digest:
            raise CannotTravel("a library, a data file or a setting of it differs in the workers")
    return value, sent


@contextlib.contextmanager
def _modules_replaced(modules: Mapping[str, ModuleType]) -> Iterator[None]:
    before = {name: sys.modules[name] for name in modules if name in sys.modules}
    sys.modules.update(modules)
    try:
        yield
    finally:
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update(before)


def _digest(survey: Survey) -> str:
    """Shipped learners travel by name, so their code must be the same at both ends."""
    shipped = [x for x in survey.outside if package_of(str(x.__module__)) == "mmab_agents"]
    for learner in shipped:
        if learner not in _shipped_surveys or not _shipped_surveys[learner].is_current():
            _shipped_surveys[learner] = Survey(learner, ("mmab_agents",))
    return text_digest(survey.digest, [_shipped_surveys[learner].digest for learner in shipped])


def _torch_type() -> str:
    torch = sys.modules.get("torch")
    return str(torch.get_default_dtype()) if torch else "torch.float32"
