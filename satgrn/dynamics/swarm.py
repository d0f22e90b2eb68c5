"""Simulates many one-rule variants of a network at once, and says how far each is from a demand."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from satgrn.dynamics.offenders import Demand
from satgrn.model import MISSING, Ints, Rule, States

Words = NDArray[np.uint64]
"""Gene x variant x word, with one bit for each start state."""

MOST_STEPS = 64
LONGEST_PERIOD = 12
EVERY_BIT = ~np.uint64(0)


def unrest(
    rules: Sequence[Rule], changes: Sequence[tuple[int, Rule]], starts: States, demand: Demand
) -> Ints:
    """For each change, the gene values that break the demand after a long run. It is 0 if none do.

    The number of `starts` is a multiple of 64. Under `single`, all must end where the first does.
    """
    genes, variants = np.array([gene for gene, _ in changes]), np.arange(len(changes))
    (sources, tables), (own_sources, own_tables) = _arrays(rules), _arrays([rule for _, rule in changes])

    def step(state: Words) -> Words:
        later = _outputs(tables[..., None, None], state[sources], state.shape)
        later[genes, variants] = _outputs(
            own_tables[..., None], state[own_sources, variants], state.shape[1:]
        )
        return later

    packed = np.ascontiguousarray(np.packbits(starts.T, axis=1, bitorder="little")).view(np.uint64)
    state = np.repeat(packed[:, None], len(changes), axis=1)
    for _ in range(min(MOST_STEPS, 4 * len(rules))):
        state = step(state)
    later = step(state)
    moving = state ^ later
    for _ in range(1, min(demand.longest or 1, LONGEST_PERIOD)):
        later = step(later)
        moving &= np.bitwise_or.reduce(state ^ later)
    score = _bits(moving)
    if demand.single:
        score += _bits(state ^ (state[..., :1] & np.uint64(1)) * EVERY_BIT)
    if demand.observed is not None and len(demand.observed):
        rows = demand.observed[..., None, None]
        differences = [(state ^ (row == 1) * EVERY_BIT) & (row != MISSING) * EVERY_BIT for row in rows]
        unmatched = np.bitwise_and.reduce([np.bitwise_or.reduce(each) for each in differences])
        score += np.min([_bits(each & unmatched) for each in differences], axis=0)
    return score


def _bits(words: Words) -> Ints:
    counts: Ints = np.bitwise_count(words).sum(axis=(0, 2), dtype=np.int64)
    return counts


def _arrays(rules: Sequence[Rule]) -> tuple[Ints, Words]:
    """Position x rule and row x rule, padded to the widest rule."""
    width = max(len(rule.regulators) for rule in rules)
    sources = np.array([(0,) * (width - len(r.regulators)) + r.regulators for r in rules], dtype=np.int64)
    text = "".join(rule.table * (1 << width - len(rule.regulators)) for rule in rules)
    outputs = np.frombuffer(text.encode(), dtype=np.uint8).reshape(len(rules), -1) == ord("1")
    return sources.T, outputs.T * EVERY_BIT


def _outputs(tables: Words, inputs: Words, shape: tuple[int, ...]) -> Words:
    for values in inputs:
        off, on = np.split(tables, 2)
        tables = off ^ (off ^ on) & values
    return np.broadcast_to(tables[0], shape).copy()
