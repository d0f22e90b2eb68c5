"""Formulas that are put together within the limits on depth and size."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from satgrn.errors import LimitError
from satgrn.io.limits import MAX_DEPTH, MAX_TERMS
from satgrn.model.formula import FALSE, TRUE, Formula, literal, negation


class Term(NamedTuple):
    """`size` counts the genes as if the formula were written out, shared parts and all."""

    formula: Formula
    depth: int = 0
    size: int = 1


class Builder:
    """Makes one rule's terms. `where` names the rule in messages."""

    def __init__(self, where: str) -> None:
        self.where = where

    def gene(self, number: int) -> Term:
        return Term(literal(number))

    def constant(self, value: bool) -> Term:
        return Term(TRUE if value else FALSE)

    def negated(self, term: Term) -> Term:
        formula = negation(term.formula)
        return self._checked(formula, term.depth + (1 if formula.op == "not" else -1), term.size)

    def joined(self, op: Literal["and", "or"], terms: Sequence[Term]) -> Term:
        """Like `formula.joined`, but a long chain of brackets costs only copying."""
        parts: list[Formula] = []
        depth = 0
        for term in terms:
            if term.formula.op == op:
                parts += term.formula.operands
            elif term.formula.op == "gene" or term.formula.operands:
                parts.append(term.formula)
            else:
                return Term(term.formula)
            depth = max(depth, term.depth + (term.formula.op != op))
        size = sum(term.size for term in terms)
        return (
            Term(parts[0], depth - 1, size)
            if len(parts) == 1
            else self._checked(Formula(op, tuple(parts)), depth, size)
        )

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

    def _checked(self, formula: Formula, depth: int, size: int) -> Term:
        if depth > MAX_DEPTH or size > MAX_TERMS:
            raise LimitError(
                f"{self.where}: a rule may alternate operators {MAX_DEPTH} levels deep and name genes "
                f"{MAX_TERMS:,} times. Simplify it, or split it with a helper gene."
            )
        return Term(formula, depth, size)
