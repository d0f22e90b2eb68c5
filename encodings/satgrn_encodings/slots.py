"""Any rule of at most k regulators from a pool, with one model for each distinct function.

Slot i holds the rule's i-th regulator in ascending order, or is unused, as are all later slots
then. The table depends on a slot exactly when it is used. For a pool of n genes that takes
O(k n + k 2^k) clauses, and O(k n + 2^k) more for each state in which the rule is read.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import FALSE, TRUE, Cnf, signed
from satgrn_encodings.rules import Behaviour, Cube, State
from satgrn_encodings.truth_table import TruthTable


class Slots:
    """Up to k genes of a pool, in ascending order. An unused slot reads as 0."""

    def __init__(self, cnf: Cnf, pool: Sequence[int], k: int) -> None:
        self._cnf = cnf
        self.choices = [{gene: cnf.new() for gene in pool} for _ in range(min(k, len(pool)))]

    @cached_property
    def used(self) -> list[int]:
        ladders = [self._cnf.ladder(list(slot.values())) for slot in self.choices]
        for (_, ladder), (slot, _) in pairwise(zip(self.choices, ladders, strict=True)):
            for choice, earlier in zip(slot.values(), [FALSE, *ladder], strict=False):
                self._cnf.add(-choice, earlier)
        return [ladder[-1] for ladder in ladders]

    def values(self, state: State) -> list[int]:
        return [self._value(slot, used, state) for slot, used in zip(self.choices, self.used, strict=True)]

    def bounds(self, cube: Cube) -> list[tuple[int, int]]:
        """Whether each slot may be 0 in the subcube, and whether it may be 1."""
        cnf = self._cnf
        low, high = (
            [
                cnf.any_of(cnf.all_of([chosen, cube[g][v]]) for g, chosen in slot.items())
                for slot in self.choices
            ]
            for v in (0, 1)
        )
        low = [cnf.any_of([may, -used]) for may, used in zip(low, self.used, strict=True)]
        return list(zip(low, high, strict=True))

    def fixed_bounds(self, values: Mapping[int, bool]) -> list[tuple[int, int]]:
        """The same where the subcube is known. An unused slot may be either."""
        stuck = [
            [self._cnf.any_of(slot[gene] for gene in slot if values.get(gene) == v) for v in (False, True)]
            for slot in self.choices
        ]
        return [(-on, -off) for off, on in stuck]

    def decode(self, model: Model) -> tuple[int, ...]:
        return tuple(gene for slot in self.choices for gene, choice in slot.items() if model[choice])

    def _value(self, slot: Mapping[int, int], used: int, state: State) -> int:
        cnf = self._cnf
        value, pairs = cnf.new(), [(choice, state[gene]) for gene, choice in slot.items()]
        for choice, given in pairs:
            cnf.add(-choice, -given, value)
            cnf.add(-choice, given, -value)
        cnf.add(used, -value)
        # Implied, but they let a demanded value narrow the choice of regulator.
        cnf.add(-value, *(choice for choice, given in pairs if given != FALSE))
        cnf.add(value, -used, *(choice for choice, given in pairs if given != TRUE))
        return value


class SlotRule(TruthTable):
    def __init__(self, cnf: Cnf, pool: Sequence[int], k: int) -> None:
        self.cnf, self.pool, self._slots = cnf, pool, Slots(cnf, pool, k)
        self.slots = self._slots.choices
        self.table = [cnf.new() for _ in range(1 << len(self.slots))]
        self._depend_on(self.used, 0)
        self._outputs: dict[tuple[int, ...], int] = {}

    @property
    def used(self) -> list[int]:
        return self._slots.used

    @property
    def variables(self) -> list[int]:
        """Those that identify the function."""
        return [*(choice for slot in self.slots for choice in slot.values()), *self.table]

    def output(self, state: State) -> int:
        inputs = tuple(state[gene] for gene in self.pool)
        if inputs not in self._outputs:
            output = self._outputs[inputs] = self.cnf.new()
            bits = self._slots.values(state)
            for row, entry in enumerate(self.table):
                elsewhere = [signed(bit, not row & self._weight(slot)) for slot, bit in enumerate(bits)]
                self.cnf.add(*elsewhere, -entry, output)
                self.cnf.add(*elsewhere, entry, -output)
        return self._outputs[inputs]

    def can_give(self, cube: Cube, value: bool) -> int:
        return self.cnf.any_of(self._somewhere(self._slots.bounds(cube), value))

    def departures(self, behaviour: Behaviour) -> list[int]:
        """Literals of which one is true exactly if the rule does not behave so."""
        bounds = self._slots.fixed_bounds
        return [way for cube, output in behaviour for way in self._somewhere(bounds(cube), not output)]

    def decode(self, model: Model) -> tuple[tuple[int, ...], str]:
        regulators = self._slots.decode(model)
        rows = self.table[:: 1 << len(self.slots) - len(regulators)]
        return regulators, "".join("01"[model[entry]] for entry in rows)

    def literals(self, regulators: Sequence[int], table: str) -> list[int]:
        """The values of `variables` for one function."""
        spare = len(self.slots) - len(regulators)
        chosen = zip(self.slots, [*regulators, *[-1] * spare], strict=True)
        choices = [signed(choice, gene == source) for slot, source in chosen for gene, choice in slot.items()]
        return choices + [signed(entry, table[row >> spare] == "1") for row, entry in enumerate(self.table)]
