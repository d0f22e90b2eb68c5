"""The best network when genes are coupled: heuristics for a first answer, then a solver for the proof."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import count
from math import inf

from satgrn.constraints.base import Case, Constraint, Lemma
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.model import Dataset, Network
from satgrn.runtime.budget import Coupled
from satgrn.runtime.run import Run
from satgrn.search.candidate_lists import CandidateLists, Offer
from satgrn.search.heuristics.refitting import completed, constant_network, refitted
from satgrn.search.independent import gene_by_gene
from satgrn.search.objective import ANY, Objective, Outcome
from satgrn.search.refinement import refined
from satgrn_encodings.backend import Incumbent, Model, UndecidedError

MANY_GENES = 100
"""From here on the solver rarely beats the heuristics, whose own proofs can take most of the time."""
FEW_GENES, MOST_GENES_UNAIDED = 4, 7
"""The solver settles networks this small sooner than the heuristics for steps and for attractors help."""


class CoupledSearch:
    """Branch and bound: `best` always holds a valid network, if any, and a proved lower bound."""

    _known: Network | None = None

    def __init__(self, constraints: Constraints, objective: Objective, run: Run) -> None:
        self._constraints, self._objective, self._run = constraints, objective, run
        self._lemmas: list[Lemma] = []
        self._refuted = False
        self.best = Outcome(False, "sat" if run.solver == "auto" else run.solver)

    @property
    def outcome(self) -> Outcome:
        best = self.best
        if best.network is None:
            return replace(best, proved=self._refuted)
        return replace(best, proved=best.bound >= best.cost, bound=min(best.bound, best.cost))

    def run(self, start: Network | None, filling: Dataset | None) -> Outcome:
        constraints, objective = self._constraints, self._objective
        try:
            with suppress(StoppedError):
                if start:
                    self._consider(start)
                self._guess(filling)
        except KeyboardInterrupt:  # That is how a stop gets through while a kernel is being compiled.
            if not self._run.stop.is_set():
                raise
        with suppress(StoppedError):
            if not (self.best.network or self._refuted) and (objective.surrogate or objective.rule_prior):
                # Whether any network fits is decided sooner without costs, and does not hang on the lists.
                first = CoupledSearch(constraints, ANY, self._run.share(Coupled.ANY_NETWORK)).run(
                    None, filling
                )
                self._refuted = first.infeasible
                if first.network:
                    self._consider(first.network, constraints.lazy)
            if objective.roughly and self.best.network:
                return self.outcome
            if not self.outcome.proved or (self._run.solver != "auto" and self.best.network):
                self._prove()
        return self.outcome

    def _consider(self, network: Network, proved: Collection[Constraint] = ()) -> None:
        self._keep(Case(network, self._constraints.problem, self._run), proved)

    def _keep(self, case: Case, proved: Collection[Constraint] = ()) -> None:
        """Keep the network if it is better and valid."""
        cost = self._objective.cost(case.network.rules, case.missed)
        if (self.best.network is None or cost < self.best.cost) and self._constraints.admits(case, proved):
            self.best = replace(
                self.best, network=case.network, missed=case.missed, cost=cost, states=case.states
            )

    def _guess(self, filling: Dataset | None) -> None:
        """Bound the cost by that of the genes on their own, and mend their rules into a valid network."""
        constraints, objective, genes = self._constraints, self._objective, len(self._constraints.spaces)
        share = Coupled.HEURISTICS if genes < MANY_GENES else Coupled.HEURISTICS_IF_LARGE
        run, relaxed = replace(self._run.share(share), solver="auto"), constraints.relaxed()
        alone, steps = gene_by_gene(relaxed, objective, run, encode=False), constraints.problem.steps
        self._raise_bound(alone.bound)
        self._refuted |= alone.infeasible
        if (network := alone.network) is None or self.outcome.proved:
            return
        if constraints.lazy and (still := constant_network(constraints, objective)):
            self._consider(still)
        self._consider(network)
        if not objective.surrogate and not relaxed.independent:
            for better in refitted(constraints, objective, network, run, filling):
                self._consider(network := better)
        if not objective.surrogate and steps != (1, 1) and genes > FEW_GENES:
            from satgrn.search.heuristics.annealing import annealed

            for other in annealed(completed(constraints, network), steps, run.share(Coupled.ANNEALING)):
                self._consider(other)
        if (demanded := constraints.attractors) and not self.outcome.proved and genes > MOST_GENES_UNAIDED:
            from satgrn.search.heuristics.local_search import IteratedLocalSearch

            complete = completed(constraints, network)
            costs = objective.surrogate or objective.row_costs(constraints, complete.evidence)
            for rules in IteratedLocalSearch(complete, demanded.demand, costs, run).networks(network.rules):
                self._consider(constraints.network(rules), [demanded] * (demanded.dynamics == "sync"))

    def _prove(self) -> None:
        """Solve with an escape on each list, and widen the lists whose escape the optimum takes."""
        lists = self._offer(self._run)
        while (escaped := self._minimise(lists, self._run, escapes=True)) and not self.outcome.proved:
            widened = lists.widen(escaped)
            with suppress(StoppedError):
                self._minimise(
                    lists, self._run.share(Coupled.WITHOUT_ESCAPES if widened else 1), escapes=False
                )
            if not widened:
                return

    def _offer(self, run: Run) -> Offer:
        return CandidateLists(self._constraints, self._objective, run, self._known)

    def _raise_bound(self, bound: int) -> None:
        self.best = replace(self.best, bound=max(self.best.bound, bound))
        most = self._constraints.problem.max_mismatches
        if most is not None and self._objective.mismatches_first and self._objective.price:
            self._refuted |= bound // self._objective.price > most

    def _minimise(
        self, lists: Offer, run: Run, escapes: bool, depth: int = 0, patience: float = inf
    ) -> set[int]:
        """Returns the genes that take the escape in the optimum. A `depth` ensures the statements.

        Raises UndecidedError after more than `patience` models.
        """
        constraints, objective = self._constraints, self._objective
        best = Incumbent(self.best.cost if self.best.network else None)
        most = constraints.problem.max_mismatches
        if most is not None and objective.mismatches_first and objective.price:
            # The limit on the mismatches is then one on the cost, which needs no counter.
            best.below = (most + 1) * objective.price if best.below is None else best.below
            constraints, most = constraints.but(max_mismatches=None), None
        formulation = lists.formulation(constraints, run, best.below, escapes)
        if depth:
            formulation.ensure(depth)
        if most is not None:
            formulation.limit_mismatches(most)
        for lemma in self._lemmas:
            formulation.learn(lemma)
        solver, self._lemmas = formulation.solver(), formulation.lemmas
        if self.best.network and not self._known:
            solver.prefer(formulation.literals(self.best.network.rules))

        models = count()

        def accept(model: Model) -> bool:
            run.report("Solving", len(self._lemmas))
            if next(models) > patience:
                raise UndecidedError
            if formulation.escaped(model):
                return True
            if case := refined(formulation, model):
                constraints.verified(case.network, case.states)
                self._keep(case, self._constraints.lazy)
            return case is not None

        run.report("Solving", len(self._lemmas))
        try:
            model = solver.minimise(formulation.objective(objective), accept, best)
        finally:
            self._raise_bound(best.bound if escapes else 0)
        self._refuted |= escapes and model is None
        return formulation.escaped(model) if model else set()
