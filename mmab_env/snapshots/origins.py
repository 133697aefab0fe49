"""Whose code an object is: ours, an installed library's, or the user's."""

import functools
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

OUR_PACKAGES = ("mmab_env", "mmab_agents")
_CACHED_FUNCTION = type(functools.cache(len))


def package_of(module: str) -> str:
    return module.partition(".")[0]


def is_ours(code: Any) -> bool:
    """Return whether a class, a function or a method's descriptor is from this package."""
    for inner in ("fget", "func", "__func__"):
        code = code if isinstance(code, type) else getattr(code, inner, code)
    # A decorator copies `__module__`, but the globals show where the code is from.
    if isinstance(code, FunctionType):
        return package_of(str(code.__globals__.get("__name__"))) in OUR_PACKAGES
    return isinstance(code, type) and package_of(code.__module__) in OUR_PACKAGES


def is_users(module: str) -> bool:
    """Return whether a module is neither ours, nor Python's, nor an installed library."""
    if module == "__main__" or package_of(module) in OUR_PACKAGES:
        return module == "__main__"
    package = package_of(module)
    if package in sys.modules:
        spec = getattr(sys.modules[package], "__spec__", None)
    else:
        spec = importlib.util.find_spec(package) if package else None
    if spec is None:
        # Code from `exec` or `runpy`, or a module that has since been unloaded.
        return True
    files = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return any(not is_installed(str(file)) for file in files)


@functools.cache
def is_installed(file: str) -> bool:
    """Return whether a file belongs to Python itself or to an installed library."""
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    path = Path(file).resolve()
    return "site-packages" in path.parts or any(
        path.is_relative_to(Path(folder).resolve()) for folder in folders
    )


def users_modules() -> dict[str, ModuleType]:
    """Return the user's modules that are loaded, less the main one and any that are compiled."""
    loaded = sys.modules.copy()
    packages = set(filter(is_users, loaded.keys() & map(package_of, loaded)))
    packages -= {"__main__", "__mp_main__"}
    return {
        name: module
        for name, module in loaded.items()
        if package_of(name) in packages and is_source(module)
    }


def is_source(module: object) -> bool:
    """Return whether a module is written in Python, as a file or a folder of them."""
    members = vars(module) if isinstance(module, ModuleType) else {}
    file = members.get("__file__")
    return str(file).endswith(".py") if file else "__path__" in members


def is_users_function(value: Any) -> bool:
    """Return whether `value` is a function of the user's, wherever it has been put."""
    function = value.__func__ if isinstance(value, staticmethod | classmethod) else value
    if not isinstance(function, FunctionType):
        return False
    # Code that a library generates has globals of its own, which belong to no module.
    module = function.__globals__.get("__name__")
    has_home = module == "__main__" or "__file__" in function.__globals__
    return has_home and is_users(str(module))


def library_name(module: str, name: str) -> tuple[str, str, str]:
    """Return what identifies a library's member: its module, its name and the version."""
    package = package_of(module)
    version = getattr(sys.modules.get(package), "__version__", "")
    # The simulator's version covers these.
    return module, name, "" if package in ("numpy", *OUR_PACKAGES) else str(version)


def unwrapped(function: Any) -> Any:
    """Return the callable inside any number of `functools.partial` objects."""
    return unwrapped(function.func) if isinstance(function, functools.partial) else function


def is_cached_function(value: Any) -> bool:
    """Return whether `value` is a function of the user's under `functools.cache`."""
    return isinstance(value, _CACHED_FUNCTION) and is_users(value.__module__)


def with_empty_cache(function: Any) -> tuple[Any, ...]:
    """Return how to pickle a cached function, which would otherwise be looked up by name."""
    return _cached, (function.__wrapped__, function.cache_parameters())


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
