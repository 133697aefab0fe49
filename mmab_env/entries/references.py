"""Finding the user's own object by its `module:name`."""

import importlib
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from typing import Any

from ..snapshots.origins import is_users
from .spelling import spelt


def imported(reference: str, paths: Sequence[str] = ()) -> Any:
    """Return what `module:name` names. A misspelt module is looked for in `paths`."""
    module, _, attribute = reference.partition(":")
    package, dot, rest = module.removesuffix(".py").partition(".")
    if not package or (package not in sys.modules and not importlib.util.find_spec(package)):
        nearby = [found.name for found in pkgutil.iter_modules(list(paths))]
        if not nearby:
            where = paths[0] if paths else "Python's path"
            raise ValueError(f"there is no module {package!r} in {where}")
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
