"""Notes the files and environment variables that the user's code reads as it runs."""

import contextlib
import functools
import importlib.util
import os
import sys
import threading
from collections.abc import Collection, Iterator
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import urlsplit

from ...core.files import checksum
from ...snapshots import text_digest
from ...snapshots.origins import OUR_PACKAGES, is_installed, is_users, package_of
from ..cells import Checksums

_LISTINGS = ("os.listdir", "os.scandir")
_EVENTS = ("open", "os.rename", "pickle.find_class", "sqlite3.connect", *_LISTINGS)
# These read a file only when the user asks them to, as any other library does.
_READERS = ("mmab_env.bandits.empirical", "mmab_env.entries", "mmab_env.reading")
_VARIABLE = "the environment variable "
_SYSTEM = ("/dev/", "/proc/", "/sys/")
_Environ: Any = type(os.environ)


class _Log:
    def __init__(self, modules: Collection[str]) -> None:
        self.modules = modules
        self.read: Checksums = {}
        self.written: set[str] = set()
        self.listed: set[Path] = set()
        self.earlier_threads = threading.enumerate()

    def note_listing(self, folder: Any, frame: FrameType) -> None:
        if "importlib" not in str(frame.f_globals.get("__name__")) and self._is_users(frame):
            self.listed.add(Path(os.fsdecode(folder or ".")).absolute())

    def note(self, name: Any, is_written: bool, frame: FrameType | None) -> None:
        # SQLite takes a URI too, as in "file:table.db?mode=ro".
        if (name := os.fsdecode(name)).startswith("file:"):
            from urllib.request import url2pathname

            name = url2pathname(urlsplit(name).path)
        path = Path(name).absolute()
        if path.parent.name == "__pycache__":
            path = Path(importlib.util.source_from_cache(str(path)))
        if str(path).startswith(_SYSTEM) or is_installed(str(path)) or not self._is_users(frame):
            return
        # Relative if possible, so that a project can be moved or copied.
        short = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
        if is_written:
            self.written.add(short)
        elif short not in self.read and not path.is_dir():
            self.read[short] = checksum(short)
            # Only files of its kind count, or a log beside it would make the listing change.
            if path.suffix and path.parent in self.listed and _siblings(short) not in self.read:
                self.read[_siblings(short)] = checksum(_siblings(short))

    def note_variable(self, name: str, frame: FrameType) -> None:
        """A library's own variables do not count: it reads them only as it is first loaded."""
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
            frame = frame.f_back
        module = str(frame.f_globals.get("__name__"))
        if (module in self.modules or is_users(module)) and _VARIABLE + name not in self.read:
            self.read[_VARIABLE + name] = checksum_of(_VARIABLE + name)

    def _is_users(self, frame: FrameType | None) -> bool:
        """Return whether the nearest caller outside any library is the user's code, not ours."""
        while frame is not None:
            module = str(frame.f_globals.get("__name__"))
            if package_of(module) in OUR_PACKAGES and not module.startswith(_READERS):
                return False
            if module in self.modules or ("__file__" in frame.f_globals and is_users(module)):
                return True
            frame = frame.f_back
        # A thread that was started for a library's function has no other caller.
        return threading.current_thread() not in self.earlier_threads


def checksum_of(name: str) -> str:
    """Return the present checksum of a file or a variable, by the name that it is noted under."""
    if name.startswith(_VARIABLE):
        return text_digest(os.environ.get(name.removeprefix(_VARIABLE)))
    return checksum(name)


class _NotingEnviron(_Environ):  # type: ignore[misc]
    """Python has no audit event for reading a variable."""

    def __getitem__(self, name: str) -> Any:
        if not getattr(_noting, "busy", False):
            with _busy():
                for log in _logs:
                    log.note_variable(name, sys._getframe(1))
        return super().__getitem__(name)


def _siblings(name: str) -> str:
    return str(Path(name).with_stem("*"))


_logs: list[_Log] = []
_noting = threading.local()


@contextlib.contextmanager
def files_read(modules: Collection[str]) -> Iterator[Checksums]:
    """Yield the checksums of the files that are read inside the block, and not also written."""
    _listen()
    _logs.append(log := _Log(modules))
    os.environ.__class__ = _NotingEnviron
    try:
        yield log.read
    finally:
        os.environ.__class__ = _Environ
        _logs.remove(log)
        for name in log.written:
            log.read.pop(name, None)
            log.read.pop(_siblings(name), None)


@functools.cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not _logs or event not in _EVENTS or getattr(_noting, "busy", False):
        return
    if event == "pickle.find_class":
        # A pickle names its classes, so their source is read with it, even if it is loaded already.
        arguments = (getattr(sys.modules.get(arguments[0]), "__file__", None),)
    renames = event == "os.rename"
    is_written = renames or (event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_CREAT)))
    # What is opened may be a descriptor, or a compiler's cache that has no source.
    with _busy(), contextlib.suppress(TypeError, ValueError, OSError):
        for log in _logs:
            if event in _LISTINGS:
                log.note_listing(arguments[0], sys._getframe(1))
            else:
                log.note(arguments[renames], is_written, sys._getframe(1))


@contextlib.contextmanager
def _busy() -> Iterator[None]:
    """Taking a note reads things too."""
    _noting.busy = True
    try:
        yield
    finally:
        _noting.busy = False
