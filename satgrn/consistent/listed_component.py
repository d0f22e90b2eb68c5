"""The choices for some genes, listed from the encoding as far as they are asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from math import prod
from random import Random

from satgrn.consistent.component import Odds, Rules, Usage, weight
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.runtime.run import Run
from satgrn.search.formulation import Formulation
from satgrn.search.objective import Outcome
from satgrn.search.refinement import refined


class ListedComponent:
    """The figures cover what has been listed, so they are exact once the component is `complete`."""

    def __init__(
        self, constraints: Constraints, genes: tuple[int, ...], best: Outcome, slack: int, run: Run
    ) -> None:
        assert best.network is not None
        self.genes, self.complete = genes, False
        self.fewest = sum(gene in genes for _, gene in best.missed)
        self.slack = min(slack, int(constraints.counted[:, genes].sum()) - self.fewest)
        self._constraints, self._run = constraints, run
        self._rules, self._elsewhere = best.network.tables, len(best.missed) - self.fewest
        self.listed = [(0, tuple(self._rules[gene] for gene in genes))]
        self.stopped: StoppedError | None = None
        self._more = self._search()

    def extend(self, length: float, run: Run) -> None:
        """List until there are this many, or no more, or the time is up."""
        while not (self.complete or self.stopped) and len(self.listed) < length and not run.expired():
            run.report("Listing networks", len(self.listed))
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

    def _search(self) -> Iterator[tuple[int, Rules] | None]:
        """None stands for a model that was refused, so that the caller can watch its clock."""
        try:
            formulation = Formulation(self._constraints, self.genes, self._run)
            formulation.limit_mismatches(self.fewest + self.slack)
            for model in formulation.solver().models(formulation.variables):
                network = refined(formulation, model, self._rules)
                if not network or (rules := tuple(formulation.decode(model).values())) == self.listed[0][1]:
                    yield None
                    continue
                excess = len(self._constraints.verified(network)) - self._elsewhere - self.fewest
                if not 0 <= excess <= self.slack:
                    raise AssertionError("A listed network does not fit as the solver said.")
                yield excess, rules
            self.complete = True
        except StoppedError as error:
            self.stopped = error
