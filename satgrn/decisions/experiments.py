"""The experiments that a lab can do, as the user lists them."""

from collections.abc import Sequence
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.table import TableSource, read_table
from satgrn.model.states import PerturbationLike, StateLike, perturbation_of


class Experiment(NamedTuple):
    """Without a `start` of its own, it may begin at any start that is allowed."""

    perturbation: PerturbationLike
    start: StateLike | None = None


def read_experiments(source: TableSource, conditions: Sequence[str] = ()) -> list[Experiment]:
    """A table with a column `perturbation`, a column `start`, or both. It may name the `conditions`."""
    table = read_table(source)
    header = [cell.lower() for cell in table.rows[0]] if table.rows else []
    if len(table.rows) < 2 or not {"perturbation", "start"} & set(header):
        raise InputError(f"{table.name} needs the header perturbation,start and a row for each experiment.")
    experiments = []
    for number, row in enumerate(table.rows[1:], 1):
        if any(row[len(header) :]):
            raise InputError(
                f"{table.place(number)} has more cells than the header. Write A=0;B=1 for a pair."
            )
        cells = dict(zip(header, row, strict=False))
        held = perturbation_of(
            cells.get("perturbation", ""), f"{table.place(number)}: the perturbation", conditions
        )
        experiments.append(Experiment(held, cells.get("start") or None))
    return experiments
