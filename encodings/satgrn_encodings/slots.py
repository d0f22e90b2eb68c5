"""Any rule of at most k regulators from a pool, with one model for each distinct function.

Slot i holds the rule's i-th regulator in ascending order, or is unused, as are all later slots
then. The table depends on a slot exactly when it is used. For a pool of n genes that takes
O(k n + k 2^k) clauses, and O(k n + 2^k) more for each state in which the rule is read.
"""

from collections.abc import Sequence
from itertools import pairwise

from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import FALSE, TRUE, Cnf, signed
from satgrn_encodings.rules import Behaviour, Cube, State
from satgrn_encodings.truth_table import TruthTable


class SlotRule(TruthTable):
    def __init__(self, cnf: Cnf, pool: Sequence[int], k: int) -> None:
        self.cnf, self.pool = cnf, pool
        self.slots = [{gene: cnf.new() for gene in pool} for _ in range(min(k, len(pool)))]
        self.table = [cnf.new() for _ in range(1 << len(self.slots))]
        ladders = [cnf.ladder(list(slot.values())) for slot in self.slots]
        self._used = [ladder[-1] for ladder in ladders]
        for (_, ladder), (slot, _) in pairwise(zip(self.slots, ladders, strict=True)):
            for choice, earlier in zip(slot.values(), [FALSE, *ladder], strict=False):
                cnf.add(-choice, earlier)
        for used, rises, falls in zip(self.used, self.rises, self.falls, strict=True):
            cnf.add(-used, rises, falls)
            cnf.add(used, -rises)
            cnf.add(used, -falls)
        self._outputs: dict[tuple[int, ...], int] = {}

    @property
    def used(self) -> list[int]:
        return self._used

    @property
    def variables(self) -> list[int]:
        """Those that identify the function."""
        return [*(choice for slot in self.slots for choice in slot.values()), *self.table]

    def reads(self, gene: int) -> int:
        return self.cnf.any_of(slot.get(gene, FALSE) for slot in self.slots)

    def output(self, state: State) -> int:
        inputs = tuple(state[gene] for gene in self.pool)
        if inputs not in self._outputs:
            output = self._outputs[inputs] = self.cnf.new()
            bits = [self._value(slot, inputs) for slot in range(len(self.slots))]
            for row, entry in enumerate(self.table):
                elsewhere = [signed(bit, not row & self._weight(slot)) for slot, bit in enumerate(bits)]
                self.cnf.add(*elsewhere, -entry, output)
                self.cnf.add(*elsewhere, entry, -output)
        return self._outputs[inputs]

    def can_give(self, cube: Cube, value: bool) -> int:
        """An unused slot counts as 0."""
        cnf = self.cnf
        low, high = (
            [
                cnf.any_of(cnf.all_of([chosen, cube[g][v]]) for g, chosen in slot.items())
                for slot in self.slots
            ]
            for v in (0, 1)
        )
        low = [cnf.any_of([may, -used]) for may, used in zip(low, self.used, strict=True)]
        return cnf.any_of(self._somewhere(list(zip(low, high, strict=True)), value))

    def departures(self, behaviour: Behaviour) -> list[int]:
        """Literals of which one is true exactly if the rule does not behave so."""
        cnf, found = self.cnf, []
        for cube, output in behaviour:
            stuck = [
                [
                    cnf.any_of(slot[gene] for gene in slot if cube.get(gene) == value)
                    for value in (False, True)
                ]
                for slot in self.slots
            ]
            found += self._somewhere([(-on, -off) for off, on in stuck], not output)
        return found

    def decode(self, model: Model) -> tuple[tuple[int, ...], str]:
        regulators = tuple(gene for slot in self.slots for gene, choice in slot.items() if model[choice])
        rows = self.table[:: 1 << len(self.slots) - len(regulators)]
        return regulators, "".join("01"[model[entry]] for entry in rows)

    def literals(self, regulators: Sequence[int], table: str) -> list[int]:
        """The values of `variables` for one function."""
        spare = len(self.slots) - len(regulators)
        chosen = zip(self.slots, [*regulators, *[-1] * spare], strict=True)
        choices = [signed(choice, gene == source) for slot, source in chosen for gene, choice in slot.items()]
        return choices + [signed(entry, table[row >> spare] == "1") for row, entry in enumerate(self.table)]

    def _value(self, slot: int, inputs: Sequence[int]) -> int:
        value, pairs = self.cnf.new(), list(zip(self.slots[slot].values(), inputs, strict=True))
        for choice, given in pairs:
            self.cnf.add(-choice, -given, value)
            self.cnf.add(-choice, given, -value)
        self.cnf.add(self.used[slot], -value)
        # Implied, but they let a demanded value narrow the choice of regulator.
        self.cnf.add(-value, *(choice for choice, given in pairs if given != FALSE))
        self.cnf.add(value, -self.used[slot], *(choice for choice, given in pairs if given != TRUE))
        return value
