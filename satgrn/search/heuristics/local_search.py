"""Iterated local search for a network that meets a demand on its attractors. A move moves one rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from satgrn.candidates.costs import Costs
from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior
from satgrn.candidates.target import BROKEN, targets_of
from satgrn.constraints.counterexamples import Demand, counterexamples, probes, simulated_counterexamples
from satgrn.constraints.nogoods import nogood
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.model import AnyRule, Rule
from satgrn.model.tables import restricted
from satgrn.runtime.budget import Coupled
from satgrn.runtime.run import Run
from satgrn.search.heuristics.move_scores import MOST_STEPS, STARTS, violation_scores

Move = tuple[int, AnyRule]
"""A gene and its new rule."""
RULES_PER_BATCH = 100_000


@dataclass(frozen=True)
class LocalSearchParams:
    candidates: int = 40
    """The cheapest rules of each gene that a move may choose."""
    rescored: int = 31
    """The best moves of a round, which are scored again after each one that is made."""
    worthwhile: float = 0.3
    """The share of the round's best merit that a further move needs."""
    stalled_moves: int = 20
    stalled_restarts: int = 10


class Merit(NamedTuple):
    """A move's merit is its fall in violation^`exponent`, over its rise in cost plus `fixed_cost`.

    A low exponent and a high fixed cost favour one move that does the job over many that each do little.
    `jitter` is the sigma of a log-normal factor, which varies the restarts.
    """

    exponent: float = 0.5
    fixed_cost: float = UNITS_PER_NAT
    jitter: float = 0


class IteratedLocalSearch:
    """Simulation scores each move, and the SAT proof supplies the rare starts that simulation misses.

    The constraints must have no empty cells.
    """

    params = LocalSearchParams()

    def __init__(self, constraints: Constraints, demand: Demand, costs: Costs, run: Run) -> None:
        self._constraints, self._demand, self._cost, self._run = constraints, demand, cache(costs.cost), run
        genes = len(constraints.spaces)
        lists = costs.cheapest(constraints.genes, self.params.candidates, run, rough=True)
        self._lists = [[rule for _, rule in listed.candidates] for listed in lists]
        self._fixed = targets_of(constraints.fixed_rows, constraints.spaces, 1, RulePrior.flat(genes, 0))
        self._starts = np.resize(np.vstack([constraints.states, probes(genes)]), (STARTS, genes))
        self._random, self._merit = np.random.default_rng(run.seed), Merit()
        self._more_starts = self._random.integers(0, 2, (2000, genes), dtype=np.int8)
        self._remembered, self._steps = 0, MOST_STEPS
        self._options = cache(self._alternatives)

    def networks(self, cheapest: Sequence[AnyRule]) -> Iterator[list[AnyRule]]:
        """Ever cheaper rules that are proved to meet the demand.

        Each restart undoes some of the moves, and descends again under a random Merit.
        """
        best, fruitless, random = self._repaired(list(cheapest), set(), None), 0, self._random
        if best is None:
            return
        yield best
        while fruitless < self.params.stalled_restarts + len(best) // 2:
            prices = np.array([self._price(cheapest, *move) for move in enumerate(best)])
            if not prices.any():
                return
            undone = random.random(len(best)) < random.choice([0, 0, 0.3, 0.6, 1])
            dear = random.choice(len(best), p=prices / prices.sum())
            undone[dear] = True
            self._merit = Merit(random.uniform(0.3, 1), prices.sum() * random.uniform(0.01, 0.15), 0.3)
            rules = [cheapest[gene] if undone[gene] else rule for gene, rule in enumerate(best)]
            fruitless += 1
            if better := self._repaired(rules, {(dear, best[dear])}, self._total(best)):
                yield (best := better)
                fruitless = 0

    def _repaired(self, rules: list[AnyRule], tabu: set[Move], below: int | None) -> list[AnyRule] | None:
        demand, fruitless = self._demand, 0
        while fruitless < self.params.stalled_moves + (len(rules) if below is None else 0):
            self._run.report("Removing unwanted attractors", 0)
            network = self._constraints.network(rules)
            starts = np.vstack([self._starts, self._more_starts])
            if not (found := simulated_counterexamples(network, demand, starts, self._run)):
                # The first answer is proved as it stands: pruning brings rare cycles back.
                network = self._constraints.network(rules := rules if below is None else self._pruned(rules))
                if below is not None and self._total(rules) >= below:
                    return None
                try:
                    found = counterexamples(
                        network, demand, self._run.share(Coupled.FIRST_PROOF if below is None else 1)
                    )
                except StoppedError:
                    self._shorten_transients(rules, tabu)
                    continue
                if not found:
                    return rules
            if not self._scores(rules, [(0, rules[0])])[0]:
                for attractor in (attractor for counterexample in found for attractor in counterexample):
                    self._starts[STARTS // 2 + self._remembered % (STARTS // 2)] = attractor[0]
                    self._remembered += 1
            genes = sorted({gene for each in found for gene in nogood(network, each, demand)})
            moves = [(g, rule) for g in genes for rule in self._options(g, rules[g]) if (g, rule) not in tabu]
            if below is not None:
                spare = below - self._total(rules) + self._slack(rules)
                moves = [move for move in moves if self._price(rules, *move) < spare]
            if not moves:
                return None
            fruitless += not self._descend(rules, moves, tabu)
        return None

    def _shorten_transients(self, rules: list[AnyRule], tabu: set[Move]) -> None:
        """The proof is slow where transients are long, so make the network settle in half the steps."""
        self._steps, helps = max(1, self._steps // 2), True
        while self._scores(rules, [(0, rules[0])])[0] and helps:
            moves = [(gene, other) for gene, rule in enumerate(rules) for other in self._options(gene, rule)]
            helps = bool(moves) and self._descend(rules, moves, tabu)

    def _descend(self, rules: list[AnyRule], moves: list[Move], tabu: set[Move]) -> bool:
        """Make the best move, then those of its rivals that are still good. False if none helps."""
        merits = self._merits(rules, moves)
        if not (helps := bool(merits.any())):
            moves, merits = [min(moves, key=lambda move: self._price(rules, *move))], np.ones(1)
        worthwhile = merits.max() * self.params.worthwhile
        while moves and merits.max() >= worthwhile:
            (gene, rule), *moves = (
                moves[at] for at in np.argsort(-merits, kind="stable")[: self.params.rescored]
            )
            rules[gene] = rule
            tabu.add((gene, rule))
            merits = self._merits(rules, moves)
        return helps

    def _pruned(self, rules: list[AnyRule]) -> list[AnyRule]:
        """Undo what later moves have made needless, the dearest first."""
        rules = rules.copy()
        savings = {
            (gene, rule): saving
            for gene, listed in enumerate(self._lists)
            for rule in listed
            if (saving := self._cost(gene, rules[gene]) - self._cost(gene, rule)) > 0
        }
        moves = sorted(savings, key=savings.__getitem__)
        while moves := list(compress(moves, self._scores(rules, moves) == 0)):
            gene, rule = moves.pop()
            rules[gene] = rule
            moves = [move for move in moves if move[0] != gene]
        return rules

    def _alternatives(self, gene: int, rule: AnyRule) -> list[AnyRule]:
        """The cheapest rules, and simpler forms of the present one, which always lead towards rest."""
        if gene in self._constraints.given or not isinstance(rule, Rule):
            return []
        simpler = {Rule.constant(0), Rule.constant(1), Rule((gene,), "01")} | {
            Rule.reduced(rule.regulators[:at] + rule.regulators[at + 1 :], restricted(rule.table, at, value))
            for at in range(len(rule.regulators))
            for value in (False, True)
        }
        space, fixed_rows = self._constraints.spaces[gene], self._fixed[gene]
        allowed = (each for each in sorted(simpler) if space.admits(each) and fixed_rows.error(each) < BROKEN)
        return [each for each in dict.fromkeys([*self._lists[gene], *allowed]) if each != rule]

    def _merits(self, rules: Sequence[AnyRule], moves: Sequence[Move]) -> np.ndarray:
        exponent, fixed_cost, jitter = self._merit
        scores = self._scores(rules, [(0, rules[0]), *moves]) ** exponent
        gains = np.maximum(0, scores[0] - scores[1:]) * self._random.lognormal(0, jitter, len(moves))
        return np.asarray(gains / [fixed_cost + self._price(rules, *move) for move in moves])

    def _scores(self, rules: Sequence[AnyRule], moves: Sequence[Move]) -> np.ndarray:
        step, scores = 1 + RULES_PER_BATCH // len(rules), [np.zeros(0, dtype=np.int64)]
        for first in range(0, len(moves), step):
            self._run.check()
            scores.append(
                violation_scores(rules, moves[first : first + step], self._starts, self._demand, self._steps)
            )
        return np.concatenate(scores)

    def _price(self, rules: Sequence[AnyRule], gene: int, rule: AnyRule) -> int:
        return max(0, self._cost(gene, rule) - self._cost(gene, rules[gene]))

    def _total(self, rules: Sequence[AnyRule]) -> int:
        return sum(map(self._cost, range(len(rules)), rules))

    def _slack(self, rules: Sequence[AnyRule]) -> int:
        """What pruning might still save: the dearest move."""
        return max(
            self._cost(gene, rule) - self._cost(gene, self._lists[gene][0]) for gene, rule in enumerate(rules)
        )
