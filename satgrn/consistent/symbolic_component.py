"""All genes' choices at once, from a decision diagram."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from random import Random

from satgrn.consistent.component import Odds, Rules, Usage, weight
from satgrn.consistent.product import MOST_REMEMBERED
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.result import Fit
from satgrn.runtime.run import Run
from satgrn.search.statements import best_case
from satgrn.search.symbolic import SymbolicSet
from satgrn_encodings.diagrams import Diagram, Space
from satgrn_encodings.network_sets import MOST_NODES

FEWEST_DRAWS = 8
"""So many are checked even in a run that has been stopped, so that it has an answer."""


class SymbolicComponent:
    """Making it raises UndecidedError if the diagram is too large, or StoppedError if `making` expires."""

    def __init__(self, constraints: Constraints, fewest: int, slack: int, making: Run, run: Run) -> None:
        self.genes, self.symbolic = tuple(constraints.genes), SymbolicSet(constraints, fewest + slack, making)
        self._constraints, self._fewest, self._run = constraints, fewest, run
        self._seen: set[Rules] = set()
        within = [self.symbolic.networks(most) for most in range(fewest, fewest + slack + 1)]
        self._levels = [within[0], *(more - fewer for fewer, more in pairwise(within))]

    def counts(self) -> list[int]:
        return [level.bdd.cardinality() for level in self._levels]

    def usage(self, odds: Odds | None) -> Usage:
        space, levels = self._weighted(odds) if odds else (self.symbolic.numbers, self._levels)
        edges = {}
        for gene, rules in enumerate(self.symbolic.rules):
            for source in {source for rule in rules for source in rule.regulators}:
                cases = [space.constant(source in rule.regulators) for rule in rules]
                reading = space.chosen(self.symbolic.sets.bits[gene], cases)
                edges[source, gene] = [(level & reading).bdd.cardinality() for level in levels]
        return [level.bdd.cardinality() for level in levels], edges

    def stream(self, spare: int) -> Iterator[tuple[int, Rules]]:
        for excess, level in enumerate(self._levels[: spare + 1]):
            for values in level.bdd.valuation_iterator():
                yield excess, self._checked(values.values(), excess)

    def picks(self, excesses: Sequence[int], random: Random) -> list[Rules]:
        """Draw uniformly. If time runs out while the draws are checked, there are fewer."""
        levels = {excess: self._levels[excess].bdd for excess in sorted(set(excesses))}
        samplers = {e: bdd.mk_uniform_valuation_sampler(random.getrandbits(32)) for e, bdd in levels.items()}
        drawn = ((levels[excess].random_valuation_sample(samplers[excess]), excess) for excess in excesses)
        picked: list[Rules] = []
        with suppress(StoppedError):
            for values, excess in drawn:
                assert values is not None
                picked.append(self._checked(values.values(), excess, sure=len(picked) < FEWEST_DRAWS))
        return picked

    def listed(self, random: Random) -> list[Fit]:
        """Return all networks, with their full states. If time runs out first, a random part of them."""
        every = [
            (self.symbolic.decoded(values.values()), excess)
            for excess, level in enumerate(self._levels)
            for values in level.bdd.valuation_iterator()
        ]
        fits: dict[int, Fit] = {}
        with suppress(StoppedError):
            for at in random.sample(range(len(every)), len(every)):
                fits[at] = self._fit(*every[at], sure=len(fits) < FEWEST_DRAWS)
        return [fits[at] for at in sorted(fits)]

    def _checked(self, values: Sequence[bool], excess: int, sure: bool = False) -> Rules:
        rules = self.symbolic.decoded(values)
        if rules not in self._seen:
            self._fit(rules, excess, sure)
            if len(self._seen) < MOST_REMEMBERED:
                self._seen.add(rules)
        return rules

    def _fit(self, rules: Rules, excess: int, sure: bool) -> Fit:
        """Check a network by plain code. If `sure`, even after the run has ended."""
        run = Run() if sure else self._run
        case = best_case(self._constraints, self._constraints.network(rules), run)
        if case is None or len(case.missed) != self._fewest + excess:
            raise AssertionError("A network does not fit as its decision diagram said.")
        return Fit(case.network, len(case.missed), case.states)

    def _weighted(self, odds: Odds) -> tuple[Space, list[Diagram]]:
        """Each gene gets spare bits that can be set in as many ways as its rule weighs."""
        sets, rules = self.symbolic.sets, self.symbolic.rules
        weights = [[weight(odds, gene, rule) for rule in own] for gene, own in enumerate(rules)]
        spare = [[f"w{g}_{at}" for at in range(max(own).bit_length())] for g, own in enumerate(weights)]
        space = Space(
            [bit for gene in sets.order for bit in (*sets.bits[gene], *spare[gene])], MOST_NODES, bool
        )
        ways = space.all_of(
            space.chosen(sets.bits[gene], [space.below(spare[gene], each) for each in weights[gene]])
            for gene in reversed(sets.order)
        )
        return space, [space.taken(level) & ways for level in self._levels]
