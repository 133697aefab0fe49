"""Whose code an object is: ours, an installed library's, or the user's."""

import contextlib
import functools
import importlib.util
import itertools
import json
import re
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from ..core.files import checksum

OUR_PACKAGES = ("mmab_env", "mmab_agents")
# The simulator's version covers the first three, and the others only carry things.
_NO_LIBRARIES = frozenset({*OUR_PACKAGES, "numpy", "cloudpickle", *sys.stdlib_module_names})


def package_of(module: str) -> str:
    return module.partition(".")[0]


def is_ours(code: Any) -> bool:
    """Return whether a class, a function or a method's descriptor is from this package."""
    for inner in ("fget", "func", "__func__"):
        code = code if isinstance(code, type) else getattr(code, inner, code)
    if isinstance(code, FunctionType):
        return package_of(home_of(code)) in OUR_PACKAGES
    return isinstance(code, type) and package_of(code.__module__) in OUR_PACKAGES


def home_of(function: FunctionType) -> str:
    """A decorator copies `__module__`, but the globals show where the code is from."""
    return str(function.__globals__.get("__name__") or "")


def is_users(module: str) -> bool:
    """Return whether a module is neither ours, nor Python's, nor an installed library."""
    package = package_of(module)
    if package in OUR_PACKAGES or package == "builtins":
        return False
    if package in ("__main__", ""):
        return True
    if package in sys.modules:
        spec = getattr(sys.modules[package], "__spec__", None)
    else:
        spec = importlib.util.find_spec(package)
    if spec is None:
        # Code from `exec` or `runpy`, or a module that has since been unloaded.
        return True
    files = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return any(not is_installed(str(file)) for file in files)


def patches_to(cls: type) -> list[tuple[str, Any]]:
    """Return the user's functions among the members of a library's class, with their names."""
    own = getattr(sys.modules.get(cls.__module__), "__dict__", None)
    patches = []
    for name, member in vars(cls).items():
        function = member.__func__ if type(member) in (staticmethod, classmethod) else member
        if type(function) is FunctionType and function.__globals__ is not own:
            # Code that a library generates has globals of its own, which belong to no module.
            has_home = home_of(function) == "__main__" or "__file__" in function.__globals__
            patches += [(name, member)] * (has_home and is_users(home_of(function)))
    return patches


def is_library(module: str) -> bool:
    """Return whether a module is from an installed library, other than NumPy and ours."""
    return package_of(module) not in _NO_LIBRARIES and not is_users(module)


def libraries_of(roots: Iterable[Any]) -> set[str]:
    """Return the installed libraries that define these, or a base of theirs that extends ours."""
    roots = [*map(unwrapped, roots)]
    bases = (x for root in roots for x in (root if isinstance(root, type) else type(root)).__mro__)
    roots += [base for base in bases if any(map(is_ours, base.__mro__))]
    homes = (getattr(root, "__module__", None) for root in roots)
    return {package_of(home) for home in homes if isinstance(home, str) and is_library(home)}


@functools.cache
def is_installed(file: str) -> bool:
    """Return whether a file belongs to Python itself or to an installed library."""
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    path, known = Path(file).resolve(), {Path(folder).resolve() for folder in folders}
    for inner, folder in itertools.pairwise((path, *path.parents)):
        if folder.name == "site-packages" or folder in known:
            return inner.name not in _own_installs(folder)
    return False


@functools.cache
def _own_installs(folder: Path) -> set[str]:
    """Return the packages in such a folder that count as they would after `pip install -e`.

    They are pure Python and not from an index, and either need ours or came from a folder that is
    still there. Conda and its like also install from folders, but leave none behind.
    """
    names = set()
    for file in folder.glob("*.dist-info/direct_url.json"):
        with contextlib.suppress(OSError, ValueError):
            origin, wheel, about, record = (
                file.with_name(name).read_text("utf-8")
                for name in (file.name, "WHEEL", "METADATA", "RECORD")
            )
            if "Root-Is-Purelib: true" in wheel and (
                re.search("(?i)Requires-Dist: mmab.env", about)
                or Path.from_uri(json.loads(origin)["url"]).is_dir()
            ):
                names |= {re.split("[/,]", line)[0] for line in record.splitlines()}
    return names - {*OUR_PACKAGES}


@functools.cache
def installed_version(package: str) -> tuple[Any, ...]:
    """Return what identifies an installed library's code and data."""
    from importlib import metadata

    found = [*metadata.distributions(name=package)][:1] or [
        metadata.distribution(name) for name in sorted(set(_distributions().get(package, ())))
    ]
    if not found:
        spec: Any = importlib.util.find_spec(package)
        files = [x for y in spec.submodule_search_locations or () for x in Path(y).rglob("*.py")]
        return tuple(checksum(str(file)) for file in sorted(files) or [spec.origin])
    # One that came from a folder or a repository may be installed again under the same version.
    records = [one.read_text("RECORD") or "" for one in found if one.origin]
    lines = (line for record in records for line in record.splitlines())
    checksums = [line for line in lines if not re.search(r"^\.\.|\.pyc,|\.dist-info/", line)]
    return *(one.version for one in found), *sorted(checksums)


@functools.cache
def _distributions() -> Any:
    from importlib import metadata

    return metadata.packages_distributions()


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


def unwrapped(function: Any) -> Any:
    """Return the callable inside any number of `functools.partial` objects."""
    return unwrapped(function.func) if isinstance(function, functools.partial) else function
