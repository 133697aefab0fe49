"""NumPy functions and array methods that Numba lacks, limits, or rounds in another way."""

import operator
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import overload, register_jitable

from .failures import refusal
from .primitives import ByType, known, tabulate
from .types import FixedList

# Numba alone compiles these, or they would be replaced by this module's functions again.
_array = register_jitable(lambda values: np.array(values))
_product_of = register_jitable(lambda a, b: a @ b)
_middle = register_jitable(lambda values: np.median(values))
_stable_order = register_jitable(lambda values: np.argsort(values, kind="mergesort"))
_solution = register_jitable(lambda a, b: np.linalg.solve(a, b))
_any = register_jitable(lambda line, in_order, ddof: line.any())
_all = register_jitable(lambda line, in_order, ddof: line.all())
_product = register_jitable(lambda line, in_order, ddof: line.prod())


@ByType
def as_array(values: Any) -> Any:
    if isinstance(values, FixedList | types.List):
        return lambda values: _array([known(value) for value in values])
    if isinstance(values, types.BaseTuple):
        return lambda values: _array(known(values))
    return lambda values: known(values)


@ByType
def array(object: Any, dtype: Any = None) -> Any:
    if dtype != types.none:
        return lambda object, dtype: as_array(object).astype(dtype)
    if isinstance(object, types.Array):
        return lambda object, dtype: object.copy()
    return lambda object, dtype: as_array(object)


@ByType
def _asarray(a: Any, dtype: Any = None) -> Any:
    if dtype == types.none or (isinstance(a, types.Array) and a.dtype == dtype.instance_type):
        return lambda a, dtype: as_array(a)
    return lambda a, dtype: as_array(a).astype(dtype)


@ByType
def _sum(line: Any, in_order: Any, ddof: Any) -> Any:
    return _float_sum if line.dtype == types.float64 else _plain_sum


def _plain_sum(line: Any, in_order: bool, ddof: int) -> Any:
    total = 0
    for value in line:
        total += value
    return total


def _float_sum(line: Any, in_order: bool, ddof: int) -> float:
    """Add in NumPy's order, which halves a line until its parts have at most 128 numbers."""
    if in_order:
        return _plain_sum(line, in_order, ddof)  # type: ignore[no-any-return]
    if len(line) <= 128:
        return _eightfold_sum(line, 0, len(line))
    # For each level down to the present part: where its right half ends, and its left half's sum.
    ends, lefts, has_left = np.empty(64, np.int64), np.empty(64), np.zeros(64, np.bool_)
    start, end, depth = 0, len(line), 0
    while True:
        while end - start > 128:
            ends[depth], has_left[depth] = end, False
            end, depth = start + (end - start) // 16 * 8, depth + 1
        total = _eightfold_sum(line, start, end)
        while depth > 0 and has_left[depth - 1]:
            depth -= 1
            total = lefts[depth] + total
        if depth == 0:
            return total
        lefts[depth - 1], has_left[depth - 1] = total, True
        start, end = end, ends[depth - 1]


def _eightfold_sum(line: Any, start: int, end: int) -> float:
    a = b = c = d = e = f = g = h = 0.0
    while start + 8 <= end:
        a, b, c, d = a + line[start], b + line[start + 1], c + line[start + 2], d + line[start + 3]
        e, f = e + line[start + 4], f + line[start + 5]
        g, h = g + line[start + 6], h + line[start + 7]
        start += 8
    total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for place in range(start, end):
        total += line[place]
    return total


def _greatest(line: Any, in_order: bool, ddof: int) -> Any:
    return line[_first_extreme(line, True)]


def _least(line: Any, in_order: bool, ddof: int) -> Any:
    return line[_first_extreme(line, False)]


def _first_extreme(line: Any, greatest: bool) -> int:
    """A NaN counts as the extreme. Numba's own `max` takes half a second to compile."""
    if len(line) == 0:
        raise ValueError("an empty array has no greatest or least entry")
    found, extreme = 0, line[0]
    for place, value in enumerate(line):
        if value != value:
            return place
        if value > extreme if greatest else value < extreme:
            found, extreme = place, value
    return found


def _mean(line: Any, in_order: bool, ddof: int) -> Any:
    return _sum(line, in_order, 0) / len(line) if len(line) else np.nan


def _variance(line: Any, in_order: bool, ddof: int) -> Any:
    distances = line - _mean(line, in_order, 0)
    return np.divide(_sum(distances * distances, in_order, 0), max(len(line) - ddof, 0))


def _deviation(line: Any, in_order: bool, ddof: int) -> Any:
    return np.sqrt(_variance(line, in_order, ddof))


@ByType
def _reduced(reduce: Any, values: Any, axis: Any, ddof: Any, keepdims: Any) -> Any:
    """Apply `reduce` to all of `values`, or along an axis. `keepdims` is None or True."""
    if keepdims != types.none:
        return lambda reduce, values, axis, ddof, keepdims: _along(
            reduce, values, axis, ddof
        ).reshape(tabulate(_kept_length, values.shape, values.shape, axis))
    if isinstance(axis, types.BaseTuple):
        raise refusal("compiled code reduces along one axis at a time")
    if axis != types.none and values.ndim > 1:
        return lambda reduce, values, axis, ddof, keepdims: _along(
            reduce, values, axis, ddof
        ).reshape(tabulate(_other_length, values.shape[1:], values.shape, axis))
    if axis != types.none:
        return lambda reduce, values, axis, ddof, keepdims: _along(reduce, values, axis, ddof)[0]
    if values.ndim > 1:
        return lambda reduce, values, axis, ddof, keepdims: reduce(values.ravel(), False, ddof)
    return lambda reduce, values, axis, ddof, keepdims: reduce(values, False, ddof)


def _along(reduce: Any, values: Any, axis: int, ddof: int) -> Any:
    if not -values.ndim <= axis < values.ndim:
        raise IndexError("the array has no such axis")
    length, step = values.shape[axis % values.ndim], 1
    for later in range(axis % values.ndim + 1, values.ndim):
        step *= values.shape[later]
    flat, reduced = values.ravel(), []
    for block in range(0, len(flat), length * step):
        for first in range(block, block + step):
            reduced.append(reduce(flat[first : block + length * step : step], step > 1, ddof))
    return _array(reduced)


def _kept_length(place: int, shape: Any, axis: int) -> Any:
    return 1 if place == axis % len(shape) else shape[place]


def _other_length(place: int, shape: Any, axis: int) -> Any:
    return shape[place + (place >= axis % len(shape))]


def _reduction(reduce: Any) -> Any:
    def reduction(a: Any, axis: Any = None, ddof: int = 0, keepdims: Any = None) -> Any:
        return _reduced(reduce, as_array(a), axis, ddof, keepdims)

    return reduction


@ByType
def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    if a_min == types.none:
        return lambda a, a_min, a_max: np.minimum(a, a_max)
    if a_max == types.none:
        return lambda a, a_min, a_max: np.maximum(a, a_min)
    return lambda a, a_min, a_max: np.minimum(np.maximum(a, a_min), a_max)


def _median(a: Any) -> Any:
    """Numba's would pass over some NaNs."""
    values = as_array(a)
    return np.nan if np.isnan(values).any() else _middle(values)


def _matmul(a: Any, b: Any) -> Any:
    if a.shape[a.ndim - 1] != len(b):
        raise ValueError("the shapes of these matrices do not fit")
    return _product_of(a, b)


@ByType
def matmul(a: Any, b: Any) -> Any:
    if all(getattr(x, "dtype", None) == types.float64 for x in (a, b)):
        return lambda a, b: _matmul(as_array(a), as_array(b))
    if types.float64 in (getattr(x, "dtype", None) for x in (a, b)):
        return lambda a, b: _matmul(as_array(a).astype(np.float64), as_array(b).astype(np.float64))
    raise refusal("compiled code multiplies matrices only if one holds floats")


def _is_close(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    x, y = 1.0 * a, 1.0 * b
    return (np.abs(x - y) <= atol + rtol * np.abs(y)) & np.isfinite(y) | (x == y)


def _solve(a: Any, b: Any) -> Any:
    if not a.shape[0] == a.shape[1] == len(b):
        raise ValueError("solve takes a square matrix, and as many rows on the right")
    return _solution(a, b)


@overload(abs, strict=False)
def _absolute(x: Any) -> Any:
    return (lambda x: np.abs(x)) if isinstance(x, types.Array) else None


def _are_flags(index: Any) -> bool:
    return isinstance(index, types.List) and index.dtype == types.boolean


# `primitives.index_into` turns a mask with several axes, which Numba cannot use, into such a list.
@overload(operator.getitem, strict=False)
def _get_masked(values: Any, flags: Any) -> Any:
    if isinstance(values, types.Array) and _are_flags(flags):
        return lambda values, flags: values.ravel()[np.array(flags)]
    return None


@overload(operator.setitem, strict=False)
def _set_masked(values: Any, flags: Any, value: Any) -> Any:
    def assign(values: Any, flags: Any, value: Any) -> None:
        values.reshape(-1)[np.array(flags)] = value

    is_writable = isinstance(values, types.Array) and values.mutable
    return assign if is_writable and _are_flags(flags) else None


# Each stands for both the NumPy function and the array method of its name.
METHODS = {
    "sum": _reduction(_sum),
    "mean": _reduction(_mean),
    "var": _reduction(_variance),
    "std": _reduction(_deviation),
    "max": _reduction(_greatest),
    "min": _reduction(_least),
    "any": _reduction(_any),
    "all": _reduction(_all),
    "prod": _reduction(_product),
    "clip": _clip,
    "dot": matmul,
}

FUNCTIONS = {
    np.array: array,
    np.asarray: _asarray,
    np.linalg.solve: _solve,
    np.median: _median,
    np.isclose: _is_close,
    np.argsort: lambda a, kind: _stable_order(as_array(a)),
}
