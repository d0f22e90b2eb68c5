"""Gene names from a file or from a list on the command line."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.files import PathLike, extension
from satgrn.io.names import GeneMatcher, from_cell, keyword
from satgrn.io.table import read_table
from satgrn.text import counted, some

Names = PathLike | Iterable[str]
"""A file of names, names joined by commas, or the names themselves."""

HEADERS = {"gene", "genes", "symbol", "genesymbol", "name", "genename", "id", "geneid", "x"}
HEADERS |= {"tf", "tfs", "regulator", "regulators", "transcriptionfactor", "transcriptionfactors"}


class GeneList(NamedTuple):
    genes: tuple[str, ...]
    notes: tuple[str, ...] = ()


def is_file(names: Names) -> bool:
    if not isinstance(names, str):
        return isinstance(names, os.PathLike)
    return (
        os.path.isfile(names)
        or names.startswith("/")
        or extension(names) in (".txt", ".csv", ".tsv", ".xlsx")
    )


def read_gene_list(
    names: Names, genes: Sequence[str], where: str = "The gene list", *, wider: bool = False
) -> GeneList:
    """The named genes, as `genes` spells them.

    An unknown name is an error, unless the list is a file and may be `wider` than the data.
    """
    matcher = GeneMatcher(genes)
    listed = listed_names(names, matcher)
    where, wider = (f"{where} {names}", wider) if is_file(names) else (where, False)
    if not listed:
        raise InputError(f"{where} names no gene.")
    known = [name for name in listed if matcher.find(name)]
    found = tuple(
        dict.fromkeys(matcher.require(name, where) for name in (known if wider and known else listed))
    )
    absent = [name for name in listed if not matcher.find(name)]
    note = f"{where}: {counted(len(found), 'gene')} found; not in the data: {some(absent)}."
    return GeneList(found, (note,) if absent else ())


def listed_names(names: Names, matcher: GeneMatcher) -> list[str]:
    """The names as the list spells them, each once. The `matcher` shows where a file has them."""
    if isinstance(names, str | os.PathLike) and is_file(names):
        listed = _in_file(names, matcher)
    elif isinstance(names, str):
        listed = [names] if matcher.find(names) else [name.strip() for name in names.split(",")]
    else:
        listed = list(map(str, names))  # type: ignore[arg-type]
    return [name for name in dict.fromkeys(listed) if name]


def _in_file(path: PathLike, matcher: GeneMatcher) -> list[str]:
    """A file's single row, or the column in which most names are genes."""
    rows = read_table(path).rows
    if len(rows) == 1:
        return list(map(from_cell, rows[0]))
    columns = [
        [from_cell(row[at]) for row in rows if at < len(row)] for at in range(min(20, max(map(len, rows))))
    ]
    hits = [sum(matcher.find(name) is not None for name in column) for column in columns]
    if sum(hits) == sum(map(len, rows)):
        return [from_cell(cell) for row in rows for cell in row]
    column = columns[hits.index(max(hits))]
    headers = [
        at for at, name in enumerate(column[:5]) if keyword(name) in HEADERS and not matcher.find(name)
    ]
    return column[headers[0] + 1 :] if headers else column
