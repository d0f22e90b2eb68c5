"""The valid network that is nearest to the model, and those that change other genes at little more cost."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.target import Target
from satgrn.constraints.base import Case, Constraint
from satgrn.errors import StoppedError
from satgrn.io.models.rules import WIDEST_TABLE
from satgrn.model import AnyRule, Network
from satgrn.revision.distance import Distance
from satgrn.revision.nearest import Nearest
from satgrn.revision.offer import Neighbourhoods
from satgrn.revision.proposals import Proposer
from satgrn.revision.revising import Revising
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.candidate_lists import Offer
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import Outcome
from satgrn.search.statements import PATIENCE, StatementSearch

MOST_EDITS, MOST_GUESSES, REFITS, MOST_DEPTHS = 1 << 10, 60, 3, 3
LARGEST_WEIGHT = 1 << 45
"""CP-SAT's sums must fit in 64 bits."""


class GeneByGene:
    """Each gene's best rule under some evidence. `floors` are proved for its cost, mismatches included."""

    def __init__(
        self, constraints: Revising, distance: Distance, evidence: Evidence, run: Run, edits: int
    ) -> None:
        prior, spaces = constraints.rule_prior, constraints.spaces
        targets = {gene: Target.of(evidence, gene, spaces[gene], 1, prior) for gene in constraints.genes}
        self.nearest = {gene: Nearest(targets[gene], old) for gene, old in distance.origin.items()}
        others = [gene for gene in constraints.genes if gene not in self.nearest]
        sparing = replace(prior, shapes=prior.shapes + prior.ceiling * np.arange(len(prior.shapes))[:, None])
        lists = RowCosts(evidence, spaces, sparing.ceiling, sparing).cheapest(
            others, 1, run.share(Revise.NEW_GENES)
        )
        for each in self.nearest.values():
            each.deepen(min(edits, 1), run)
        unfinished = [each for each in self.nearest.values() if not each.finished]
        for done, each in enumerate(unfinished * 2):
            run.report("Finding the nearest rules", done, 2 * len(unfinished))
            each.deepen(edits, run.share(1 / (len(unfinished) - done % len(unfinished))))
        self.rules: dict[int, AnyRule] = {}
        self.floors, self.errors, self.infeasible = dict[int, int](), dict[int, int](), False
        for gene, each in self.nearest.items():
            self._enter(distance, targets[gene], each.best, each.proved, each.floor)
        for gene, listed in zip(others, lists, strict=True):
            best = next((rule for _, rule in listed.candidates), None)
            proved = listed.floor is None or (bool(best) and listed.bound == listed.candidates[0].cost)
            self._enter(distance, targets[gene], best, proved, 0)

    def _enter(
        self, distance: Distance, target: Target, rule: AnyRule | None, proved: bool, floor: int
    ) -> None:
        gene = target.gene
        self.infeasible |= proved and rule is None
        self.rules |= {gene: rule} if rule else {}
        self.errors[gene] = target.error(rule) if rule and proved else floor
        departure = distance.departure(gene, rule) if rule and proved and distance.strict else 0
        self.floors[gene] = distance.price * self.errors[gene] + departure


class RevisionSearch(StatementSearch):
    def __init__(self, constraints: Revising, distance: Distance, run: Run) -> None:
        solver = "sat" if run.solver == "cp-sat" and distance.price > LARGEST_WEIGHT else run.solver
        super().__init__(constraints, distance, replace(run, solver=solver))
        self._revising, self._distance = constraints, distance
        self._near = Neighbourhoods(constraints, distance)
        self.alone: GeneByGene | None = None

    def nearest(self, start: Network | None = None) -> Outcome:
        """Gene by gene if that is valid, and else by the solver."""
        with suppress(StoppedError):
            if start:
                self._consider(start)
            self._guess_rules()
        with suppress(StoppedError):
            self._solve()
        return self.outcome

    def rivals(self, below: int, run: Run) -> Iterator[Outcome]:
        """After `nearest`: for other sets of genes, the best networks that cost less than `below`.

        Raises StoppedError unless those were all.
        """
        found, self._run = self.outcome, replace(run, solver=self._run.solver)
        while found.network:
            self._near.blocked.append(self._distance.changed(found.network))
            self.best, self._refuted = replace(found, cost=below, bound=0), False
            self._solve()
            if self.best.cost == below and self.outcome.proved:
                return
            if self.best.cost == below:
                raise StoppedError
            yield (found := self.outcome)

    def _keep(self, case: Case, proved: Collection[Constraint] = ()) -> None:
        changed = self._distance.changed(case.network)
        if not any(genes <= changed if genes else not changed for genes in self._near.blocked):
            super()._keep(case, proved)

    def _offer(self, run: Run) -> Offer:
        return self._near

    def _guess_rules(self) -> None:
        constraints, distance = self._revising, self._distance
        sure = distance.strict and constraints.independent and self._run.solver == "auto"
        run, edits = self._run.share(1 if sure else Revise.GENE_BY_GENE), MOST_EDITS if distance.strict else 1
        alone = self.alone = GeneByGene(constraints, distance, constraints.evidence, run, edits)
        self._near.floors, self._near.errors, self._refuted = alone.floors, alone.errors, alone.infeasible
        self._raise_bound(sum(alone.floors.values()))
        if sure:
            self.best = replace(self.best, solver="kernel")
        self._try_rules(alone)
        if self._open and constraints.observations:
            trusted = GeneByGene(
                constraints, distance, constraints.trusting(apart=False).evidence, run, edits
            )
            self._try_rules(trusted)
            overruling = distance.price * (1 + sum(alone.errors.values())) + distance.overruling
            self._raise_bound(
                min(overruling, sum(trusted.floors.values())) if not trusted.infeasible else overruling
            )
        for _ in range(REFITS if constraints.problem.data.empty_cells and distance.strict else 0):
            if self._open and (network := self.best.network):
                self._try_rules(
                    GeneByGene(constraints, distance, completed(constraints, network).evidence, run, 1)
                )
        self._offer_edits()

    def _try_rules(self, found: GeneByGene) -> None:
        for gene, rule in found.rules.items():
            self._near.guesses[gene] = [*dict.fromkeys([*self._near.guesses.get(gene, ()), rule])]
        if len(found.rules) == len(self._constraints.spaces):
            self._consider(self._revising.revised(found.rules))

    def _offer_edits(self) -> None:
        """A rule too wide for a table gets the edits that bring in no gene."""
        none = np.zeros((0, len(self._constraints.spaces)))
        proposer = Proposer(self._revising, none.astype(np.int8), none)
        for gene, old in self._distance.origin.items():
            if self._open and len(old.regulators) >= WIDEST_TABLE:
                edits = proposer.editor(gene, old).in_place(self._revising.formula(gene, old))[:MOST_GUESSES]
                self._near.guesses[gene] = [
                    *self._near.guesses.get(gene, ()),
                    *proposer.priced(gene, old, edits),
                ]

    def _consider(self, network: Network, proved: Collection[Constraint] = ()) -> None:
        """A network is checked however little time is left, unless that takes a search."""
        if self._constraints.statements:
            super()._consider(network)
        else:
            self._keep(Case(network, self._constraints.problem, self._run))

    def _solve(self) -> None:
        """Refinement alone settles most. Where it is slow, short paths supply a network first."""
        depths = sorted({depth for each in self._constraints.statements for depth in each.depths})
        if depths:
            self._try(0, 4 * PATIENCE)
            before = self.best.network
            for depth in depths[:MOST_DEPTHS]:
                if self.best.network is before:
                    self._try(depth)
        if self._open:
            self._prove()
