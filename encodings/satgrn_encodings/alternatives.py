"""One of several encoded rules, or else the escape, which behaves as it likes."""

from collections.abc import Sequence

from satgrn_encodings.cnf import FALSE, Cnf
from satgrn_encodings.rules import Behaviour, Cube, EncodedRule, State


class Alternatives:
    def __init__(self, cnf: Cnf, rules: Sequence[EncodedRule], escapable: bool) -> None:
        self.cnf, self._rules = cnf, rules
        self.pool: Sequence[int] = sorted({gene for rule in rules for gene in rule.pool})
        self.choices = [cnf.new() for _ in rules]
        self.escape = cnf.new() if escapable else FALSE
        cnf.add(cnf.ladder([*self.choices, self.escape])[-1])

    def output(self, state: State) -> int:
        return self._chosen([rule.output(state) for rule in self._rules])

    def miss(self, state: State, value: int) -> int:
        return self.cnf.any_of(self._if_chosen([rule.miss(state, value) for rule in self._rules]))

    def can_give(self, cube: Cube, value: bool) -> int:
        return self._chosen([rule.can_give(cube, value) for rule in self._rules])

    def departures(self, behaviour: Behaviour) -> list[int]:
        return [
            *self._if_chosen([self.cnf.any_of(rule.departures(behaviour)) for rule in self._rules]),
            self.escape,
        ]

    def _if_chosen(self, literals: Sequence[int]) -> list[int]:
        return [self.cnf.all_of(pair) for pair in zip(self.choices, literals, strict=True)]

    def _chosen(self, literals: Sequence[int]) -> int:
        own = self.cnf.new()
        for choice, literal in zip(self.choices, literals, strict=True):
            self.cnf.add(-choice, -literal, own)
            self.cnf.add(-choice, literal, -own)
        return own
