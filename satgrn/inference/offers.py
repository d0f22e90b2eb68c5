"""The candidate rules that the solvers get, widened only for the genes where the bound demands it."""

from collections.abc import Iterable

from satgrn.candidates.costs import Candidate, Menu
from satgrn.candidates.tables import tabulable
from satgrn.inference.constraints import Constraints
from satgrn.inference.formulation import Offer
from satgrn.inference.goal import FEWEST, Goal
from satgrn.inference.independent import floor_of
from satgrn.runtime.run import Run

FIRST_LENGTH, GROWTH, LONGEST = 12, 4, 800
WIDEST_POOL_FOR_SLOTS = 40


class Offers:
    """A menu for each gene, until it grows so long that encoding all the gene's rules is smaller."""

    def __init__(self, constraints: Constraints, goal: Goal, run: Run) -> None:
        self._constraints, self._goal, self._run = constraints, goal, run
        self._fit = FEWEST.row_costs(constraints, constraints.evidence)
        self._costs = goal.frozen or goal.row_costs(constraints, constraints.evidence)
        self._lengths: dict[int, int] = {}
        self._offers: dict[int, Offer] = {}
        self.floors = [0] * len(constraints.spaces)
        """No rule of the gene costs less."""
        if goal.frozen or (goal.plausibility and constraints.problem.steps == (1, 1)):
            self._fetch(
                [g for g, space in enumerate(constraints.spaces) if goal.frozen or tabulable(space)],
                FIRST_LENGTH,
            )

    def within(self, spare: int | None, escapes: bool = True) -> dict[int, Offer]:
        """Leave out whatever lies more than `spare` above its gene's floor: the best so far dominates it."""
        offers = {}
        for gene, ((candidates, floor), errors) in self._offers.items():
            top = float("inf") if spare is None else self.floors[gene] + spare
            kept = [candidate for candidate in candidates if candidate.cost <= top]
            escape = floor if escapes and floor is not None and floor <= top else None
            offers[gene] = Offer(Menu(kept, escape), [*errors[: len(kept)], errors[-1]])
        return offers

    def widen(self, genes: Iterable[int]) -> bool:
        """False if none of these genes can be offered more."""
        genes, widened = list(genes), False
        for length, group in [
            (n, [g for g in genes if self._lengths[g] == n]) for n in sorted(set(self._lengths.values()))
        ]:
            if group and length * GROWTH <= LONGEST:
                self._fetch(group, length * GROWTH)
                widened = True
            elif not self._goal.frozen:
                for gene in group:
                    if len(self._constraints.spaces[gene].pool) <= WIDEST_POOL_FOR_SLOTS:
                        del self._offers[gene]
                        widened = True
        return widened

    def _fetch(self, genes: list[int], length: int) -> None:
        menus = self._costs.menus(genes, length, self._run)
        budget = self._constraints.problem.max_mismatches is not None and not self._goal.mismatches_first
        # A limit on mismatches may call for rules that fit better than any cheap one.
        fitting = self._fit.menus(genes, length, self._run) if budget else [Menu([], 0)] * len(genes)
        for gene, menu, fit in zip(genes, menus, fitting, strict=True):
            more = (Candidate(self._costs.cost(gene, rule), rule) for _, rule in fit.candidates)
            candidates = sorted({*menu.candidates, *more})
            errors = [self._fit.targets[gene].error(rule) for _, rule in candidates]
            floor = None if fit.floor is None else menu.floor
            self._offers[gene] = Offer(
                Menu(candidates, floor), [*errors, (fit.floor or 0) // self._fit.price]
            )
            self._lengths[gene] = length
            self.floors[gene] = max(self.floors[gene], floor_of(menu))
