"""Machine code on disk. The cache may be damaged, full, read-only or shared between machines.

Each entry is one file, which is named after all that decides its code and starts with a checksum.
Numba's own cache watches only the outermost function's file, and its index is not locked.
"""

import contextlib
import hashlib
import os
import pickle
import uuid
from pathlib import Path
from typing import Any

import cloudpickle
from numba.core import config
from numba.misc.appdirs import user_cache_dir


def _path(key: str) -> Path:
    folder = os.environ.get("NUMBA_CACHE_DIR") or config.CACHE_DIR or user_cache_dir()
    return Path(folder, "mmab-env", f"{key}.machine")


def read(key: str) -> Any:
    """Return the entry, or None if there is no sound one."""
    with contextlib.suppress(Exception):
        content = _path(key).read_bytes()
        if hashlib.sha256(key.encode() + content[32:]).digest() == content[:32]:
            return pickle.loads(content[32:])
    return None


def write(key: str, entry: Any) -> None:
    draft = _path(uuid.uuid4().hex)
    with contextlib.suppress(Exception):
        content = cloudpickle.dumps(entry)
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(hashlib.sha256(key.encode() + content).digest() + content)
            draft.replace(_path(key))
        finally:
            draft.unlink(missing_ok=True)
