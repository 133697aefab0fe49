"""The forms that an entry takes: a name, `name(key=value, ...)`, or a mapping."""

import ast
from collections.abc import Collection, Mapping
from typing import Any

from .spelling import respelt

_WORDS = {"true": True, "false": False}


def sorted_keys(given: Any, own_keys: Collection[str]) -> dict[str, Any]:
    """Return an entry as a mapping of `own_keys`. Any other key goes under "parameters"."""
    if isinstance(given, str):
        given = from_text(given)
    if not isinstance(given, Mapping):
        return {"name": given}
    own = {key: x for key, x in given.items() if str(key).casefold() in own_keys}
    rest = {key: x for key, x in given.items() if key not in own}
    fields = respelt("key", own, own_keys)
    if "name" not in fields:
        raise ValueError(f"the key 'name' is missing; found {', '.join(map(repr, given))}")
    if not isinstance(nested := fields.get("parameters", {}), Mapping):
        raise ValueError(f"parameters must be a table of names and values, not {nested!r}")
    if twice := rest.keys() & nested.keys():
        raise ValueError(f"the parameter {twice.pop()!r} is given twice")
    return fields | {"parameters": {**rest, **nested}}


def from_text(text: str) -> dict[str, Any]:
    """Read `name` or `name(key=value, ...)`. Bare words are text."""
    name, bracket, rest = text.partition("(")
    try:
        call = ast.parse(f"entry({rest.strip() if bracket else ')'}", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise SyntaxError
        return _value(call) | {"name": name.strip()}  # type: ignore[no-any-return]
    except SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError:
        raise ValueError(
            f"{text}: expected a name, or name(key=value, ...). A value is a number, a "
            "word, text in quotes, a [list], a {key: value} table or another name(...)."
        ) from None


def _value(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Call):
        keys = {keyword.arg: _value(keyword.value) for keyword in node.keywords}
        if node.args or None in keys or "name" in keys or len(keys) < len(node.keywords):
            raise SyntaxError
        return {"name": ast.unparse(node.func), **keys}
    if isinstance(node, ast.List | ast.Tuple):
        return [_value(item) for item in node.elts]
    if isinstance(node, ast.Dict):
        return {str(_value(k)): _value(x) for k, x in zip(node.keys, node.values, strict=True)}
    if isinstance(node, ast.Name | ast.Attribute):
        word = ast.unparse(node)
        return _WORDS.get(word.lower(), word)
    value = ast.literal_eval(node or "")
    # A study file could hold no set, bytes or complex number either.
    if not isinstance(value, str | int | float | None):
        raise SyntaxError
    return value
