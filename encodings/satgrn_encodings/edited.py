"""Any rule on some old regulators and a few added ones, as one truth table over them all.

Each entry can then be compared with the old rule, so the distance between the two is a sum of literals.
"""

from collections.abc import Sequence
from functools import cached_property

from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import TRUE, Cnf, signed
from satgrn_encodings.counting import counter
from satgrn_encodings.known import fixed_cube
from satgrn_encodings.rules import Behaviour, Cube, State
from satgrn_encodings.slots import Slots
from satgrn_encodings.truth_table import TruthTable


class EditedRule(TruthTable):
    """The `old` regulators are a row's high bits. It need not depend on them: that drops them."""

    def __init__(self, cnf: Cnf, old: Sequence[int], others: Sequence[int], most_added: int) -> None:
        self.cnf, self._old, self._added = cnf, old, Slots(cnf, others, most_added)
        self.pool: Sequence[int] = [*old, *(others if most_added else ())]
        self.slots = [*({gene: TRUE} for gene in old), *self._added.choices]
        self.table = [cnf.new() for _ in range(1 << len(self.slots))]
        self.added = self._added.used
        self._depend_on(self.added, len(old))
        self.kept = [cnf.any_of(moves) for moves in zip(self.rises[: len(old)], self.falls, strict=False)]
        self.slots[: len(old)] = ({gene: kept} for gene, kept in zip(old, self.kept, strict=True))
        self._outputs: dict[tuple[int, ...], int] = {}

    @cached_property
    def used(self) -> list[int]:
        return counter(self.cnf, [*self.kept, *self.added], len(self.slots))

    def output(self, state: State) -> int:
        if (key := tuple(state[gene] for gene in self.pool)) not in self._outputs:
            bits = [*key[: len(self._old)], *self._added.values(state)]
            output = self._outputs[key] = self.cnf.new()
            for row, here in self._rows([(-bit, bit) for bit in bits]):
                for value in (False, True):
                    self.cnf.add(
                        *(-bit for bit in here), signed(self.table[row], value), signed(output, not value)
                    )
        return self._outputs[key]

    def can_give(self, cube: Cube, value: bool) -> int:
        bits = [*(cube[gene] for gene in self._old), *self._added.bounds(cube)]
        return self.cnf.any_of(self._somewhere(bits, value))

    def departures(self, behaviour: Behaviour) -> list[int]:
        found = []
        for values, output in behaviour:
            old = fixed_cube(self._old, values)
            found += self._somewhere(
                [*(old[g] for g in self._old), *self._added.fixed_bounds(values)], not output
            )
        return found

    def decode(self, model: Model) -> tuple[tuple[int, ...], str]:
        regulators = (*self._old, *self._added.decode(model))
        return regulators, model.digits(self.table[0], len(self.table))[
            :: 1 << len(self.slots) - len(regulators)
        ]
