"""A good network that meets a demand on its attractors, by changing one rule at a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from satgrn.candidates.costs import Costs
from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior
from satgrn.candidates.target import BROKEN, targets_of
from satgrn.constraints.counterexamples import counterexamples, probes, simulated_counterexamples
from satgrn.constraints.nogoods import nogood
from satgrn.constraints.system import Constraints
from satgrn.inference.checking import network_of
from satgrn.model import Rule
from satgrn.model.tables import restricted
from satgrn.runtime.run import Run
from satgrn.search.heuristics.move_scores import MOST_STEPS, STARTS, violation_scores
from satgrn_encodings.backend import UndecidedError

MENU_LENGTH = 40
RULES_PER_BATCH = 100_000
RESCORED, WORTHWHILE = 31, 0.3
MOVES_WITHOUT_GAIN = 20
RETRIES_WITHOUT_GAIN = 10

Change = tuple[int, Rule]
"""A gene and its new rule."""


class Taste(NamedTuple):
    """A change's merit is its gain over its price.

    A low power and a high toll favour one change that does the job over many that each do little.
    """

    power: float
    toll: float
    whim: float


class Calming:
    """Simulation scores each change, and the proof supplies the rare starts that simulation misses.

    The constraints must have no empty cells. All methods raise UndecidedError when the run ends.
    """

    def __init__(self, constraints: Constraints, costs: Costs, run: Run) -> None:
        self._constraints, self._cost, self._run = constraints, cache(costs.cost), run
        genes = len(constraints.spaces)
        lists = costs.cheapest(constraints.genes, MENU_LENGTH, run)
        self._lists = [[rule for _, rule in listed.candidates] for listed in lists]
        self._pins = targets_of(constraints.fixed_rows, constraints.spaces, 1, RulePrior.flat(genes, 0))
        self._starts = np.resize(np.vstack([constraints.steady_states, probes(genes)]), (STARTS, genes))
        self._random, self._taste = np.random.default_rng(run.seed), Taste(0.5, UNITS_PER_NAT, 0)
        self._scan = self._random.integers(0, 2, (2000, genes), dtype=np.int8)
        self._remembered, self._steps = 0, MOST_STEPS
        self._options = cache(self._alternatives)

    def networks(self, cheapest: Sequence[Rule]) -> Iterator[list[Rule]]:
        """Ever cheaper rules that are proved to meet the demand.

        Each retry undoes some of the changes and looks for another way, with a taste of its own.
        """
        best, fruitless, random = self._calmed(list(cheapest), set(), None), 0, self._random
        if best is None:
            return
        yield best
        while fruitless < RETRIES_WITHOUT_GAIN + len(best) // 2:
            prices = np.array([self._price(cheapest, *change) for change in enumerate(best)])
            if not prices.any():
                return
            undone = random.random(len(best)) < random.choice([0, 0, 0.3, 0.6, 1])
            dear = random.choice(len(best), p=prices / prices.sum())
            undone[dear] = True
            self._taste = Taste(random.uniform(0.3, 1), prices.sum() * random.uniform(0.01, 0.15), 0.3)
            rules = [cheapest[gene] if undone[gene] else rule for gene, rule in enumerate(best)]
            fruitless += 1
            if better := self._calmed(rules, {(dear, best[dear])}, self._total(best)):
                yield (best := better)
                fruitless = 0

    def _calmed(self, rules: list[Rule], tried: set[Change], below: int | None) -> list[Rule] | None:
        demand, fruitless = self._constraints.demand, 0
        while fruitless < MOVES_WITHOUT_GAIN + (len(rules) if below is None else 0):
            self._run.report("Removing unwanted attractors", 0)
            network = network_of(self._constraints, rules)
            starts = np.vstack([self._starts, self._scan])
            if not (found := simulated_counterexamples(network, demand, starts, self._run.expired)):
                # The first answer is proved as it stands: pruning brings rare cycles back.
                network = network_of(
                    self._constraints, rules := rules if below is None else self._pruned(rules)
                )
                if below is not None and self._total(rules) >= below:
                    return None
                try:
                    found = counterexamples(
                        network, demand, self._run.share(0.2 if below is None else 1).expired
                    )
                except UndecidedError:
                    self._hasten(rules, tried)
                    continue
                if not found:
                    return rules
            if not self._scores(rules, [(0, rules[0])])[0]:
                for attractor in (attractor for counterexample in found for attractor in counterexample):
                    self._starts[STARTS // 2 + self._remembered % (STARTS // 2)] = attractor[0]
                    self._remembered += 1
            genes = sorted({gene for each in found for gene in nogood(network, each, demand)})
            changes = [
                (g, rule) for g in genes for rule in self._options(g, rules[g]) if (g, rule) not in tried
            ]
            if below is not None:
                spare = below - self._total(rules) + self._slack(rules)
                changes = [change for change in changes if self._price(rules, *change) < spare]
            if not changes:
                return None
            fruitless += not self._descend(rules, changes, tried)
        return None

    def _hasten(self, rules: list[Rule], tried: set[Change]) -> None:
        """The proof is slow where transients are long, so make the network settle in half the steps."""
        self._steps, helps = max(1, self._steps // 2), True
        while self._scores(rules, [(0, rules[0])])[0] and helps:
            changes = [
                (gene, other) for gene, rule in enumerate(rules) for other in self._options(gene, rule)
            ]
            helps = bool(changes) and self._descend(rules, changes, tried)

    def _descend(self, rules: list[Rule], changes: list[Change], tried: set[Change]) -> bool:
        """Make the best change, then those of its rivals that are still good. False if none helps."""
        merits = self._merits(rules, changes)
        if not (helps := bool(merits.any())):
            changes, merits = [min(changes, key=lambda change: self._price(rules, *change))], np.ones(1)
        worthwhile = merits.max() * WORTHWHILE
        while changes and merits.max() >= worthwhile:
            (gene, rule), *changes = (changes[at] for at in np.argsort(-merits, kind="stable")[:RESCORED])
            rules[gene] = rule
            tried.add((gene, rule))
            merits = self._merits(rules, changes)
        return helps

    def _pruned(self, rules: list[Rule]) -> list[Rule]:
        """Undo what later changes have made needless, the dearest first."""
        rules = rules.copy()
        savings = {
            (gene, rule): saving
            for gene, listed in enumerate(self._lists)
            for rule in listed
            if (saving := self._cost(gene, rules[gene]) - self._cost(gene, rule)) > 0
        }
        changes = sorted(savings, key=savings.__getitem__)
        while changes := list(compress(changes, self._scores(rules, changes) == 0)):
            gene, rule = changes.pop()
            rules[gene] = rule
            changes = [change for change in changes if change[0] != gene]
        return rules

    def _alternatives(self, gene: int, rule: Rule) -> list[Rule]:
        """The cheapest rules, and simpler forms of the present one, which always lead towards rest."""
        simpler = {Rule.constant(0), Rule.constant(1), Rule((gene,), "01")} | {
            Rule.reduced(rule.regulators[:at] + rule.regulators[at + 1 :], restricted(rule.table, at, value))
            for at in range(len(rule.regulators))
            for value in (False, True)
        }
        space, fixed_rows = self._constraints.spaces[gene], self._pins[gene]
        allowed = (each for each in sorted(simpler) if space.admits(each) and fixed_rows.error(each) < BROKEN)
        return [each for each in dict.fromkeys([*self._lists[gene], *allowed]) if each != rule]

    def _merits(self, rules: Sequence[Rule], changes: Sequence[Change]) -> np.ndarray:
        power, toll, whim = self._taste
        scores = self._scores(rules, [(0, rules[0]), *changes]) ** power
        gains = np.maximum(0, scores[0] - scores[1:]) * self._random.lognormal(0, whim, len(changes))
        return np.asarray(gains / [toll + self._price(rules, *change) for change in changes])

    def _scores(self, rules: Sequence[Rule], changes: Sequence[Change]) -> np.ndarray:
        step, scores = 1 + RULES_PER_BATCH // len(rules), [np.zeros(0, dtype=np.int64)]
        for first in range(0, len(changes), step):
            if self._run.expired():
                raise UndecidedError
            scores.append(
                violation_scores(
                    rules, changes[first : first + step], self._starts, self._constraints.demand, self._steps
                )
            )
        return np.concatenate(scores)

    def _price(self, rules: Sequence[Rule], gene: int, rule: Rule) -> int:
        return max(0, self._cost(gene, rule) - self._cost(gene, rules[gene]))

    def _total(self, rules: Sequence[Rule]) -> int:
        return sum(map(self._cost, range(len(rules)), rules))

    def _slack(self, rules: Sequence[Rule]) -> int:
        """What pruning might still save: the dearest change."""
        return max(
            self._cost(gene, rule) - self._cost(gene, self._lists[gene][0]) for gene, rule in enumerate(rules)
        )
