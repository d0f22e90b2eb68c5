"""Any rule on a pool of a few genes, as one truth table over them all.

Known inputs pick their rows outright, so a state with u unknown inputs costs 2^(u+1) short clauses. That is a
tenth of what slots cost, on the sparse priors of networks with thousands of genes.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import FALSE, TRUE, Cnf, signed
from satgrn_encodings.counting import at_most, counter
from satgrn_encodings.known import fixed_cube
from satgrn_encodings.rules import Behaviour, Cube, State
from satgrn_encodings.truth_table import TruthTable


class PoolTable(TruthTable):
    """A gene in `signs` activates or else represses, if the rule reads it."""

    def __init__(self, cnf: Cnf, pool: Sequence[int], k: int, signs: Mapping[int, bool]) -> None:
        self.cnf, self.pool, self._k = cnf, pool, k
        self.table = self.variables = table = [cnf.new() for _ in range(1 << len(pool))]
        self._signs = tuple(map(signs.get, pool))
        cnf.clauses += [[-table[low], table[high]] for low, high in _ordered_rows(self._signs)]
        if k < len(pool):
            at_most(cnf, list(map(self.reads, pool)), k)
        self._outputs: dict[tuple[int, ...], int] = {}

    @cached_property
    def slots(self) -> list[dict[int, int]]:  # type: ignore[override]
        return [{gene: self.reads(gene)} for gene in self.pool]

    @cached_property
    def rises(self) -> list[int]:
        return [FALSE if sign is False else self._moves(at, True) for at, sign in enumerate(self._signs)]

    @cached_property
    def falls(self) -> list[int]:
        return [FALSE if sign else self._moves(at, False) for at, sign in enumerate(self._signs)]

    @property
    def used(self) -> list[int]:
        return counter(self.cnf, list(map(self.reads, self.pool)), self._k)

    def reads(self, gene: int) -> int:
        if gene not in self.pool:
            return FALSE
        return self.cnf.any_of([self.rises[at := self.pool.index(gene)], self.falls[at]])

    def output(self, state: State) -> int:
        return self._output(tuple([state[gene] for gene in self.pool]))

    def can_give(self, cube: Cube, value: bool) -> int:
        """Of an input with a sign, only the value that helps is read."""
        bits = []
        for gene, sign in zip(self.pool, self._signs, strict=True):
            low, high = cube[gene]
            bits.append((low, high) if sign is None else (-high, high) if sign == value else (low, -low))
        if all(low == -high for low, high in bits):
            return signed(self._output(tuple([high for _, high in bits])), value)
        return self.cnf.any_of(self._somewhere(bits, value))

    def departures(self, behaviour: Behaviour) -> list[int]:
        found = []
        for cube, output in behaviour:
            bits = fixed_cube(self.pool, cube)
            found += self._somewhere([bits[gene] for gene in self.pool], not output)
        return found

    def decode(self, model: Model) -> tuple[tuple[int, ...], str]:
        """The table need not depend on every gene."""
        return tuple(self.pool), model.digits(self.table[0], len(self.table))

    def literals(self, regulators: Sequence[int], table: str) -> list[int]:
        shifts = [len(self.pool) - 1 - self.pool.index(gene) for gene in reversed(regulators)]
        rows = (
            sum((row >> shift & 1) << at for at, shift in enumerate(shifts)) for row in range(len(self.table))
        )
        return [signed(entry, table[row] == "1") for entry, row in zip(self.table, rows, strict=True)]

    def _output(self, inputs: tuple[int, ...]) -> int:
        """Along a sign, an entry also speaks for the rows above it or below, so clauses are shorter."""
        if inputs in self._outputs:
            return self._outputs[inputs]
        rows: list[tuple[int, tuple[int, ...], tuple[int, ...]]] = [(0, (), ())]
        for bit, sign in zip(inputs, self._signs, strict=True):
            if abs(bit) == TRUE:
                rows = [(2 * row + (bit > 0), up, down) for row, up, down in rows]
                continue
            rows = [
                (2 * row + v, up + away * (sign is None or sign == v), down + away * (sign != v))
                for v, away in enumerate([(bit,), (-bit,)])
                for row, up, down in rows
            ]
        output = self._outputs[inputs] = self.table[rows[0][0]] if len(rows) == 1 else self.cnf.new()
        for row, up, down in rows if len(rows) > 1 else ():
            self.cnf.clauses += [*up, -self.table[row], output], [*down, self.table[row], -output]
        return output


@lru_cache(maxsize=1 << 10)
def _ordered_rows(signs: tuple[bool | None, ...]) -> list[tuple[int, int]]:
    """The pairs of rows of which the first cannot be 1 without the second."""
    weights = [(1 << at, sign) for at, sign in enumerate(reversed(signs)) if sign is not None]
    rows = range(1 << len(signs))
    return [(row, row ^ weight) for weight, sign in weights for row in rows if bool(row & weight) != sign]
