"""One chain. What its compiled moves do not enforce is tested after each few of them, by the plain check."""

from copy import copy
from dataclasses import replace
from functools import lru_cache

import numpy as np

from satgrn.candidates.rule_prior import RulePrior
from satgrn.constraints.base import Case, Routed, routes_of
from satgrn.constraints.statements.reaches import Reaches
from satgrn.constraints.steady_end import SteadyEnd
from satgrn.constraints.system import Constraints
from satgrn.model import Floats, Rule
from satgrn.runtime.run import Run
from satgrn.search.walk.arrays import Costs, Position, Scratch, demands_of, in_kernel, positive, rules_of
from satgrn.search.walk.moves import advance

WORK_AT_ONCE, WORK_A_TEST = 500_000, 600
"""Work is in nominal tenths of a microsecond, and not in time, so that a seed repeats a run."""


class Walk:
    """It begins at a valid case. Without a `prior`, all rules weigh the same.

    The `tested` constraints are those that the plain check enforces.
    """

    def __init__(self, constraints: Constraints, start: Case, prior: RulePrior | None) -> None:
        self._constraints, rules = constraints, start.network.rules
        self._demands, values = demands_of(constraints, start)
        self._rules, self._tables = rules_of(constraints, prior, rules)
        own = {each for each in constraints.statements if in_kernel(each)}
        ends = (each for each in constraints.properties if isinstance(each, SteadyEnd))
        self.tested = [each for each in (*ends, *constraints.lazy) if each not in own]
        first, genes, places = (
            self._rules.first,
            len(rules),
            {text: at for at, text in enumerate(self._tables)},
        )
        size, table, flips = np.zeros((3, genes), np.int64)
        edges = np.zeros(
            (genes, max(1, self._rules.widest.max(), *(len(r.regulators) for r in rules))), np.int64
        )
        for gene, rule in enumerate(rules):
            pool = self._rules.source[first[gene] : first[gene + 1]].tolist()
            if gene in constraints.given:  # Of its flips, only `is_input` asks.
                used, flips[gene], text = list(range(len(pool))), rule.signs != ("+",), "0"
            else:
                used, flips[gene], text = positive(rule, pool)
            size[gene], table[gene], edges[gene, : len(used)] = (
                len(used),
                places[text],
                first[gene] + np.array(used, int),
            )
        read = np.bincount(np.array([s for rule in rules for s in rule.regulators], int), minlength=genes)
        marks = np.zeros((2, len(self._demands.arrows), genes), bool)
        self._at = Position(values, size, table, flips, edges, read, *marks)
        self._random, self._work_a_move = np.random.default_rng(0), 30.0
        self._stride = 10.0 * genes if self.tested else float(WORK_AT_ONCE)
        self.overruled, self._routes = len(start.missed), routes_of(start.states)

    def fork(self, seed: tuple[int, int]) -> "Walk":
        other = copy(self)
        other._at, other._random = self._at.copied(), np.random.default_rng(seed)
        return other

    def costs(
        self, overruled: Floats, prior: float = 1, ambiguity: float = 0, inputs: Floats | None = None
    ) -> Costs:
        """More cells than `overruled` has entries for are never overruled."""
        most = self._constraints.problem.max_mismatches
        allowed = np.append(overruled[: None if most is None else most + 1], np.inf)
        return Costs(
            allowed,
            np.zeros(len(self._at.size) + 1) if inputs is None else inputs,
            float(prior),
            float(ambiguity),
        )

    def advance(self, work: float, costs: Costs, run: Run, adapting: bool = False) -> None:
        """Refusing the stretches that end outside a set keeps a reversible chain to its target within it.

        For that, the number of moves must not depend on the path, so it is learnt only while `adapting`.
        """
        scratch = self._scratch()
        while work > 0:
            run.check()
            moves = max(1, round(min(min(work, WORK_AT_ONCE) / self._work_a_move, self._stride)))
            before, seed = self._at.copied(), int(self._random.integers(1 << 62))
            overruled, spent = advance(self._rules, self._demands, self._at, costs, scratch, moves, seed)
            work -= moves * self._work_a_move + WORK_A_TEST * len(self.tested) + 1
            kept = not self.tested or not any(np.any(a != b) for a, b in zip(before, self._at, strict=True))
            try:
                kept = kept or self._passes(run.for_proof())
            finally:
                self._at, self.overruled = (self._at, overruled) if kept else (before, self.overruled)
            if adapting:
                self._work_a_move += min(0.5, moves / 2000) * (spent / moves - self._work_a_move)
                self._stride = min(max(self._stride * (1.2 if kept else 0.85), 1), WORK_AT_ONCE)

    def case(self, run: Run) -> Case:
        at, own = self._at, self._constraints
        rows = zip(
            self._rules.source[at.edges].tolist(), at.size.tolist(), at.table, at.flips.tolist(), strict=True
        )
        rules = [
            own.given[gene][0]
            if gene in own.given
            else _rule(tuple(sources[:size]), self._tables[table], flips)
            for gene, (sources, size, table, flips) in enumerate(rows)
        ]
        states = Routed(dict(zip(own.observations, at.values.copy(), strict=False)), self._routes)
        return Case(own.network(rules), own.problem, run, states=states)

    def _passes(self, run: Run) -> bool:
        case = self.case(run)
        quick = replace(case, quick=True)
        return not any(
            True for c in self.tested for _ in c.violations(quick if isinstance(c, Reaches) else case)
        )

    def _scratch(self) -> Scratch:
        (rows, genes), width = self._at.values.shape, self._at.edges.shape[1]
        return Scratch(
            np.zeros(1, np.uint64),
            self._at.values.copy(),
            np.zeros(4 * rows * genes + 2, np.int64),
            np.zeros(4 * (genes + len(self._rules.readers)), np.int64),
            np.zeros(3 + width, np.int64),
            np.zeros(3 + width, np.int64),
            np.zeros(rows, bool),
            np.zeros((2, len(self._demands.rests)), np.int64),
            np.zeros((3, genes), np.int8),
            np.zeros(genes, bool),
            self._at.opened.copy(),
            self._at.lacking.copy(),
            np.zeros(len(self._rules.kept.nodes), bool),
        )


@lru_cache(maxsize=1 << 18)
def _rule(sources: tuple[int, ...], table: str, flips: int) -> Rule:
    return Rule.reduced(sources[::-1], "".join(table[row ^ flips] for row in range(len(table))))
