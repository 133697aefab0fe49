"""Loading the user's own modules for the length of one study."""

import contextlib
import importlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...entries.problem import Find
from ...entries.references import imported
from ...snapshots.origins import is_source, package_of, users_modules


@contextlib.contextmanager
def importing_from(folders: Sequence[Path]) -> Iterator[Find]:
    """Yield a function that finds `module:name` in these folders or among installed packages.

    The user's modules are unloaded afterwards, so the next study sees any edits.
    """
    paths = [str(folder.resolve()) for folder in folders]
    loaded_before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    added: list[str] = []
    # Python trusts cached bytecode after an edit of equal size in the same second.
    sys.dont_write_bytecode = True

    def find(reference: str) -> Any:
        if not added:
            added[:] = sys.path[:0] = paths
            importlib.invalidate_caches()
        return imported(reference, paths)

    try:
        yield find
    finally:
        new = {name: sys.modules[name] for name in sys.modules.keys() - loaded_before}
        # A package that was loaded before holds on to its modules, and a compiled one loads once.
        kept = loaded_before | {package_of(name) for name in new if not is_source(new[name])}
        for name in users_modules():
            if package_of(name) not in kept:
                del sys.modules[name]
        for path in added:
            sys.path.remove(path)
        sys.dont_write_bytecode = wrote_bytecode
