"""Small edits of a formula, with their prior costs in nats, ranked by how well they suit the evidence.

An edit flips one subformula in some states. Where the whole formula follows that subformula, the evidence for
doing so is known, so two matrix products score all edits, whatever the formula's width.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from satgrn.model import Flags, Floats, Formula, Ints, States
from satgrn.model.formula import FALSE, TRUE, joined, literal, negation
from satgrn.prior.edits import ADD, ADD_TERM, DROP, EITHER, NEGATE, REPLACE, SWAP

MOST_PLACES = 300
"""In a longer formula, only the places where the evidence is most against it are edited."""
FIRST_LITERALS = 8
"""A new term is grown from each of so many, since the best single literal may not be in the best term."""
LONGEST_TERM = 5
"""A longer term would cover too few states to pay for its literals."""
LONGEST_ROW = 10
"""Of operands that are regrouped. The ways to do that grow with the cube of their number."""
SPOILT_SHARE = 1 / 8
"""What the right outputs that a first literal would spoil count for, since later literals spare most."""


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
    """`log_odds` has the log-odds of an output of 1 in each of the `states`, which have no empty cell.

    An edit may bring in the `genes`, each at its price.
    """

    states: States
    log_odds: Floats
    genes: Ints
    prices: Floats

    def edits(self, formula: Formula, count: int) -> list[Edit]:
        """Return the likeliest of the single edits."""
        places = list(self._places(formula))
        flipping = self.log_odds * np.where(places[0].values, -1, 1)
        if len(places) > MOST_PLACES:
            places.sort(key=lambda place: -np.maximum(flipping, 0) @ place.decide)
        placing = math.log(len(places))
        places = places[:MOST_PLACES]
        found = [*self._in_place(formula, places, flipping, placing)]
        values = np.array([place.values for place in places])
        decide = np.array([place.decide for place in places])
        rising = self._by_literal(decide * ~values * flipping)
        falling = self._by_literal(decide * values * flipping)[:, ::-1]
        # Place x kind x sign x gene. The kinds are `or` a literal, `and` one, and one instead.
        gains = np.stack([rising, falling, rising + falling], axis=1)
        allowed = [(p.parent != "or", p.parent != "and", _is_literal(p.node)) for p in places]
        kinds = np.where(allowed, [ADD + EITHER, ADD + EITHER, REPLACE], np.inf)
        nats = np.broadcast_to(kinds[:, :, None, None] + placing + EITHER + self.prices, gains.shape)
        losses = (nats - gains).ravel()
        for index in np.argpartition(losses, min(count, losses.size) - 1)[:count] if losses.size else ():
            key = np.unravel_index(index, gains.shape)
            at, kind, value, gene = key
            place = places[at]
            new = literal(int(self.genes[gene]), bool(value))
            node = (joined("or", [place.node, new]), joined("and", [place.node, new]), new)[kind]
            if nats[key] < np.inf:
                found.append(Edit(float(gains[key]), float(nats[key]), _replaced(formula, place.path, node)))
        return sorted(found, key=lambda edit: edit.loss)[:count]

    def in_place(self, formula: Formula) -> list[Edit]:
        """Return all single edits that bring in no gene."""
        unranked = replace(self, genes=self.genes[:0], prices=self.prices[:0])
        return [*unranked.edits(formula, 4 * MOST_PLACES), *self._regroupings(formula)]

    def _regroupings(self, formula: Formula) -> Iterator[Edit]:
        """Yield the formula with one `and` of a longer row for `or`, or the reverse, in any brackets."""
        places = list(self._places(formula))
        for place in places[:MOST_PLACES]:
            inner, outer = _bare(place.node)
            row = inner.operands if 2 < len(inner.operands) <= LONGEST_ROW else ()
            own: Literal["and", "or"] = "and" if inner.op == "and" else "or"
            other: Literal["and", "or"] = "or" if own == "and" else "and"
            cuts = list(combinations(range(len(row) + 1), 3))
            for first, middle, end in cuts:
                group = joined(other, [joined(own, row[first:middle]), joined(own, row[middle:end])])
                node = outer(joined(own, [*row[:first], group, *row[end:]]))
                yield Edit(0, SWAP + math.log(len(places) * len(cuts)), _replaced(formula, place.path, node))

    def without_idle_parts(self, formula: Formula, old: Formula) -> Formula:
        """Drop the parts that make no difference in any state, except those that the `old` formula has."""
        theirs = {(whole, place.node) for whole, place in self._idle(old)}
        while place := next(
            (own for whole, own in self._idle(formula) if (whole, own.node) not in theirs), None
        ):
            formula = _replaced(formula, place.path, TRUE if place.parent == "and" else FALSE)
        return formula

    def _idle(self, formula: Formula) -> Iterator[tuple[Formula, _Place]]:
        """Yield each place that could be dropped, after the part that it stands in."""
        places = {place.path: place for place in self._places(formula)}
        for place in places.values():
            if place.parent and not (place.decide & (place.values != (place.parent == "and"))).any():
                yield _bare(places[place.path[:-1]].node)[0], place

    def terms(self, formula: Formula) -> Iterator[Edit]:
        """Yield the formula with a new `or` term, or a new exception, of several literals."""
        outputs = formula.evaluate(self.states)
        for value in (True, False) if len(self.genes) else ():
            flipping = (outputs != value) * self.log_odds * (1 if value else -1)
            hopeful = np.maximum(flipping, 0) + SPOILT_SHARE * np.minimum(flipping, 0)
            covered = self._by_literal(hopeful) - self.prices
            for first in np.argsort(-covered, axis=None)[:FIRST_LITERALS].tolist():
                for gain, nats, term in self._grown(first, flipping):
                    if value:
                        yield Edit(gain, nats, joined("or", [formula, term]))
                    else:
                        yield Edit(gain, nats, joined("and", [formula, negation(term)]))

    def _grown(self, chosen: int, rows: Floats) -> Iterator[Edit]:
        """Grow a term greedily from one literal, given what flipping each of the `rows` would gain."""
        term = TRUE
        nats = ADD_TERM + EITHER
        for length in range(1, LONGEST_TERM + 1):
            on, gene = divmod(chosen, len(self.genes))
            new = literal(int(self.genes[gene]), bool(on))
            term = joined("and", [term, new])
            rows = rows * new.evaluate(self.states)
            nats += self.prices[gene] + EITHER
            if length > 1:
                yield Edit(float(rows.sum()), nats, term)
            if rows.min(initial=0) == 0:
                break
            chosen = int(np.argmax(self._by_literal(rows + np.maximum(rows, 0)) - self.prices))

    def _by_literal(self, weights: Floats) -> Floats:
        """The sums over the states in which each gene is off, and on. Those are the last two axes."""
        on = weights @ self.states[:, self.genes].astype(float)
        return np.stack([weights.sum(axis=-1, keepdims=True) - on, on], axis=-2)

    def _in_place(
        self, formula: Formula, places: list[_Place], flipping: Floats, placing: float
    ) -> Iterator[Edit]:
        for path, node, parent, values, decide in places:
            others = [(NEGATE, negation(node))]
            if parent:
                others.append((DROP, TRUE if parent == "and" else FALSE))
            inner, outer = _bare(node)
            if inner.operands:
                others.append((SWAP, outer(joined("or" if inner.op == "and" else "and", inner.operands))))
            for nats, other in others:
                gain = float(flipping @ (decide & (other.evaluate(self.states) != values)))
                yield Edit(gain, nats + placing, _replaced(formula, path, other))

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
    inner, outer = _bare(formula)
    at = path[0]
    operands = [
        *inner.operands[:at],
        _replaced(inner.operands[at], path[1:], node),
        *inner.operands[at + 1 :],
    ]
    return outer(joined("and" if inner.op == "and" else "or", operands))
