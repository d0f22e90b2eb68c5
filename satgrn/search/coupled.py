"""The best network when genes are coupled: heuristics for a first answer, then a solver for the proof."""

from contextlib import suppress
from dataclasses import replace

from satgrn.constraints.counterexamples import counterexamples
from satgrn.constraints.nogoods import Nogood, nogood
from satgrn.constraints.system import Constraints
from satgrn.inference.checking import missed_if_allowed, network_of, rules_of, verified
from satgrn.model import Dataset, Network
from satgrn.runtime.run import Run
from satgrn.search.candidate_lists import Offers
from satgrn.search.formulation import Formulation
from satgrn.search.heuristics.refitting import completed, constant_network, refitted
from satgrn.search.independent import gene_by_gene
from satgrn.search.objective import ANY, Objective, Outcome
from satgrn_encodings.backend import Model, UndecidedError

MANY_GENES = 100
FEW_GENES, MOST_GENES_UNAIDED = 4, 7
"""The solver settles networks this small sooner than the heuristics for steps and for attractors help."""


class CoupledSearch:
    """`best` is always a valid answer. A step that runs out of time raises UndecidedError."""

    def __init__(self, constraints: Constraints, objective: Objective, run: Run) -> None:
        self._constraints, self._objective, self._run = constraints, objective, run
        self._causes: list[Nogood] = []
        self._refuted = False
        self.best = Outcome(False, "sat" if run.solver == "auto" else run.solver)

    @property
    def outcome(self) -> Outcome:
        best = self.best
        if best.network is None:
            return replace(best, finished=self._refuted)
        return replace(best, finished=best.bound >= best.cost, bound=min(best.bound, best.cost))

    def run(self, start: Network | None, filling: Dataset | None) -> Outcome:
        try:
            with suppress(UndecidedError):
                if start:
                    self._consider(start)
                self._guess(filling)
        except KeyboardInterrupt:  # That is how a stop gets through while a kernel is being compiled.
            if not self._run.stop.is_set():
                raise
        with suppress(UndecidedError):
            if not (self.best.network or self._refuted) and (
                self._objective.frozen or self._objective.rule_prior
            ):
                # Whether any network fits is decided sooner without costs, and does not hang on the lists.
                first = CoupledSearch(self._constraints, ANY, self._run.share(0.8)).run(None, filling)
                self._refuted = first.infeasible
                if first.network:
                    self._consider(first.network, proved_calm=True)
            if not self.outcome.finished or (self._run.solver != "auto" and self.best.network):
                self._prove()
        return self.outcome

    def _consider(self, network: Network, proved_calm: bool = False) -> None:
        """Keep the network if it is valid and better."""
        missed = missed_if_allowed(self._constraints, network)
        if missed is None:
            return
        cost = self._objective.cost(rules_of(network), len(missed))
        if self.best.network is not None and cost >= self.best.cost:
            return
        if proved_calm or not counterexamples(network, self._constraints.demand, self._run.expired):
            self.best = replace(self.best, network=network, missed=missed, cost=cost)

    def _guess(self, filling: Dataset | None) -> None:
        """Bound the cost by that of the genes on their own, and mend their rules into a valid network."""
        constraints, objective = self._constraints, self._objective
        # On a large network the solver rarely beats the heuristics, whose proofs can take most of the time.
        run = replace(self._run.share(0.7 if len(constraints.spaces) < MANY_GENES else 0.95), solver="auto")
        relaxed = constraints.without_demand()
        alone = gene_by_gene(relaxed, objective, run, encode=False)
        self._raise_bound(alone.bound)
        self._refuted |= alone.infeasible
        if (network := alone.network) is None or self.outcome.finished:
            return
        if constraints.demand and (still := constant_network(constraints, objective)):
            self._consider(still)
        self._consider(network)
        if not objective.frozen and not relaxed.independent:
            for better in refitted(constraints, objective, network, run, filling):
                self._consider(network := better)
        if (
            not objective.frozen
            and constraints.problem.steps != (1, 1)
            and len(constraints.spaces) > FEW_GENES
        ):
            from satgrn.search.heuristics.annealing import annealed

            for other in annealed(completed(constraints, network), constraints.problem.steps, run.share(0.7)):
                self._consider(other)
        if constraints.demand and not self.outcome.finished and len(constraints.spaces) > MOST_GENES_UNAIDED:
            from satgrn.search.heuristics.local_search import Calming

            complete = completed(constraints, network)
            calming = Calming(
                complete, objective.frozen or objective.row_costs(constraints, complete.evidence), run
            )
            for rules in calming.networks(rules_of(network)):
                self._consider(network_of(constraints, rules), proved_calm=True)

    def _prove(self) -> None:
        """Solve with an escape on each menu, and widen the lists whose escape the optimum takes."""
        offers = Offers(self._constraints, self._objective, self._run)
        while (escaped := self._minimise(offers, self._run, escapes=True)) and not self.outcome.finished:
            widened = offers.widen(escaped)
            with suppress(UndecidedError):
                self._minimise(offers, self._run.share(0.3 if widened else 1), escapes=False)
            if not widened:
                return

    def _raise_bound(self, bound: int) -> None:
        self.best = replace(self.best, bound=max(self.best.bound, bound))
        most = self._constraints.problem.max_mismatches
        if most is not None and self._objective.mismatches_first and self._objective.price:
            self._refuted |= bound // self._objective.price > most

    def _minimise(self, offers: Offers, run: Run, escapes: bool) -> set[int]:
        """Returns the genes that take the escape in the optimum."""
        constraints, objective, most = (
            self._constraints,
            self._objective,
            self._constraints.problem.max_mismatches,
        )
        below = None if self.best.network is None else self.best.cost
        priced_out = most is not None and objective.mismatches_first and objective.price > 0
        if most is not None and priced_out and below is None:
            below = (most + 1) * objective.price
        spare = None if below is None else below - 1 - sum(offers.floors)
        formulation = Formulation(constraints, constraints.genes, run, offers.within(spare, escapes))
        if most is not None and not priced_out:
            formulation.limit_mismatches(most)
        for each in self._causes:
            formulation.forbid(each)
        solver = formulation.solver()
        if self.best.network:
            solver.prefer(formulation.literals(rules_of(self.best.network)))

        def accept(model: Model) -> bool:
            run.report("Solving", len(self._causes), None)
            rules = formulation.decode(model)
            if len(rules) < len(constraints.spaces):
                return True
            network = network_of(constraints, [rules[gene] for gene in constraints.genes])
            found = counterexamples(network, constraints.demand, run.expired)
            for counterexample in found:
                self._causes.append(nogood(network, counterexample, constraints.demand))
                formulation.forbid(self._causes[-1])
            if not found:
                verified(constraints.but(max_mismatches=None) if priced_out else constraints, network)
                self._consider(network, proved_calm=True)
            return not found

        run.report("Solving", len(self._causes), None)
        model, bound, finished = solver.minimise(formulation.objective(objective), accept, below)
        if escapes:
            self._raise_bound(bound)
            self._refuted |= finished and model is None
        if not finished:
            raise UndecidedError
        return set(constraints.genes) - set(formulation.decode(model)) if model else set()
