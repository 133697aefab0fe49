"""The generator that a traced game is given. Its methods are the closed list of draws."""

import math
import operator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..noise import Noise
from .faults import Refusal, Unknown, require
from .values import Value, array_of, is_traced

# Up to here, 53 random bits give each integer its chance to six digits.
_WIDEST = 2**32
_MOST_TRIALS = 1000
# NumPy allows the same.
_SLACK = math.sqrt(np.finfo(float).eps)


class Generator:
    """Hands out the `noise` in turn. Without any, it only counts what it is asked for."""

    def __init__(self, noise: Noise | None) -> None:
        self._noise, self._used = noise, 0

    def __getattr__(self, name: str) -> Any:
        return getattr(Unknown("rng"), name)

    def random(self, size: Any = None) -> Value:
        return Value(self._uniform(_shape(size)))

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Value:
        low, high = _floats(low), _floats(high)
        require(low <= high, "low is above high")
        return Value(low + (high - low) * self._uniform(_shape(size, low, high)))

    def standard_normal(self, size: Any = None) -> Value:
        return self.normal(size=size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Value:
        loc, scale = _floats(loc), _floats(scale)
        require(scale >= 0, "the scale is negative")
        uniform = jnp.maximum(self._uniform(_shape(size, loc, scale)), 2.0**-54)
        return Value(loc + scale * jax.scipy.special.ndtri(uniform))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Value:
        require((scale := _floats(scale)) >= 0, "the scale is negative")
        return Value(-jnp.log1p(-self._uniform(_shape(size, scale))) * scale)

    def integers(self, low: Any, high: Any = None, size: Any = None) -> Value:
        low, high = map(array_of, (0, low) if high is None else (low, high))
        if "f" in (low.dtype.kind, high.dtype.kind):
            raise Refusal("it draws an integer between floats")
        span = high.astype(int) - low
        require((low < high) & (span > 0) & (span <= _WIDEST), "it needs 1 to 2**32 integers")
        return Value(low + (self._uniform(_shape(size, span)) * span).astype(int))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Value:
        if not (isinstance(n, int | np.integer) and 0 <= n <= _MOST_TRIALS):
            raise Refusal(f"rng.binomial needs one fixed n, of at most {_MOST_TRIALS}")
        p = _floats(p)
        require((p >= 0) & (p <= 1), "the chance is not in [0, 1]")
        return Value((self._uniform((int(n), *_shape(size, p))) < p).sum(0, int))

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        if not replace:
            raise Refusal("rng.choice is traced with replacement only")
        items = array_of(a)
        count = len(items) if items.ndim else a
        if p is None:
            places = self.integers(count, size=size)
        else:
            if is_traced(count) or (p := _floats(p)).shape != (count,):
                raise Refusal("rng.choice needs a fixed number of items, and a chance for each")
            require((p >= 0) & (abs(p.sum() - 1) <= _SLACK), "the chances do not sum to 1")
            # The last sum is left out, so that rounding cannot lead past the end.
            sums = p.cumsum()
            uniform = self._uniform(_shape(size))[..., None]
            places = Value((sums[:-1] <= uniform * sums[-1]).sum(-1, int))
        return Value(items)[places] if items.ndim else places

    def _uniform(self, shape: tuple[int, ...]) -> Any:
        first, self._used = self._used, self._used + math.prod(shape)
        if self._noise is None:
            return jnp.zeros(shape)
        high, low = (x[first : self._used].astype(np.uint64) for x in self._noise)
        return ((high << 21 | low >> 11).astype(float) * 2.0**-53).reshape(shape)


def used(rng: Generator) -> int:
    """Return how many numbers of noise a generator has handed out."""
    return rng._used


def _floats(given: Any) -> Any:
    return array_of(given).astype(float)


def _shape(size: Any, *parameters: Any) -> tuple[int, ...]:
    shapes = [parameter.shape for parameter in parameters]
    if size is None:
        return np.broadcast_shapes(*shapes)
    shape = tuple(map(operator.index, size if isinstance(size, tuple | list) else [size]))
    if np.broadcast_shapes(shape, *shapes) != shape:
        raise Refusal("the size of a draw does not fit its parameters")
    return shape
