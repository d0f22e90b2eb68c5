"""only-observed, where statements ask for attractors that need not be fixed points."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, Constraint, SymbolicSet, Violation
from satgrn.constraints.nogoods import from_facts
from satgrn.dynamics.subcubes import Pattern, Subcube
from satgrn.model import Cell, Dynamics, States

if TYPE_CHECKING:
    from satgrn_encodings.diagrams import Diagram


class OnlyAsked(Constraint):
    """Each attractor is a fixed point in one of the `rows` or `named` patterns, or is one of those `asked`.

    An asked pattern comes with the genes that must take both values.
    """

    name = "only-observed"

    def __init__(
        self, rows: States, named: Sequence[str], asked: Mapping[str, Sequence[int]], dynamics: Dynamics
    ) -> None:
        self._rows = rows
        self._named = named
        self._asked = asked
        self._dynamics: Dynamics = dynamics

    def violations(self, case: Case) -> Iterator[Violation]:
        genes = range(len(case.network.genes))
        every = (1 << len(genes)) - 1
        allowed = [
            Pattern(Subcube.of(row), still=every) for row in (*self._rows, *map(case.pattern, self._named))
        ]
        for name, moving in self._asked.items():
            allowed.append(Pattern(Subcube.of(case.pattern(name)), sum(1 << gene for gene in moving)))
        moves = case.moving(self._dynamics)
        if stray := moves.stray(None, allowed):
            facts = moves.leading_to(None, stray, allowed)
            names = (name for name in (*self._named, *self._asked) if name in case.states)
            cells = [Cell(name, gene) for name in names for gene in genes]
            yield Violation(partial(from_facts, moves.whole_rules(every) if facts is None else facts), cells)

    def among(self, valid: SymbolicSet) -> "Diagram":
        sets = valid.sets
        moves = valid.moving(self._dynamics)
        patterns = (*map(valid.row, self._rows), *map(valid.pattern, self._named))
        resting = moves.cycling(1) & sets.space.any_of(map(sets.matching, patterns))
        asked = (moves.kept_in(valid.pattern(name), moving) for name, moving in self._asked.items())
        return ~sets.having(moves.straying(sets.space.any_of([resting, *asked])))
