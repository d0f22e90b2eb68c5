"""The valid network that is nearest to the model, and those that change other genes at little more cost."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.target import Target
from satgrn.constraints.base import Case, Constraint
from satgrn.errors import StoppedError
from satgrn.io.models.rules import WIDEST_TABLE
from satgrn.model import AnyRule, Cell, Network
from satgrn.revision.distance import Distance
from satgrn.revision.focus import Focus, in_turns
from satgrn.revision.nearest import Nearest
from satgrn.revision.offer import Neighbourhoods
from satgrn.revision.proposals import Proposer
from satgrn.revision.revising import Revising
from satgrn.revision.trials import Trials
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.candidate_lists import Offer
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import Outcome
from satgrn.search.statements import PATIENCE, StatementSearch, best_case

MOST_EDITS, MOST_GUESSES, REFITS, MOST_DEPTHS = 1 << 10, 60, 3, 3
MOST_RIVALS = 12
"""Other sets of genes that the whole search is asked for. Each takes a search of its own."""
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
        self.edits: dict[int, Case] = {}
        """For each gene that one edit is enough for, the model with the likeliest such edit."""
        self._mended: dict[frozenset[int], Outcome] = {}
        """The cheapest valid network so far for each set of changed genes."""
        self._suspects: list[Focus] | None = None
        """If they are known: the only genes whose change alone could leave no mismatch."""

    def nearest(self, start: Network | None = None) -> Outcome:
        """Gene by gene if that is valid. Otherwise small edits come first, and then the solver."""
        run = self._run
        waived = any(isinstance(each, Cell) for each in self._constraints.problem.waive)
        with suppress(StoppedError):
            if self._constraints.statements and not (self._distance.new or waived):
                self._try_edits()
        self._run = self._in_brief(run)
        with suppress(StoppedError):
            if start:
                self._consider(start)
            self._guess_rules()
        return self.resumed(run)

    def resumed(self, run: Run) -> Outcome:
        """Go on searching in this run."""
        self._run = self._in_brief(replace(run, solver=self._run.solver))
        with suppress(StoppedError):
            self._one_gene_at_a_time()
            self._solve()
        return self.outcome

    def rivals(self, below: int, run: Run) -> Iterator[Outcome]:
        """After `nearest`: for other sets of genes, networks that cost less than `below`.

        Raises StoppedError unless those were all.
        """
        best = self.outcome
        assert best.network
        self._run = self._in_brief(replace(run, solver=self._run.solver))
        self._near.blocked.append(self._distance.changed(best.network))
        yield from self._other_sets(below)
        yield from self._other_genes(below)
        for _ in range(MOST_RIVALS):
            self.best = replace(best, cost=below, bound=0)
            self._refuted = False
            self._settle(below)
            self._solve()
            if self.best.cost == below and self.outcome.proved:
                return
            if self.best.cost == below:
                break
            yield from self._other_sets(below)
        raise StoppedError

    def _other_sets(self, below: int) -> Iterator[Outcome]:
        """Yield the revisions found so far that have no smaller one within them."""
        for genes, outcome in sorted(self._mended.items(), key=lambda each: (len(each[0]), each[1].cost)):
            if outcome.cost < below and not self._is_blocked(genes):
                self._near.blocked.append(genes)
                yield outcome

    def _other_genes(self, below: int) -> Iterator[Outcome]:
        def is_open(each: Focus) -> bool:
            return each.best.bound < below and not self._is_blocked(frozenset([each.gene]))

        for focus, turn in in_turns(self._suspects or (), is_open, self._gene_by_gene(below)):
            focus.search(below, turn, first_will_do=True)
            if focus.found:
                self._keep(focus.found, self._constraints.lazy)
                yield from self._other_sets(below)

    def _is_blocked(self, changed: frozenset[int]) -> bool:
        return any(genes <= changed if genes else not changed for genes in self._near.blocked)

    def _in_brief(self, run: Run) -> Run:
        """Once one gene mends the model, little is left to gain. A limit that the user gave is used whole."""
        return run.share(Revise.ONCE_MENDED) if self.edits and not run.limit_given else run

    def _try_edits(self) -> None:
        trials = Trials(self._revising, self._distance.origin)
        run = self._run.share(Revise.SINGLE_EDITS)
        failures = list(trials.failures(trials.model, run))
        if not failures and (case := best_case(trials.trusted, trials.model, run)):
            self._keep(case, self._constraints.lazy)
            return
        if not (self._timed or self._distance.anchors):
            self._raise_bound(min(self._distance.change, self._beyond_one_gene))
            self._suspects = [
                Focus(trials.trusted, self._distance, trials.model, gene, self._run)
                for gene in trials.suspects(failures)
            ]
        with suppress(StoppedError):
            for case in trials.singles(trials.model, failures, run):
                (gene,) = self._distance.changed(case.network)
                self.edits[gene] = case
                self._keep(case, self._constraints.lazy)
        for case in () if self.edits else trials.several(failures, self._run.share(Revise.SEVERAL_EDITS)):
            self._keep(case, self._constraints.lazy)

    @property
    def _beyond_one_gene(self) -> int:
        """The least cost of two changes, or of a cell that is overruled."""
        distance = self._distance
        if not self._constraints.doubted or self._constraints.problem.max_mismatches == 0:
            return 2 * distance.change
        return min(2 * distance.change, distance.price + distance.overruling)

    def _one_gene_at_a_time(self) -> None:
        def below() -> int:
            two = 2 * self._distance.change
            return min(self.best.cost, two) if self.best.network else two

        suspects = sorted(self._suspects or (), key=lambda each: each.gene not in self.edits)
        run = self._gene_by_gene(self._ceiling)
        for focus, turn in in_turns(suspects, lambda each: each.best.bound < below(), run):
            focus.search(below(), turn, first_will_do=False)
            if focus.found:
                self._keep(focus.found, self._constraints.lazy)
        self._settle(self._ceiling)

    @property
    def _ceiling(self) -> float:
        return self.best.cost if self.best.network else math.inf

    def _gene_by_gene(self, below: float) -> Run:
        """All the time goes to single genes, if nothing else could cost less than this."""
        return self._run.share(1 if below <= self._beyond_one_gene else Revise.ONE_GENE)

    def _settle(self, below: float) -> None:
        """Spare the whole search those genes that have no other revision below this cost on their own."""
        if self._suspects is None:
            return
        others = (each for each in self._suspects if not self._is_blocked(frozenset([each.gene])))
        bounds = {each.gene: each.best.bound for each in others}
        self._raise_bound(min([self._beyond_one_gene, *bounds.values()]))
        least = min(below, 2 * self._distance.change) if self._distance.strict else below
        self._near.settled = {gene for gene in self._distance.origin if bounds.get(gene, least) >= least}

    def _keep(self, case: Case, proved: Collection[Constraint] = ()) -> None:
        changed = self._distance.changed(case.network)
        cost = self._objective.cost(case.network.rules, case.missed)
        known = self._mended.get(changed)
        if (
            self._is_blocked(changed)
            or (known and known.cost <= cost)
            or not self._constraints.admits(case, proved)
        ):
            return
        self._mended[changed] = replace(
            self.best, network=case.network, missed=case.missed, cost=cost, states=case.states
        )
        super()._keep(case, self._constraints.lazy)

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
                edits = islice(proposer.in_place(gene, old), MOST_GUESSES)
                self._near.guesses[gene] = [*self._near.guesses.get(gene, ()), *edits]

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
