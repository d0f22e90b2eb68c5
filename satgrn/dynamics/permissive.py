"""Most-permissive dynamics (Paulevé et al. 2020). Its attractors are the minimal trap spaces."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from random import Random

from satgrn.dynamics.semantics import MOST_LISTED, Fact, Proof, Semantics, Trap, first_stray
from satgrn.dynamics.state_masks import MOST_FREE, StateMasks
from satgrn.dynamics.subcubes import Logic, Pattern, Subcube, members
from satgrn.dynamics.trap_spaces import TrapSpaces


class Permissive(Semantics):
    def reaches(self, start: int, goal: Subcube) -> Proof:
        """No path is needed. Open every gene that can move, and ban those that then cannot come back."""
        logic, origin, usable = self.logic, Subcube.at(start, self.genes), -1
        same = goal.ones & start | goal.zeros & ~start
        while True:
            self.run.check()
            order = logic.opened(origin, usable)
            cube = origin.freeing(opened := sum(1 << gene for gene in order))
            back = {g: logic.giving(g, start >> g & 1, *cube) for g in members(opened & same)}
            stuck = sum(1 << gene for gene, reason in back.items() if reason is None)
            if (apart := goal.fixed & ~same & ~opened) or not stuck:
                break
            usable &= ~stuck
        if not apart:
            return Proof(True, lambda: _route(start, goal.fixed & ~same, order, back))
        return Proof(False, lambda: _sealing(logic, cube, apart & -apart) if usable == -1 else None)

    def attractors(self, start: int | None = None) -> Iterator[Trap]:
        return map(self._trap, TrapSpaces(self.logic, self.around(start), self.run).minimal())

    def attractor_inside(self, cube: Subcube, start: int | None = None) -> bool:
        spaces = self._spaces_in(cube, start)
        return spaces is not None and spaces.any() is not None

    def attractor_like(self, pattern: Pattern, start: int | None) -> Trap | None:
        if (spaces := self._spaces_in(pattern.cube, start)) is None:
            return None
        spaces.freeing(pattern.moving)
        return next(map(self._trap, filter(pattern.has, spaces.minimal())), None)

    def stray(self, start: int | None, allowed: Sequence[Pattern]) -> Trap | None:
        around = self.around(start)
        if any(each.covers(around) for each in allowed):
            return None
        if self.genes - around.fixed.bit_count() <= MOST_FREE:
            masks = StateMasks(self.logic, around)
            fitting = reduce(or_, (masks.inside(each.cube) for each in allowed if not each.moving), 0)
            if strays := masks.resting & ~fitting:
                return self._trap(Subcube.at(masks.first(strays), self.genes))
            if masks.all_come_to_rest():
                return None
        spaces = TrapSpaces(self.logic, around, self.run)
        spaces.avoid(allowed)
        return first_stray(map(self._trap, spaces.minimal()), allowed)

    def ending_in(self, start: int | None, pattern: Pattern) -> list[Fact] | None:
        trap = self.attractor_like(pattern, start)
        assert trap
        return self._holding_on(start, trap.cube, pattern.cube.fixed | pattern.moving)

    def leading_to(self, start: int | None, trap: Trap, allowed: Sequence[Pattern]) -> list[Fact] | None:
        telling = reduce(or_, (self.telling(trap, each) for each in allowed), 0)
        return self._holding_on(start, trap.cube, telling)

    def _holding_on(self, start: int | None, cube: Subcube, genes: int) -> list[Fact]:
        """Genes that move do so in any network with their rules, if what they read of the others stays."""
        logic = self.logic
        free = cube.fixed ^ (1 << self.genes) - 1
        telling = genes | logic.ancestors(genes & free, free)
        read = {s for gene in members(telling & free) for s in logic.network.rules[gene].regulators}
        sealed = (telling | sum(1 << source for source in read)) & ~free
        return self.keeping(start, cube, sealed, self.whole_rules(telling & free))

    def keeping(self, start: int | None, trap: Subcube, genes: int, more: Sequence[Fact] = ()) -> list[Fact]:
        """Return facts that keep these genes as in the trap space, any `more`, and a way from the start."""
        sealed = _sealing(self.logic, trap, genes)
        if start is None:
            return [*sealed, *more]
        moved = sum(1 << fact.gene for fact in sealed if fact.value != start >> fact.gene & 1)
        return [*sealed, *more, *_route(start, moved, self.logic.opened(Subcube.at(start, self.genes)), {})]

    def around(self, start: int | None) -> Subcube:
        """A subcube that holds just the attractors that can be reached."""
        logic = self.logic
        return logic.percolated(Subcube() if start is None else logic.closure(Subcube.at(start, self.genes)))

    def _spaces_in(self, cube: Subcube, start: int | None) -> TrapSpaces | None:
        """Every minimal trap space inside the start's own can be reached."""
        around = self.around(start)
        inside = Subcube(cube.ones | around.ones, cube.zeros | around.zeros)
        return TrapSpaces(self.logic, inside, self.run) if around.meets(cube) else None

    def _trap(self, cube: Subcube) -> Trap:
        size = 1 << self.genes - cube.fixed.bit_count()
        return Trap(cube, size, cube.states(self.genes) if size <= MOST_LISTED else None, cube.has)

    def _lingers(self, random: Random) -> bool:
        return random.random() < 0.5


def _sealing(logic: Logic, trap: Subcube, genes: int) -> list[Fact]:
    """The facts that keep these genes as they are in the trap space."""
    facts, waiting = [], list(members(genes))
    for gene in waiting:
        value = trap.ones >> gene & 1
        facts.append(Fact(gene, bool(value), reason := logic.forcing(gene, value, trap)))
        waiting += members(reason.fixed & ~genes)
        genes |= reason.fixed
    return facts


def _route(start: int, moved: int, order: dict[int, Subcube], back: dict[int, Subcube | None]) -> list[Fact]:
    """The openings that the `moved` genes need, in `order`, and the ways `back` of those that return."""
    needed, waiting = moved, list(members(moved))
    for gene in waiting:
        for ones, zeros in filter(None, (order[gene], back.get(gene))):
            fresh = (ones & ~start | zeros & start) & ~needed
            needed |= fresh
            waiting += members(fresh)
    facts, state = [], start
    for gene, reason in order.items():
        if needed >> gene & 1:
            facts.append(Fact(gene, not start >> gene & 1, reason, state & ~reason.zeros | reason.ones))
            state ^= 1 << gene
    returns = ((gene, reason) for gene, reason in back.items() if reason and needed >> gene & 1)
    end = start ^ moved
    return facts + [Fact(g, bool(start >> g & 1), way, end & ~way.zeros | way.ones) for g, way in returns]
