"""The names of a matrix's genes, and those that are kept."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satgrn.errors import LimitError
from satgrn.io.cells.asked import Asked
from satgrn.io.cells.levels import Levels
from satgrn.io.cells.matrix import Matrix
from satgrn.io.gene_lists import listed_names, read_gene_list
from satgrn.io.names import GeneMatcher
from satgrn.model import Ints
from satgrn.text import option, some

MOST_GENES = 2000
"""A model of more would take hours, and could not be asked for predictions."""
ENSEMBL = re.compile(r"ENS[A-Z]*G\d+")


class Genes(NamedTuple):
    """The `names` of all genes in the matrix, and the places of the `chosen` ones."""

    names: list[str]
    chosen: Ints

    @classmethod
    def of(cls, matrix: Matrix, asked: Asked, notes: list[str]) -> "Genes":
        """Choose the genes that are listed, or else all. A list may name them by their symbols."""
        names = list(matrix.genes)
        if symbols := matrix.symbols:
            own = GeneMatcher(names)
            wanted = asked.wanted if asked.genes is None else listed_names(asked.genes, own)
            if not all(map(own.find, wanted)) if wanted else ENSEMBL.match(names[0]):
                names = list(symbols)
                notes.append("The genes go by their symbols in var.")
        names = _made_distinct(names, notes)
        listed = names if asked.genes is None else read_gene_list(asked.genes, names, option("genes")).genes
        if min(len(listed), asked.top_variable or len(listed)) > MOST_GENES:
            raise LimitError(
                f"{matrix.name} has {len(names):,} genes, and a model of cells takes at most {MOST_GENES:,}. "
                f"Choose some with {option('genes')} or {option('top_variable')}."
            )
        place = {name: at for at, name in enumerate(names)}
        return cls(names, np.array([place[name] for name in listed]))

    def most_variable(
        self, levels: Levels, groups: Sequence[Ints], asked: Asked, where: str, notes: list[str]
    ) -> "Genes":
        """Keep those that differ most between the `groups` of cells, if that is asked for."""
        count = asked.top_variable
        if not count or count >= len(self.chosen):
            return self
        spread = levels.spread(groups)[self.chosen]
        own = {*map(GeneMatcher(self.names).find, asked.wanted)} if asked.wanted else ()
        wanted = [at for at in self.chosen.tolist() if self.names[at] in own]
        chosen = np.union1d(self.chosen[np.argsort(-spread, kind="stable")[:count]], wanted).astype(int)
        more = ", and the model's" if len(chosen) > count else ""
        notes.append(f"Kept the {count:,} of {len(self.names):,} genes that vary most {where}{more}.")
        return self._replace(chosen=chosen)

    @property
    def kept(self) -> tuple[str, ...]:
        return tuple(self.names[at] for at in self.chosen.tolist())

    @property
    def left_out(self) -> tuple[str, ...]:
        return tuple(np.delete(np.array(self.names, object), self.chosen))


def _made_distinct(names: list[str], notes: list[str]) -> list[str]:
    """Number the later genes of one name, passing over the numbers that other genes have already."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    copies: Counter[str] = Counter()
    distinct = []
    for name in names:
        own = name
        while copies[name] and own in taken:
            own = f"{name}-{copies[name]}"
            copies[name] += 1
        copies[name] = copies[name] or 1
        taken.add(own)
        distinct.append(own)
    if twice := [name for name, count in copies.items() if count > 1]:
        notes.append(f"Some names occur twice, and the later genes got a number: {some(twice)}.")
    return distinct
