"""Boolean expressions over gene numbers."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from satgrn.model.arrays import Flags, States


@dataclass(frozen=True)
class Formula:
    """A gene, or an operator on formulas. An empty `and` is true and an empty `or` is false."""

    op: Literal["gene", "not", "and", "or"]
    operands: tuple["Formula", ...] = ()
    gene: int = -1

    def evaluate(self, states: States) -> Flags:
        if self.op == "gene":
            return np.asarray(states[..., self.gene] == 1)
        if self.op == "not":
            return ~self.operands[0].evaluate(states)
        join = np.logical_and if self.op == "and" else np.logical_or
        values = (operand.evaluate(states) for operand in self.operands)
        return np.asarray(reduce(join, values, np.full(states.shape[:-1], self.op == "and")))

    def literals(self, rising: bool = True) -> Iterator[tuple[int, bool]]:
        """Each mention of a gene, in order, and whether it stands under an even number of `not`."""
        if self.op == "gene":
            yield self.gene, rising
        for operand in self.operands:
            yield from operand.literals(rising != (self.op == "not"))

    def substituted(self, genes: Callable[[int], "Formula"]) -> "Formula":
        if self.op == "gene":
            return genes(self.gene)
        operands = [operand.substituted(genes) for operand in self.operands]
        return negation(operands[0]) if self.op == "not" else joined(self.op, operands)

    def text(self, name: Callable[[int], str], constants: Sequence[str] = "01") -> str:
        if self.op == "gene":
            return name(self.gene)
        if not self.operands:
            return constants[self.op == "and"]
        parts = [
            f"({part.text(name, constants)})" if len(part.operands) > 1 else part.text(name, constants)
            for part in self.operands
        ]
        return f"!{parts[0]}" if self.op == "not" else (" & " if self.op == "and" else " | ").join(parts)


TRUE = Formula("and")
FALSE = Formula("or")


def literal(gene: int, value: bool = True) -> Formula:
    return Formula("gene", gene=gene) if value else negation(Formula("gene", gene=gene))


def negation(formula: Formula) -> Formula:
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    return formula.operands[0] if formula.op == "not" else Formula("not", (formula,))


def joined(op: Literal["and", "or"], operands: Iterable[Formula]) -> Formula:
    """Join formulas, flattening nested uses of the same operator and folding constants."""
    flat = tuple(part for each in operands for part in (each.operands if each.op == op else (each,)))
    decisive = FALSE if op == "and" else TRUE
    if decisive in flat:
        return decisive
    return flat[0] if len(flat) == 1 else Formula(op, flat)


def quoted(name: str) -> str:
    """A gene's name for a rule's text, in quotes if it could be taken for part of the formula."""
    plain = not re.search(r'[\s&|!()"=]', name) and name.lower() not in ("0", "1", "true", "false")
    return name if plain else json.dumps(name, ensure_ascii=False)
