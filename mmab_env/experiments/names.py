"""Matching the names that users type, and wording the values that they give."""

import functools
import json
import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ..core.checks import one_of


def spelt(kind: str, name: Any, choices: Collection[str]) -> str:
    """As `one_of`, but an exact match wins among choices that differ only in letter case."""
    if isinstance(name, str) and name in choices:
        return name
    if not choices:
        raise ValueError(f"unknown {kind} {name!r}: there are none to choose from")
    return one_of(kind, name, choices)


def respelt(kind: str, table: Mapping[Any, Any], choices: Collection[str]) -> dict[str, Any]:
    """Return `table` with each key replaced by the choice that it spells."""
    found = {}
    for key, value in table.items():
        if (name := spelt(kind, key, choices)) in found:
            raise ValueError(f"the {kind} {name!r} is given twice")
        found[name] = value
    return found


def as_json(value: Any) -> Any:
    """Return `value` as JSON can hold it. Any other object becomes its name."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [as_json(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, functools.partial):
        return titled(as_json(value.func), value.keywords)
    return getattr(value, "__name__", type(value).__name__)


def as_text(value: Any) -> str:
    value = as_json(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def titled(label: str, parameters: Mapping[str, Any]) -> str:
    return ", ".join([label, *(f"{name}={as_text(value)}" for name, value in parameters.items())])
