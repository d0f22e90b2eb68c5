"""The whole state space of a small network. A state's number has the first gene as its highest bit."""

import numpy as np
from numpy.typing import ArrayLike

from satgrn.errors import LimitError
from satgrn.model import Ints, Network, States

MAX_TABULATED = 22
CHUNK = 1 << 15


def states_of(numbers: ArrayLike, genes: int) -> States:
    """The states with these numbers."""
    given = np.asarray(numbers, dtype=np.int64)
    # Stored gene by gene, since a rule reads whole columns.
    columns = np.array([given >> genes - 1 - gene & 1 for gene in range(genes)], dtype=np.int8)
    return np.moveaxis(columns, 0, -1)


def successors(network: Network) -> Ints:
    """The number of each state's successor."""
    genes = len(network.genes)
    if genes > MAX_TABULATED:
        raise LimitError(f"A table of all states is limited to {MAX_TABULATED} genes, not {genes}.")
    table = np.zeros(1 << genes, dtype=np.int64)
    for first in range(0, len(table), CHUNK):
        part = table[first : first + CHUNK]
        states = states_of(np.arange(first, first + len(part)), genes)
        for rule in network.rules:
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
    return lowest[rank[far]]


def coherency(table: ArrayLike) -> float:
    """The share of one-gene flips, over all states, that leave the attractor reached the same.

    `table` holds the successors, or the basins, which give the same answer sooner.
    """
    labels = basins(table)
    genes = len(labels).bit_length() - 1
    halves = (labels.reshape(1 << gene, 2, -1) for gene in range(genes))
    return 2 * sum(int(np.count_nonzero(half[:, 0] == half[:, 1])) for half in halves) / (genes * len(labels))
