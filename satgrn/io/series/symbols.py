"""Choosing genes by a column of symbols that stands beside their identifiers."""

from collections.abc import Sequence
from dataclasses import replace

from satgrn.io.gene_lists import Names, listed_names
from satgrn.io.names import GeneMatcher
from satgrn.io.regex import deferred
from satgrn.io.series.samples import SampleTable
from satgrn.io.values import UNKNOWN

SEPARATOR = deferred(r" ?/// ?|;")
"""GEO and MaxQuant put several symbols in one cell."""


def named_as_wanted(files: Sequence[SampleTable], wanted: Names) -> list[SampleTable]:
    """Where the list names genes that only a column of symbols has, the genes go by those symbols."""
    if not any(file.symbols for file in files):
        return list(files)
    cells = (cell for file in files for column in (file.genes, *file.symbols) for cell in set(column))
    names = listed_names(wanted, GeneMatcher(name for cell in cells for name in SEPARATOR.split(cell)))
    return [_renamed(file, {name.casefold() for name in names}) for file in files]


def _renamed(file: SampleTable, wanted: set[str]) -> SampleTable:
    def symbol(gene: str, cell: str) -> str:
        if gene.casefold() in wanted or cell.lower() in UNKNOWN:
            return gene
        return next((name for name in SEPARATOR.split(cell) if name.casefold() in wanted), cell)

    choices = [file.genes, *(tuple(map(symbol, file.genes, column)) for column in file.symbols)]
    genes = max(choices, key=lambda names: len(wanted.intersection(map(str.casefold, names))))
    note = f"{file.name}: the genes go by their symbols, as the list of genes does."
    return file if genes is file.genes else replace(file, genes=genes, notes=(*file.notes, note))
