"""Random numbers for compiled code, by SplitMix64. Numba's own generator took most of a move's time."""

import math
from typing import Any

import numpy as np

from satgrn.runtime.bits import Words
from satgrn.runtime.jit import inlined


def stream_of(rng: np.random.Generator) -> Words:
    """Make the state of a stream, which each draw changes in place."""
    return rng.integers(1 << 63, size=1, dtype=np.uint64)


@inlined
def scrambled(word: Any) -> Any:
    """Spread each bit of an unsigned word over all the others."""
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)


@inlined
def uniform(stream: Words) -> float:
    """Draw a number strictly between 0 and 1."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    return float((np.int64(scrambled(stream[0]) >> np.uint64(12)) + 0.5) / 2.0**52)


@inlined
def below(stream: Words, count: int) -> int:
    """Draw a whole number from 0 up to, but without, `count`."""
    return int(uniform(stream) * count)


@inlined
def gumbel(stream: Words) -> float:
    """Draw Gumbel noise. The largest of some log weights, each plus such noise, is a draw by weight."""
    return -math.log(-math.log(uniform(stream)))


@inlined
def gamma(stream: Words, shape: float) -> float:
    """Draw from the gamma distribution with a shape of 1 or more, by the method of Marsaglia and Tsang."""
    centre = shape - 1 / 3
    while True:
        normal = math.sqrt(-2 * math.log(uniform(stream))) * math.cos(2 * math.pi * uniform(stream))
        factor = (1 + normal / math.sqrt(9 * centre)) ** 3
        if factor > 0 and math.log(uniform(stream)) < normal**2 / 2 + centre * (
            1 - factor + math.log(factor)
        ):
            return float(centre * factor)
