"""Random numbers for compiled learners, from a stream: `me.shared` or `me.private`.

A stream is one SplitMix64 word inside the player's record. Unlike a NumPy generator it is copied
and pickled with the rest of the state, and a million runs are seeded in one array operation.
"""

import math
from typing import Any

import numpy as np

from ..core.seeding import STEP, mix

Stream = Any


def _ziggurat_edges(layers: int, tail_start: float, area: float) -> Any:
    """Return the widths of equal-area layers that cover exp(-x²/2), from the base up."""
    edges = [area / math.exp(-0.5 * tail_start**2), tail_start]
    while len(edges) < layers:
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + math.exp(-0.5 * edges[-1] ** 2))))
    return np.array([*edges, 0.0])


# The constants for 256 layers, from Marsaglia and Tsang (2000), "The ziggurat method".
_TAIL_START = 3.6541528853610088
_EDGES = _ziggurat_edges(256, _TAIL_START, 0.00492867323399)


def _word(stream: Stream) -> Any:
    stream[0] += STEP
    return mix(stream[0])


def uniform(stream: Stream) -> float:
    """Return a number in [0, 1)."""
    return float(np.int64(_word(stream) >> np.uint64(11))) * 2.0**-53


def below(stream: Stream, count: int) -> int:
    """Return one of 0, ..., count - 1."""
    return int(uniform(stream) * count)


def normal(stream: Stream) -> float:
    """Return a standard normal number, by the ziggurat method."""
    while True:
        word = _word(stream)
        layer = np.int64(word & np.uint64(255))
        x: float = (np.int64(word) >> 11) * 2.0**-52 * _EDGES[layer]
        if abs(x) < _EDGES[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_normal_tail(stream), x)
        bottom = math.exp(-0.5 * _EDGES[layer] ** 2)
        top = math.exp(-0.5 * _EDGES[layer + 1] ** 2)
        if bottom + uniform(stream) * (top - bottom) < math.exp(-0.5 * x * x):
            return x


def _normal_tail(stream: Stream) -> float:
    while True:
        excess = -math.log(1 - uniform(stream)) / _TAIL_START
        if -2 * math.log(1 - uniform(stream)) > excess * excess:
            return _TAIL_START + excess


def gamma(stream: Stream, shape: float) -> float:
    """Return a Gamma(shape, 1) number for shape >= 1, by Marsaglia and Tsang's (2000) method."""
    centre = shape - 1 / 3
    spread = 1 / math.sqrt(9 * centre)
    while True:
        x = normal(stream)
        root = 1 + spread * x
        cube = root * root * root
        u = uniform(stream)
        if root > 0 and (
            u < 1 - 0.0331 * (x * x) * (x * x)
            or math.log(1e-300 + u) < 0.5 * x * x + centre * (1 - cube + math.log(cube))
        ):
            return centre * cube


def beta(stream: Stream, a: float, b: float) -> float:
    """Return a Beta(a, b) number for a, b >= 1."""
    x = gamma(stream, a)
    return x / (x + gamma(stream, b))
