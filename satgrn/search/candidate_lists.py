"""The candidate rules that the solvers get, widened only for the genes where the bound demands it."""

from collections.abc import Iterable
from typing import Protocol

from satgrn.candidates.costs import Candidate, CandidateList
from satgrn.candidates.tables import tabulable
from satgrn.constraints.system import Constraints
from satgrn.model import Network
from satgrn.runtime.run import Run
from satgrn.search.formulation import Formulation, Menu
from satgrn.search.objective import FEWEST, Objective

FIRST_LENGTH, GROWTH, LONGEST = 12, 4, 800
WIDEST_POOL_FOR_SLOTS = 40


class Offer(Protocol):
    """The rules that a solver may choose from. A gene's escape stands for all of its others."""

    def formulation(
        self, constraints: Constraints, run: Run, below: int | None, escapes: bool
    ) -> Formulation:
        """It may leave out the networks that cost `below` or more."""

    def widen(self, genes: Iterable[int]) -> bool:
        """False if none of these genes can be offered more."""


class CandidateLists:
    """A menu for each gene, until it grows so long that encoding all the gene's rules is smaller."""

    def __init__(
        self, constraints: Constraints, objective: Objective, run: Run, known: Network | None = None
    ) -> None:
        self._known = known
        self._constraints, self._objective, self._run = constraints, objective, run
        self._fit = FEWEST.row_costs(constraints, constraints.evidence)
        self._costs = objective.surrogate or objective.row_costs(constraints, constraints.evidence)
        self._lengths: dict[int, int] = {}
        self._menus: dict[int, Menu] = {}
        self.floors = [0] * len(constraints.spaces)
        """No rule of the gene costs less."""
        # Without transitions, the cheapest rules are no likelier to fit than any others.
        ranked = constraints.problem.steps == (1, 1) and len(constraints.counted)
        if objective.surrogate or (objective.rule_prior and ranked):
            self._fetch(
                [g for g, space in enumerate(constraints.spaces) if objective.surrogate or tabulable(space)],
                FIRST_LENGTH,
            )

    def formulation(
        self, constraints: Constraints, run: Run, below: int | None, escapes: bool
    ) -> Formulation:
        menus = self._within(None if below is None else below - 1 - sum(self.floors), escapes)
        return Formulation(constraints, constraints.genes, run, menus, self._known)

    def _within(self, spare: int | None, escapes: bool) -> dict[int, Menu]:
        """Leave out whatever lies more than `spare` above its gene's floor: the best so far dominates it."""
        menus = {}
        for gene, (candidates, floor, errors) in self._menus.items():
            top = float("inf") if spare is None else self.floors[gene] + spare
            kept = [candidate for candidate in candidates if candidate.cost <= top]
            escape = floor if escapes and floor is not None and floor <= top else None
            menus[gene] = Menu(kept, escape, [*errors[: len(kept)], errors[-1]])
        return menus

    def widen(self, genes: Iterable[int]) -> bool:
        genes, widened = list(genes), False
        for length, group in [
            (n, [g for g in genes if self._lengths[g] == n]) for n in sorted(set(self._lengths.values()))
        ]:
            if group and length * GROWTH <= LONGEST:
                self._fetch(group, length * GROWTH)
                widened = True
            elif not self._objective.surrogate:
                for gene in group:
                    if len(self._constraints.spaces[gene].pool) <= WIDEST_POOL_FOR_SLOTS:
                        del self._menus[gene]
                        widened = True
        return widened

    def _fetch(self, genes: list[int], length: int) -> None:
        lists = self._costs.cheapest(genes, length, self._run)
        budget = self._constraints.problem.max_mismatches is not None and not self._objective.mismatches_first
        # A limit on mismatches may call for rules that fit better than any cheap one.
        fitting = (
            self._fit.cheapest(genes, length, self._run) if budget else [CandidateList([], 0)] * len(genes)
        )
        for gene, menu, fit in zip(genes, lists, fitting, strict=True):
            more = (Candidate(self._costs.cost(gene, rule), rule) for _, rule in fit.candidates)
            candidates = sorted({*menu.candidates, *more})
            errors = [self._fit.targets[gene].error(rule) for _, rule in candidates]
            floor = None if fit.floor is None else menu.floor
            self._menus[gene] = Menu(candidates, floor, [*errors, (fit.floor or 0) // self._fit.price])
            self._lengths[gene] = length
            self.floors[gene] = max(self.floors[gene], menu.bound)
