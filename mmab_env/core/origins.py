"""Whose code an object is: ours, an installed library's, or the user's."""

import functools
import importlib.util
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

OUR_PACKAGES = ("mmab_env", "mmab_agents")


def package_of(module: str) -> str:
    return module.partition(".")[0]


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
    return any(not _is_installed(str(file)) for file in files)


@functools.cache
def _is_installed(file: str) -> bool:
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    path = Path(file).resolve()
    return "site-packages" in path.parts or any(
        path.is_relative_to(Path(folder).resolve()) for folder in folders
    )


def is_built_in(function: Any) -> bool:
    return package_of(str(getattr(function, "__module__", ""))) in OUR_PACKAGES


def unwrapped(function: Any) -> Any:
    return unwrapped(function.func) if isinstance(function, functools.partial) else function
