"""One network under 512 experiments at a time, for compiled code. A gene's block of words is one vector."""

from typing import Any

import numpy as np

from satgrn.runtime.jit import compiled, inlined
from satgrn.runtime.simd import WIDTH, load, store

BLOCK = WIDTH // 8
"""The words in a vector of bytes."""


@compiled
def new_blocks(count: int) -> Any:
    """Zeros that start on a cache line: a load across two lines takes twice as long."""
    spare = np.zeros((count + 1) * WIDTH, np.uint8)
    first = -np.int64(spare.ctypes.data) % WIDTH
    return spare[first : first + count * WIDTH]


@compiled
def room_for(forest: Any) -> Any:
    """Return a block for each node of the largest diagram, and for its two outputs."""
    return new_blocks((forest.roots - forest.lowest).max() + 4)


@compiled
def read_blocks(words: Any, first: int, network: int, blocks: Any) -> None:
    """Fill the blocks from word x network x gene. Past the last word they are empty."""
    own = blocks.view(np.uint64)
    if first + BLOCK > len(words):
        own[:] = 0
    for word in range(first, min(first + BLOCK, len(words))):
        for gene in range(words.shape[2]):
            own[gene * BLOCK + word - first] = words[word, network, gene]


@compiled
def write_blocks(blocks: Any, first: int, network: int, words: Any) -> None:
    own = blocks.view(np.uint64)
    for word in range(first, min(first + BLOCK, len(words))):
        for gene in range(words.shape[2]):
            words[word, network, gene] = own[gene * BLOCK + word - first]


@inlined
def can_turn(forest: Any, rule: int, gene: int, state: Any, moving: Any, room: Any) -> Any:
    """Return the lanes in which the rule can give the other value. A `moving` gene may be read either way."""
    lowest = forest.lowest[rule]
    store(room, 0, load(state, gene))
    store(room, 1, ~load(state, gene))
    for node in range(lowest, forest.roots[rule] + 1):
        source = forest.nodes[node, 0]
        low = load(room, _place(forest.nodes[node, 1], lowest))
        high = load(room, _place(forest.nodes[node, 2], lowest))
        value = load(state, source)
        either = load(moving, source)
        store(room, node - lowest + 2, low & (~value | either) | high & (value | either))
    return load(room, _place(forest.roots[rule], lowest))


@inlined
def _place(node: int, lowest: int) -> int:
    return node if node < 2 else node - lowest + 2
