"""The experiments that a lab can do, and what it reads out, as the user lists them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.io.records import headed, header_of, records, source_name
from satgrn.io.table import TableSource
from satgrn.io.values import number
from satgrn.model import Dataset, Floats
from satgrn.model.states import PerturbationLike, StateLike, perturbation_of

ReadoutLike = TableSource | Mapping[str, float]
"""A table with the columns `gene` and `weight`, or the weights by gene."""


class Experiment(NamedTuple):
    """A perturbation and a start, for `predict_each` and `suggest`.

    Without a `start` of its own, it may begin at any start that is allowed.
    """

    perturbation: PerturbationLike
    start: StateLike | None = None
    name: str | None = None


def read_experiments(
    source: TableSource, conditions: Sequence[str] = (), stored: Mapping[str, Mapping[str, int]] = {}
) -> list[Experiment]:
    """Read a table with a column `perturbation`, a column `start`, or both, and perhaps a column `name`.

    A perturbation may name the `conditions`, or be one of those `stored` with a model.
    """
    table = headed(source, ("perturbation", "start"))
    if table is None:
        raise InputError(
            f"{source_name(source)} needs the header perturbation,start and a row for each experiment."
        )
    experiments = []
    for place, cells in records(table, ("perturbation", "start", "name"), "Write A=0;B=1 for a pair."):
        held = perturbation_of(
            cells.get("perturbation", ""), f"{place}: the perturbation", conditions, stored
        )
        experiments.append(Experiment(held, cells.get("start") or None, cells.get("name") or None))
    return experiments


def readout_of(given: ReadoutLike, data: Dataset) -> Floats:
    """Return each gene's weight."""
    if isinstance(given, Mapping):
        rows = [("The readout", str(gene), str(weight)) for gene, weight in given.items()]
    else:
        table = headed(given, ("gene", "weight"))
        if table is None or not {"gene", "weight"} <= set(header_of(table)):
            raise InputError(f"{source_name(given)} needs the header gene,weight and a row for each gene.")
        cells_of = records(table, ("gene", "weight"), "Write a half as 0.5.")
        rows = [(place, cells.get("gene", ""), cells.get("weight", "")) for place, cells in cells_of]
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
