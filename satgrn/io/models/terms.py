"""Formulas that are put together within the limits on depth and size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from satgrn.errors import LimitError
from satgrn.io.limits import MAX_DEPTH, MAX_TERMS
from satgrn.model.formula import FALSE, TRUE, Formula, literal, negation


@dataclass(frozen=True, eq=False)
class Term:
    """A formula, or the `and` or `or` of other terms. Exporters bracket each operand of a long `or`, so
    such a chain is flattened once, at its end.

    `size` counts the genes as if the formula were written out, shared parts and all.
    """

    made: Formula
    depth: int = 0
    size: int = 1
    parts: tuple["Term", ...] = ()

    @property
    def is_constant(self) -> bool:
        return self.made.op in ("and", "or") and not self.made.operands and not self.parts

    @cached_property
    def formula(self) -> Formula:
        operands: list[Formula] = []
        waiting = list(reversed(self.parts))
        while waiting:
            part = waiting.pop()
            if part.made.op != self.made.op:
                operands.append(part.formula)
            else:
                operands += part.made.operands
                waiting += reversed(part.parts)
        return Formula(self.made.op, tuple(operands)) if self.parts else self.made


@lru_cache(4096)
def _gene(number: int, value: bool) -> Term:
    return Term(literal(number, value), depth=int(not value))


class Builder:
    """Makes one rule's terms. `where` names the rule in messages."""

    def __init__(self, where: str) -> None:
        self.where = where

    def gene(self, number: int) -> Term:
        return _gene(number, True)

    def constant(self, value: bool) -> Term:
        return Term(TRUE if value else FALSE)

    def negated(self, term: Term) -> Term:
        if term.made.op == "gene":
            return _gene(term.made.gene, False)
        formula = negation(term.formula)
        return self._checked(Term(formula, term.depth + (1 if formula.op == "not" else -1), term.size))

    def joined(self, op: Literal["and", "or"], terms: Sequence[Term]) -> Term:
        """Like `formula.joined`."""
        if decisive := [term for term in terms if term.is_constant and term.made.op != op]:
            return decisive[0]
        parts = tuple(term for term in terms if not term.is_constant)
        if len(parts) < 2:
            return parts[0] if parts else Term(Formula(op))
        depth = max(term.depth + (term.made.op != op) for term in parts)
        return self._checked(Term(Formula(op), depth, sum(term.size for term in parts), parts))

    def differing(self, terms: Sequence[Term]) -> Term:
        """True where an odd number of the terms are. Halving keeps the size quadratic."""
        if len(terms) < 2:
            return terms[0] if terms else self.constant(False)
        left, right = self.differing(terms[: len(terms) // 2]), self.differing(terms[len(terms) // 2 :])
        return self.joined(
            "or",
            [self.joined("and", pair) for pair in ([left, self.negated(right)], [self.negated(left), right])],
        )

    def equal(self, terms: Sequence[Term]) -> Term:
        differing = self.differing(terms)
        return differing if len(terms) % 2 else self.negated(differing)

    def implied(self, terms: Sequence[Term]) -> Term:
        return self.joined("or", [*map(self.negated, terms[:-1]), *terms[-1:]])

    def _checked(self, term: Term) -> Term:
        if term.depth > MAX_DEPTH or term.size > MAX_TERMS:
            raise LimitError(
                f"{self.where}: a rule may alternate operators {MAX_DEPTH} levels deep and name genes "
                f"{MAX_TERMS:,} times. Simplify it, or split it with a helper gene."
            )
        return term
