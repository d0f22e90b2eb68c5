"""Where random walks end, and a check of attractors by the plain simulator."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np

from satgrn.dynamics.semantics import Semantics, Trap
from satgrn.dynamics.subcubes import Subcube, members
from satgrn.dynamics.synchronous import Synchronous
from satgrn.errors import StoppedError
from satgrn.runtime.run import Run

WALKS, STRETCHES = 2000, 200
"""A walk that has entered no attractor after so many stretches, each a step a gene, is given up."""


def chances(
    moves: Semantics, start: int, traps: Sequence[Trap], every: bool, run: Run
) -> Sequence[float | None]:
    """The share of random walks that ends in each, or None if no walk ended in time.

    If these are `every` attractor that can be reached, walks that are given up do not count.
    """
    if every and len(traps) < 2:
        return [1.0] * len(traps)
    points = {trap.cube.ones: at for at, trap in enumerate(traps) if trap.size == 1}
    larger = [(at, trap) for at, trap in enumerate(traps) if trap.size > 1]
    random, ends = Random(run.seed), list[int]()
    with suppress(StoppedError):
        for _ in range(WALKS):
            walk, state, end = moves.walk(start, random), start, None
            for _ in range(STRETCHES):
                run.check()
                state = [state, *(stretch := list(islice(walk, moves.genes)))][-1]
                inside = (at for at, trap in larger if trap.cube.has(state) and trap.has(state))
                if (end := points.get(state, next(inside, None))) is not None or not stretch:
                    break
            ends += [end] if end is not None else [len(traps)] * (not every)
    counts = np.bincount(np.array(ends, int), minlength=len(traps))[: len(traps)].tolist()
    return [round(count / len(ends), 4) if ends else None for count in counts]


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
