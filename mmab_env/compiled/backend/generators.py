"""The methods of a NumPy generator in compiled code. Each draws the numbers that NumPy does.

Numba's own versions take no arrays as parameters, check none, and include no `choice`.
"""

import math
from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic
from numba.np.random.random_methods import (
    bounded_lemire_uint64,
    buffered_bounded_lemire_uint32,
    random_interval,
)

from .arrays import as_array
from .primitives import ByType
from .slots import Place
from .types import Code, Rng

_NUMBAS_RNG = numba.typeof(np.random.default_rng(0))
_NUMBAS_BITS = numba.typeof(np.random.PCG64(0))


@intrinsic
def _numbas(typing_context: Any, rng: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        made, bits = (context.make_helper(builder, kind) for kind in (_NUMBAS_RNG, _NUMBAS_BITS))
        # NumPy's `bitgen_t` holds the state, and then a function for each type of draw.
        words = map(Place(context, builder, values[0], "generator", False).read, range(4))
        bits.state, bits.fnptr_next_uint64, bits.fnptr_next_uint32, bits.fnptr_next_double = words
        made.bit_generator = bits._getvalue()
        return made._getvalue()

    return _NUMBAS_RNG(rng), emit


@ByType
def _each(draw: Any, rng: Any, one: Any, other: Any, size: Any) -> Any:
    """Call `draw(rng, one, other)` once, or for each entry of the broadcast parameters."""
    if size != types.none:
        return _fill
    if all(isinstance(parameter, types.Number | types.Boolean) for parameter in (one, other)):
        return lambda draw, rng, one, other, size: draw(rng, one, other)
    return lambda draw, rng, one, other, size: _fill(
        draw, rng, one, other, (as_array(one) + as_array(other)).shape
    )


def _fill(draw: Any, rng: Any, one: Any, other: Any, size: Any) -> Any:
    ones, others, shape = as_array(one), as_array(other), np.empty(size).shape
    # This draw is never made. It gives the array its dtype.
    example = draw(rng, _entry(ones, shape, 0), _entry(others, shape, 0)) if shape[0] < 0 else 0
    drawn = np.full(shape, example)
    for place in range(drawn.size):
        drawn.flat[place] = draw(rng, _entry(ones, shape, place), _entry(others, shape, place))
    return drawn


@ByType
def _entry(values: Any, shape: Any, place: Any) -> Any:
    """Return an entry of `values` as broadcast to `shape`. NumPy's own way compiles slowly."""
    if isinstance(values, types.Array):
        return _broadcast_entry
    return lambda values, shape, place: values


def _broadcast_entry(values: Any, shape: Any, place: int) -> Any:
    offset, step = 0, 1
    for axis in range(1, values.ndim + 1):
        length = values.shape[-axis]
        _require(axis <= len(shape) and (length == 1 or length == shape[-axis]))
        place, digit = divmod(place, shape[-axis])
        offset, step = offset + step * digit * (length > 1), step * length
    return values.flat[offset]


def _require(holds: Any) -> None:
    if not holds:
        raise ValueError("a random draw was given parameters outside their range")


def _integer(rng: Any, low: int, high: int) -> Any:
    _require(low < high)
    bits, span = _numbas(rng).bit_generator, high - low - 1
    if span == 0:
        return low
    if span < 2**32 - 1:
        return low + np.int64(buffered_bounded_lemire_uint32(bits, span))
    if span == 2**32 - 1:
        return low + np.int64(_numbas(rng).integers(0, 2**32))
    return low + np.int64(bounded_lemire_uint64(bits, np.uint64(span)))


def _uniform(rng: Any, low: float, high: float) -> Any:
    _require(0 <= high - low < np.inf)
    return low + (high - low) * _numbas(rng).random()


def _normal(rng: Any, loc: float, scale: float) -> Any:
    _require(not scale < 0)
    return loc + scale * _numbas(rng).standard_normal()


def _gamma(rng: Any, shape: float, scale: float) -> Any:
    _require(shape >= 0 and scale >= 0)
    return scale * _numbas(rng).standard_gamma(1.0 * shape)


def _beta(rng: Any, a: float, b: float) -> Any:
    _require(a > 0 and b > 0)
    if a > 1 or b > 1:
        first = _gamma(rng, a, 1.0)
        return first / (first + _gamma(rng, b, 1.0))
    if max(a, b) < 3e-103:
        return 1.0 * ((a + b) * _numbas(rng).random() < a)
    # Jöhnk's method. Numba's leaves NumPy's stream once a power underflows.
    while True:
        u, v = _numbas(rng).random(), _numbas(rng).random()
        x, y = u ** (1 / a), v ** (1 / b)
        if x + y <= 1 and u + v > 0:
            if x > 0 and y > 0:
                return x / (x + y)
            log_odds = math.log(u) / a - math.log(v) / b
            return math.exp(min(log_odds, 0.0) - math.log1p(math.exp(-abs(log_odds))))


def _binomial(rng: Any, n: int, p: float) -> Any:
    _require(n >= 0 and n == int(n) and 0 <= p <= 1)
    return np.int64(_numbas(rng).binomial(n, 1.0 * p))


def _gumbel(rng: Any, loc: float, scale: float) -> Any:
    _require(not scale < 0)
    while True:
        complement = 1 - _numbas(rng).random()
        if complement < 1:
            return loc - scale * math.log(-math.log(complement))


@ByType
def _integers(rng: Any, low: Any, high: Any = None, size: Any = None, endpoint: Any = False) -> Any:
    if high == types.none:
        return lambda rng, low, high, size, endpoint: _each(_integer, rng, 0, low + endpoint, size)
    return lambda rng, low, high, size, endpoint: _each(_integer, rng, low, high + endpoint, size)


@ByType
def _choice(rng: Any, a: Any, size: Any = None, p: Any = None) -> Any:
    if isinstance(a, types.Integer):
        return lambda rng, a, size, p: _chosen_places(rng, a, size, p)
    return lambda rng, a, size, p: as_array(a)[_chosen_places(rng, len(a), size, p)]


@ByType
def _chosen_places(rng: Any, a: Any, size: Any, p: Any) -> Any:
    if p == types.none:
        return lambda rng, a, size, p: _each(_integer, rng, 0, a, size)
    return (lambda rng, a, size, p: _weighted(rng, p, a)) if size == types.none else _several


def _several(rng: Any, a: int, size: int, p: Any) -> Any:
    drawn = np.empty(size, np.int64)
    for place in range(size):
        drawn[place] = _weighted(rng, p, a)
    return drawn


def _weighted(rng: Any, chances: Any, count: int) -> int:
    total = 0.0
    for chance in chances:
        _require(chance >= 0)
        total += chance
    _require(len(chances) == count and abs(total - 1) <= 2**-26.0)
    drawn, place, so_far = _numbas(rng).random(), 0, 1.0 * chances[0]
    while so_far / total <= drawn:
        place += 1
        so_far += chances[place]
    return place


@ByType
def _permutation(rng: Any, x: Any) -> Any:
    if isinstance(x, types.Integer):
        return lambda rng, x: _shuffled(rng, np.arange(x))
    return lambda rng, x: as_array(x)[_shuffled(rng, np.arange(len(x)))]


def _shuffled(rng: Any, places: Any) -> Any:
    _shuffle(rng, places)
    return places


def _shuffle(rng: Any, x: Any) -> None:
    for last in range(len(x) - 1, 0, -1):
        other = np.int64(random_interval(_numbas(rng).bit_generator, last))
        x[last], x[other] = x[other], x[last]


_METHODS = {
    "random": lambda rng, size=None: _each(_uniform, rng, 0.0, 1.0, size),
    "standard_normal": lambda rng, size=None: _each(_normal, rng, 0.0, 1.0, size),
    "uniform": lambda rng, low=0.0, high=1.0, size=None: _each(_uniform, rng, low, high, size),
    "normal": lambda rng, loc=0.0, scale=1.0, size=None: _each(_normal, rng, loc, scale, size),
    "exponential": lambda rng, scale=1.0, size=None: _each(_gamma, rng, 1.0, scale, size),
    "gamma": lambda rng, shape, scale=1.0, size=None: _each(_gamma, rng, shape, scale, size),
    "beta": lambda rng, a, b, size=None: _each(_beta, rng, a, b, size),
    "gumbel": lambda rng, loc=0.0, scale=1.0, size=None: _each(_gumbel, rng, loc, scale, size),
    "binomial": lambda rng, n, p, size=None: _each(_binomial, rng, n, p, size),
    "permutation": _permutation,
    "shuffle": _shuffle,
    "integers": _integers,
    "choice": _choice,
}


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = Rng

    def generic_resolve(self, rng: Rng, name: str) -> Any:
        return Code(rng.program, _METHODS[name], False, rng) if name in _METHODS else None


@lower_getattr_generic(Rng)
def _bind(context: Any, builder: Any, rng: Rng, value: Any, name: str) -> Any:
    return Code(rng.program, _METHODS[name], False, rng).holding(context, builder, value)
