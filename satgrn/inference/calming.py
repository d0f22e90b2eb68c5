"""A quick network that meets a demand on its attractors, by changing one rule at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from satgrn.candidates.costs import Candidate, Costs
from satgrn.candidates.plausibility import Plausibility
from satgrn.candidates.target import BROKEN, targets_of
from satgrn.dynamics.causes import cause
from satgrn.dynamics.offenders import Offence, offences, probes
from satgrn.dynamics.swarm import unrest
from satgrn.inference.checking import network_of
from satgrn.inference.constraints import Constraints
from satgrn.model import Rule, States
from satgrn.model.tables import restricted
from satgrn.run import Run
from satgrn_encodings.backend import UndecidedError

MENU_LENGTH = 48
STARTS = 128
WORDS_PER_BATCH = 20_000
CHANGES_PER_MOVE = 600
MOVES_WITHOUT_GAIN = 12


class Calming:
    """Simulation scores each change, and the proof supplies the rare starts that simulation misses.

    The constraints must have no empty cells. All methods raise UndecidedError when the run ends.
    """

    def __init__(self, constraints: Constraints, costs: Costs, run: Run) -> None:
        self._constraints, self._costs, self._run = constraints, costs, run
        genes = len(constraints.spaces)
        self._menus = [menu.candidates for menu in costs.menus(constraints.genes, MENU_LENGTH, run)]
        self._pins = targets_of(constraints.pins, constraints.spaces, 1, Plausibility.flat(genes, 0))
        self._starts = np.resize(np.vstack([constraints.steady_states, probes(genes)]), (STARTS, genes))
        self._remembered = 0

    def networks(self, rules: Sequence[Rule]) -> Iterator[list[Rule]]:
        """Ever cheaper rules that are proved to meet the demand."""
        if (calm := self._calmed(list(rules))) is not None:
            yield calm
            while cheaper := self._cheapened(calm):
                yield (calm := cheaper)

    def _offences(self, rules: Sequence[Rule]) -> list[Offence]:
        found = offences(network_of(self._constraints, rules), self._constraints.demand, self._run.expired)
        for state in (attractor[0] for offence in found for attractor in offence):
            self._remember(state)
        return found

    def _remember(self, state: States) -> None:
        """The first half of the starts stays random."""
        self._starts[STARTS // 2 + self._remembered % (STARTS // 2)] = state
        self._remembered += 1

    def _calmed(self, rules: list[Rule]) -> list[Rule] | None:
        tried, fruitless = set(enumerate(rules)), 0
        while found := self._offences(rules):
            self._run.report("Removing unwanted attractors", len(tried) - len(rules), None)
            network = network_of(self._constraints, rules)
            genes = sorted(
                {gene for each in found for gene in cause(network, each, self._constraints.demand)}
            )
            share = 1 + CHANGES_PER_MOVE // max(1, len(genes))
            options = [
                (gene, each) for gene in genes for each in self._options(gene, rules[gene], share, tried)
            ]
            if not options or fruitless > MOVES_WITHOUT_GAIN + len(rules) or self._run.expired():
                return None
            scores = self._scores(rules, [(0, rules[0]), *((gene, rule) for gene, (_, rule) in options)])
            present = {gene: self._costs.cost(gene, rules[gene]) for gene in genes}
            prices = np.array([max(1, cost - present[gene]) for gene, (cost, _) in options])
            gains = 1 - scores[1:] / max(1, scores[0])
            fruitless += gains.max() <= 0 or not scores[0]
            # Squaring favours one change that does the job over many cheap ones that each do little.
            gene, (_, rule) = options[
                (gains**2 * (gains > 0) / prices if gains.max() > 0 else -prices).argmax()
            ]
            rules[gene] = rule
            tried.add((gene, rule))
        return rules

    def _options(self, gene: int, rule: Rule, count: int, tried: set[tuple[int, Rule]]) -> list[Candidate]:
        """The cheapest rules, and simpler forms of the present one, which always lead towards rest."""
        simpler = {Rule.constant(0), Rule.constant(1), Rule((gene,), "01")} | {
            Rule.reduced(rule.regulators[:at] + rule.regulators[at + 1 :], restricted(rule.table, at, value))
            for at in range(len(rule.regulators))
            for value in (False, True)
        }
        allowed = [
            Candidate(self._costs.cost(gene, each), each)
            for each in sorted(simpler)
            if (gene, each) not in tried
            and self._constraints.spaces[gene].admits(each)
            and self._pins[gene].error(each) < BROKEN
        ]
        return [
            *islice((each for each in self._menus[gene] if (gene, each.rule) not in tried), count),
            *allowed,
        ]

    def _cheapened(self, rules: list[Rule]) -> list[Rule] | None:
        """Undo what later changes have made needless."""
        present = [self._costs.cost(gene, rule) for gene, rule in enumerate(rules)]
        savings = sorted(
            (cost - present[gene], gene, rule)
            for gene, menu in enumerate(self._menus)
            for cost, rule in menu
            if cost < present[gene]
        )
        changes = [(gene, rule) for _, gene, rule in savings]
        while changes := [
            c for c, score in zip(changes, self._scores(rules, changes), strict=True) if not score
        ]:
            gene, rule = changes.pop(0)
            if not self._offences(changed := [*rules[:gene], rule, *rules[gene + 1 :]]):
                return changed
        return None

    def _scores(self, rules: Sequence[Rule], changes: Sequence[tuple[int, Rule]]) -> np.ndarray:
        step, scores = 1 + WORDS_PER_BATCH // len(rules), [np.zeros(0)]
        for first in range(0, len(changes), step):
            if self._run.expired():
                raise UndecidedError
            scores.append(
                unrest(rules, changes[first : first + step], self._starts, self._constraints.demand)
            )
        return np.concatenate(scores)
