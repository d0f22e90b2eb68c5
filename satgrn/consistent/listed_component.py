"""The choices for some genes, listed from the encoding as far as they are asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from math import prod
from random import Random

from satgrn.consistent.component import Odds, Rules, Usage, weight
from satgrn.consistent.gene_component import GeneComponent
from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.runtime.run import Run
from satgrn.search.formulation import Formulation
from satgrn.search.heuristics.certificates import Certificate
from satgrn.search.independent import room_for_ties
from satgrn.search.objective import FEWEST, Outcome
from satgrn.search.refinement import refined
from satgrn.search.statements import best_case
from satgrn_encodings.backend import Model

MOST_DEPTHS = 5
FEW_GENES = 12
"""Up to here a solver lists networks under statements fast enough on its own."""


class ListedComponent:
    """The figures cover what has been listed, so they are exact once the component is `complete`."""

    def __init__(
        self, constraints: Constraints, genes: tuple[int, ...], best: Outcome, slack: int, run: Run
    ) -> None:
        assert best.network is not None
        self.genes, self.complete, own = genes, False, set(genes)
        self.fewest = sum(each.gene in own for each in best.missed)
        self.slack = min(slack, int(constraints.most_mismatches[list(genes)].sum()) - self.fewest)
        self._constraints, self._run, self._states = constraints, run, best.states
        self._rules, self._elsewhere = best.network.rules, len(best.missed) - self.fewest
        self.listed = [(0, tuple(self._rules[gene] for gene in genes))]
        self.stopped: StoppedError | None = None
        self._more: Iterator[tuple[int, Rules] | None] | None = None

    def extend(self, length: float, run: Run) -> None:
        """List until there are this many, or no more, or the time is up.

        A search ends with the phase that began it. A later one then passes over what is listed.
        """
        while not (self.complete or self.stopped) and len(self.listed) < length and not run.expired():
            run.report("Listing networks", len(self.listed))
            self._more = self._more or self._search(replace(self._run, time_limit=run.time_limit))
            if found := next(self._more, None):
                self.listed.append(found)

    def counts(self) -> list[int]:
        counts = [0] * (self.slack + 1)
        for excess, _ in self.listed:
            counts[excess] += 1
        return counts

    def usage(self, odds: Odds | None) -> Usage:
        totals = [0] * (self.slack + 1)
        edges: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0] * (self.slack + 1))
        for excess, rules in self.listed:
            times = prod(weight(odds, gene, rule) for gene, rule in zip(self.genes, rules, strict=True))
            totals[excess] += times
            for gene, rule in zip(self.genes, rules, strict=True):
                for source in rule.regulators:
                    edges[source, gene][excess] += times
        return totals, edges

    def stream(self, spare: int) -> Iterator[tuple[int, Rules]]:
        for at in count():
            self.extend(at + 1, self._run)
            if at == len(self.listed):
                if not self.complete:
                    raise self.stopped or StoppedError
                return
            if self.listed[at][0] <= spare:
                yield self.listed[at]

    def picks(self, excesses: Sequence[int], random: Random) -> list[Rules]:
        by_excess = defaultdict(list)
        for excess, rules in self.listed:
            by_excess[excess].append(rules)
        return [random.choice(by_excess[excess]) for excess in excesses]

    def variant_count(self, run: Run) -> int:
        """How many consistent networks share the best one's trajectories, as far as time allows."""
        counts = [1]
        with suppress(StoppedError):
            counts.extend(own.counts()[0] for _, own in self._alternatives(run))
        return prod(counts)

    def _search(self, run: Run) -> Iterator[tuple[int, Rules] | None]:
        """None stands for a model that was refused, so that the caller can watch its clock."""
        statements, seen = self._constraints.statements, {rules for _, rules in self.listed}
        large = len(self.genes) > FEW_GENES
        depths = sorted({depth for each in statements for depth in each.depths if large})[:MOST_DEPTHS]
        try:
            for found in chain(
                self._variants(run) if large else (), *(self._solved(each, run) for each in [*depths, 0])
            ):
                yield None if found is None or found[1] in seen else found
                if found and statements:
                    seen.add(found[1])
            self.complete = True
        except StoppedError as error:
            self.stopped, self._more = error if self._run.expired() or not run.expired() else None, None

    def _solved(self, depth: int, run: Run) -> Iterator[tuple[int, Rules] | None]:
        constraints, cases = self._constraints, list[Case]()
        formulation = Formulation(constraints, self.genes, run)
        formulation.limit_mismatches(self.fewest + self.slack)
        if depth:
            formulation.ensure(depth)

        def accept(model: Model) -> bool:
            cases[:] = filter(None, [refined(formulation, model, self._rules)])
            return bool(cases)

        for model in formulation.solver().models(formulation.variables, accept):
            if model is None:
                yield None
                continue
            network, states = cases[0].network, cases[0].states
            excess = len(constraints.verified(network, states)) - self._elsewhere - self.fewest
            if excess and states and (better := best_case(constraints, network, run, states)):
                excess = len(better.missed) - self.fewest
            if not 0 <= excess <= self.slack:
                raise AssertionError("A listed network does not fit as the solver said.")
            rules = network.rules
            yield excess, tuple(rules[gene] for gene in self.genes)

    def _alternatives(self, run: Run) -> Iterator[tuple[int, GeneComponent]]:
        constraints = self._constraints
        if constraints.statements and run.solver == "auto":
            case = Case(constraints.network(self._rules), constraints.problem, run, states=self._states)
            if (certificate := Certificate(constraints, FEWEST, case)).complete:
                for gene, scan in certificate.alternatives(run, room_for_ties(len(self.genes))):
                    yield gene, GeneComponent(scan, 0, 0, run)

    def _variants(self, run: Run) -> Iterator[tuple[int, Rules]]:
        """Each new rule is checked in a whole network, and then goes with any choice for the genes before."""
        constraints, found = self._constraints, [self.listed[0][1]]
        for gene, own in self._alternatives(run):
            earlier = found.copy()
            for _, (rule,) in own.stream(0):
                if rule != self._rules[gene]:
                    network = constraints.network([*self._rules[:gene], rule, *self._rules[gene + 1 :]])
                    case = Case(network, constraints.problem, self._run, states=self._states)
                    if not constraints.admits(case) or len(case.missed) != self.fewest:
                        raise AssertionError("A network does not fit as its certificate said.")
                    for rules in earlier:
                        found.append((*rules[:gene], rule, *rules[gene + 1 :]))
                        yield 0, found[-1]
