"""Ternary simulation, gene by gene: the outputs that no rule within its allowance can give."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from satgrn.candidates.scan.bound import own_filter, within, worth_compiling
from satgrn.candidates.tables import class_errors, class_for, sets_per_call, tabulable
from satgrn.candidates.target import Target
from satgrn.constraints.system import Constraints
from satgrn.dynamics.basins import states_of
from satgrn.dynamics.diagrams import diagram_of
from satgrn.model import MISSING, Flags, Form, Ints, States
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST

MOST_ROWS = 200_000
"""Regulator sets x table rows that are kept for a gene. Past it, only observed states are judged."""


class Options(NamedTuple):
    """`outputs[value, set, row]`: whether some table on that regulator set may give the value there."""

    sets: Ints
    outputs: Flags


class TernarySimulation:
    """Covers every network with at most `most` mismatches, and perhaps more: so what it rules out is proved.

    A gene's allowance is what is left of `most` when every other gene makes its fewest.
    """

    def __init__(self, constraints: Constraints, most: int, run: Run) -> None:
        costs = FEWEST.row_costs(constraints, constraints.evidence)
        fewest = [listed.bound // costs.price for listed in costs.cheapest(constraints.genes, 1, run)]
        spare = most - sum(fewest)
        self.allowances = [least + spare for least in fewest]
        self._targets, self._compiled, self._run = costs.targets, worth_compiling(costs.targets), run
        self._kept: list[list[Options]] = [[] for _ in fewest]
        self._unread = [self._options(target) for target in self._targets]

    def after(self, state: States, held: Flags) -> States:
        """The values that follow every filling of this partial state. The others are MISSING."""
        each = self._run.map if self._compiled else map
        outputs = each(
            lambda gene: state[gene] if held[gene] else self._output(gene, state), range(len(state))
        )
        return np.array([*outputs], np.int8)

    def _output(self, gene: int, state: States) -> int:
        target, seen = self._targets[gene], np.zeros(2, dtype=bool)
        for rule in target.space.given or ():
            return diagram_of(rule).fold(0, 1, partial(_ternary, state))
        pool = target.space.pool
        if MISSING not in state[pool]:
            here = (target.inputs[:, pool] == state[pool]).all(axis=1)
            for value in (0, 1):
                showing = here & (target.weights == 2 * value - 1)
                if showing.sum() > self.allowances[gene] or target.fixed[showing].any():
                    return value
        rows = 0
        for sets, outputs in self._all_options(gene):
            values = state[sets][:, None]
            reached = (values == MISSING) | (values == states_of(np.arange(outputs.shape[2]), sets.shape[1]))
            seen |= (outputs & reached.all(axis=2)).any(axis=(1, 2))
            if seen.all() or (rows := rows + outputs[0].size) > MOST_ROWS:
                return MISSING
        return int(seen[1])

    def _all_options(self, gene: int) -> Iterator[Options]:
        """Read only as far as a question needs: most are answered by the first few sets."""
        yield from self._kept[gene]
        for options in self._unread[gene]:
            self._kept[gene].append(options)
            yield options

    def _options(self, target: Target) -> Iterator[Options]:
        space, allowance = target.space, self.allowances[target.gene]
        restricted = (space.form != Form.OTHER or space.signs) and tabulable(space)
        screen = own_filter(target, space.pool, self._compiled)
        for size in target.sizes:
            step = sets_per_call(size)
            for found in within(screen, size, allowance, self._run):
                for sets in np.split(found, range(step, len(found), step)):
                    cells = target.cells(sets)
                    if restricted:
                        tables = class_for(target, size)
                        fits = class_errors(target, sets, cells, tables) <= allowance
                        outputs = np.stack([fits @ (1 - tables.outputs), fits @ tables.outputs]) > 0
                    else:
                        others = cells.least[:, None] - np.minimum(cells.off, cells.on)
                        outputs = others + np.stack(cells) <= allowance
                    yield Options(sets, outputs)


def _ternary(state: States, gene: int, low: int, high: int) -> int:
    return (low, high)[state[gene]] if state[gene] != MISSING else low if low == high else MISSING
