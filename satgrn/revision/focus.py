"""The solver's search for a revision of one gene alone. Its formula is a small part of the whole one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from satgrn.constraints.base import Case, Constraint, Violation
from satgrn.constraints.nogoods import from_facts
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.errors import StoppedError
from satgrn.model import MISSING, Network
from satgrn.revision.distance import Distance
from satgrn.revision.offer import Neighbourhoods
from satgrn.revision.revising import Revising
from satgrn.runtime.run import Run
from satgrn.search.candidate_lists import Offer
from satgrn.search.coupled import CoupledSearch
from satgrn.search.statements import best_case

FIRST_TURN = 0.1
"""Seconds. Most genes are decided within that, and should not wait for one that is not."""
LONGER = 3
"""Each round's turns are so many times as long as the last's."""


class _SomeStates(Constraint):
    """The `whole` constraints hold with some full states, which the solver is spared from guessing."""

    name = "full states"

    def __init__(self, whole: Revising, statements: Sequence[StatementConstraint]) -> None:
        self._whole = whole
        self._statements = statements

    def violations(self, case: Case) -> list[Violation]:
        for each in self._statements:
            if (facts := each.failure(case)) is not None:
                return [Violation(partial(from_facts, facts))]
        return [] if best_case(self._whole, case.network, case.run) else [Violation()]


def _without_paths(constraints: Revising) -> Revising:
    """Only under `permissive` do the clauses of an arrow say which open states it can reach."""
    rows = constraints.observations
    open_ones = [
        each
        for each in constraints.statements
        if each in constraints.properties
        and any(MISSING in rows[name] for name in each.statement.full_states)
    ]
    if not any(each.statement.kind == "->" and each.dynamics != "permissive" for each in open_ones):
        return constraints
    others = (each for each in constraints.properties if each not in open_ones)
    return replace(constraints, properties=(*others, _SomeStates(constraints, open_ones)))


class Focus(CoupledSearch):
    """`found` is the cheapest valid network so far that changes just this gene."""

    def __init__(
        self, constraints: Revising, distance: Distance, model: Network, gene: int, run: Run
    ) -> None:
        super().__init__(_without_paths(constraints), distance, run)
        self._whole = constraints
        self.gene = gene
        self.found: Case | None = None
        self.exhausted = False
        """Whether its rule has grown too wide to search any further."""
        self._near = Neighbourhoods(constraints, distance, only=gene)
        self._first_will_do = False
        self.best = replace(self.best, network=model)

    def search(self, below: int, run: Run, first_will_do: bool) -> None:
        """Raise `best.bound` towards `below`, or find a network that costs less."""
        self._run = replace(run, solver=self._run.solver, progress=None)
        self._first_will_do = first_will_do
        self.best = replace(self.best, cost=below)
        with suppress(StoppedError):
            self._prove()
            self.exhausted = self.best.bound < self.best.cost and not self._run.expired()

    def _offer(self, run: Run) -> Offer:
        return self._near

    def _keep(self, case: Case, proved: Collection[Constraint] = ()) -> None:
        """The solver has had the case checked."""
        cost = self._objective.cost(case.network.rules, case.missed)
        if cost < self.best.cost:
            complete = case.states.keys() == self._whole.observations.keys()
            self.found = case if complete else best_case(self._whole, case.network, case.run)
            self.best = replace(self.best, network=case.network, cost=cost)
            if self._first_will_do:
                raise StoppedError


def in_turns(
    searches: Sequence[Focus], is_open: Callable[[Focus], bool], run: Run
) -> Iterator[tuple[Focus, Run]]:
    """Yield each search that is still open with a short run, again and again."""
    seconds = FIRST_TURN
    while waiting := [each for each in searches if is_open(each) and not each.exhausted]:
        for done, each in enumerate(waiting):
            if run.expired():
                return
            run.report("Searching gene by gene", done, len(waiting))
            turn = replace(run, time_limit=run.elapsed + min(seconds, run.remaining))
            if is_open(each):
                yield each, run if len(waiting) == 1 else turn
        seconds *= LONGER
