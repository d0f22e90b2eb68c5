"""A rule that is given, of any width."""

from collections.abc import Sequence

from satgrn_encodings.cnf import TRUE, Cnf
from satgrn_encodings.rules import Behaviour, Cube, Implicants, State


class KnownRule:
    """`covers[v]` are settings of genes that together hold the states with the output v."""

    def __init__(self, cnf: Cnf, pool: Sequence[int], covers: Sequence[Implicants]) -> None:
        self.cnf, self.pool, self._covers = cnf, pool, covers

    def output(self, state: State) -> int:
        return self.can_give({gene: (-state[gene], state[gene]) for gene in self.pool}, True)

    def miss(self, state: State, value: int) -> int:
        return self.cnf.differ(self.output(state), value)

    def can_give(self, cube: Cube, value: bool) -> int:
        return somewhere(self.cnf, self._covers[value], cube)

    def departures(self, behaviour: Behaviour) -> list[int]:
        others = ((cube, term) for cube, output in behaviour for term in self._covers[not output])
        return [TRUE] * any(all(cube.get(gene, v) == v for gene, v in term) for cube, term in others)


def somewhere(cnf: Cnf, terms: Implicants, cube: Cube) -> int:
    """Whether the subcube meets one of the terms."""
    return cnf.any_of([cnf.all_of([cube[gene][value] for gene, value in term]) for term in terms])
