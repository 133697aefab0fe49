"""Each entry of the list gives in compiled code what Python and NumPy give, or raises an error."""

import functools
import importlib.util
import itertools
import math
import re
import runpy
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from exhaustive import exhaustive
from listed_cases import cases_of, example, is_statement, source_of

from mmab_env.compiled import CompileError
from mmab_env.compiled.description import Description
from mmab_env.compiled.entries import entries_in
from mmab_env.compiled.listed import ENTRIES, ROUNDED
from mmab_env.compiled.machine import machine_for

MODULE = """
import math
import numpy as np
import mmab_env as mm
from mmab_env.core.seeding import Stream

SEEN = []

@mm.python
def report(value) -> None:
    SEEN.append(value.copy() if isinstance(value, np.ndarray) else value)

class Cases:
    def __init__(self):
        self.rng, self.stream = np.random.default_rng(0), Stream(0, 0)
        self.rules = mm.Bernoulli(np.zeros((2, 2, 2))).rules("symmetric", 9)

{methods}

def run(cases, which, {parameters}):
{calls}
"""
STATE = np.random.default_rng(0).bit_generator.state
FAILED = object()
_numbers = itertools.count()


@functools.cache
def pythons_result(case):
    """Return the fullest result that Python gives, or `FAILED` if the operands never fit."""
    results = []
    for makers in case.samples():
        names = {"np": np, "math": math, "self": type("Self", (), {"rng": np.random.default_rng()})}
        names |= {name: make() for (name, _), make in zip(case.parameters, makers, strict=True)}
        last = case.code + ": pass" * case.code.startswith("for ")
        try:
            exec(
                "\n".join([*case.setup, last if is_statement(case) else f"result = {last}"]), names
            )
        except Exception:
            continue
        result = names.get("result")
        results.append(list(result) if isinstance(result, range | Iterator) else result)
    return next((x for x in results if not isinstance(x, list) or x), [*results, FAILED][0])


def compiled(cases, folder):
    """Return a function that runs a case both ways, and the cases that were not refused."""
    parameters = dict(sorted(pair for case in cases for pair in case.parameters))
    source = MODULE.format(
        methods="\n".join(source_of(f"case{n}", x, pythons_result(x)) for n, x in enumerate(cases)),
        parameters=", ".join(parameters),
        calls="\n".join(
            f"    if which == {n}: cases.case{n}({', '.join(dict(case.parameters))})"
            for n, case in enumerate(cases)
        ),
    )
    (file := folder / f"cases{next(_numbers)}.py").write_text(source)
    spec = importlib.util.spec_from_file_location("generated_cases", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    holder = module.Cases()
    description, usual = Description(holder), {x: example(y) for x, y in parameters.items()}
    try:
        machine = machine_for(module.run, [description], (0, *usual.values()))
    except CompileError as error:
        found = re.findall(r"in case(\d+)\n.*\n(.*)", str(error))
        refused = {cases[int(number)]: reason for number, reason in found}
        if not refused:
            raise
        rest = [case for case in cases if case not in refused]
        both_ways, others = compiled(rest, folder) if rest else (None, {})
        return both_ways, refused | others
    memory, run = machine.image(0, holder).load(), machine.bound(description.code)

    def both_ways(case, makers):
        for way in (functools.partial(module.run, holder), functools.partial(run, memory.address)):
            values = {name: make() for (name, _), make in zip(case.parameters, makers, strict=True)}
            holder.rng.bit_generator.state = STATE
            module.SEEN.clear()
            try:
                way(cases.index(case), *(usual | values).values())
            except Exception as error:
                yield error
            else:
                yield module.SEEN.copy()

    return both_ways, {}


def is_same(expected, found, rounded, has_list):
    if expected is None or found is None:
        return expected is found
    one, other = np.asarray(expected), np.asarray(found)
    if one.shape != other.shape or isinstance(expected, np.ndarray) != isinstance(
        found, np.ndarray
    ):
        return False
    # Numbers that share a variable or a list take the widest type, and an empty list has a type.
    is_typed = one.size if isinstance(expected, np.ndarray) else one.dtype == bool and not has_list
    if is_typed and one.dtype != other.dtype:
        return False
    if rounded and one.dtype == float:
        scale = np.abs(one[np.isfinite(one)]).max(initial=0)
        return np.allclose(one, other, rtol=0, atol=1e-14 * scale, equal_nan=True)
    return one.dtype.kind != "c" and np.array_equal(one, other, equal_nan=True)


def touches_no_number(case, makers, found):
    """NumPy checks an index or a parameter even if it is used for no entry at all."""
    if is_statement(case):
        return "] = " in case.code and any(np.size(make()) == 0 for make in makers[1:])
    return bool(found) and np.size(found[0]) == 0


def faults_of(case, both_ways, rounded):
    agreed = False
    for makers in case.samples():
        expected, found = both_ways(case, makers)
        if isinstance(found, Exception):
            continue
        if isinstance(expected, Exception) and touches_no_number(case, makers, found):
            continue
        agreed = not isinstance(expected, Exception) and len(expected) == len(found)
        same = functools.partial(is_same, rounded=rounded, has_list=bool(case.setup))
        if not (agreed and all(map(same, expected, found, strict=True))):
            yield f"{case.code} of {[make() for make in makers]}: {expected!r}, compiled {found!r}"
            return
    if not agreed:
        yield f"{case.code} always raises an error in compiled code"


def batches():
    """Yield each section with the first case of its entries, and then the rest in parts."""
    for section, rows in ENTRIES.items():
        entries = [entry for row in rows for entry in entries_in(row)]
        yield pytest.param(section, entries, True, id=section)
        for number, part in enumerate(itertools.batched(entries, 6, strict=False)):
            yield exhaustive(section, part, False)._replace(id=f"{section} {number}")


@pytest.mark.parametrize(("section", "entries", "is_first"), list(batches()))
def test_compiled_code_agrees_with_python(section, entries, is_first, tmp_path):
    warnings.simplefilter("ignore")
    cases = []
    for entry in entries:
        valid = (case for case in cases_of(entry) if pythons_result(case) is not FAILED)
        first = next(valid)
        cases += [first] if is_first else valid
    both_ways, refused = compiled(cases := list(dict.fromkeys(cases)), tmp_path)
    # Operands that each fit may not compile together, as when a list of floats is given an array.
    reasons = "\n".join(f"refused: {case.code}: {why}" for case, why in refused.items())
    print(reasons)
    assert len(refused) < (1 if is_first else len(cases)), reasons
    faults = [
        fault
        for case in cases
        if case not in refused
        for fault in faults_of(case, both_ways, section == ROUNDED)
    ]
    assert not faults, "\n".join(re.sub(r"\s+", " ", fault)[:500] for fault in faults)


def test_the_manual_has_the_present_list():
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "compiled_list.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["current_page"](), "run python docs/compiled_list.py"
    assert ENTRIES[ROUNDED][0] in page
