"""Finding the user's own modules, and sending them to workers."""

import contextlib
import importlib
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..core.origins import is_users, package_of
from .names import spelt


@contextlib.contextmanager
def importing_from(folders: Sequence[Path]) -> Iterator[Callable[[str], Any]]:
    """Yield a function that finds `module:name` in these folders or among installed packages.

    The user's modules are unloaded afterwards, so the next study sees any edits.
    """
    paths = [str(folder.resolve()) for folder in folders]
    loaded_before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    used = False

    def find(reference: str) -> Any:
        nonlocal used
        if not used:
            used = True
            sys.path[:0] = paths
            # Python trusts cached bytecode after an edit of equal size in the same second.
            sys.dont_write_bytecode = True
            importlib.invalidate_caches()
        return _find(reference, paths)

    try:
        yield find
    finally:
        if used:
            for name in list(filter(is_users, set(sys.modules) - loaded_before)):
                homes = (Path(path, package_of(name)) for path in paths)
                if any(home.is_dir() or home.with_suffix(".py").exists() for home in homes):
                    del sys.modules[name]
            for path in paths:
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


@contextlib.contextmanager
def sent_by_value(modules: Iterable[str]) -> Iterator[None]:
    """Make workers run these modules as they are loaded here, whatever their files now say."""
    import cloudpickle

    names = (set(modules) & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        for module in (sys.modules[name] for name in names if is_users(name)):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
