"""The experiments that a lab can do, and what it reads out, as the user lists them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher, from_cell, keyword
from satgrn.io.table import Table, TableSource, read_table
from satgrn.io.values import number
from satgrn.model import Dataset, Floats
from satgrn.model.states import PerturbationLike, StateLike, perturbation_of

ReadoutLike = TableSource | Mapping[str, float]
"""A table with the columns `gene` and `weight`, or the weights by gene."""


class Experiment(NamedTuple):
    """Without a `start` of its own, it may begin at any start that is allowed."""

    perturbation: PerturbationLike
    start: StateLike | None = None
    name: str | None = None


def read_experiments(source: TableSource, conditions: Sequence[str] = ()) -> list[Experiment]:
    """Read a table with a column `perturbation`, a column `start`, or both, and perhaps a column `name`.

    A perturbation may name the `conditions`.
    """
    table = read_table(source)
    if len(table.rows) < 2 or not {"perturbation", "start"} & set(_header(table)):
        raise InputError(f"{table.name} needs the header perturbation,start and a row for each experiment.")
    experiments = []
    for place, cells in _records(table, "Write A=0;B=1 for a pair."):
        held = perturbation_of(cells.get("perturbation", ""), f"{place}: the perturbation", conditions)
        experiments.append(Experiment(held, cells.get("start") or None, cells.get("name") or None))
    return experiments


def readout_of(given: ReadoutLike, data: Dataset) -> Floats:
    """Return each gene's weight."""
    if isinstance(given, Mapping):
        rows = [("The readout", str(gene), str(weight)) for gene, weight in given.items()]
    else:
        table = read_table(given)
        if not {"gene", "weight"} <= set(_header(table)):
            raise InputError(f"{table.name} needs the header gene,weight and a row for each gene.")
        records = _records(table, "Write a half as 0.5.")
        rows = [(place, cells.get("gene", ""), cells.get("weight", "")) for place, cells in records]
    matcher = GeneMatcher(data.genes, data.left_out)
    weights = np.full(len(data.genes), np.nan)
    for place, name, cell in rows:
        gene = data.positions[matcher.require(name, place)]
        weight = number(cell, "comma" if "," in cell else "point")
        if weight is None or not np.isfinite(weight):
            raise InputError(f"{place}: the weight of {name} must be a number, not {cell!r}.")
        if not np.isnan(weights[gene]):
            raise InputError(f"{place}: {name} has a weight already.")
        weights[gene] = weight
    if not np.nan_to_num(weights).any():
        raise InputError("The readout gives no gene a weight.")
    return np.where(np.isnan(weights), 0, weights)


def _header(table: Table) -> list[str]:
    return list(map(keyword, table.rows[0])) if table.rows else []


def _records(table: Table, advice: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's place, and its cells by column. The `advice` is for a row that is too long."""
    header = _header(table)
    for at, row in enumerate(table.rows[1:], 1):
        if len(header) == 1:  # With one column, what looks like a delimiter belongs to the cell.
            row = (",".join(filter(None, row)),)
        if any(row[len(header) :]):
            raise InputError(f"{table.place(at)} has more cells than the header. {advice}")
        yield table.place(at), dict(zip(header, map(from_cell, row), strict=False))
