"""What the encodings of a rule as an unknown truth table share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

from satgrn_encodings.cnf import FALSE, Cnf, signed
from satgrn_encodings.rules import State


class TruthTable(ABC):
    """A variable for each row. `slots` say which gene each bit of a row stands for, the first the highest."""

    cnf: Cnf
    slots: list[dict[int, int]]
    table: list[int]

    @cached_property
    def rises(self) -> list[int]:
        return [self._moves(slot, True) for slot in range(len(self.slots))]

    @cached_property
    def falls(self) -> list[int]:
        return [self._moves(slot, False) for slot in range(len(self.slots))]

    @property
    @abstractmethod
    def used(self) -> list[int]:
        """Entry i says that the rule has more than i regulators."""

    @abstractmethod
    def output(self, state: State) -> int: ...

    def miss(self, state: State, value: int) -> int:
        return self.cnf.differ(self.output(state), value)

    def reads(self, gene: int) -> int:
        return self.cnf.any_of(slot.get(gene, FALSE) for slot in self.slots)

    def _depend_on(self, used: Sequence[int], first: int) -> None:
        """The table depends on each slot from the `first` exactly if it is used."""
        for own, rises, falls in zip(used, self.rises[first:], self.falls[first:], strict=True):
            self.cnf.add(-own, rises, falls)
            self.cnf.add(own, -rises)
            self.cnf.add(own, -falls)

    def _somewhere(self, bits: Sequence[tuple[int, int]], value: bool) -> list[int]:
        """For each row: whether it has this value, and each of its bits may be as it is."""
        return [self.cnf.all_of([signed(self.table[row], value), *own]) for row, own in self._rows(bits)]

    def _rows(self, bits: Sequence[tuple[int, int]]) -> list[tuple[int, tuple[int, ...]]]:
        """The rows that are not ruled out, each with the literals that allow it."""
        rows: list[tuple[int, tuple[int, ...]]] = [(0, ())]
        for may in bits:
            rows = [(2 * row + v, (*own, may[v])) for row, own in rows for v in (0, 1) if may[v] != FALSE]
        return rows

    def _weight(self, slot: int) -> int:
        return len(self.table) >> slot + 1

    def _moves(self, slot: int, upwards: bool) -> int:
        weight = self._weight(slot)
        return self.cnf.any_of(
            self.cnf.all_of([signed(entry, not upwards), signed(self.table[row | weight], upwards)])
            for row, entry in enumerate(self.table)
            if not row & weight
        )
