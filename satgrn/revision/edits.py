"""Small edits of a formula, with their prior costs in nats, ranked by how well they suit the evidence.

An edit flips one subformula in some states. Where the whole formula follows that subformula, the evidence for
doing so is known, so two matrix products score all edits, whatever the formula's width.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from satgrn.model import Flags, Floats, Formula, Ints, States
from satgrn.model.formula import FALSE, TRUE, joined, literal, negation

NEGATE, SWAP, DROP, REPLACE, ADD, ADD_TERM = -np.log([0.12, 0.08, 0.15, 0.1, 0.25, 0.05])
"""The prior's share for each kind of edit. The rest is for rules that no one edit gives."""
FURTHER = math.log(4)
"""What each further edit, or each further literal of a new term, costs beside its own price."""
MOST_PLACES, FIRST_LITERALS, LONGEST_TERM = 300, 8, 5


class Edit(NamedTuple):
    """`gain` is the rise in the log-likelihood."""

    gain: float
    nats: float
    formula: Formula

    @property
    def loss(self) -> float:
        return self.nats - self.gain


class _Place(NamedTuple):
    """A subformula with its `values`, which `decide` the whole formula in some states."""

    path: tuple[int, ...]
    node: Formula
    parent: str
    values: Flags
    decide: Flags


@dataclass(frozen=True, eq=False)
class Editor:
    """`pulls` has the log-odds of an output of 1 in each of the `states`, which have no empty cell.

    An edit may bring in the `genes`, each at its price.
    """

    states: States
    pulls: Floats
    genes: Ints
    prices: Floats

    def edits(self, formula: Formula, count: int) -> list[Edit]:
        """The likeliest of the single edits."""
        places = list(self._places(formula))
        flipping = self.pulls * np.where(places[0].values, -1, 1)
        if len(places) > MOST_PLACES:
            places.sort(key=lambda place: -np.maximum(flipping, 0) @ place.decide)
        crowd, places = math.log(len(places)), places[:MOST_PLACES]
        found = [*self._in_place(formula, places, flipping, crowd)]
        values, decide = (np.array(each) for each in zip(*(place[3:] for place in places), strict=True))
        rising, falling = (self._by_literal(decide * own * flipping) for own in (~values, values))
        falling = falling[:, ::-1]
        gains = np.stack([rising, falling, rising + falling], axis=1)
        allowed = [(p.parent != "or", p.parent != "and", _is_literal(p.node)) for p in places]
        kinds = np.where(allowed, [ADD + math.log(2), ADD + math.log(2), REPLACE], np.inf)
        nats = np.broadcast_to(kinds[:, :, None, None] + crowd + math.log(2) + self.prices, gains.shape)
        losses = (nats - gains).ravel()
        for index in np.argpartition(losses, min(count, losses.size) - 1)[:count] if losses.size else ():
            at, kind, value, gene = key = np.unravel_index(index, gains.shape)
            new, (path, node, *_) = literal(int(self.genes[gene]), bool(value)), places[at]
            node = (joined("or", [node, new]), joined("and", [node, new]), new)[kind]
            if nats[key] < np.inf:
                found.append(Edit(float(gains[key]), float(nats[key]), _replaced(formula, path, node)))
        return sorted(found, key=lambda edit: edit.loss)[:count]

    def in_place(self, formula: Formula) -> list[Edit]:
        """All single edits that bring in no gene."""
        return replace(self, genes=self.genes[:0], prices=self.prices[:0]).edits(formula, 4 * MOST_PLACES)

    def terms(self, formula: Formula) -> Iterator[Edit]:
        """A new `or` term, or a new exception, of several literals. Each is grown greedily."""
        outputs = formula.evaluate(self.states)
        for value in (True, False) if len(self.genes) else ():
            flipping = (outputs != value) * self.pulls * (1 if value else -1)
            covered = self._by_literal(np.maximum(flipping, 0) + np.minimum(flipping, 0) / 8) - self.prices
            for first in np.argsort(-covered, axis=None)[:FIRST_LITERALS].tolist():
                term, nats, rows = TRUE, ADD_TERM + math.log(2), flipping
                for length in range(1, LONGEST_TERM + 1):
                    on, gene = divmod(first, len(self.genes))
                    term = joined("and", [term, new := literal(int(self.genes[gene]), bool(on))])
                    rows, nats = rows * new.evaluate(self.states), nats + self.prices[gene] + math.log(2)
                    whole = (
                        joined("or", [formula, term]) if value else joined("and", [formula, negation(term)])
                    )
                    if length > 1:
                        yield Edit(float(rows.sum()), nats, whole)
                    if rows.min(initial=0) == 0:
                        break
                    first = int(np.argmax(self._by_literal(rows + np.maximum(rows, 0)) - self.prices))

    def _by_literal(self, weights: Floats) -> Floats:
        """The sums over the states in which each gene is off, and on. Those are the last two axes."""
        on = weights @ self.states[:, self.genes].astype(float)
        return np.stack([weights.sum(axis=-1, keepdims=True) - on, on], axis=-2)

    def _in_place(
        self, formula: Formula, places: list[_Place], flipping: Floats, crowd: float
    ) -> Iterator[Edit]:
        for path, node, parent, values, decide in places:
            others = [(NEGATE, negation(node))]
            others += [(DROP, TRUE if parent == "and" else FALSE)] * bool(parent)
            inner, outer = _bare(node)
            if inner.operands:
                others.append((SWAP, outer(joined("or" if inner.op == "and" else "and", inner.operands))))
            for nats, other in others:
                gain = float(flipping @ (decide & (other.evaluate(self.states) != values)))
                yield Edit(gain, nats + crowd, _replaced(formula, path, other))

    def _places(self, formula: Formula) -> Iterator[_Place]:
        waiting = [_Place((), formula, "", formula.evaluate(self.states), np.ones(len(self.states), bool))]
        for place in waiting:
            yield place
            inner = _bare(place.node)[0]
            values = [operand.evaluate(self.states) for operand in inner.operands]
            deciding = [own == (inner.op == "or") for own in values]
            count = np.sum(deciding, axis=0)
            for at, operand in enumerate(inner.operands):
                decide = place.decide & (count == deciding[at])
                waiting.append(_Place((*place.path, at), operand, inner.op, values[at], decide))


def _bare(formula: Formula) -> tuple[Formula, Callable[[Formula], Formula]]:
    """Without a leading `not`; and what puts that back."""
    return (formula.operands[0], negation) if formula.op == "not" else (formula, lambda same: same)


def _is_literal(formula: Formula) -> bool:
    return _bare(formula)[0].op == "gene"


def _replaced(formula: Formula, path: tuple[int, ...], node: Formula) -> Formula:
    if not path:
        return node
    (inner, outer), at = _bare(formula), path[0]
    operands = [
        *inner.operands[:at],
        _replaced(inner.operands[at], path[1:], node),
        *inner.operands[at + 1 :],
    ]
    return outer(joined("and" if inner.op == "and" else "or", operands))
