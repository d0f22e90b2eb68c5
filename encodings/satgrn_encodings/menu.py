"""One rule out of a list, or else the escape, which stands for all rules that are not listed.

The escape behaves as it likes, so the formula is a relaxation: an optimum that does not use it
is the true optimum. For m rules that takes 4m clauses, and about m for each state.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import FALSE, TRUE, Cnf, CostTerms, signed
from satgrn_encodings.known import somewhere
from satgrn_encodings.rules import Behaviour, Cube, Implicants, State


class Item(NamedTuple):
    """`forcing[v]` lists the rule's smallest settings of genes that give the output v."""

    cost: int
    regulators: tuple[int, ...]
    forcing: tuple[Implicants, Implicants]

    def keeps(self, cube: Mapping[int, bool], value: bool) -> bool:
        return any(all(cube.get(gene) == v for gene, v in prime) for prime in self.forcing[value])


class MenuRule:
    def __init__(self, cnf: Cnf, items: Sequence[Item], escape_cost: int | None) -> None:
        self.cnf, self.items = cnf, items
        self.pool: Sequence[int] = sorted({gene for item in items for gene in item.regulators})
        self._giving: dict[tuple[object, ...], int] = {}
        self.choices = [cnf.new() for _ in items]
        self.escape = FALSE if escape_cost is None else cnf.new()
        priced = [(item.cost, choice) for item, choice in zip(items, self.choices, strict=True)]
        priced = sorted(priced if escape_cost is None else [*priced, (escape_cost, self.escape)])
        rungs = cnf.ladder([choice for _, choice in priced])
        cnf.add(*rungs[-1:])
        cnf.add(*self.choices, self.escape)
        # Each step up in cost is one term, so a core names one literal a gene.
        lower = zip([0, *(cost for cost, _ in priced)], [FALSE, *rungs], strict=True)
        steps = ((cost - less, -rung) for (cost, _), (less, rung) in zip(priced, lower, strict=False))
        self.costs: CostTerms = [step for step in steps if step[0]]

    def output(self, state: State) -> int:
        return self.can_give({gene: (-state[gene], state[gene]) for gene in self.pool}, True)

    def can_give(self, cube: Cube, value: bool) -> int:
        if (key := (value, *(cube[gene] for gene in self.pool))) not in self._giving:
            giving = self._giving[key] = self.cnf.new()
            for item, choice in zip(self.items, self.choices, strict=True):
                own = somewhere(self.cnf, item.forcing[value], cube)
                self.cnf.add(-choice, -own, giving)
                self.cnf.add(-choice, own, -giving)
        return self._giving[key]

    def miss(self, state: State, value: int) -> int:
        """A literal that is true if the chosen rule does not give `value` in this state.

        A rule is left out if the value and its inputs are all constants: its cost covers those.
        """
        miss, before = self.cnf.new(), len(self.cnf.clauses)
        for item, choice in zip(self.items, self.choices, strict=True):
            if abs(value) == TRUE and all(abs(state[gene]) == TRUE for gene in item.regulators):
                continue
            for output in (False, True):
                if (agrees := signed(value, output)) != TRUE:
                    for prime in item.forcing[output]:
                        self.cnf.add(-choice, *[-state[g] if v else state[g] for g, v in prime], agrees, miss)
        return miss if len(self.cnf.clauses) > before else FALSE

    def departures(self, behaviour: Behaviour) -> list[int]:
        """The choices that do not behave so."""
        pairs = zip(self.items, self.choices, strict=True)
        return [*(c for item, c in pairs if not all(item.keeps(*each) for each in behaviour)), self.escape]

    def decode(self, model: Model) -> int | None:
        """The position of the chosen rule, or None for the escape."""
        return next((at for at, choice in enumerate(self.choices) if model[choice]), None)
