"""A table of mutants and their phenotypes, as statements."""

from collections.abc import Callable

from satgrn.errors import InputError
from satgrn.io.records import headed, header_of, records, source_name
from satgrn.io.statements import StatementReader
from satgrn.io.table import TableSource
from satgrn.model import Statement
from satgrn.model.statements import CLAIMS
from satgrn.model.states import PerturbationLike

COLUMNS = ("perturbation", "phenotype")
OPTIONAL = ("start", "claim", "name")


def mutant_statements(
    source: TableSource,
    reader: StatementReader,
    perturbation: Callable[[PerturbationLike, str], dict[str, int]],
) -> list[Statement]:
    """Read the columns `perturbation` and `phenotype`, and perhaps `start`, `claim` and `name`."""
    table = headed(source, COLUMNS)
    if table is None or not set(COLUMNS) <= set(header_of(table)):
        raise InputError(
            f"{source_name(source)} needs the header perturbation,phenotype and a row for each mutant."
        )
    found = []
    for place, cells in records(table, (*COLUMNS, *OPTIONAL), "Write A=0;B=1 for several genes."):
        claim = cells.get("claim", "").lower() or "always"
        if claim not in CLAIMS:
            raise InputError(f"{place}: the claim is {', '.join(CLAIMS)} or empty, not {cells['claim']!r}.")
        phenotypes = reader.patterns(cells.get("phenotype", ""))
        if not all(phenotypes):
            raise InputError(f"{place} lacks a phenotype. Name a state, or write one as in A=1;B=0.")
        written = cells.get("perturbation", "")
        statement = Statement(
            CLAIMS[claim],
            reader.own(_bracketed(cells.get("start", ""), reader), place, full=True) or None,
            tuple(reader.own(_bracketed(each, reader), place, full=False) for each in phenotypes),
            tuple(perturbation(written, f"{place}: the perturbation").items()),
            mutant=cells.get("name") or written or "wild type",
        )
        found.append(reader.spelt(statement, place))
    return found


def _bracketed(cell: str, reader: StatementReader) -> str:
    """In a cell of its own, a state that is written in place needs no brackets."""
    bare = "=" in cell and not cell.startswith("[") and not reader.is_named(cell)
    return f"[{cell}]" if bare else cell
