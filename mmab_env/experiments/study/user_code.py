"""Finding the user's own modules."""

import contextlib
import importlib
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ...core.origins import is_source, is_users, package_of, users_modules
from ..names import spelt


@contextlib.contextmanager
def importing_from(folders: Sequence[Path]) -> Iterator[Callable[[str], Any]]:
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
        return _find(reference, paths)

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


def _find(reference: str, paths: list[str]) -> Any:
    module, _, attribute = reference.partition(":")
    package, dot, rest = module.removesuffix(".py").partition(".")
    if not package or (package not in sys.modules and not importlib.util.find_spec(package)):
        nearby = [found.name for found in pkgutil.iter_modules(paths)]
        if not nearby:
            raise ValueError(f"there is no module {package!r} in {paths[0]}")
        package = spelt("module", package, nearby)
    try:
        found: Any = importlib.import_module(package + dot + rest)
    except (Exception, SystemExit) as error:
        raise ValueError(f"importing {module} failed: {where_raised(error)}") from None
    for name in attribute.split("."):
        if not hasattr(found, name):
            name = spelt("name", name, [x for x in dir(found) if not x.startswith("_")])
        found = getattr(found, name)
    return found


def where_raised(error: BaseException) -> str:
    """Word an error in one line, with the last place in the user's code that it passed."""
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_users(frame.f_globals.get("__name__", "builtins"))
    ]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"
