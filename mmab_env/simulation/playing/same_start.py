"""Which learners may be built once for many runs."""

import functools
from typing import Any

from ...core.agent import AgentFactory
from ...snapshots.origins import is_ours, patches_to

# The package's own constructors call none of these.
_PLAYING = {"act", "observe", "choose", "learn", "index"}
_NEVER_CALLED = {"__annotate_func__", "__dict__", "__repr__", "__str__", "__weakref__"}
_PLAIN = (bool, int, float, str, type(None))


def declares_same_start(factory: AgentFactory) -> bool:
    """Return whether the factory's agents are known to depend on their arguments alone.

    That holds if a class says so with `same_start`, and if no code but ours builds them.
    """
    if type(factory) is functools.partial:
        given = (*factory.args, *factory.keywords.values())
        return all(map(_is_plain, given)) and declares_same_start(factory.func)
    if not isinstance(factory, type):
        return is_ours(factory)
    for place, cls in enumerate(bases := factory.__mro__):
        if "same_start" in vars(cls):
            return bool(vars(cls)["same_start"])
        if cls.__module__ in ("abc", "builtins", "typing"):
            continue
        for name, member in patches_to(cls) if is_ours(cls) else vars(cls).items():
            if _is_foreign_code(member) and name not in _PLAYING | _NEVER_CALLED:
                is_inherited = any(name in vars(base) for base in bases[place + 1 :])
                if is_inherited or name.startswith("__"):
                    return False
    return True


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if type(value) in (tuple, list) else type(value) in _PLAIN


def _is_foreign_code(member: Any) -> bool:
    is_code = callable(member) or hasattr(member, "__get__")
    return is_code and not is_ours(member)
