"""What the further columns of an edge list say: presence, sign, score, rank or status."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np

from satgrn.errors import InputError
from satgrn.io.prior.edge_list import EdgeList
from satgrn.io.prior.meanings import GRADES, RELATIONS, STATUSES, Meaning, PriorSign, has_signs, sign_of
from satgrn.io.values import Decimal, column_numbers, is_value
from satgrn.model import Floats
from satgrn.model.prior import Status
from satgrn.text import option, some

Word = TypeVar("Word")

STRING_SCALE = 1000
SAMPLE = 10_000


def column_option(meaning: Meaning | None = None) -> str:
    return option("column", meaning, flag=f"--prior-column {meaning or ''}".strip())


@dataclass
class Details:
    """One entry a row, or none at all where the list does not say. `taken` tells the user what was read."""

    edges: EdgeList
    signs: list[PriorSign] = field(default_factory=list)
    weights: list[float | None] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)
    present: list[bool] = field(default_factory=list)
    both_ways: list[bool] = field(default_factory=list)
    taken: list[str] = field(default_factory=list)
    has_numbers: bool = False

    def read(self, meaning: Meaning | None) -> "Details":
        """`meaning` is the user's word on the column of numbers."""
        columns = self.edges.details
        self.taken += self.edges.taken
        for kind in columns:
            if kind not in ("stimulation", "inhibition", "directed"):
                self._column(kind, meaning)
        if not any(self.signs) and columns.keys() & {"stimulation", "inhibition"}:
            moves = zip(self._flags("stimulation"), self._flags("inhibition"), strict=True)
            self.signs = [None if up == down else "+" if up else "-" for up, down in moves]
            self.taken.append("is_stimulation and is_inhibition as sign")
        if self.edges.undirected or "directed" in columns:
            self.both_ways = [not directed for directed in self._flags("directed")]
            self.taken += ["undirected edges in both directions"] * any(self.both_ways)
        if meaning and not self.has_numbers:
            self.taken.append(f"no numbers, so {column_option()} changed nothing")
        return self

    def _column(self, kind: str, meaning: Meaning | None) -> None:
        title, cells = self.edges.details[kind]
        # The first rows and a spread of the others show what a long column holds.
        words = {cell.lower() for cell in cells[:SAMPLE] + cells[:: len(cells) // SAMPLE + 1]} - {""}
        words = words or {cell.lower() for cell in set(cells)} - {""}
        if not words or (kind == "relation" and self.signs):
            return
        if kind == "status" or (kind == "unnamed" and words & STATUSES.keys()):
            self.statuses = self._looked_up(kind, {"": "likely", **STATUSES}, "likely, required or forbidden")
        elif kind == "sign" or (kind == "unnamed" and has_signs(words)):
            phrases = {word: sign for word in words if (sign := sign_of(word))}
            self.signs = self._looked_up(kind, {"": None} | RELATIONS | phrases, "+, - or nothing")
            self.taken += [f"{title} as sign"] * (kind != "sign")
        elif kind == "relation" and (has_signs(words) or words == {"1"} or not any(map(is_value, words))):
            # A column of relations may hold any word, such as "binding"; a column of signs may not.
            self.signs = list(map(sign_of, cells))
            others = sorted(word for word in words - RELATIONS.keys() if not sign_of(word))
            self.taken.append(f"{title} as sign" + f" (none for {some(others, 3)})" * bool(others))
        elif kind == "weight" and words <= GRADES.keys():
            self.weights = [GRADES.get(cell.lower()) for cell in cells]
            self.taken.append(f"{title} as a grade from A to E")
        elif meaning == "ignore" or (kind == "spare" and not meaning) or not any(map(is_value, words)):
            self.has_numbers |= any(map(is_value, words))
            self.taken.append(f"nothing from {title}")
        else:
            self.has_numbers = True
            self._numbers(kind, meaning)

    def _fault(self, kind: str, wanted: str, row: int) -> InputError:
        title, cells = self.edges.details[kind]
        return InputError(f"{self.edges.table.place(row)}: {title} has {cells[row][:60]!r}. Write {wanted}.")

    def _looked_up(self, kind: str, words: Mapping[str, Word], wanted: str) -> list[Word]:
        cells = self.edges.details[kind][1]
        spelled = {cell: words[cell.lower()] for cell in set(cells) if cell.lower() in words}
        try:
            return list(map(spelled.__getitem__, cells))
        except KeyError as error:
            raise self._fault(kind, wanted, cells.index(error.args[0])) from None

    def _values(self, kind: str) -> Floats:
        cells = self.edges.details[kind][1]
        mark: Decimal = "comma" if "," in "".join(cells) else "point"
        fault = partial(self._fault, kind, "a finite number, or nothing")
        values = column_numbers(cells, mark, fault)
        if np.isinf(values).any():
            raise fault(int(np.isinf(values).argmax()))
        return values

    def _flags(self, kind: str) -> list[bool]:
        if kind not in self.edges.details:
            return [False] * len(self.edges.sources)
        return list(self._values(kind) == 1)

    def _numbers(self, kind: str, meaning: Meaning | None) -> None:
        title, values = self.edges.details[kind][0], self._values(kind)
        known = values[~np.isnan(values)]
        if not known.size:
            return
        meaning = meaning or self._guess(kind, known)
        if meaning in ("presence", "sign"):
            self.present = (values != 0).tolist()
        if meaning == "sign" or (meaning == "score" and known.min() < 0 and not self.signs):
            self.signs = ["+" if value > 0 else "-" if value < 0 else None for value in values.tolist()]
            self.taken += [f"{title} as sign"] * (meaning == "score")
        remark = " (0 is no edge)" * (not all(self.present))
        if meaning == "score":
            top = max(1, np.abs(known).max())
            scale = STRING_SCALE if self.edges.undirected and 1 < top <= STRING_SCALE else top
            self._weigh(np.abs(values) / scale)
            remark = f" (divided by {scale:g})" * bool(scale > 1)
        elif meaning == "rank":
            self._weigh((known.max() - values + 1) / (np.ptp(known) + 1))
            remark = " (lowest is best)"
        self.taken.append(f"{title} as {meaning}{remark}")

    def _weigh(self, weights: Floats) -> None:
        self.weights = np.where(np.isnan(weights), np.array(None), np.minimum(weights, 1)).tolist()

    def _guess(self, kind: str, known: Floats) -> Meaning:
        distinct = set(np.unique(known)[:4].tolist())
        if kind == "rank":
            return "rank"
        if -1 in distinct and distinct <= {-1, 0, 1}:
            return "sign"
        if distinct <= {0, 1} and (kind != "weight" or (0 in distinct and len(self.edges.details) == 1)):
            return "presence"
        if kind == "unnamed" and len(known) > 2 and np.array_equal(known, np.arange(len(known)) + 1):
            raise InputError(
                f"{self.edges.table.name}: {self.edges.details[kind][0]} counts 1, 2, 3 down the rows, and "
                f"no header says what that means. Give {column_option('rank')} if the first edge is the "
                f"best, {column_option('score')} if the last is, or {column_option('ignore')}."
            )
        return "score"
