"""The parameters that a function takes, and checking the names that an entry gives."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from .spelling import respelt, spelt

REQUIRED = inspect.Parameter.empty


class Parameters(NamedTuple):
    """Each parameter's default or `REQUIRED`, and whether other names are taken too."""

    defaults: dict[str, Any]
    open_ended: bool = False

    def respelt(self, given: Mapping[str, Any], other_keys: Collection[str] = ()) -> dict[str, Any]:
        """Return `given` under the parameters' own names. A misspelling may be of `other_keys`."""
        known = {name.casefold() for name in self.defaults}
        unknown = [key for key in given if str(key).casefold() not in known]
        if unknown and not self.open_ended:
            spelt("key" if other_keys else "parameter", unknown[0], [*self.defaults, *other_keys])
        return respelt("parameter", given, [*self.defaults, *unknown])

    def require(self, name: str, given: Collection[str]) -> None:
        for parameter, default in self.defaults.items():
            if default is REQUIRED and parameter not in given:
                raise ValueError(f"{name} needs the parameter {parameter!r}")


def parameters_of(function: Callable[..., Any], skip: int = 0) -> Parameters:
    """Return the parameters that can be named, after `skip` positional ones."""
    # As text, since an annotation may name what was imported only for type checkers.
    signature = inspect.signature(function, annotation_format=Format.STRING)
    taken = signature.bind_partial(*[None] * skip).arguments
    found = [x for x in signature.parameters.values() if x.name not in taken]
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return Parameters(
        {parameter.name: parameter.default for parameter in found if parameter.kind in named},
        any(parameter.kind is parameter.VAR_KEYWORD for parameter in found),
    )
