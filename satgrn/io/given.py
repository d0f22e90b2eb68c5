"""What a Python caller may give in place of a value: whatever the command line takes for it."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from satgrn import io
from satgrn.errors import InputError
from satgrn.io.gene_lists import Names
from satgrn.io.table import TableSource
from satgrn.model import MISSING, Dataset, Network, Prior, States
from satgrn.model.states import StateLike, pattern
from satgrn.text import option

PriorLike = Prior | Network | TableSource | None
StatesLike = TableSource | StateLike | Iterable[StateLike] | ArrayLike | None


def as_prior(given: PriorLike, data: Dataset) -> Prior:
    if given is None or isinstance(given, Prior):
        return given or Prior()
    return io.read_prior(given, data)


def as_regulators(given: Names | None, data: Dataset) -> tuple[str, ...] | None:
    if isinstance(given, str | os.PathLike):
        return io.read_gene_list(given, data.genes, option("regulators"), wider=True).genes
    return None if given is None else tuple(given)


def as_steady_states(given: StatesLike, data: Dataset) -> States | None:
    """A table, one state, or several. A gene that a state does not name is unknown."""
    if given is None:
        return None
    written = (
        isinstance(given, str) and not os.path.exists(given) and ("=" in given or not given.strip("01?"))
    )
    if not written and (isinstance(given, str | os.PathLike) or hasattr(given, "to_csv")):
        return io.read_steady_states(given, data)  # type: ignore[arg-type]
    listed: Any = [given] if isinstance(given, str | Mapping) else given
    if isinstance(listed, list | tuple) and any(isinstance(each, str | Mapping) for each in listed):
        listed = [pattern(each, data.genes, "A steady state") for each in listed]
    rows = np.atleast_2d(listed)
    if rows.shape[1:] != (len(data.genes),) or not np.isin(rows, (0, 1, MISSING)).all():
        raise InputError("Each steady state needs one value a gene: 0, 1 or -1 (unknown).")
    return rows.astype(np.int8)


def as_steps(given: tuple[int, int] | int | str, _: Dataset) -> tuple[int, int]:
    if isinstance(given, tuple | list) and len(given) == 2:
        return given[0], given[1]
    found = re.fullmatch(r"(\d{1,9})(?:\.\.(\d{1,9}))?", str(given))
    if not found:
        example = option("steps", (1, 3), flag="--steps 1..3")
        raise InputError(f"{option('steps')} takes a number or a range, as in {example}, not {given!r}.")
    return int(found[1]), int(found[2] or found[1])


def as_noise(given: float | str | None, _: Dataset) -> float | None:
    """None is auto."""
    try:
        return None if given is None or given == "auto" else float(given)
    except ValueError:
        raise InputError(f"{option('noise')} is auto or a rate such as 0.05, not {given!r}.") from None
