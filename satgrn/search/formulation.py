"""The constraints as clauses: one encoding for both solvers and for export."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from satgrn.candidates.costs import Candidate
from satgrn.candidates.rule_prior import WIDEST_TABULATED
from satgrn.candidates.space import RuleSpace
from satgrn.constraints.base import Constraint, Lemma, Nogood, Routed
from satgrn.constraints.system import Constraints
from satgrn.dynamics.diagrams import diagram_of
from satgrn.dynamics.subcubes import implicants
from satgrn.model import MISSING, AnyRule, Cell, Flags, Form, Network, Rule, Statement, States
from satgrn.runtime.run import Run
from satgrn.search.objective import Objective
from satgrn_encodings import forms
from satgrn_encodings.backend import Backend, Model
from satgrn_encodings.cnf import FALSE, TRUE, Cnf, CostTerms, constant, signed
from satgrn_encodings.counting import at_most
from satgrn_encodings.intervals import reached
from satgrn_encodings.known import KnownRule, somewhere
from satgrn_encodings.menu import Item, MenuRule
from satgrn_encodings.pool_table import PoolTable
from satgrn_encodings.rules import Cube, EncodedRule
from satgrn_encodings.sat import SatSolver
from satgrn_encodings.slots import SlotRule
from satgrn_encodings.truth_table import TruthTable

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
    """The SymbolicNetwork of `genes`, which must be whole components. Without a menu, any rule goes.

    The rules of a `known` network are given, and only its states are open.
    """

    one_at_a_time = False
    """Whether a model's first broken constraint is enough to learn from. It is then `tested` first."""

    def __init__(
        self,
        constraints: Constraints,
        genes: Sequence[int],
        run: Run,
        menus: Mapping[int, Menu] | None = None,
        known: Network | None = None,
    ) -> None:
        self.constraints, self.run, self.cnf = constraints, run, Cnf()
        self.menus, self.lemmas, self._known = menus or {}, list[Lemma](), known
        self.paths: dict[Statement, list[list[int]]] = {}
        self.notes: dict[Hashable, Any] = {}
        self.statements: Collection[Statement] = {each.statement for each in constraints.statements}
        self.slots: dict[int, SlotRule | PoolTable] = {}
        self.listed: dict[int, MenuRule] = {}
        self.given: dict[int, AnyRule] = {}
        self.rules: Mapping[int, EncodedRule] = {gene: self._encoded(gene) for gene in genes}
        self._unknown = np.isin(constraints.genes, genes) & constraints.coupled_genes
        self.misses: dict[int, list[int]] = defaultdict(list)
        """Each gene's mismatches, less those in its menu's errors."""
        self._overruled: list[int] = []
        self.named = {name: self._full_state(name, row) for name, row in constraints.observations.items()}
        self.cells: list[list[list[int]]] = []
        """Series x time x gene."""
        self._observations()
        self.tested = list(constraints.lazy)
        self._involved: set[Constraint] = set()
        for each in (*constraints.properties, *constraints.options):
            if not self._can_wait(each):
                self.involve(each)

    def involve(self, constraint: Constraint) -> None:
        """Add the constraint's clauses, unless they are there."""
        self.run.check()
        if constraint not in self._involved:
            self._involved.add(constraint)
            constraint.encode(self)

    def _can_wait(self, constraint: Constraint) -> bool:
        """Whether its clauses are left out until some model breaks it."""
        return False

    def lacks(self, constraint: Constraint) -> bool:
        return constraint not in self._involved and self._can_wait(constraint)

    def _encoded(self, gene: int) -> EncodedRule:
        self.run.check()
        given = [self._known.rules[gene]] if self._known else self.constraints.given.get(gene)
        if given is not None:
            self.cnf.add(constant(given))
            (self.given[gene],) = given or [Rule.constant(0)]
            return known_rule(self.cnf, self.given[gene])
        if menu := self.menus.get(gene):
            items = [
                Item(c, r.regulators, (implicants(r, False), implicants(r, True))) for c, r in menu.candidates
            ]
            self.listed[gene] = MenuRule(self.cnf, items, menu.floor)
            return self.listed[gene]
        self.slots[gene] = _open_rule(self.cnf, self.constraints.spaces[gene], bool(self.statements))
        return self.slots[gene]

    def ensure(self, depth: int) -> None:
        """Keep only networks that are sure to meet the statements. The formula then proves no bound."""
        for each in self.constraints.statements:
            self.run.check()
            each.ensure(self, depth)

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
        terms += [(objective.overruling, miss) for miss in self._overruled]
        terms += [term for rule in self.listed.values() for term in rule.costs]
        terms += [(objective.rule_cost(gene, rule), TRUE) for gene, rule in self.given.items()]
        if prior := objective.rule_prior:
            for gene, rule in self.slots.items():
                prices = {source: prior.prices(gene, source) for source in rule.pool}
                terms += forms.implausibility(
                    rule, prior.shapes.tolist(), prices.__getitem__, WIDEST_TABULATED
                )
        return [(weight, literal) for weight, literal in terms if weight and literal != FALSE]

    def learn(self, lemma: Lemma) -> None:
        self.lemmas.append(lemma)
        lemma(self)

    def forbid(self, nogood: Nogood, cells: Iterable[tuple[Cell, int]] = ()) -> None:
        rules = self.rules
        self.cnf.add(
            *(way for gene, each in nogood.items() if gene in rules for way in rules[gene].departures(each)),
            *(signed(self.named[name][gene], not value) for (name, gene), value in cells),
        )

    def literals(self, rules: Sequence[AnyRule]) -> list[int]:
        """The choices that make this network, as far as the menus have it."""
        chosen = []
        for gene, slots in self.slots.items():
            rule = rules[gene]
            chosen += slots.literals(rule.regulators, rule.table) if isinstance(rule, Rule) else []
        for gene, menu in self.listed.items():
            offered = zip(menu.choices, self.menus[gene].candidates, strict=True)
            chosen += [signed(choice, rule == rules[gene]) for choice, (_, rule) in offered]
        return chosen

    def decode(self, model: Model) -> dict[int, AnyRule]:
        """The chosen rules. A gene that took its menu's escape is left out."""
        rules = self.given | {gene: _rule(*rule.decode(model)) for gene, rule in self.slots.items()}
        for gene, menu in self.listed.items():
            if (at := menu.decode(model)) is not None:
                rules[gene] = self.menus[gene].candidates[at].rule
        return rules

    def escaped(self, model: Model) -> set[int]:
        return {gene for gene, menu in self.listed.items() if model[menu.escape]}

    def full_states(self, model: Model) -> Routed:
        states = {name: np.array([model[each] for each in own], np.int8) for name, own in self.named.items()}
        routes = {
            statement: [
                g for now, later in pairwise(path) for g in self.rules if model[now[g]] != model[later[g]]
            ]
            for statement, path in self.paths.items()
        }
        return Routed(states, routes)

    def full_state(self, name: str) -> list[int]:
        return self.named[name]

    def pattern(self, name: str) -> dict[int, int]:
        known = self.constraints.problem.observed[name].tolist()
        literals = self.named.get(name) or list(map(constant, known))
        return {gene: literals[gene] for gene, value in enumerate(known) if value != MISSING}

    def _full_state(self, name: str, observed: States) -> list[int]:
        if name not in self.constraints.doubted:
            return self.state(observed)
        literals = [self.cnf.new() for _ in observed]
        for gene in np.flatnonzero(observed != MISSING).tolist():
            self._overruled.append(signed(literals[gene], not observed[gene]))
            self.misses[gene].append(self._overruled[-1])
        return literals

    def state(self, partial: States) -> list[int]:
        return [
            constant(value) if value != MISSING else self.cnf.new() if unknown else UNREAD
            for value, unknown in zip(partial.tolist(), self._unknown.tolist(), strict=True)
        ]

    def _observations(self) -> None:
        problem = self.constraints.problem
        data, steps, counted = problem.data, problem.steps, iter(self.constraints.counted)
        names = {(rest.series, rest.start_row): rest.start for rest in data.rests}
        names |= {(rest.series, rest.row): rest.name for rest in data.rests if not problem.steady_end}
        for number, series in enumerate(data.series):
            states, held = [], data.held(series)
            for time, row in enumerate(data.states(series).tolist()):
                full = self.named.get(names.get((number, time)) or "")
                shared = full and [
                    own if v == MISSING else constant(v) for v, own in zip(row, full, strict=True)
                ]
                states.append(shared or self.state(np.array(row)))
            self.cells.append(states)
            for before, after, counts in zip(
                states, states[1 : (~series.steady).sum()], counted, strict=False
            ):
                self.run.check()
                genes = [gene for gene in self.rules if counts[gene] and after[gene] != UNREAD]
                if steps == (1, 1):
                    misses = [self._miss(gene, before, after[gene]) for gene in genes]
                else:
                    end = reached(
                        self.cnf, {g: r for g, r in self.rules.items() if not held[g]}, before, *steps
                    )
                    misses = [self.cnf.differ(end[gene], after[gene]) for gene in genes]
                for gene, miss in zip(genes, misses, strict=True):
                    self.misses[gene].append(miss)
            for each in (*self.constraints.eager, *self.constraints.lazy):
                each.encode_series(self, states, held)

    def keep(self, state: Sequence[int], held: Flags | None = None) -> None:
        for gene in self.rules:
            if (held is None or not held[gene]) and state[gene] != UNREAD:
                self.cnf.add(-self._miss(gene, state, state[gene]))

    def _miss(self, gene: int, state: Sequence[int], value: int) -> int:
        self.run.check()
        return self.rules[gene].miss(state, value)


_rule = lru_cache(maxsize=1 << 17)(Rule.reduced)


def known_rule(cnf: Cnf, rule: AnyRule) -> KnownRule:
    """Prime implicants propagate best, but a wide rule can have too many."""
    if isinstance(rule, Rule):
        forcing = rule.implicants(False), rule.implicants(True)
        return KnownRule(cnf, rule.regulators, lambda cube, value: somewhere(cnf, forcing[value], cube))
    diagram = diagram_of(rule)

    def can_give(cube: Cube, value: bool) -> int:
        def join(gene: int, *children: int) -> int:
            return cnf.any_of(map(cnf.all_of, zip(cube[gene], children, strict=True)))

        return diagram.fold(constant(not value), constant(value), join)

    return KnownRule(cnf, rule.regulators, can_give)


def _open_rule(cnf: Cnf, space: RuleSpace, often_read: bool) -> SlotRule | PoolTable:
    pool, signs = space.pool.tolist() if space.k else [], {s: sign == "+" for s, sign in space.signs.items()}
    as_table = often_read and len(pool) <= WIDEST_TABULATED
    rule = PoolTable(cnf, pool, space.k, signs) if as_table else SlotRule(cnf, pool, space.k)
    for literal in form_literals(rule, space):
        cnf.add(literal)
    if isinstance(rule, SlotRule):
        for source, activates in signs.items():
            forms.bind_sign(rule, source, activates)
    return rule


def form_literals(rule: TruthTable, space: RuleSpace) -> Iterator[int]:
    """They say that the rule has the space's form, and its required regulators."""
    if space.form != Form.OTHER:
        yield forms.unate(rule)
    if space.form == Form.NESTED:
        yield forms.nested(rule, len(rule.slots))
    yield from map(rule.reads, sorted(space.required))
