"""Carries the lines that are in the way through Numba's errors, and words Numba's own reasons."""

import json
import re
from collections.abc import Iterable
from types import FunctionType
from typing import Any

from numba.core import errors

from ...snapshots.origins import is_ours
from ..errors import Obstacle

# Numba wraps an error's text at each level of calls, so ours travels between two marks.
_MARKED = re.compile("\x01(.*?)\x02", re.DOTALL)
_REWORDED = {
    r"NameError: name '(.*?)'": "{} is not defined",
    r"Unknown attribute '(.*?)' of type (.*)": "compiled code has no attribute {} for {}",
    r"found for signature:\s*>>> (.*)": "compiled code cannot do {}",
    r"Cannot unify (.*?) and (.*?) for '(\w*)": "a variable is both {} and {}",
    r"Can't unify return type from the following types: (.*)": "it returns different kinds: {}",
    r"cannot be determined|Undecided type": "the type of a value is not known, as happens with :=",
    r"object has no attribute 'args'": "+= or the like changes an integer or read-only array",
    r"failed to unpack|\(list\.append": "a list that grows can hold only numbers",
    r"ontext manager|with-context": "compiled code cannot use a with statement",
    r"type of variable '\$\w*build_list": "the items of an empty list are not known",
    r"yield in a closure": "compiled code cannot use a generator expression here; use a list",
    r"unsupported opcode \((\w+)\)": "compiled code cannot use this statement ({})",
}
_PREAMBLE = re.compile(r"Failed in |During:|\s*$")


def refusal(reason: str, loc: Any = None) -> Exception:
    return refusal_for([Obstacle(reason)], loc)


def refusal_for(obstacles: Iterable[Obstacle], loc: Any = None) -> Exception:
    error: Exception = errors.TypingError(f"\x01{json.dumps(list(obstacles))}\x02", loc=loc)
    return error


def obstacles_of(error: Exception, function: FunctionType | None = None) -> list[Obstacle]:
    """Return the causes of an error in a function. Those in our code go to the user's line."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    marked = _MARKED.search(text)
    found = [Obstacle(*x) for x in json.loads(marked[1])] if marked else [Obstacle(_summary(text))]
    if function is None or is_ours(function):
        return found
    code, loc = function.__code__, getattr(error, "loc", None)
    line = code.co_firstlineno
    if loc is not None and loc.filename == code.co_filename and loc.line > 0:
        line = loc.line
    elif named := re.search(r"Raised from .*line (\d+)", text):
        line = int(named[1])
    return [
        x if x.file else Obstacle(x.reason, code.co_filename, line, code.co_name) for x in found
    ]


def _summary(text: str) -> str:
    for pattern, wording in _REWORDED.items():
        if found := re.search(pattern, text):
            return re.sub(r"#[\w.]+|<iv=\w*>", "", wording.format(*found.groups()))[:200]
    lines = (line for line in text.splitlines() if not _PREAMBLE.match(line))
    return next(lines, "it is not supported")[:200]
