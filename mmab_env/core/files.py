"""Writing files so that a crash or a full disk never leaves half of one, and comparing them."""

import contextlib
import functools
import hashlib
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

FIGURE_FORMATS = ("png", "pdf", "svg")
UNFINISHED = ".*.unfinished"
_LARGE = 2**24


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once all of it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(UNFINISHED.replace("*", uuid.uuid4().hex))
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write a text file in UTF-8, whole or not at all."""
    with atomic(path) as file:
        file.write(text.encode())


def checksum(name: str) -> str:
    """Return a digest of a file's contents, or "" if there is no such file to read.

    A name such as "folder/*.npy" stands for the list of those files' names, and
    "folder/**" for the list of all that is in the folder, however deep.
    """
    try:
        path = Path(name).resolve()
        if path.stem in ("*", "**"):
            found = path.parent.glob(path.name, recurse_symlinks=True)
            listed = sorted(file.relative_to(path.parent).as_posix() for file in found)
            return hashlib.sha256(repr(listed).encode()).hexdigest()[:20]
        if not path.is_file():
            return ""
        facts = path.stat()
        # Times are too coarse to tell two quick writes apart, so a small file is always read.
        read = _hashed if facts.st_size > _LARGE else _hashed.__wrapped__
        return read(path, (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns))
    except OSError, ValueError:
        return ""


@functools.lru_cache(maxsize=256)
def _hashed(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def slug(text: str) -> str:
    """Return a part of a file name that is safe on every system."""
    return "-".join(re.findall(r"[a-z0-9_]+(?:\.[0-9]+)?", text.lower()))[:80]
