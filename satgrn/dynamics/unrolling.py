"""A known network's trajectories as clauses, from a start state that the solver chooses."""

from collections.abc import Sequence

import numpy as np

from satgrn.model import Formula, Network, States
from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import Cnf


class Unrolling:
    """`state(t)` has a literal for each gene after t updates. Each update costs one copy of the rules."""

    def __init__(self, network: Network, cnf: Cnf, start: Sequence[int] | None = None) -> None:
        self.cnf = cnf
        self._formulas = [rule.formula for rule in network.rules]
        self._states = [[cnf.new() for _ in network.genes] if start is None else list(start)]

    def state(self, step: int) -> list[int]:
        while len(self._states) <= step:
            self._states.append([self._literal(formula, self._states[-1]) for formula in self._formulas])
        return self._states[step]

    def differs(self, step: int, other: int) -> int:
        """The literal that says that the states at two steps are not the same."""
        return self.cnf.any_of(map(self.cnf.differ, self.state(step), self.state(other)))

    def read(self, model: Model, step: int) -> States:
        return np.array([model[literal] for literal in self.state(step)], dtype=np.int8)

    def _literal(self, formula: Formula, state: Sequence[int]) -> int:
        if formula.op == "gene":
            return state[formula.gene]
        parts = [self._literal(operand, state) for operand in formula.operands]
        if formula.op == "not":
            return -parts[0]
        return self.cnf.all_of(parts) if formula.op == "and" else self.cnf.any_of(parts)
