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

    def _somewhere(self, bits: Sequence[tuple[int, int]], value: bool) -> list[int]:
        """For each row: whether it has this value, and each of its bits may be as it is."""
        rows: list[tuple[int, tuple[int, ...]]] = [(0, ())]
        for may in bits:
            rows = [(2 * row + v, (*own, may[v])) for row, own in rows for v in (0, 1) if may[v] != FALSE]
        return [self.cnf.all_of([signed(self.table[row], value), *own]) for row, own in rows]

    def _weight(self, slot: int) -> int:
        return len(self.table) >> slot + 1

    def _moves(self, slot: int, upwards: bool) -> int:
        weight = self._weight(slot)
        return self.cnf.any_of(
            self.cnf.all_of([signed(entry, not upwards), signed(self.table[row | weight], upwards)])
            for row, entry in enumerate(self.table)
            if not row & weight
        )
