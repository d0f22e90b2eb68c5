"""A prior's rows as columns of text, and what the user says about them."""

import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.rows import Row
from satgrn.io.table import Table
from satgrn.text import option, some

MOST_TITLES, ROWS_SEEN = 20, 200


@dataclass(frozen=True)
class EdgeList:
    """Columns of equal length. `details` maps a kind to its column's title and cells.

    `taken` tells the user what was read, where the file could have meant something else.
    """

    table: Table
    sources: Row
    targets: Row
    details: dict[str, tuple[str, Row]] = field(default_factory=dict)
    undirected: bool = False
    taken: tuple[str, ...] = ()


class Ends(NamedTuple):
    """Where the user says that the sources and the targets are. Empty if they do not say."""

    source: str
    target: str


def stating(end: str, value: str) -> str:
    """The option that says where the sources or the targets are, ready to be typed."""
    return option(f"{end}_column", value, flag=f"--prior-{end} {shlex.quote(value)}")


def gene_column(table: Table, at: int) -> Row:
    names = table.rows.column(at)
    if "" in names:
        raise InputError(
            f"{table.place(names.index(''))} needs both a source and a target, in columns of their own."
        )
    return names


def stated_column(header: Row, name: str, table: Table) -> int | None:
    if not name:
        return None
    for titles in (header, list(map(str.casefold, header)), [str(at + 1) for at in range(len(header))]):
        if found := [at for at, title in enumerate(titles) if title in (name, name.casefold())]:
            return found[0]
    raise InputError(f"{table.name} has no column {name!r}. Its first row is {some(header, 10)}.")
