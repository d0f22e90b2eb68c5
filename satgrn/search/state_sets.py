"""The full states that suit a known network best under `async`, found on sets of states.

A solver would have to guess each path. Here each name has the set of states that it may still be. Every
statement narrows those sets until none can (arc consistency), and a search does the rest.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import reduce

from satgrn.constraints.base import Case
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.constraints.system import Constraints
from satgrn.dynamics.aeon import StateGraph, StateSet
from satgrn.dynamics.asynchronous import Asynchronous
from satgrn.dynamics.subcubes import Logic, Subcube
from satgrn.model import Network
from satgrn.runtime.run import Run

Domains = Mapping[str, StateSet]


class StateSets:
    """No pattern may follow a full state whose cells can be overruled."""

    def __init__(self, constraints: Constraints, network: Network, run: Run) -> None:
        self._constraints = constraints
        self._case = Case(network, constraints.problem, run)
        self._graph = StateGraph(network, run)
        self._statements = [each for each in constraints.statements if each.statement.full_states]
        logic = Logic(network)
        self._moves = {each: Asynchronous(logic.holding(each.held), run) for each in self._statements}
        uses = Counter(name for each in self._statements for name in each.statement.full_states)
        self._names = [name for name, _ in uses.most_common()]
        self._rings = {name: self._rings_of(name) for name in self._names}

    def best(self) -> Case | None:
        """Return the network with the full states that overrule the fewest cells, or None if none will do."""
        others = (each for each in self._constraints.statements if each not in self._moves)
        if not all(each.proof(self._case).holds for each in others):
            return None
        most = self._constraints.problem.max_mismatches
        cells = sum(len(rings) - 1 for rings in self._rings.values())
        highest = cells if most is None else min(cells, most)
        trusted = self._narrowed(self._within(0), self._names)
        found = None if trusted is None else self._single(trusted)
        if found is None and highest and (widest := self._narrowed(self._within(highest), self._names)):
            budgets = range(1, highest + 1)
            found = next(filter(None, (next(self._ringed(widest, 0, each), None) for each in budgets)), None)
        if found is None:
            return None
        genes = len(self._case.network.genes)
        states = {
            name: Subcube.at(next(self._graph.listed(found[name])), genes).pattern(genes)
            for name in self._constraints.observations
        }
        return Case(self._case.network, self._case.problem, self._case.run, states=states)

    def _rings_of(self, name: str) -> list[StateSet]:
        """Entry i has the states that overrule i of its known cells."""
        graph = self._graph
        known = Subcube.of(self._constraints.observations[name])
        if name not in self._constraints.doubted:
            return [graph.subcube(known)]
        rings = [graph.subcube(Subcube())]
        none = rings[0].minus(rings[0])
        for gene, value in known.values().items():
            right = graph.subcube(Subcube(value << gene, (not value) << gene))
            pairs = zip([*rings, none], [none, *rings], strict=True)
            rings = [same.intersect(right).union(fewer.minus(right)) for same, fewer in pairs]
        return rings

    def _within(self, most: int) -> Domains:
        return {name: reduce(StateSet.union, rings[: most + 1]) for name, rings in self._rings.items()}

    def _ringed(self, domains: Domains, at: int, budget: int) -> Iterator[Domains]:
        """Yield solutions in which the names from this one on overrule at most so many cells."""
        if at == len(self._names):
            yield from filter(None, [self._single(domains)])
            return
        name = self._names[at]
        needed = sum(self._fewest(other, domains) for other in self._names[at + 1 :])
        for count, ring in enumerate(self._rings[name][: max(0, budget - needed + 1)]):
            if narrower := self._with(domains, name, domains[name].intersect(ring)):
                yield from self._ringed(narrower, at + 1, budget - count)

    def _fewest(self, name: str, domains: Domains) -> int:
        rings = enumerate(self._rings[name])
        return next(count for count, ring in rings if not ring.intersect(domains[name]).is_empty())

    def _single(self, domains: Domains) -> Domains | None:
        """Narrow each set down to one state."""
        name = next((name for name in self._names if not domains[name].is_singleton()), None)
        if name is None:
            return domains
        left: Domains | None = domains
        while left:
            state = self._graph.state(self._downstream(name, left[name]))
            if (narrower := self._with(left, name, state)) and (found := self._single(narrower)):
                return found
            left = self._with(left, name, left[name].minus(state))
        return None

    def _downstream(self, name: str, states: StateSet) -> int:
        """Pick a state. Arrows that form a cycle need one that can come back, which those upstream cannot."""
        arrow = next(
            (each for each in self._statements if each.start == name and each.statement.kind == "->"), None
        )
        if arrow is None:
            return next(self._graph.listed(states))
        recurrent = self._moves[arrow].recurrent(self._held(arrow, states))
        return next(self._graph.listed(states.intersect(self._graph.freeing(recurrent, arrow.held))))

    def _with(self, domains: Domains, name: str, states: StateSet) -> Domains | None:
        if states.is_empty():
            return None
        return (
            domains if domains[name].is_subset(states) else self._narrowed({**domains, name: states}, [name])
        )

    def _narrowed(self, domains: Domains, changed: list[str]) -> Domains | None:
        found = dict(domains)
        waiting = dict.fromkeys(self._about(changed))
        while waiting:
            del waiting[statement := next(iter(waiting))]
            for name, allowed in self._allowed(statement, found):
                narrower = found[name].intersect(self._graph.freeing(allowed, statement.held))
                if narrower.is_empty():
                    return None
                if not found[name].is_subset(narrower):
                    found[name] = narrower
                    arrows = (each for each in self._about([name]) if each.statement.kind == "->")
                    waiting |= dict.fromkeys(each for each in arrows if each is not statement)
        return found

    def _about(self, names: list[str]) -> list[StatementConstraint]:
        """Return the statements on these names' full states, the arrows last since they cost most."""
        about = (each for each in self._statements if set(each.statement.full_states) & set(names))
        return sorted(about, key=lambda each: each.statement.kind == "->")

    def _allowed(self, statement: StatementConstraint, domains: Domains) -> list[tuple[str, StateSet]]:
        """Return the states that each of its names may be, with the held genes at their values."""
        names = statement.statement.full_states
        sets = [self._held(statement, domains[name]) for name in names]
        return list(zip(names, statement.allowed(self._case, self._moves[statement], sets), strict=True))

    def _held(self, statement: StatementConstraint, states: StateSet) -> StateSet:
        ones = sum(value << gene for gene, value in statement.held.items())
        zeros = sum((not value) << gene for gene, value in statement.held.items())
        graph = self._graph
        return graph.freeing(states, statement.held).intersect(graph.subcube(Subcube(ones, zeros)))
