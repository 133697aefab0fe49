"""Each entry of the closed lists gives what NumPy and Python give, and the manual names it."""

import math
import re
from pathlib import Path

import jax
import numpy as np
import pytest

from mmab_env.envs.jax.games import draws, functions
from mmab_env.envs.jax.games.faults import conditions
from mmab_env.envs.jax.games.values import array_of, wrapped

FLOATS = np.array([[-2.5, 0.0, 49.0], [0.5, 49.0, np.nan], [np.inf, -0.0, 1e-3]])
INTS = np.array([[3, -7, 2**31], [1, 3, 49], [2, 5, -1]])
TRACED_NP, TRACED_MATH = functions.stand_in(np), functions.stand_in(math)


def require_same(compute, *arrays):
    """`compute` takes NumPy, `math` and the arrays, and returns a dict of results."""

    def traced(*given):
        with conditions():
            results = compute(TRACED_NP, TRACED_MATH, *map(wrapped, given))
        return {name: array_of(result) for name, result in results.items()}

    with jax.enable_x64():
        ours = jax.device_get(jax.jit(traced)(*arrays))
    with np.errstate(all="ignore"):
        for name, theirs in compute(np, math, *arrays).items():
            np.testing.assert_allclose(ours[name], theirs, 1e-13, err_msg=name, strict=True)


@pytest.mark.parametrize("array", [FLOATS, INTS], ids=["floats", "ints"])
def test_numpys_functions(array):
    def compute(xp, _, x):
        pairs = {name: (x, abs(x.T) % 3 + 1)[: getattr(np, name).nin] for name in functions.UFUNCS}
        pairs |= dict.fromkeys(functions.OF_ARRAYS, (x,))
        pairs |= {"power": (x % 5, 3), "dot": (x[2], x[1]), "outer": (x[1], x[0]), "prod": (x[1],)}
        pairs |= {"reshape": (x, -1), "stack": ([x, x > 0],), "concatenate": ([x, x.T], 1)}
        pairs |= {"where": (x > 0, x, 0.5), "clip": (x, -1, 2), "array": (x > 0, float)}
        results = {name: getattr(xp, name)(*given) for name, given in pairs.items()}
        results |= {"norm": xp.linalg.norm(x, axis=1), "share": (x > 0).mean(0), "//": x // -2}
        return results | {"count": (x > 0).sum(), "rows": x[..., (x[0] > 0).astype(int)]}

    require_same(compute, array)


def test_maths_functions():
    def compute(_, math, x):
        return {name: getattr(math, name)(x) for name in (*functions.OF_MATH, "floor", "ceil")}

    require_same(compute, np.float64(2.5))


def test_a_quotient_is_rounded_as_in_python():
    require_same(lambda xp, _, x: {"/": xp.floor(x / 49), "one": xp.floor(x[1] / 49)}, INTS * 49)


def test_the_manual_lists_them_all():
    page = (Path(__file__).parents[2] / "docs" / "jax.md").read_text(encoding="utf-8")
    rows = {
        "`np`": vars(TRACED_NP),
        "`math`": vars(TRACED_MATH),
        "`rng`": vars(draws.Generator),
        "Builtins": [x for x, y in functions.BUILTINS.items() if type(y) is not functions.Unknown],
    }
    for head, names in rows.items():
        listed = re.findall(r"`(\w+)[\w.]*`", re.search(rf"^\| {head} \|(.*)", page, re.M)[1])
        assert set(listed) == {name for name in names if not name.startswith("_")}
