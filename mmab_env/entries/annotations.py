"""What a problem's annotations say about its parameters."""

import enum
import inspect
import re
from annotationlib import Format, ForwardRef
from collections.abc import Callable
from typing import Any, get_args

from numpy.typing import ArrayLike

from ..bandits import Bandit
from ..bandits.empirical import Log


class Role(enum.Enum):
    """What a parameter takes. Each value is a pattern for its annotation, less any modules."""

    TABLE = r"ArrayLike( \| None)?|Optional\[ArrayLike\]"
    LOG = r"Log"
    BANDIT = r"Bandit"
    GROUPS = r"\w+\[[Tt]uple\[.+, Bandit\](, \.\.\.)?\]"


def roles_of(function: Callable[..., Any]) -> dict[str, Role | None]:
    """Return each parameter's role, or None if its value is to be passed as it is."""
    values, texts = (
        inspect.signature(function, annotation_format=form).parameters
        for form in (Format.FORWARDREF, Format.STRING)
    )
    return {name: _role(x.annotation, str(texts[name].annotation)) for name, x in values.items()}


def _role(kind: Any, text: str) -> Role | None:
    if kind in (ArrayLike, ArrayLike | None):
        return Role.TABLE
    if kind == Log:
        return Role.LOG
    if kind is Bandit:
        return Role.BANDIT
    if any(get_args(item)[1:] == (Bandit,) for item in get_args(kind)):
        return Role.GROUPS
    if not _is_unresolved(kind):
        return None
    bare = re.sub(r"""\w+\.|['"]""", "", text)
    return next((role for role in Role if re.fullmatch(role.value, bare)), None)


def _is_unresolved(kind: Any) -> bool:
    """Return whether a part is in quotation marks, or was imported only for type checkers."""
    return isinstance(kind, str | ForwardRef) or any(map(_is_unresolved, get_args(kind)))
