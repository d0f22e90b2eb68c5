"""The subcubes that no update of a known network can leave, by SAT."""

from collections.abc import Iterator, Sequence

from satgrn.dynamics.subcubes import Cover, Logic, Pattern, Subcube, members
from satgrn.runtime.run import Run
from satgrn_encodings.cnf import FALSE, Cnf, constant
from satgrn_encodings.sat import SatSolver


class TrapSpaces:
    """Those inside `within`. `_may[gene][value]` says that the gene has that value somewhere in the space."""

    def __init__(self, logic: Logic, within: Subcube, run: Run) -> None:
        self._logic, self._cnf, fixed = logic, Cnf(), within.values()
        self._may = [
            (constant(not fixed[g]), constant(fixed[g])) if g in fixed else (self._cnf.new(), self._cnf.new())
            for g in range(logic.genes)
        ]
        self._free = [gene for gene in range(logic.genes) if gene not in fixed]
        self._terms = [[self._possible(cover, within) for cover in covers] for covers in logic.covers]
        for gene, may in enumerate(self._may):
            self._cnf.add(*may)
            for value, terms in enumerate(self._terms[gene]):
                overruled = self._overruled(gene, value)
                for apart in terms:
                    self._cnf.add(*apart, may[value], overruled)
        self._solver = SatSolver(self._cnf, run.check)
        self._solver.prefer([-literal for gene in self._free for literal in self._may[gene]])
        self._wanted = self._cnf.new()

    def any(self, *assumed: int) -> Subcube | None:
        if (model := self._solver.solve(assumed)) is None:
            return None
        ones, zeros = (sum(1 << g for g, may in enumerate(self._may) if not model[may[v]]) for v in (0, 1))
        return Subcube(ones, zeros)

    def freeing(self, genes: int) -> None:
        """Have `minimal` pass over most of those in which one of these genes is fixed."""
        self.avoid(())
        for gene in members(genes):
            for may in self._may[gene]:
                self._cnf.add(-self._wanted, may)

    def avoid(self, patterns: Sequence[Pattern]) -> None:
        """Have `minimal` pass over those that match the patterns. They may be millions."""
        cnf = self._cnf
        for cube, moving, still in patterns:
            outside = (self._may[gene][not value] for gene, value in cube.values().items())
            resting = (-cnf.all_of(self._may[gene]) for gene in members(moving))
            restless = (cnf.all_of(self._may[gene]) for gene in members(still))
            cnf.add(-self._wanted, *restless, *resting, *outside)
        # In a minimal space, a gene that is free can leave either value.
        for gene in self._free:
            may = self._may[gene]
            for value, terms in enumerate(self._terms[gene]):
                ways = [cnf.all_of([-each for each in apart]) for apart in terms if -may[value] not in apart]
                cnf.add(-self._wanted, -may[0], -may[1], *ways)

    def points(self) -> Iterator[Subcube]:
        for gene in self._free:
            self._cnf.add(*(-literal for literal in self._may[gene]))
        return self.minimal()

    def minimal(self) -> Iterator[Subcube]:
        """Two minimal spaces never meet, so one clause rules out each that is found."""
        while found := self.any(self._wanted):
            space = self._logic.percolated(found)
            while smaller := self._smaller(space):
                space = self._logic.percolated(smaller)
            self._cnf.add(-self._wanted, *self._apart(space))
            yield space

    def _smaller(self, space: Subcube) -> Subcube | None:
        if not (free := list(members(space.fixed ^ (1 << self._logic.genes) - 1))):
            return None
        shrinks = self._cnf.new()
        self._cnf.add(-shrinks, *(-literal for gene in free for literal in self._may[gene]))
        found = self.any(shrinks, *self._inside(space))
        self._cnf.add(-shrinks)
        return found

    def _apart(self, cube: Subcube) -> list[int]:
        """One of these is true if the space does not meet the subcube."""
        may = self._may
        return [-may[gene][cube.ones >> gene & 1] for gene in members(cube.fixed)]

    def _possible(self, cover: Cover, within: Subcube) -> list[list[int]]:
        """Return `_apart` for each implicant that a space `within` this subcube can meet."""
        return [self._apart(term.freeing(within.fixed)) for term in cover if within.meets(term)]

    def _inside(self, cube: Subcube) -> list[int]:
        """All of these are true if the space lies inside the subcube."""
        return self._apart(Subcube(cube.zeros, cube.ones))

    def _overruled(self, gene: int, value: int) -> int:
        """This is true if the gene does not take this value when its rule gives it."""
        return FALSE
