"""Splits a problem's consistent networks into components, each handled in the fastest exact way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import TYPE_CHECKING

from satgrn.candidates.scan.exhaustive import Scan, exhaustive_search
from satgrn.candidates.tables import tabulable
from satgrn.consistent.component import Component, Rules
from satgrn.consistent.filling_component import FillingComponent, TooTangledError
from satgrn.consistent.gene_component import GeneComponent
from satgrn.consistent.given_component import GivenComponent
from satgrn.consistent.listed_component import ListedComponent
from satgrn.consistent.product import Product
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.model import Network
from satgrn.result import Fit
from satgrn.runtime import budget
from satgrn.runtime.run import Run
from satgrn.search.independent import room_for_ties, series_floor
from satgrn.search.objective import FEWEST, Outcome
from satgrn.search.optimise import optimise
from satgrn.search.statements import fits_a_diagram
from satgrn_encodings.backend import UndecidedError

if TYPE_CHECKING:
    from satgrn.consistent.symbolic_component import SymbolicComponent


@dataclass(frozen=True, eq=False)
class ConsistentSet:
    """`best` is a network that is proved to have the fewest mismatches. `sampled` is as in GeneComponent.

    If only a `few` networks are wanted, none of the time goes to summing up all.
    """

    constraints: Constraints
    best: Outcome
    run: Run
    sampled: bool = False
    few: bool = False

    def __post_init__(self) -> None:
        own = self.constraints
        if own.statements and self.fewest + self.slack <= series_floor(own, self.run):
            # The transitions then use up all the mismatches that there may be.
            object.__setattr__(self, "constraints", own.trusting())

    @property
    def fewest(self) -> int:
        return len(self.best.missed)

    @cached_property
    def slack(self) -> int:
        most = self.constraints.problem.max_mismatches
        return 0 if most is None else min(most, int(self.constraints.most_mismatches.sum())) - self.fewest

    @cached_property
    def product(self) -> Product:
        whole = [self.symbolic] if self.symbolic else []
        return Product(
            whole or list(map(self._component, self.constraints.components())), self.slack, self.run
        )

    @cached_property
    def symbolic(self) -> "SymbolicComponent | None":
        if self.few or not self.constraints.network_wide or not fits_a_diagram(self.constraints, self.run):
            return None
        from satgrn.consistent.symbolic_component import SymbolicComponent

        with suppress(StoppedError, UndecidedError):
            making = self.run.share(budget.Counting.DIAGRAM)
            return SymbolicComponent(self.constraints, self.fewest, self.slack, making, self.run)
        return None

    @property
    def unfinished(self) -> list[ListedComponent]:
        return [
            component
            for component in self.product.components
            if isinstance(component, ListedComponent) and not component.complete
        ]

    def quick_count(self) -> int | None:
        """The count, if no listing is needed."""
        with suppress(StoppedError):
            return None if self.unfinished else self.product.count()
        return None

    def list_briefly(self, run: Run) -> bool:
        """Extend by about as much as a solver lists in a second."""
        return self.extend(1 + 24_000 // max(4, len(self.constraints.spaces)) ** 2, run)

    def extend(self, length: float, run: Run) -> bool:
        """List up to this many choices of each component, taking turns. Returns whether all are complete."""
        turn = 64
        while not run.expired() and (
            components := [p for p in self.unfinished if len(p.listed) < length and not p.stopped]
        ):
            for component in components:
                component.extend(min(turn, length), run)
            turn *= 2
        return not self.unfinished

    def relaxed(self) -> Product | None:
        """A product that holds every consistent network: unfinished components' genes go one by one."""
        loose, unfinished = self.constraints.relaxed(self.fewest + self.slack), self.unfinished
        if self.constraints.network_wide and not loose.independent:
            # A few empty cells can be handled exactly once the network-wide constraints are out of the way.
            best = optimise(
                loose, FEWEST, self.run.share(budget.Counting.RELAXATION), start=self.best.network
            )
            if best.proved:
                return ConsistentSet(loose, best, self.run).relaxed()
        genes = [gene for component in unfinished for gene in component.genes]
        if not all(tabulable(self.constraints.spaces[gene]) for gene in genes):
            return None
        slack = (
            self.slack
            + sum(component.fewest for component in unfinished)
            - sum(map(self._fewest_alone, genes))
        )
        kept = [
            component
            for component in self.product.components
            if not isinstance(component, ListedComponent) or component.complete
        ]
        return Product([*kept, *self._alone(genes, slack)], slack, self.run)

    def fit(self, excess: int, rules: Rules) -> Fit:
        return Fit(Network(self.constraints.problem.genes, rules), self.fewest + excess)

    def fits(self) -> Iterator[Fit]:
        return starmap(self.fit, self.product.stream())

    def _component(self, genes: tuple[int, ...]) -> Component:
        constraints, slack = self.constraints, self.slack
        if self.run.solver == "auto" and all(tabulable(constraints.spaces[gene]) for gene in genes):
            if len(genes) == 1 and not constraints.coupled_genes[genes[0]]:
                return self._alone(genes, slack)[0]
            if not constraints.network_wide and constraints.problem.steps == (1, 1):
                fewest = sum(each.gene in genes for each in self.best.missed)
                spare = fewest + slack - sum(map(self._fewest_alone, genes))
                with suppress(TooTangledError):
                    return FillingComponent(constraints, self._alone(genes, spare), fewest, slack, self.run)
        return ListedComponent(constraints, genes, self.best, slack, self.run)

    @cached_property
    def _scan(self) -> Scan:
        if self.best.scan:
            return self.best.scan
        targets = FEWEST.row_costs(self.constraints, self.constraints.evidence).targets
        found = exhaustive_search(targets, 1, self.run, room=room_for_ties(len(targets)))
        self.run.check()
        return found

    def _fewest_alone(self, gene: int) -> int:
        return self._scan.shortlists[gene].candidates[0].cost // self._scan.targets[gene].price

    def _alone(self, genes: Sequence[int], slack: int) -> list[Component]:
        given = self.constraints.given
        return [
            GivenComponent(gene, *given[gene])
            if gene in given
            else GeneComponent(self._scan, gene, slack, self.run, self.sampled)
            for gene in genes
        ]
