"""Writes a function for each way to use an entry of the list, with values to try it on."""

import itertools
import re
from typing import NamedTuple

import numpy as np

from mmab_env.compiled.entries import OPERAND

NAN, INF = np.nan, np.inf
_VECTORS = {
    "float": [
        *([0.2, 0.1, 0.7], [-1.5, 2.5, 2.5], [1, NAN, NAN], [INF, -INF, 0]),
        *([], [0.5], np.sin(np.arange(19)) / 3),
    ],
    "int": [[2, 1, 2], [0, -3, 1], [5, 0, 0], [], [1], np.arange(19) * 7 % 5 - 2],
    "bool": [[1, 0, 1], [0, 0, 0], [1, 1, 1], [], [1], np.arange(19) % 3],
}
_TABLES = {
    "float": [
        [[2.1, 0.1, 0.3], [0.1, 1.7, 0.2], [0.3, 0.2, 0.9]],
        [[-1, 2.5, 2.5], [0, 0, 0], [-1, 2.5, -7]],
        [[1, NAN, 2], [INF, 0, -INF], [NAN, NAN, 1]],
        *(np.empty((0, 3)), [[0.1], [0.7], [0.3]], np.sin(np.arange(19 * 11)).reshape(19, 11)),
    ],
    "int": [[[2, 1, 1], [1, 2, 2], [1, 1, 2]], [[0, -3, 1]] * 3, np.empty((3, 0)), [[1, 4, 4]]],
    "bool": [[[1, 0, 1], [0, 0, 1], [1, 0, 0]], np.zeros((3, 3)), np.empty((0, 3))],
}
_MAKERS = {
    "float": [lambda x=x: x for x in (0.7, 2.5, -1.5, 0.0, 3.0, NAN, INF, -INF, 1e300)],
    "int": [lambda x=x: x for x in (1, 3, 0, 2, -1, -4, 7)],
    "bool": [lambda: True, lambda: False],
    "int tuple": [lambda x=x: x for x in ((1, 2), (3, 3), (3, 1), (0, 2), (-1, 0))],
    "float tuple": [lambda x=x: x for x in ((0.1, 0.7, 0.2), (NAN, -2.0, INF), (2.5, NAN, 2.5))],
}
for _item in ("float", "int", "bool", "float32"):
    for _layouts, _values in ((("vector", "column"), _VECTORS), (("table", "part"), _TABLES)):
        _arrays = [np.array(x, _item) for x in _values[_item.removesuffix("32")]]
        _MAKERS[f"{_item} {_layouts[0]}"] = [x.copy for x in _arrays]
        # An array whose layout is not known may be strided, transposed, or contiguous after all.
        _MAKERS[f"{_item} {_layouts[1]}"] = [
            *(lambda x=x: np.repeat(x, 2, axis=-1)[..., ::2] for x in _arrays),
            *(_arrays[0].copy, lambda x=_arrays[-1]: x.T.copy().T),
        ]

# The other sorts are written out, some of them around a value of one of those.
_WRITTEN = {
    "natural": (["2", "0", "3"], None),
    "true": (["True"], None),
    "none": (["None"], None),
    "stable": (['"stable"'], None),
    "dtype": (["float", "int", "bool", "np.float64", "np.int64", "np.bool_"], None),
    "function": (["lambda item: -abs(item)"], None),
    "rng": (["self.rng"], None),
    "object": (["self"], None),
    "stream": (["self.stream"], None),
    "slice": (["{}:", "::{}", ":{}"], "int"),
    "index": ([":, {}", "None, {}:", "{}, ::-1"], "int"),
    "fancy index": (["{}, 1", ":, {}", "0, {} > 0", "{} > 1, 1:"], "int vector"),
    "cells": (["({0}, {0}[::-1])", "({0}, {0}[:1])"], "int vector"),
    "range": (["range({})"], "int"),
    "iterator": (["enumerate({})"], "float vector"),
    "float32": (["{}[0]"], "float32 vector"),
    "tuple": (["({}, 1)"], "float"),
    "arrays": (["({0}, {0}[:1] + 1)"], "float vector"),
    "float list": (["[float(x) for x in {}]"], "float vector"),
    "int list": (["[int(x) for x in {}]"], "int vector"),
    "bool list": (["[bool(x) for x in {}]"], "bool vector"),
    "list": (["[[float(x), 1.0] for x in {}]"], "float vector"),
}
_NAMED = ("float list", "int list", "bool list", "list")


class Case(NamedTuple):
    """`setup` and `code` use the `parameters`, which give each name its sort."""

    setup: tuple[str, ...]
    code: str
    parameters: tuple[tuple[str, str], ...]

    def samples(self):
        """Yield makers of the parameters' values, starting with the most ordinary ones."""
        every = list(itertools.product(*(_MAKERS[sort] for _, sort in self.parameters)))
        stride = len(every) // 150 or 1
        return every[:: stride + (stride > 1 and stride % 2 == 0)]


def example(sort):
    """Return a value that has the sort's type in compiled code."""
    return _MAKERS[sort][0]()


def cases_of(entry):
    """Return cases in which each operand takes each of its sorts, with and without its keyword."""
    sorts = [x.sorts for x in entry.operands]
    count = max(3, *map(len, sorts))
    cases = [_case(entry, [x[turn % len(x)] for x in sorts], turn) for turn in range(count)]
    # The same, where the later operands keep their first sort or are one step ahead.
    for turn in range(count if len(sorts) > 1 else 0):
        chosen = [x[(turn + 1) * (turn % 2) % len(x)] for x in sorts[1:]]
        cases.append(_case(entry, [sorts[0][turn % len(sorts[0])], *chosen], turn + 1))
    return [case for case in dict.fromkeys(cases) if "!" not in case.code.replace("!=", "")]


def _case(entry, sorts, turn):
    setup, parameters, operands = [], [], iter(zip(entry.operands, sorts, "abcde", strict=False))

    def written(found):
        operand, sort, letter = next(operands)
        if operand.optional and turn % 3 == 1:
            return "?"
        texts, base = _WRITTEN.get(sort, (["{}"], sort))
        name = f"{letter}_{base}".replace(" ", "_")
        parameters.extend([(name, base)] if base else [])
        text = texts[turn % len(texts)].format(name)
        if "index" in sort or sort == "slice":
            # These can be written only as an index.
            text = text if entry.text[found.start() - 1] == "[" else "!"
        if sort in _NAMED:
            setup.append(f"{letter} = {text}")
            text = letter
        by_name = operand.keyword and (turn % 3 != 2 or not operand.positional)
        return f"{operand.keyword}={text}" if by_name else text

    code = re.sub(r"\*, ", "", OPERAND.sub(written, entry.text))
    code = re.sub(r"\?(, )?", "", re.sub(r", \?", "", code))
    return Case(tuple(setup), code + ".shape" * ("empty" in entry.name), tuple(parameters))


def source_of(name, case, result):
    """Return a method that reports the result, the operands, and what aliases those.

    `result` is one that Python gave, which shows how to take it apart.
    """
    lines = [*case.setup]
    if case.code.startswith("for "):
        lines += [
            f"{case.code}:",
            "    report(item)" if "[[" not in str(lines) else "    report(item[0])",
        ]
    elif is_statement(case):
        lines.append(case.code)
    else:
        lines += [f"result = {case.code}", *_reporting("result", result)]
    arrays = [name for name, sort in case.parameters if isinstance(example(sort), np.ndarray)]
    lines += [f"report({array})" for array in arrays]
    for line in case.setup:
        lines += _reporting(line[0], [[0]] if "[[" in line else [0])
    if isinstance(result, np.ndarray):
        lines += [f"{x}.fill(1)" for x in arrays if "float32" not in x] + ["report(result)"]
    if "rng" in case.code:
        lines.append("report(self.rng.random())")
    names = ", ".join(("self", *(name for name, _ in case.parameters)))
    return "\n        ".join([f"    def {name}({names}):", *lines])


def is_statement(case):
    return bool(re.search(r"^(for|del) | [-+*/&|]?= ", case.code))


def _reporting(name, value):
    if isinstance(value, tuple) and not all(isinstance(x, np.ndarray) for x in value):
        return [x for at, item in enumerate(value) for x in _reporting(f"{name}[{at}]", item)]
    if not isinstance(value, list | tuple):
        return [f"report(float({name}))" if isinstance(value, np.float32) else f"report({name})"]
    item = f"item{len(name)}{'_' * len(name)}"
    return [f"for {item} in {name}:", *(f"    {x}" for x in _reporting(item, [*value, 0][0]))]
