"""A rule that is given, of any width."""

from collections.abc import Callable, Mapping, Sequence

from satgrn_encodings.cnf import Cnf, constant
from satgrn_encodings.rules import Behaviour, Cube, Implicants, State


class KnownRule:
    """`can_give` makes the gates that read it on a subcube."""

    def __init__(self, cnf: Cnf, pool: Sequence[int], can_give: Callable[[Cube, bool], int]) -> None:
        self.cnf, self.pool, self._can_give = cnf, pool, can_give

    def output(self, state: State) -> int:
        return self._can_give({gene: (-state[gene], state[gene]) for gene in self.pool}, True)

    def miss(self, state: State, value: int) -> int:
        return self.cnf.differ(self.output(state), value)

    def can_give(self, cube: Cube, value: bool) -> int:
        return self._can_give(cube, value)

    def departures(self, behaviour: Behaviour) -> list[int]:
        return [self._can_give(fixed_cube(self.pool, cube), not output) for cube, output in behaviour]


def fixed_cube(pool: Sequence[int], values: Mapping[int, bool]) -> Cube:
    return {g: (constant(values.get(g, 0) == 0), constant(values.get(g, 1) == 1)) for g in pool}


def somewhere(cnf: Cnf, terms: Implicants, cube: Cube) -> int:
    """Whether the subcube meets one of the terms."""
    return cnf.any_of([cnf.all_of([cube[gene][value] for gene, value in term]) for term in terms])
