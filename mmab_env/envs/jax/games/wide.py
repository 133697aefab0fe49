"""Computes in 64 bits inside a program of 32, as Python and NumPy would.

JAX's flag for that holds only while a function is traced, but `vmap` and compiling come later and
trace parts of it again. So the function is a primitive, which sets the flag at each stage,
and numbers go in and out as 32-bit words.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

# The high and the low word of each number, or an array of bools alone.
Packed = tuple[Any, ...]


def packed(numbers: Any) -> Packed:
    if numbers.dtype == bool:
        return (numbers,)
    bits = numbers.view(np.uint64)
    return (bits >> np.uint64(32)).astype(np.uint32), bits.astype(np.uint32)


def unpacked(words: Packed, dtype: Any) -> Any:
    if dtype == np.bool_:
        return jnp.asarray(words[0])
    high, low = (jnp.asarray(word).astype(np.uint64) for word in words)
    return (high << 32 | low).view(dtype)


def in_64_bits(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function whose arguments and results are trees of arrays of at most 32 bits."""
    leaves, given = jax.tree.flatten(arguments)
    returned = []

    def flat(*leaves: Any) -> Any:
        results, structure = jax.tree.flatten(function(*given.unflatten(leaves)))
        returned.append(structure)
        return results

    results = _CALL.bind(*map(jnp.asarray, leaves), function=jax.jit(flat))
    return returned[0].unflatten(results)


def _run(*leaves: Any, function: Any) -> Any:
    with jax.enable_x64():
        return function(*leaves)


def _shapes(*leaves: Any, function: Any) -> Any:
    with jax.enable_x64():
        results = jax.eval_shape(function, *leaves)
    return [jax.core.ShapedArray(result.shape, result.dtype) for result in results]


def _mapped(leaves: Any, axes: Any, *, function: Any) -> Any:
    results = _CALL.bind(*leaves, function=jax.vmap(function, tuple(axes)))
    return results, [0] * len(results)


def _lowered(context: Any, *leaves: Any, function: Any) -> Any:
    with jax.enable_x64():
        return mlir.lower_fun(function)(context, *leaves)


_CALL = Primitive("in_64_bits")
_CALL.multiple_results = True
_CALL.def_impl(_run)
_CALL.def_abstract_eval(_shapes)
batching.primitive_batchers[_CALL] = _mapped
mlir.register_lowering(_CALL, _lowered)
