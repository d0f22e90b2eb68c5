"""The old rule, overruled in just the observed rows where the evidence is against it. For any width."""

from collections.abc import Sequence

import numpy as np

from satgrn.candidates.target import Target
from satgrn.io.models.rules import rule_of
from satgrn.model import MISSING, AnyRule, Floats, States
from satgrn.model.formula import joined, literal, negation


def _rows(target: Target, regulators: Sequence[int]) -> tuple[States, Floats, Floats]:
    """A state for each observed row, and the errors that an output of 0 makes there, and one of 1."""
    columns = target.inputs[:, list(regulators)]
    known = np.flatnonzero((columns != MISSING).all(axis=1) & (target.weights != 0))
    numbers: dict[bytes, int] = {}
    row = np.array([numbers.setdefault(each.tobytes(), len(numbers)) for each in columns[known]], np.int64)
    off, on = (
        np.bincount(row, (target.stakes * (way * target.weights > 0))[known], len(numbers)) for way in (1, -1)
    )
    return target.inputs[known[np.unique(row, return_index=True)[1]]], off.astype(float), on.astype(float)


def least_errors(target: Target, regulators: Sequence[int]) -> int:
    """No rule on these regulators has fewer."""
    return int(np.minimum(*_rows(target, regulators)[1:]).sum())


def patched(target: Target, old: AnyRule, regulators: Sequence[int]) -> AnyRule:
    """The `regulators` must include the old ones."""
    states, off, on = _rows(target, regulators)
    outputs = old.evaluate(states)
    lost, gained = (
        [joined("and", (literal(gene, state[gene] > 0) for gene in regulators)) for state in states[wrong]]
        for wrong in (outputs & (off < on), ~outputs & (on < off))
    )
    formula = joined("or", [joined("and", [old.formula, *map(negation, lost)]), *gained])
    return rule_of(formula, "A revised rule")
