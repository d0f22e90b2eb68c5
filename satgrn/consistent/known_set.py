"""The networks that fit as well as the best one found, where the fewest mismatches are not proved.

They are a part of all such networks: those that follow the same trajectories.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from random import Random

from satgrn.candidates.rule_prior import mismatch_price
from satgrn.candidates.space import check_search_size
from satgrn.consistent.component import Component, Rules
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.gene_component import GeneComponent
from satgrn.consistent.given_component import GivenComponent
from satgrn.consistent.product import Product
from satgrn.consistent.sampling import Sample
from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.prior.fixed import default_prior
from satgrn.result import Count, Fit
from satgrn.runtime.budget import Counting
from satgrn.runtime.run import Run
from satgrn.search.heuristics.certificates import Certificate
from satgrn.search.independent import room_for_ties
from satgrn.search.objective import ANY, FEWEST, Objective, Outcome
from satgrn.search.optimise import optimise
from satgrn.text import option

HEAVY_NOISE = 0.3
NOT_UNIFORM = "This sample is not uniform, and may repeat itself."
FRUITLESS = 200
"""Changes to one rule that bring nothing new, after which a walk ends."""


def fitting_set(constraints: Constraints, run: Run, few: bool = False) -> "ConsistentSet | KnownSet":
    """Raises InfeasibleError if there is no network, and StoppedError if none is found in time."""
    check_search_size(constraints.spaces)
    best = optimise(constraints, FEWEST, run.share(Counting.FEWEST), keep_ties=True)
    if best.proved and best.network:
        return ConsistentSet(constraints, best, run, few=few)
    found = best if best.network or best.proved else optimise(constraints, _any_objective(constraints), run)
    if found.infeasible:
        raise InfeasibleError
    if not found.network:
        raise StoppedError(
            f"The search ended before any network met the constraints. Raise {option('time_limit')}."
        )
    return KnownSet(constraints, found, best.bound, run)


def _any_objective(constraints: Constraints) -> Objective:
    """Simple rules are far easier to bring to rest than those that fit the noise too."""
    if not constraints.attractors or constraints.statements:
        return ANY
    return Objective(mismatch_price(HEAVY_NOISE), default_prior(constraints.problem), roughly=True)


class KnownSet:
    """No network has fewer mismatches than the `bound`."""

    def __init__(self, constraints: Constraints, best: Outcome, bound: int, run: Run) -> None:
        assert best.network
        self.constraints, self.best, self.run, self._bound = constraints, best, run, bound
        self._case = Case(best.network, constraints.problem, run, states=best.states)
        self._first = Fit(best.network, len(best.missed), best.states, fewest_proved=False)
        self._certificate = Certificate(constraints, FEWEST, self._case)

    @property
    def notes(self) -> tuple[str, ...]:
        most = self._first.mismatches
        return (
            f"The fewest mismatches were not proved in time: they lie between {self._bound:,} and {most:,}. "
            f"So this covers only the networks with {most:,} or fewer that pass through the same states as "
            f"the best one found. There may be far more. A longer {option('time_limit')} may change that.",
            *self.best.notes,
        )

    def count(self) -> Count:
        total = 1
        with suppress(StoppedError):
            total = self._alike.count() if self._certificate.untied else sum(1 for _ in self.fits())
        return Count(total, "at-least", self._first.mismatches, fewest_proved=False)

    def fits(self) -> Iterator[Fit]:
        """Distinct ones, until time runs out."""
        yield self._first
        seen = {self._first.network}
        with suppress(StoppedError):
            untied = (self._fit(rules) for _, rules in self._alike.stream())
            for fit in filter(None, untied if self._certificate.untied else self._walk()):
                yield from [fit] * (fit.network not in seen)
                seen |= set() if self._certificate.untied else {fit.network}

    def sample(self, n: int) -> Sample:
        found = list[Fit]()
        with suppress(StoppedError):
            if self._certificate.untied:
                found.extend(
                    filter(
                        None, (self._fit(rules) for _, rules in self._alike.draws(n, Random(self.run.seed)))
                    )
                )
            else:
                found.extend(islice(self._walk(), n))
        return Sample(
            tuple(islice(cycle(found or [self._first]), n)), False, (NOT_UNIFORM,), fewest_proved=False
        )

    @cached_property
    def _alike(self) -> Product:
        """A gene that there is no time for keeps its rule."""
        rules, run = self._case.network.rules, self.run
        components: list[Component] = [GivenComponent(gene, rule) for gene, rule in enumerate(rules)]
        with suppress(StoppedError):
            for gene, scan in self._certificate.alternatives(run.share(0.5), room_for_ties(len(rules))):
                own = GeneComponent(scan, 0, 0, run)
                components[gene] = own if own.counts()[0] else components[gene]
        return Product(components, 0, run)

    def _walk(self) -> Iterator[Fit]:
        """One rule changes at a time, if the network then still meets the constraints."""
        random, rules, fruitless = Random(self.run.seed), self._case.network.rules, 0
        seen = {rules}
        while (fruitless := fruitless + 1) < FRUITLESS:
            gene = random.randrange(len(rules))
            other = (*rules[:gene], *self._alike.components[gene].picks([0], random)[0], *rules[gene + 1 :])
            if other not in seen and (fit := self._fit(other)):
                seen.add(rules := other)
                fruitless = 0
                yield fit

    def _fit(self, rules: Rules) -> Fit | None:
        self.run.check()
        case = Case(
            self.constraints.network(rules), self.constraints.problem, self.run, states=self.best.states
        )
        valid = len(case.missed) <= self._first.mismatches and self.constraints.admits(case)
        return Fit(case.network, len(case.missed), case.states, fewest_proved=False) if valid else None
