"""The whole transition graph of unknown rules, for a few genes: O(8^n) clauses, and no refinement."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from satgrn_encodings.cnf import FALSE, TRUE, Cnf, constant, signed
from satgrn_encodings.reachability import Rules


class StateGraph:
    """`reach[s][t]` says that state t can be reached from state s. Genes without a rule are `held`."""

    def __init__(self, cnf: Cnf, rules: Rules, held: Mapping[int, int], dynamics: str) -> None:
        self._cnf, self._rules, self.states = cnf, rules, range(1 << len(rules))
        self._held = {gene: constant(value) for gene, value in held.items()}
        self._bits = {gene: 1 << at for at, gene in enumerate(rules)}
        if dynamics == "permissive":
            self.reach = list(map(self._opening, self.states))
            return
        self.reach = reach = [self._successors(state, dynamics == "sync") for state in self.states]
        for via, start, end in product(self.states, repeat=3):  # Floyd and Warshall.
            reach[start][end] = cnf.any_of(
                [reach[start][end], cnf.all_of([reach[start][via], reach[via][end]])]
            )

    def matching(self, pattern: Mapping[int, int]) -> list[int]:
        """Whether each state has these values."""
        known = [(value, self._bits[gene]) for gene, value in pattern.items() if gene in self._bits]
        return [self._cnf.all_of(signed(value, state & bit) for value, bit in known) for state in self.states]

    def basin(self, states: Sequence[int]) -> list[int]:
        """Whether each state can reach one of these."""
        return [self.meet(row, states) for row in self.reach]

    def kept_in(self, pattern: Mapping[int, int], moving: Iterable[int] = ()) -> list[int]:
        """Whether from each state the pattern cannot be left, and no `moving` gene can come to rest."""
        frozen = [self.kept_in({gene: value}) for gene in moving for value in (FALSE, TRUE)]
        wrong = zip(_others(self.matching(pattern)), *frozen, strict=True)
        return _others(self.basin(list(map(self._cnf.any_of, wrong))))

    def straying(self, allowed: Sequence[int]) -> list[int]:
        """Whether each state reaches an attractor outside these, which no update may leave."""
        return self.basin(_others(self.basin(allowed)))

    def meet(self, some: Sequence[int], others: Sequence[int]) -> int:
        return self._cnf.any_of(map(self._cnf.all_of, zip(some, others, strict=True)))

    def _can_flip(self, gene: int, state: int, opened: int, back: bool = False) -> int:
        cube = {each: (-value, value) for each, value in self._held.items()}
        for each, bit in self._bits.items():
            cube[each] = constant(opened & bit or not state & bit), constant((opened | state) & bit)
        return self._rules[gene].can_give(cube, bool(state & self._bits[gene]) == back)

    def _successors(self, state: int, together: bool) -> list[int]:
        flips = {bit: self._can_flip(gene, state, 0) for gene, bit in self._bits.items()}
        if not together:
            return [TRUE if later == state else flips.get(later ^ state, FALSE) for later in self.states]
        ways = ([signed(flip, (later ^ state) & bit) for bit, flip in flips.items()] for later in self.states)
        return [TRUE if later == state else self._cnf.all_of(way) for later, way in enumerate(ways)]

    def _opening(self, state: int) -> list[int]:
        """Some set of genes opens one by one, and those of them that are to end as they began can return."""
        cnf, bits, opens = self._cnf, self._bits.items(), [TRUE]
        for genes in self.states[1:]:
            lasts = (
                [opens[genes ^ bit], self._can_flip(g, state, genes ^ bit)] for g, bit in bits if genes & bit
            )
            opens.append(cnf.any_of(map(cnf.all_of, lasts)))
        return [
            cnf.any_of(
                cnf.all_of(
                    [own, *(self._can_flip(g, state, genes, True) for g, bit in bits if genes & ~moved & bit)]
                )
                for genes, own in enumerate(opens)
                if not moved & ~genes
            )
            for moved in (state ^ end for end in self.states)
        ]


def _others(states: Sequence[int]) -> list[int]:
    return [-each for each in states]
