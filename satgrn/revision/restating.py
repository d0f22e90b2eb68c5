"""A new rule in the form of the old one, so that a reader sees the difference as one term."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from satgrn.dynamics.basins import states_of
from satgrn.model import AnyRule, Formula, Rule
from satgrn.model.formula import joined, literal, negation
from satgrn.revision.edits import Editor

WIDEST, BEAM, SURE = 12, 6, 1000.0
SPARE = 4
"""The literals that keeping the old form may add to twice those of the shortest formula."""


class Restated(NamedTuple):
    """`effort` is 1 for one edit, 2 for more and 3 for a fresh formula; and then the number of literals."""

    formula: Formula
    effort: tuple[int, int]


@lru_cache(maxsize=1 << 10)
def restated(old: Formula, rule: AnyRule) -> Restated:
    """The old formula after one edit, or else with terms added, or after two edits; or else a fresh one."""
    genes = sorted({*(gene for gene, _ in old.literals()), *rule.regulators})
    if not isinstance(rule, Rule) or len(genes) > WIDEST:
        return Restated(rule.formula, (3, 0))
    place, states = (
        {gene: at for at, gene in enumerate(genes)},
        states_of(np.arange(1 << len(genes)), len(genes)),
    )
    start, new = old.substituted(lambda gene: literal(place[gene])), rule.renumbered(place)
    wanted = new.evaluate(states)
    editor = Editor(
        states, SURE * (2.0 * wanted - 1), np.array(new.regulators, np.int64), np.zeros(len(new.regulators))
    )
    first = [edit.formula for edit in editor.edits(start, 4 * BEAM)]
    second = (edit.formula for formula in first[:BEAM] for edit in editor.edits(formula, BEAM))
    longest = 2 * _length(new.formula) + SPARE
    for edits, formulas in enumerate((first, chain(second, map(_with_terms, [start], [new], [states]))), 1):
        right = [
            each
            for each in formulas
            if {gene for gene, _ in each.literals()} == set(new.regulators)
            and (each.evaluate(states) == wanted).all()
            and _length(each) <= max(longest, _length(old) + 1)
        ]
        if right:
            pruned = (editor.without_idle_parts(each, start) for each in right)
            best = min(pruned, key=_length).substituted(lambda at: literal(genes[at]))
            return Restated(best, (edits, _length(best)))
    return Restated(rule.formula, (3, _length(rule.formula)))


def _with_terms(old: Formula, rule: Rule, states: np.ndarray) -> Formula:
    """With exceptions where the new rule is off, and terms where it is on. Each is a prime implicant."""
    wanted, formula = rule.evaluate(states), old
    for value in (False, True):
        terms = [joined("and", (literal(gene, v) for gene, v in cube)) for cube in rule.implicants(value)]
        while (wrong := (formula.evaluate(states) != wanted) & (wanted == value)).any():
            term = max(terms, key=lambda term: int((term.evaluate(states) & wrong).sum()))
            formula = joined("or", [formula, term]) if value else joined("and", [formula, negation(term)])
    return formula


def _length(formula: Formula) -> int:
    return sum(1 for _ in formula.literals())
