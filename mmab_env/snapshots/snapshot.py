"""A value with all the user's code that it reaches, as bytes, as a digest and as a copy."""

import functools
import gc
import hashlib
import io
import marshal
import operator
import pickle
from collections.abc import Callable, Collection
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from .bytecode import outline
from .data_files import named_files
from .objects import Written
from .origins import installed_version, is_library, is_users, package_of
from .rebuilding import bind

if TYPE_CHECKING:
    from .writer import Writer

DIGEST_LENGTH = 20


class NoSnapshot(Exception):
    """A value cannot be copied faithfully, so nothing about it is known. The message says why."""


class Snapshot:
    """Pickles `value`, with the user's classes, functions and modules by value.

    Libraries count by name and version, and this package by name. Arrays are not copied until they
    are needed, so read the digest or make a copy before anything can change.

    Args:
        also: The names of further modules and packages to take by value.
        apart: Returns plain data to stand for an object that is not to be entered, or else None.

    Attributes:
        modules: The modules that code was taken from.
        packages: The other packages that were reached, Python's own among them.
        libraries: Those of them that are installed libraries, other than NumPy and ours.
        named: The classes and functions that count only by name.
        caches: The user's functions under `functools.cache`. What they hold is left out.
        has_sets: Whether it holds a set, which a copy may go through in another order.
        generators: The random generators that it holds, other than the global ones.
        holders_of_generators: The functions and classes that hold one outside any instance.

    Raises:
        NoSnapshot: Some part cannot be pickled, or its code can reach what it does not name.
    """

    def __init__(
        self, value: Any, also: Collection[str] = (), apart: Callable[[Any], Any] | None = None
    ) -> None:
        prefixes = tuple(f"{name}." for name in also)
        self._take(value, lambda name: f"{name}.".startswith(prefixes) or is_users(name), apart)
        if self._writer.blind_spot:
            raise NoSnapshot(self._writer.blind_spot)

    def _take(self, value: Any, is_entered: Callable[[str], bool], apart: Any) -> None:
        # Cloudpickle is loaded on first use, to keep the package's import quick.
        from .writer import Writer

        self._file, self._apart = io.BytesIO(), apart or (lambda _: None)
        self._writer: Writer = Writer(self._file, is_entered, self._apart)
        writer = self._writer
        self._write(value)
        while settings := writer.settings or writer.spelt_out():
            writer.settings = []
            self._write((settings, []))
        self._counted = self._file.tell(), len(writer.leaves)
        self.modules = frozenset(writer.entered)
        self.packages = writer.packages - set(map(package_of, self.modules))
        self.libraries = sorted(filter(is_library, self.packages))
        self.named, self.caches = writer.named.copy(), writer.caches.copy()
        self._texts = [text for text in writer.texts if type(text) is str]
        self.has_sets = writer.has_sets
        self.generators = writer.generators.copy()
        self.holders_of_generators = writer.holders_of_generators.copy()

    def _write(self, value: Any) -> None:
        try:
            self._writer.dump(value)
        except Exception as error:
            raise NoSnapshot(f"it cannot be copied ({error})") from error

    @property
    def has_foreign_code(self) -> bool:
        """Whether it reaches any code but that of Python, NumPy and this package."""
        return bool(self.modules or self.libraries)

    @property
    def has_filled_cache(self) -> bool:
        return any(cache.cache_info().currsize for cache in self.caches)

    @functools.cached_property
    def digest(self) -> str:
        """It holds from one process to the next. Comments, docstrings and lines do not count."""
        size, leaves = self._counted
        total = hashlib.sha256(self._file.getvalue()[:size])
        for leaf in self._writer.leaves[:leaves]:
            if isinstance(leaf, CodeType):
                total.update(outline(leaf).digest)
            elif isinstance(leaf, np.ndarray):
                total.update(repr((leaf.dtype, leaf.shape)).encode())
                total.update(np.ascontiguousarray(leaf).reshape(-1).view(np.uint8))
            else:
                total.update(repr(self._apart(leaf)).encode())
        versions = [(name, installed_version(name)) for name in self.libraries]
        return text_digest(total.hexdigest(), versions)

    def named_files(self) -> list[tuple[str, str]]:
        """Return the name and the checksum of each data file that one of its strings may name."""
        files = (one.space.get("__file__") for one in self._writer.namespaces.values())
        folders = [str(Path(file).parent) for file in files if type(file) is str]
        return named_files([*self._texts, *folders], set(self.libraries))

    def copy(self, stand_in: Callable[[Any], Any]) -> Any:
        """Return a copy that shares nothing, but has `stand_in(x)` for each x that is apart."""
        data, leaves = self._whole
        try:
            return _load(data, [_copied(leaf, stand_in) for leaf in leaves])[0]
        except Exception as error:
            raise NoSnapshot(f"it cannot be copied ({error})") from error

    def __bytes__(self) -> bytes:
        """`pickle.loads` turns them into the value, and the copies of its modules by name."""
        return pickle.dumps(Written(_load, *self._for_travel()), 5)

    def _for_travel(self) -> tuple[bytes, list[Any]]:
        data, leaves = self._whole
        # Marshalled code keeps its file and its lines, for tracebacks.
        return data, [
            Written(marshal.loads, marshal.dumps(x)) if isinstance(x, CodeType) else x
            for x in leaves
        ]

    @functools.cached_property
    def _whole(self) -> tuple[bytes, list[Any]]:
        """Add the labels, which only a copy needs."""
        writer = self._writer
        while writer.labels:
            labels, writer.labels = writer.labels, []
            self._write(([], [(owner, name, read()) for owner, name, read in labels]))
        self._write(([*writer.namespaces.values()], []))
        return self._file.getvalue(), writer.leaves

    def watch(self) -> Callable[[], bool]:
        """Return a quick test of whether no class, function or container was changed since.

        It compares what each of them refers to, and so does not see into arrays.
        """
        writer = self._writer
        met = [value for _, value in writer.memo.copy().values() if type(value) is not tuple]
        met += gc.get_referents(*(vars(cls) for cls in met if isinstance(cls, type)))
        met += [one.space for one in writer.namespaces.values()]
        before = gc.get_referents(*met)

        def is_unchanged() -> bool:
            now = gc.get_referents(*met)
            return len(now) == len(before) and all(map(operator.is_, now, before, strict=True))

        return is_unchanged


def dumps(value: Any) -> bytes:
    """Return a standard pickle, with code by value only where it cannot be found by its name."""
    snapshot = Snapshot.__new__(Snapshot)
    try:
        snapshot._take(value, lambda _: False, None)
        whole = Written(_load, *snapshot._for_travel())
    except NoSnapshot as error:
        raise error.__cause__ or error from None
    return pickle.dumps(Written(operator.getitem, whole, 0), 5)


def text_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:DIGEST_LENGTH]


def _copied(leaf: Any, stand_in: Callable[[Any], Any]) -> Any:
    if type(leaf) is np.ndarray:
        return leaf.copy("K") if leaf.flags.writeable else leaf
    return leaf if type(leaf) is CodeType else stand_in(leaf)


def _load(data: bytes, leaves: list[Any]) -> tuple[Any, dict[str, ModuleType]]:
    file = io.BytesIO(data)
    reader = pickle.Unpickler(file)
    reader.persistent_load = lambda key: leaves[key] if type(key) is int else key  # type: ignore[method-assign]
    value, modules = reader.load(), []
    while file.tell() < len(data):
        modules, labels = reader.load()
        bind(None, labels)
    return value, {module.__name__: module for module in modules}
