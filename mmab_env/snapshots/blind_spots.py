"""Code that pickles without an error, and still depends on more than its pickle holds."""

import enum
from types import FunctionType

from .bytecode import outline
from .classes import is_native
from .origins import OUR_PACKAGES, home_of, package_of

# With these, code can reach what its own text does not name, or read what counts as a label.
_FUNCTIONS = {"__import__", "eval", "exec", "globals", "get_type_hints"}
_ATTRIBUTES = {
    *("__annotations__", "__doc__", "__globals__", "__import__", "__subclasses__", "_getframe"),
    *("exec_module", "f_globals", "get_type_hints", "import_module", "run_module", "run_path"),
}


def in_function(function: FunctionType) -> str | None:
    if package_of(home_of(function)) in OUR_PACKAGES:
        return None
    code = outline(function.__code__)
    used = ({chain[0] for chain in code.reads} & _FUNCTIONS) | (code.attributes & _ATTRIBUTES)
    if "modules" in code.attributes and "sys" in function.__code__.co_names:
        used.add("sys.modules")
    return f"{function.__qualname__} uses {min(used)}" if used else None


def in_class(cls: type) -> str | None:
    if is_native(cls):
        return f"the class {cls.__qualname__} is not written in Python"
    if isinstance(cls, enum.EnumType) and "__new_member__" in vars(cls):
        return f"the enumeration {cls.__qualname__} has a __new__ of its own"
    return None
