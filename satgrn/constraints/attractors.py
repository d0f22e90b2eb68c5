"""no-cycles, max-cycle=N, single-attractor and only-observed: demands on all of a network's attractors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from satgrn.constraints.base import Case, Constraint, Coupling, SymbolicNetwork, SymbolicSet, Violation
from satgrn.constraints.counterexamples import Demand, counterexamples
from satgrn.constraints.nogoods import from_facts, nogood
from satgrn.constraints.only_asked import OnlyAsked
from satgrn.constraints.statements import base
from satgrn.dynamics.semantics import Fact, Semantics
from satgrn.dynamics.subcubes import Pattern, Subcube
from satgrn.model import MISSING, Cell, Dynamics, Flags, States
from satgrn.problem import Problem
from satgrn_encodings.cnf import constant
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn_encodings.diagrams import Diagram


class AttractorProperty(Constraint):
    """Beside the demand's own rows, the patterns of the `named` states count as observed."""

    def __init__(
        self, name: str, demand: Demand, dynamics: Dynamics = "sync", named: Sequence[str] = ()
    ) -> None:
        self.name, self.demand, self.dynamics, self.named = name, demand, dynamics, named
        self.elusive: list[States] = []

    @classmethod
    def all_of(cls, parts: Sequence["AttractorProperty"]) -> "AttractorProperty":
        """One search of the attractors serves them all."""
        demands = [part.demand for part in parts]
        longest = min((each.longest for each in demands if each.longest), default=None)
        observing = next((part for part in parts if part.demand.observed is not None), parts[0])
        demand = Demand(longest, any(each.single for each in demands), observing.demand.observed)
        whole = cls(", ".join(map(str, parts)), demand, parts[0].dynamics, observing.named)
        whole.elusive = parts[0].elusive
        return whole

    def violations(self, case: Case) -> Iterator[Violation]:
        demand, genes = self.demand, range(len(case.network.genes))
        if demand.observed is not None:
            demand = replace(demand, observed=np.vstack([demand.observed, *map(case.pattern, self.named)]))
        cells = [Cell(name, gene) for name in self.named if name in case.states for gene in genes]
        if self.dynamics == "sync":
            for found in counterexamples(case.network, demand, case.run, not case.quick, self.elusive):
                yield Violation(partial(nogood, case.network, found, demand), cells)
            return
        # What fails under `permissive` fails under `async` too, and has the shorter proof.
        for dynamics in dict.fromkeys(["permissive", *[self.dynamics] * (not case.quick)]):
            if (facts := _counterexample(case.moving(dynamics), demand)) is not None:
                yield Violation(partial(from_facts, facts), cells)
                return

    def coupling(self, problem: Problem, readable: Flags) -> Coupling:
        """Cycle lengths multiply, and observed states do not mix, even between unconnected genes."""
        return Coupling(True, self.demand.observed is not None or self.demand.longest != 1)

    def encode(self, net: SymbolicNetwork) -> None:
        """On the whole graph of a few genes. Synchronous nogoods are quick enough without."""
        if self.dynamics == "sync" or len(net.rules) > base.MOST_ON_GRAPH or not net.statements:
            return
        cnf, demand = net.cnf, self.demand
        graph = net.notes[()] = net.notes.get(()) or StateGraph(cnf, net.rules, {}, self.dynamics)
        allowed = [-cnf.any_of(row[:state] + row[state + 1 :]) for state, row in enumerate(graph.reach)]
        if demand.observed is not None:
            rows = ({g: constant(v) for g, v in enumerate(row) if v != MISSING} for row in demand.observed)
            seen = list(map(graph.matching, (*rows, *map(net.pattern, self.named))))
            allowed = [
                cnf.all_of([own, cnf.any_of(each[at] for each in seen)]) for at, own in enumerate(allowed)
            ]
        if demand.single:
            cnf.ladder(allowed)
        for arrives in graph.basin(allowed):
            cnf.add(arrives)

    def among(self, valid: SymbolicSet) -> "Diagram":
        sets, moves, demand = valid.sets, valid.moving(self.dynamics), self.demand
        allowed = moves.cycling(demand.longest or 1)
        if demand.observed is not None:
            patterns = (*map(valid.row, demand.observed), *map(valid.pattern, self.named))
            observed = sets.space.any_of(map(sets.matching, patterns))
            # A fixed point that was not observed is far quicker to find than a cycle.
            moves = moves.without(sets.having(allowed - observed))
        if demand.single:
            mixed = (sets.having(allowed & on) & sets.having(allowed - on) for on in sets.state.values())
            moves = moves.without(sets.space.any_of(mixed))
        moves = moves.without(~sets.having(allowed))
        return moves.among - sets.having(moves.states - moves.basin(allowed & moves.among))


def _counterexample(moving: Semantics, demand: Demand) -> list[Fact] | None:
    """The facts behind an attractor that is no allowed fixed point, or behind two where one is demanded."""
    rows = [Subcube()] if demand.observed is None else list(map(Subcube.of, demand.observed))
    everything = (1 << moving.genes) - 1
    allowed = [Pattern(row, still=everything) for row in rows]
    if stray := moving.stray(None, allowed):
        strays = [(stray, allowed)]
    elif demand.single and len(two := list(islice(moving.attractors(), 2))) == 2:
        gene = (differing := two[0].cube.ones ^ two[1].cube.ones) & -differing
        strays = [(trap, [Pattern(Subcube(trap.cube.zeros & gene, trap.cube.ones & gene))]) for trap in two]
    else:
        return None
    proofs = (moving.leading_to(None, *each) for each in strays)
    return [fact for facts in proofs for fact in (moving.whole_rules(everything) if facts is None else facts)]


def _asked(problem: Problem) -> list[str]:
    """Return the patterns in which statements ask for attractors, with no gene held."""
    asking = (each for each in problem.statements if each.kind in ("attractor", "~>", "=>") and not each.held)
    return list(dict.fromkeys(name for each in asking for name in each.targets))


def parse(text: str, problem: Problem) -> Constraint:
    observed, named = None, list[str]()
    if text == "only-observed":
        statements = (*problem.statements, *problem.sample_statements)
        named = [each.targets[0] for each in statements if each.kind == "steady" and not each.held]
        asked = _asked(problem)
        named += [name for name in asked if MISSING not in problem.observed[name]]
        last = {rest.series: rest.name for rest in problem.data.rests}
        ends = [
            series.states[-1]
            for at, series in enumerate(problem.data.series)
            if not series.perturbation and last.get(at) not in named
        ]
        rows = [*(() if problem.steady_states is None else problem.steady_states), *ends]
        observed = np.array(rows, np.int8).reshape(-1, len(problem.genes))
        if wider := {name: problem.moving(name) for name in asked if MISSING in problem.observed[name]}:
            return OnlyAsked(observed, named, wider, problem.stated_dynamics or "sync")
    demand = Demand(int(text.partition("=")[2] or 1), text == "single-attractor", observed)
    return AttractorProperty(text, demand, problem.stated_dynamics or "sync", named)
