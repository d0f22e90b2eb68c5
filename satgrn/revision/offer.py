"""What a solver may put in place of each rule. A gene's neighbourhood grows only when a bound demands it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain

import numpy as np

from satgrn.constraints.base import Constraint
from satgrn.constraints.system import Constraints
from satgrn.io.models.rules import WIDEST_TABLE
from satgrn.model import AnyRule, Rule
from satgrn.revision.distance import Distance
from satgrn.runtime.run import Run
from satgrn.search.formulation import Formulation, form_literals, known_rule
from satgrn.search.objective import Objective
from satgrn_encodings import forms
from satgrn_encodings.alternatives import Alternatives
from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import FALSE, CostTerms, constant, signed
from satgrn_encodings.counting import counter
from satgrn_encodings.edited import EditedRule
from satgrn_encodings.rules import EncodedRule

FEW_GENES, NARROW = 60, 5
"""In a network this small, such rules are open to one more regulator from the start."""
CLOSED = -1


@dataclass
class Neighbourhoods:
    """A gene has its old rule, one of its `guesses`, or any with so many regulators `added`, unless CLOSED.

    No rule of a gene costs less than its `floors`, or has fewer mismatches than its `errors`. Each of the
    `blocked` sets has a gene that keeps its rule; the empty one stands for no change at all.

    If `only` one gene is named, it changes and no other does. A `settled` gene changes only beside another
    change or a mismatch.
    """

    constraints: Constraints
    distance: Distance
    guesses: dict[int, list[AnyRule]] = field(default_factory=dict)
    floors: dict[int, int] = field(default_factory=dict)
    errors: dict[int, int] = field(default_factory=dict)
    blocked: list[frozenset[int]] = field(default_factory=list)
    only: int | None = None
    settled: set[int] = field(default_factory=set)
    added: dict[int, int] = field(init=False)

    def __post_init__(self) -> None:
        small, origin = len(self.constraints.spaces) <= FEW_GENES, self.distance.origin
        self.added = {
            gene: 1 if small and len(rule.regulators) <= NARROW else CLOSED for gene, rule in origin.items()
        }
        if self.only is not None:
            self.added = {self.only: 0 if len(self.had(self.only)) <= WIDEST_TABLE else CLOSED}
        self.added |= {gene: self.constraints.spaces[gene].widest for gene in self.distance.new}

    def formulation(
        self, constraints: Constraints, run: Run, below: int | None, escapes: bool
    ) -> Formulation:
        return _Revision(constraints, run, self, escapes)

    def widen(self, genes: Iterable[int]) -> bool:
        growing = [g for g in genes if len(self.had(g)) + max(1, self.added[g] + 1) <= WIDEST_TABLE]
        self.added |= {gene: max(1, self.added[gene] + 1) for gene in growing}
        return bool(growing)

    def had(self, gene: int) -> tuple[int, ...]:
        return () if gene in self.distance.new else self.distance.origin[gene].regulators

    def others(self, gene: int) -> list[int]:
        return [
            source for source in self.constraints.spaces[gene].pool.tolist() if source not in self.had(gene)
        ]

    def escape_cost(self, gene: int) -> int | None:
        """The least cost of the rules outside the neighbourhood, with their mismatches, if there are any."""
        space, added, had = self.constraints.spaces[gene], self.added[gene] + 1, len(self.had(gene))
        if added > space.k or added > len(space.pool) - np.isin(self.had(gene), space.pool).sum():
            return None
        edits = added + max(0, had + added - space.k)
        own = self.distance.priced(edits, Fraction(1, 1 << had + added) if added == 0 else Fraction(0))
        return max(own + self.distance.price * self.errors.get(gene, 0), self.floors.get(gene, 0))


class _Revision(Formulation):
    one_at_a_time = True

    def __init__(self, constraints: Constraints, run: Run, offer: Neighbourhoods, escapes: bool) -> None:
        self._offer, self._escapes, self._terms = offer, escapes, CostTerms()
        self._options: dict[int, tuple[Alternatives, list[AnyRule], EditedRule | None]] = {}
        super().__init__(constraints, constraints.genes, run)
        keeping = {gene: self._keeping(gene) for gene in offer.distance.origin if gene in offer.added}
        for genes in offer.blocked:
            self.cnf.add(*([keeping[gene] for gene in genes] or [-each for each in keeping.values()]))
        if offer.only is not None:
            self.cnf.add(-keeping[offer.only])
        if offer.settled:
            costly = [*(-each for each in keeping.values()), *chain(*self.misses.values())]
            several = [*counter(self.cnf, costly, 2), FALSE, FALSE][1]
            for gene in offer.settled:
                self.cnf.add(keeping[gene], several)

    def _can_wait(self, constraint: Constraint) -> bool:
        """A model that is nearly right meets most statements whatever changes."""
        return constraint.lazy and constraint in self.constraints.statements

    def objective(self, objective: Objective) -> CostTerms:
        return super().objective(objective) + [term for term in self._terms if term[0] and term[1] != FALSE]

    def literals(self, rules: Sequence[AnyRule]) -> list[int]:
        offered = (
            (g, c, rule)
            for g, (own, known, _) in self._options.items()
            for c, rule in zip(own.choices, known, strict=False)
        )
        return [signed(choice, rule == rules[gene]) for gene, choice, rule in offered]

    def escaped(self, model: Model) -> set[int]:
        return {gene for gene, (own, *_) in self._options.items() if model[own.escape]}

    def decode(self, model: Model) -> dict[int, AnyRule]:
        rules = dict(self.given)
        for gene, (own, known, edited) in self._options.items():
            rules.update(
                (gene, rule) for choice, rule in zip(own.choices, known, strict=False) if model[choice]
            )
            if edited and model[own.choices[-1]]:
                rules[gene] = Rule.reduced(*edited.decode(model))
        return rules

    def _keeping(self, gene: int) -> int:
        own, known, _ = self._options[gene]
        return own.choices[0] if known[:1] == [self._offer.distance.origin[gene]] else FALSE

    def _encoded(self, gene: int) -> EncodedRule:
        offer, distance, cnf = self._offer, self._offer.distance, self.cnf
        if gene not in offer.added and gene in distance.origin:
            self.given[gene] = distance.origin[gene]
            return known_rule(cnf, self.given[gene])
        if gene not in offer.added:
            return super()._encoded(gene)
        self.run.check()
        old, space, added = distance.origin.get(gene), offer.constraints.spaces[gene], offer.added[gene]
        known = [
            rule for rule in dict.fromkeys([old, *offer.guesses.get(gene, ())]) if rule and space.admits(rule)
        ]
        edited = None if added == CLOSED else EditedRule(cnf, offer.had(gene), offer.others(gene), added)
        escape = offer.escape_cost(gene) if self._escapes else None
        rules: list[EncodedRule] = [*(known_rule(cnf, rule) for rule in known), *filter(None, [edited])]
        own = Alternatives(cnf, rules, escape is not None)
        self._options[gene] = own, known, edited
        self._terms += [
            (distance.rule_cost(gene, rule), c) for rule, c in zip(known, own.choices, strict=False)
        ]
        self._terms.append((escape or 0, own.escape))
        if edited:
            terms = self._edited_terms(gene, edited, own.choices[-1])
            self._terms += [(weight, cnf.all_of([own.choices[-1], literal])) for weight, literal in terms]
        return own

    def _edited_terms(self, gene: int, rule: EditedRule, chosen: int) -> CostTerms:
        """Also holds the rule to its space."""
        distance, space, had = (
            self._offer.distance,
            self._offer.constraints.spaces[gene],
            self._offer.had(gene),
        )
        barred = [-rule.reads(source) for source in had if source not in space.pool]
        crowded = rule.used[space.k : space.k + 1] if len(rule.slots) > space.k else []
        for literal in (*form_literals(rule, space), *barred, *(-each for each in crowded)):
            self.cnf.add(-chosen, literal)
        for source, sign in space.signs.items():
            forms.bind_sign(rule, source, sign == "+")
        terms = [(distance.edit, literal) for literal in (*rule.added, *(-kept for kept in rule.kept))]
        if isinstance(old := distance.origin.get(gene), Rule):
            shift, weight = len(rule.added), distance.whole // len(rule.table)
            differing = [
                signed(entry, old.table[row >> shift] == "0") for row, entry in enumerate(rule.table)
            ]
            self.cnf.add(-chosen, *differing)
            terms += [(distance.change, constant(True)), *((weight, each) for each in differing)]
        if anchor := distance.anchors.get(gene):
            for state, weight in zip(anchor.inputs.tolist(), anchor.weights.tolist(), strict=True):
                missed = rule.miss(list(map(constant, state)), constant(weight > 0)) if weight else FALSE
                terms.append((anchor.price * abs(weight), missed))
        return terms
