"""The valid networks as one decision diagram, for small networks whose series, if any, are complete."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.dynamics.subcubes import implicants
from satgrn.model import MISSING, AnyRule, Dynamics, States
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST
from satgrn_encodings.backend import UndecidedError
from satgrn_encodings.diagrams import Diagram, Space
from satgrn_encodings.network_sets import MOST_NODES, TRANSITIONS, NetworkSets, Transitions, Values

MOST_RULES = 3000
"""For one gene."""


class SymbolicSet:
    """The networks with at most `most` mismatches. Making it raises UndecidedError if it is too large.

    That is also raised once it and the questions to it have made so many `nodes`.
    """

    def __init__(self, constraints: Constraints, most: int, run: Run, nodes: float = math.inf) -> None:
        self._constraints, self._run, genes = constraints, run, constraints.genes
        self.rules, errors = _candidates(constraints, most, run)
        rows = constraints.observations.items()
        cells = [[n for n, row in rows if row[g] == MISSING or n in constraints.doubted] for g in genes]
        terms = [[implicants(rule, True) for rule in own] for own in self.rules]
        self.sets = NetworkSets(terms, cells, list(genes), lambda: self._run.check())
        self.sets.space.allowance = nodes
        self._budgets = self._within(errors, most)
        self.valid = self._budgets[-1]
        for each in (*constraints.eager, *constraints.lazy):
            if (own := each.among(self)) is not None:
                self.valid &= own
            elif np.any(each.coupling(constraints.problem, np.ones(len(genes), dtype=bool)).genes):
                raise UndecidedError

    def networks(self, most: int, also: Diagram | None = None) -> Diagram:
        """Those with at most so many mismatches, over the rules' numbers alone."""
        found = self.valid & self._budgets[min(most, len(self._budgets) - 1)]
        found = found if also is None else found & also
        return self.numbers.taken(found.for_some(name for own in self.sets.cells for name in own.values()))

    def within(self, run: Run) -> "SymbolicSet":
        """The same set, whose further work goes by this run's clock."""
        self._run = run
        return self

    def settled(self, held: Mapping[int, int], start: States | str) -> States:
        """The values in which every network ends, as far as propagating them from the start shows that."""
        moves = self.moving("permissive", held)
        cube = moves.around({**self._start(start), **moves.held})
        off, on = np.array(
            [[bool(may & self.valid) for may in cube[gene]] for gene in range(len(self.rules))]
        ).T
        return np.where(off == on, MISSING, on).astype(np.int8)

    def ends_in(self, dynamics: Dynamics, held: Mapping[int, int], start: States | str, end: States) -> bool:
        """Whether in every network, all attractors that the start can reach lie inside the pattern."""
        moves = self.moving(dynamics, held)
        straying = moves.straying(moves.kept_in(self.row(end)))
        return not self.sets.holds_at(straying, {**self._start(start), **moves.held})

    def can_end_in(
        self, dynamics: Dynamics, held: Mapping[int, int], start: States | str, end: str
    ) -> bool | None:
        """Whether the start can reach an attractor inside the named state. None if the networks differ."""
        moves = self.moving(dynamics, held)
        origin = {**self._start(start), **moves.held}
        pattern = {**self.pattern(end), **moves.held}
        moving = set(self._constraints.problem.moving(end)) - set(held)
        if len(pattern) == len(self.rules):
            # A single state needs no set of all states, and is far quicker.
            able = self.moving(dynamics, held, moves.steady(pattern)).reaches(origin, pattern)
        else:
            able = self.sets.holds_at(moves.basin(moves.kept_in(pattern, moving)), origin)
        return False if not able else None if self.valid - able else True

    def _start(self, start: States | str) -> Values:
        """A named state has its known values, and its full state's elsewhere."""
        if not isinstance(start, str):
            return self.row(start)
        return {**self.full_state(start), **self.row(self._constraints.problem.observed[start])}

    @cached_property
    def numbers(self) -> Space:
        return Space([bit for gene in self.sets.order for bit in self.sets.bits[gene]], MOST_NODES, bool)

    def decoded(self, values: Sequence[bool]) -> tuple[AnyRule, ...]:
        """From an assignment of the `numbers`."""
        bits: Iterator[bool] = iter(values)
        chosen = {}
        for gene in self.sets.order:
            chosen[gene] = sum(next(bits) << at for at in reversed(range(len(self.sets.bits[gene]))))
        return tuple(own[chosen[gene]] for gene, own in enumerate(self.rules))

    def full_state(self, name: str) -> Values:
        space = self.sets.space
        own = {
            gene: space.variable(cells[name]) for gene, cells in enumerate(self.sets.cells) if name in cells
        }
        return {**self.row(self._constraints.problem.observed[name]), **own}

    def pattern(self, name: str) -> Values:
        known, full = self.row(self._constraints.problem.observed[name]), self.full_state(name)
        return {gene: full[gene] for gene in known}

    def row(self, partial: States) -> Values:
        return {g: self.sets.space.constant(v) for g, v in enumerate(partial.tolist()) if v != MISSING}

    def moving(
        self, dynamics: Dynamics, held: Mapping[int, int] | None = None, among: Diagram | None = None
    ) -> Transitions:
        return TRANSITIONS[dynamics](self.sets, self.valid if among is None else among, held or {})

    def _within(self, errors: list[list[int]], most: int) -> list[Diagram]:
        """Entry i holds the choices of rules and full states with at most i mismatches."""
        sets, space = self.sets, self.sets.space
        budgets = [space.constant(True)] * (min(most, int(self._constraints.most_mismatches.sum())) + 1)

        def spend(costs: dict[int, Diagram]) -> list[Diagram]:
            return [
                space.any_of(case & budgets[left - cost] for cost, case in costs.items() if cost <= left)
                for left in range(len(budgets))
            ]

        for gene in reversed(sets.order):
            own = errors[gene]
            cases = {
                e: space.chosen(sets.bits[gene], [space.constant(e == x) for x in own]) for e in set(own)
            }
            budgets = spend(cases)
            for name, cell in sets.cells[gene].items():
                if (value := self._constraints.observations[name][gene]) != MISSING:
                    right = space.variable(cell).iff(space.constant(value))
                    budgets = spend({0: right, 1: ~right})
        return budgets


def _candidates(constraints: Constraints, most: int, run: Run) -> tuple[list[list[AnyRule]], list[list[int]]]:
    """Each gene's rules that leave the others their fewest mismatches, and the mismatches of each."""
    costs = FEWEST.row_costs(constraints, constraints.evidence)
    lists = costs.cheapest(constraints.genes, MOST_RULES, run)
    spare = most - sum(listed.bound // costs.price for listed in lists)
    rules, errors = [], []
    for listed in lists:
        allowance = listed.bound // costs.price + spare
        if listed.floor is not None and listed.floor // costs.price <= allowance:
            raise UndecidedError
        own = sorted((rule, cost // costs.price) for cost, rule in listed.candidates)
        rules.append([rule for rule, error in own if error <= allowance])
        errors.append([error for _, error in own if error <= allowance])
    return rules, errors
