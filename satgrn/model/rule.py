"""One gene's Boolean function."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np

from satgrn.errors import InputError
from satgrn.model import tables
from satgrn.model.arrays import Flags, States
from satgrn.model.formula import FALSE, TRUE, Formula, joined, literal
from satgrn.model.tables import Form, Sign


@dataclass(frozen=True, order=True, slots=True)
class Rule:
    """A truth table over its real regulators, in ascending order, so equal functions are equal rules.

    `table` lists the outputs from row 0, with the first regulator as the row's highest bit.
    """

    regulators: tuple[int, ...]
    table: str

    def __post_init__(self) -> None:
        _check_table(self.regulators, self.table)
        if None in tables.signs(self.table) or list(self.regulators) != sorted(self.regulators):
            raise InputError("A Rule lists only real regulators, in ascending order. Use Rule.reduced.")

    @classmethod
    def constant(cls, value: int) -> "Rule":
        return cls((), "1" if value else "0")

    @classmethod
    def reduced(cls, regulators: Sequence[int], table: str) -> "Rule":
        """The rule of a table whose regulators come in any order, and need not all matter."""
        _check_table(regulators, table)
        ordered = sorted(map(int, regulators))
        kept, table = _reduced(tuple(map(ordered.index, regulators)), table)
        return cls(tuple([ordered[rank] for rank in kept]), table)

    @property
    def signs(self) -> tuple[Sign, ...]:
        return cast(tuple[Sign, ...], tables.signs(self.table))

    @property
    def form(self) -> Form:
        return tables.form(self.table)

    @property
    def formula(self) -> Formula:
        """A short formula for the table."""
        return _formula(self.regulators, self.table)

    def implicants(self, output: bool) -> list[list[tuple[int, bool]]]:
        """The prime implicants: each smallest setting of genes that forces this output."""
        return [[(self.regulators[at], v) for at, v in prime] for prime in tables.primes(self.table, output)]

    def renumbered(self, numbers: Sequence[int] | Mapping[int, int]) -> "Rule":
        return Rule.reduced([numbers[gene] for gene in self.regulators], self.table)

    def evaluate(self, states: States) -> Flags:
        """The output in each of these complete states."""
        row = np.zeros(states.shape[:-1], dtype=np.intp)
        for gene in self.regulators:
            row = 2 * row + states[..., gene]
        return np.asarray(np.frombuffer(self.table.encode(), dtype=np.uint8)[row] == ord("1"))


@dataclass(frozen=True)
class WideRule:
    """A loaded rule with too many regulators for a table. The formula names just its real regulators."""

    regulators: tuple[int, ...]
    signs: tuple[Sign, ...]
    formula: Formula

    @property
    def form(self) -> Form:
        """As far as the signs show it."""
        return Form.OTHER if "±" in self.signs else Form.UNATE

    def renumbered(self, numbers: Sequence[int]) -> "WideRule":
        signs = dict(sorted(zip((numbers[gene] for gene in self.regulators), self.signs, strict=True)))
        formula = self.formula.substituted(lambda gene: literal(numbers[gene]))
        return WideRule(tuple(signs), tuple(signs.values()), formula)

    def evaluate(self, states: States) -> Flags:
        return self.formula.evaluate(states)


AnyRule = Rule | WideRule


def _check_table(regulators: Sequence[int], table: str) -> None:
    if len(table) != 1 << len(regulators) or table.strip("01") or len(set(regulators)) < len(regulators):
        raise InputError(
            f"A rule of {len(regulators)} different regulators needs a table of "
            f"{1 << len(regulators)} digits 0 and 1, not {table!r}."
        )


@lru_cache(maxsize=1 << 16)
def _reduced(ranks: tuple[int, ...], table: str) -> tuple[list[int], str]:
    real = [sign is not None for sign in tables.signs(table)]
    kept = [rank for rank, matters in zip(ranks, real, strict=True) if matters]
    cells = np.array(list(table)).reshape((2,) * len(real))
    cells = np.asarray(cells[tuple(slice(None) if matters else 0 for matters in real)])
    return sorted(kept), "".join(cells.transpose(np.argsort(kept)).ravel())


@lru_cache(maxsize=1 << 16)
def _formula(regulators: tuple[int, ...], table: str) -> Formula:
    if not regulators:
        return TRUE if table == "1" else FALSE
    if found := tables.canalizer(table):
        at, value, output = found
        rest = _formula(regulators[:at] + regulators[at + 1 :], tables.restricted(table, at, not value))
        return joined("or" if output else "and", [literal(regulators[at], value == output), rest])
    on, off = tables.cover(table, True), tables.cover(table, False)
    if sum(map(len, on)) <= sum(map(len, off)):
        return joined("or", (joined("and", (literal(regulators[at], v) for at, v in cube)) for cube in on))
    return joined("and", (joined("or", (literal(regulators[at], not v) for at, v in cube)) for cube in off))
