"""The whole state space of a small network. A state's number has the first gene as its highest bit."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from satgrn.errors import LimitError
from satgrn.model import Ints, Network, States

MAX_TABULATED = 22
CHUNK = 1 << 15


def states_of(numbers: ArrayLike, genes: int, held: Mapping[int, int] | None = None) -> States:
    """The states with these numbers. Genes that are `held` have their values, and no bit in a number."""
    given, held = np.asarray(numbers, dtype=np.int64), held or {}
    # Stored gene by gene, since a rule reads whole columns.
    columns = np.empty((genes, *given.shape), dtype=np.int8)
    bit = genes - len(held)
    for gene in range(genes):
        bit -= gene not in held
        columns[gene] = held[gene] if gene in held else given >> bit & 1
    return np.moveaxis(columns, 0, -1)


def successors(network: Network, held: Mapping[int, int] | None = None) -> Ints:
    """The number of each state's successor. `held` maps gene numbers to values."""
    rules = [rule for gene, rule in enumerate(network.rules) if gene not in (held or {})]
    if len(rules) > MAX_TABULATED:
        raise LimitError(f"A table of all states is limited to {MAX_TABULATED} genes, not {len(rules)}.")
    table = np.zeros(1 << len(rules), dtype=np.int64)
    for first in range(0, len(table), CHUNK):
        part = table[first : first + CHUNK]
        states = states_of(np.arange(first, first + len(part)), len(network.genes), held)
        for rule in rules:
            part <<= 1
            part |= rule.evaluate(states)
    return table


def basins(table: ArrayLike) -> Ints:
    """For each state of a table of successors, the lowest state of the attractor that it reaches."""
    step = far = np.asarray(table, dtype=np.int64)
    reached = np.ones(len(step), dtype=bool)
    while True:  # Double the stride until its image stops shrinking: only attractor states are left.
        image = np.zeros_like(reached)
        image[far] = True
        if np.array_equal(image, reached):
            break
        reached, far = image, far[far]
    rank = np.cumsum(reached) - 1
    lowest = np.flatnonzero(reached)
    ahead = rank[step[lowest]]
    while (lowest != (lower := np.minimum(lowest, lowest[ahead]))).any():
        lowest, ahead = lower, ahead[ahead]
    labels: Ints = lowest[rank[far]]
    return labels


def coherency(table: ArrayLike) -> float:
    """The share of one-gene flips, over all states, that leave the attractor reached the same.

    `table` holds the successors, or the basins, which give the same answer sooner.
    """
    labels = basins(table)
    genes = len(labels).bit_length() - 1
    halves = (labels.reshape(1 << gene, 2, -1) for gene in range(genes))
    kept = 2 * sum(int(np.count_nonzero(half[:, 0] == half[:, 1])) for half in halves)
    return kept / (genes * len(labels)) if genes else 1.0
