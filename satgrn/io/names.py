"""Gene names are opaque text: how they are matched, listed, and kept as text in a spreadsheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from satgrn.errors import InputError, unknown_gene
from satgrn.text import option

ACTIVE = re.compile(r"'*[=+\-@#]")
"""How a cell starts that a spreadsheet would take for a formula, or a reader for a comment."""
PUNCTUATION = re.compile(r"[\W_]+")
BRACKETED = re.compile(r"(?<=.)[(\[].*")
MANGLED = str.maketrans("-: +/", ".....")
"""R writes a dot for each of these in a header."""


class GeneMatcher:
    """Finds a gene by its name, or by its name in another letter case if only one gene fits."""

    def __init__(self, genes: Iterable[str], left_out: Sequence[str] = ()) -> None:
        self._left_out = left_out
        self._genes = {gene: gene for gene in genes}
        spellings = Counter(gene.casefold() for gene in self._genes)
        self._folded = {gene.casefold(): gene for gene in self._genes if spellings[gene.casefold()] == 1}

    def find(self, name: str) -> str | None:
        return self._genes.get(name) or self._folded.get(name.casefold())

    def require(self, name: str, where: str) -> str:
        gene = self.find(name)
        if gene is None and name in self._left_out:
            raise InputError(
                f"{where}: {option('genes')} or {option('top_variable')} left out {name!r}. "
                f"List it in {option('genes')}, with all the other genes that you want."
            )
        if gene is None:
            raise unknown_gene(name, self._genes, where)
        return gene


def as_cell(name: str) -> str:
    return f"'{name}" if ACTIVE.match(name) else name


def from_cell(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and ACTIVE.match(cell) else cell


def plain(name: str) -> str:
    """A label without what differs when it is typed twice."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def r_key(name: str) -> str:
    """Give the same key to a name and to what R makes of it as a column's header."""
    return (name[1:] if name[:1] == "X" and name[1:2].isdigit() else name).translate(MANGLED)


def is_word(name: str) -> bool:
    """Whether the name could be an ordinary word or phrase, which `gA`, `TP53` and `ACTB` could not."""
    return bool(re.fullmatch(r"[A-Za-z][a-z ]{2,}", name))


def shape(name: str) -> str:
    """A name's pattern of capitals, small letters and digits: `Gata1` gives `Aa0`."""
    for pattern, mark in ((r"[A-Z]+", "A"), (r"[a-z]+", "a"), (r"\d+", "0")):
        name = re.sub(pattern, mark, name[:100])
    return name


def keyword(header: str) -> str:
    """A header without its letter case, punctuation and bracketed unit."""
    if header.isalnum():
        return header.casefold()
    return PUNCTUATION.sub("", BRACKETED.sub("", header[:100])).casefold()
