"""Turns Numba's errors into a few lines that name the user's file, line and construct."""

import linecache
import re
from types import FunctionType

from numba.core import errors

from ...snapshots.origins import OUR_PACKAGES, package_of

# Numba wraps an error's text at each level of calls, so ours travels between two marks.
_MARKED = re.compile("\x01(.*?)\x02", re.DOTALL)
_PLACE = "\n  File "
_REWORDED = {
    r"Untyped global name '(.*?)'": "compiled code cannot use {}",
    r"Use of unsupported NumPy function '(.*?)'": "compiled code cannot use {}",
    r"Unknown attribute '(.*?)' of type (.*)": "compiled code has no attribute {} for {}",
    r"found for signature:\s*>>> (.*)": "compiled code cannot do {}",
    r"Cannot unify (.*?) and (.*?) for '(\w*)": "a variable is both {} and {}",
    r"Can't unify return type from the following types: (.*)": "it returns different kinds: {}",
    r"cannot be determined": "the type of a value is not known, as happens with :=",
    r"object has no attribute 'args'": "+= or the like changes an integer or read-only array",
    r"Invalid use of (\w+) \(a type\)": "compiled code cannot make or call {}",
    r"failed to unpack|\(list\.append": "a list that grows can hold only numbers",
    r"format spec in f-strings": "compiled code cannot use a format in an f-string",
    r"ontext manager|with-context": "compiled code cannot use a with statement",
    r"type of variable '\$\w*build_list": "the items of an empty list are not known",
    r"yield in a closure": "compiled code cannot use a generator expression here; use a list",
    r"Cannot capture the non-constant value|make_function": "compiled code cannot pass a lambda",
    r"unsupported opcode \((\w+)\)": "compiled code cannot use this statement ({})",
}
_PREAMBLE = re.compile(r"Failed in |During:|\s*$")


def refusal(reason: str, loc: object = None) -> Exception:
    error: Exception = errors.TypingError(f"\x01{reason}\x02", loc=loc)
    return error


def explained(error: Exception, function: FunctionType | None = None) -> str:
    """Return the cause, with the innermost line that led to it if that is not our own."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    reason = marked[1] if (marked := _MARKED.search(text)) else _summary(text)
    if function is None or _PLACE in reason or package_of(function.__module__) in OUR_PACKAGES:
        return reason
    file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    if named := re.search(r"Raised from .*line (\d+)", text):
        line = int(named[1])
    if getattr(getattr(error, "loc", None), "filename", None) == file:
        line = error.loc.line  # type: ignore[attr-defined]
    source = linecache.getline(file, line).strip()
    return f'{reason}{_PLACE}"{file}", line {line}, in {function.__name__}\n    {source}'.rstrip()


def _summary(text: str) -> str:
    for pattern, wording in _REWORDED.items():
        if found := re.search(pattern, text):
            return re.sub(r"#[\w.]+", "", wording.format(*found.groups()))[:200]
    return next((x for x in text.splitlines() if not _PREAMBLE.match(x)), "it is not supported")[
        :200
    ]
