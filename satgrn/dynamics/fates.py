"""Where random walks end, and a check of attractors by the plain simulator."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np

from satgrn.dynamics.semantics import Semantics, Trap
from satgrn.dynamics.subcubes import Subcube, members
from satgrn.dynamics.synchronous import Synchronous
from satgrn.runtime.run import Run

WALKS, FEWEST_WALKS = 2000, 20
STRETCHES = 50
"""A walk that has entered none of the attractors after so many looks is given up."""


def chances(moves: Semantics, start: int, traps: Sequence[Trap], run: Run) -> Sequence[float | None]:
    """The share of random walks that ends in each. There are fewer walks if time runs out."""
    if isinstance(moves, Synchronous) or not traps:
        return [1.0] * len(traps)
    points = {trap.cube.ones: at for at, trap in enumerate(traps) if trap.size == 1}
    larger = [(at, trap) for at, trap in enumerate(traps) if trap.size > 1]
    random, ends = Random(run.seed), list[int]()
    while len(ends) < WALKS and (len(ends) < FEWEST_WALKS or not run.expired()):
        walk, state, end = moves.walk(start, random), start, None
        for _ in range(STRETCHES):
            state = [state, *(stretch := list(islice(walk, 2 * moves.genes)))][-1]
            inside = (at for at, trap in larger if trap.cube.has(state) and trap.has(state))
            if (end := points.get(state, next(inside, None))) is not None or not stretch:
                break
        ends.append(len(traps) if end is None else end)
    shares: list[float] = (np.bincount(ends, minlength=len(traps) + 1) / len(ends)).round(4).tolist()
    return shares[:-1]


def checked(moves: Semantics, traps: Sequence[Trap]) -> Iterator[Trap]:
    """No update of a listed state may leave its attractor."""
    genes, network = moves.genes, moves.logic.network
    listed = [state for trap in traps for state in trap.states or ()]
    before = np.array([Subcube.at(state, genes).pattern(genes) for state in listed], np.int8).reshape(
        -1, genes
    )
    after = iter(network.step(before))
    for trap in traps:
        for state in trap.states or ():
            later = Subcube.of(next(after)).ones
            moved = (
                [later]
                if isinstance(moves, Synchronous)
                else [state ^ 1 << g for g in members(state ^ later)]
            )
            if not all(map(trap.has, moved)):
                raise AssertionError("A search returned an attractor that an update leaves.")
        yield trap
