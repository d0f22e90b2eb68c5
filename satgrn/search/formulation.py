"""The constraints as clauses: one encoding for both solvers and for export."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.candidates.costs import Candidate
from satgrn.candidates.rule_prior import WIDEST_TABULATED
from satgrn.candidates.space import RuleSpace
from satgrn.constraints.base import Nogood
from satgrn.constraints.system import Constraints
from satgrn.model import MISSING, Flags, Form, Rule, States
from satgrn.runtime.run import Run
from satgrn.search.objective import Objective
from satgrn_encodings import forms
from satgrn_encodings.backend import Backend, Model
from satgrn_encodings.cnf import FALSE, TRUE, Cnf, CostTerms, constant, signed
from satgrn_encodings.counting import at_most
from satgrn_encodings.intervals import reached
from satgrn_encodings.menu import Item, MenuRule
from satgrn_encodings.sat import SatSolver
from satgrn_encodings.slots import SlotRule

UNREAD = 0
"""Stands for an empty cell that no rule reads, which therefore takes whatever value fits."""


class Menu(NamedTuple):
    """A gene's candidates as a solver gets them, with an escape that stands for all others and costs `floor`.

    `errors` are each rule's mismatches whatever the filling, and then the escape's.
    """

    candidates: Sequence[Candidate]
    floor: int | None
    errors: Sequence[int] = ()


class Formulation:
    """The SymbolicNetwork of `genes`, which must be whole components. Without a menu, any rule goes."""

    def __init__(
        self,
        constraints: Constraints,
        genes: Sequence[int],
        run: Run,
        menus: Mapping[int, Menu] | None = None,
    ) -> None:
        self.constraints, self.run, self.cnf = constraints, run, Cnf()
        self.menus, self.nogoods = menus or {}, list[Nogood]()
        self.slots: dict[int, SlotRule] = {}
        self.listed: dict[int, MenuRule] = {}
        for gene in genes:
            run.check()
            if menu := self.menus.get(gene):
                items = [
                    Item(c, r.regulators, (r.implicants(False), r.implicants(True)))
                    for c, r in menu.candidates
                ]
                self.listed[gene] = MenuRule(self.cnf, items, menu.floor)
            else:
                self.slots[gene] = _slot_rule(self.cnf, constraints.spaces[gene])
        self._unknown = np.isin(constraints.genes, genes) & constraints.coupled_genes
        self.misses: dict[int, list[int]] = defaultdict(list)
        """Each gene's mismatches, less those in its menu's errors."""
        self.cells: list[list[list[int]]] = []
        """Series x time x gene."""
        self._observations()
        for each in (*constraints.properties, *constraints.options):
            each.encode(self)

    @property
    def variables(self) -> list[int]:
        """Those that identify the network, if no gene has a menu."""
        return [variable for rule in self.slots.values() for variable in rule.variables]

    def solver(self) -> Backend:
        if self.run.solver != "cp-sat":
            return SatSolver(self.cnf, self.run.check)
        from satgrn_encodings.cpsat import CpSatSolver

        return CpSatSolver(self.cnf, self.run.check)

    def limit_mismatches(self, most: int) -> None:
        literals = [miss for misses in self.misses.values() for miss in misses]
        for gene, rule in self.listed.items():
            choices = list(zip(self.menus[gene].errors, [*rule.choices, rule.escape], strict=True))
            errors = [error for error, choice in choices if choice != FALSE] or [0]
            literals += [TRUE] * min(errors)
            for level in range(min(errors), min(max(errors), most + 1)):
                literals.append(self.cnf.any_of(choice for error, choice in choices if error > level))
        at_most(self.cnf, literals, most)

    def objective(self, objective: Objective) -> CostTerms:
        terms = [(objective.price, miss) for misses in self.misses.values() for miss in misses]
        terms += [term for rule in self.listed.values() for term in rule.costs]
        if prior := objective.rule_prior:
            for gene, rule in self.slots.items():
                prices = {source: prior.prices(gene, source) for source in rule.pool}
                terms += forms.implausibility(
                    rule, prior.shapes.tolist(), prices.__getitem__, WIDEST_TABULATED
                )
        return [(weight, literal) for weight, literal in terms if weight and literal != FALSE]

    def forbid(self, nogood: Nogood) -> None:
        self.nogoods.append(nogood)
        rules: dict[int, SlotRule | MenuRule] = {**self.slots, **self.listed}
        self.cnf.add(
            *(way for gene, each in nogood.items() if gene in rules for way in rules[gene].departures(each))
        )

    def literals(self, rules: Sequence[Rule]) -> list[int]:
        """The choices that make this network, as far as the menus have it."""
        chosen = [
            each
            for g, slots in self.slots.items()
            for each in slots.literals(rules[g].regulators, rules[g].table)
        ]
        for gene, menu in self.listed.items():
            offered = zip(menu.choices, self.menus[gene].candidates, strict=True)
            chosen += [signed(choice, rule == rules[gene]) for choice, (_, rule) in offered]
        return chosen

    def decode(self, model: Model) -> dict[int, Rule]:
        """The chosen rules. A gene that took its menu's escape is left out."""
        rules = {gene: Rule(*rule.decode(model)) for gene, rule in self.slots.items()}
        for gene, menu in self.listed.items():
            if (at := menu.decode(model)) is not None:
                rules[gene] = self.menus[gene].candidates[at].rule
        return rules

    def state(self, partial: States) -> list[int]:
        return [
            constant(value) if value != MISSING else self.cnf.new() if unknown else UNREAD
            for value, unknown in zip(partial.tolist(), self._unknown.tolist(), strict=True)
        ]

    def _observations(self) -> None:
        data, steps = self.constraints.problem.data, self.constraints.problem.steps
        counted = iter(self.constraints.counted)
        for series in data.series:
            states, held = [self.state(state) for state in data.states(series)], data.held(series)
            self.cells.append(states)
            for before, after, counts in zip(
                states, states[1 : (~series.steady).sum()], counted, strict=False
            ):
                self.run.check()
                genes = [
                    gene for gene in (*self.slots, *self.listed) if counts[gene] and after[gene] != UNREAD
                ]
                if steps == (1, 1):
                    misses = [self._miss(gene, before, after[gene]) for gene in genes]
                else:
                    end = reached(
                        self.cnf, {g: r for g, r in self.slots.items() if not held[g]}, before, *steps
                    )
                    misses = [self.cnf.differ(end[gene], after[gene]) for gene in genes]
                for gene, miss in zip(genes, misses, strict=True):
                    self.misses[gene].append(miss)
            for each in (*self.constraints.eager, *self.constraints.lazy):
                each.encode_series(self, states, held)

    def keep(self, state: Sequence[int], held: Flags | None = None) -> None:
        for gene in (*self.slots, *self.listed):
            if (held is None or not held[gene]) and state[gene] != UNREAD:
                self.cnf.add(-self._miss(gene, state, state[gene]))

    def _miss(self, gene: int, state: Sequence[int], value: int) -> int:
        self.run.check()
        return (self.slots.get(gene) or self.listed[gene]).miss(state, value)


def _slot_rule(cnf: Cnf, space: RuleSpace) -> SlotRule:
    rule = SlotRule(cnf, space.pool.tolist() if space.k else [], space.k)
    if space.form != Form.OTHER:
        cnf.add(forms.unate(rule))
    if space.form == Form.NESTED:
        cnf.add(forms.nested(rule, space.widest))
    for source in sorted(space.required):
        cnf.add(rule.reads(source))
    for source, sign in space.signs.items():
        forms.bind_sign(rule, source, sign == "+")
    return rule
