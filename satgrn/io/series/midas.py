"""Signalling panels in the MIDAS format, rewritten in the tidy form with a series for each condition."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.limits import check_cells
from satgrn.io.names import GeneMatcher, keyword
from satgrn.io.regex import deferred
from satgrn.io.series.patterns import amounts
from satgrn.io.series.stated import Stated
from satgrn.io.series.vocabulary import TIDY
from satgrn.io.values import UNKNOWN, numbers
from satgrn.text import counted, some

TAG = deferred(r"[:.] ?(stimul\w*|inhibitors?|cytokines?|cell[ ._]?(?:line|type))$", re.IGNORECASE)
NO_TREATMENT = ("nocyto", "noinhib", "nolig")
"""These columns mark the rows with no stimulus or no inhibitor, and so add nothing."""


class Treatment(NamedTuple):
    name: str
    kind: Literal["stimulus", "inhibitor", "cell line"]
    gene: str


class Condition(NamedTuple):
    """`added` has each treatment that is present, the cell line too, with its dose."""

    name: str
    added: frozenset[tuple[Treatment, float]]
    held: dict[str, int]


class Reading(NamedTuple):
    """The readouts that one of the file's rows has for one time."""

    condition: Condition
    time: str
    row: int
    cells: dict[str, str]


def is_midas(grid: Grid) -> bool:
    prefixes = {name[:3].upper() for name in grid.header}
    # R writes points for the colons. Genes may have those too, so it takes all three.
    return len({"TR:", "DA:", "DV:"} & prefixes) > 1 or {"TR.", "DA.", "DV."} <= prefixes


def tidied(grid: Grid, stated: Stated) -> tuple[Grid, list[str]]:
    """Rewrite a panel in the tidy form.

    A stimulus is a gene that is held on or off. An inhibitor, where it is added, holds its target off.
    """
    grid = grid.without_rows(_empty_rows(grid))
    readouts = _proteins(_columns(grid, "DV:"))
    clocks = _proteins(_columns(grid, "DA:"))
    doses = {
        name: at
        for name, at in _columns(grid, "TR:").items()
        if keyword(TAG.sub("", name)) not in NO_TREATMENT
    }
    if not readouts:
        raise InputError(f"{grid.name} is in the MIDAS format, but has no readout. Head each with DV:NAME.")
    clocks = {"ALL" if name.upper() == "ALL" else name: at for name, at in clocks.items()}
    treatments = [_treatment(name, readouts) for name in doses]
    given = np.zeros((len(grid.row_numbers), 0))
    if doses:
        given = np.nan_to_num(numbers(grid.only(doses.values()), stated.decimal))
        # One cell line is no part of a condition's name.
        given[:, [each.kind == "cell line" for each in treatments] & (given == given[0]).all(axis=0)] = 0
    conditions = [_condition(treatments, row, readouts) for row in given.tolist()]
    readings = list(_readings(grid, conditions, readouts, clocks))
    if not readings:
        raise InputError(f"{grid.name} gives no sample a time. Fill in its DA: columns.")
    starts = _shared_starts(readings)
    readings += starts
    unmeasured = [each.gene for each in treatments if each.kind != "cell line" and each.gene not in readouts]
    genes = (*readouts, *dict.fromkeys(unmeasured))
    check_cells(len(readings) * len(genes), grid.name)
    rows = (
        (
            each.condition.name,
            each.time,
            ";".join(f"{gene}={bit}" for gene, bit in each.condition.held.items()),
            *(each.cells.get(gene, "") for gene in readouts),
            *(str(each.condition.held.get(gene, "")) for gene in genes[len(readouts) :]),
        )
        for each in readings
    )
    tidy = replace(
        grid,
        header=(*TIDY, *genes),
        columns=list(zip(*rows, strict=True)),
        row_numbers=grid.row_numbers[[each.row for each in readings]],
        column_numbers=grid.column_numbers[
            [0, min(clocks.values()), 0, *(readouts.get(g, 0) for g in genes)]
        ],
        breaks=frozenset(),
    )
    parts = [counted(len({each.name for each in conditions}), "condition")]
    for kind, title in (("stimulus", "stimuli"), ("inhibitor", "inhibitors of")):
        if named := [each.gene for each in treatments if each.kind == kind]:
            parts.append(f"{title} {some(named, 10)}")
    if starts:
        parts.append("a condition with no sample at time 0 starts from the matching one")
    return tidy, [f"{grid.name} is in the MIDAS format: {'; '.join(parts)}."]


def _empty_rows(grid: Grid) -> list[int]:
    """Find the rows in which nothing is known, such as one of dashes. They are no condition."""
    rows = zip(*grid.columns, strict=True)
    empty = [at for at, row in enumerate(rows) if all(cell.lower() in UNKNOWN for cell in row)]
    return empty if len(empty) < len(grid.row_numbers) else []


def _columns(grid: Grid, prefix: str) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, name in enumerate(grid.header):
        if name[:3].upper().replace(".", ":") == prefix and found.setdefault(name[3:].strip(), at) != at:
            raise InputError(f"{grid.column_place(at)} repeats {name}. Give each column a name of its own.")
    return found


def _proteins(columns: dict[str, int]) -> dict[str, int]:
    """Call the readout `p-MEK` MEK, as CellNOptR does, unless MEK has a readout of its own."""
    bare = {name: re.sub(r"(?i)^p(?:-|[ ._](?=[a-z]))", "", name) for name in columns}
    return {name if bare[name] in columns else bare[name]: at for name, at in columns.items()}


def _treatment(header: str, readouts: dict[str, int]) -> Treatment:
    """Tell what a treatment is. Without a tag, CellNOptR takes a name that ends in i for an inhibitor."""
    name = TAG.sub("", header)
    tag = keyword(header[len(name) :])
    if {tag, name.lower()} & {"cellline", "celltype"}:
        return Treatment(name, "cell line", "")
    matcher = GeneMatcher(readouts)
    measured = matcher.find(name)
    target = re.sub(r"(?<=.)[_-]?i$", "", name)
    # In capitals, only its readout tells MEKI from a stimulus such as IGFI.
    measured_target = matcher.find(re.sub(r"(?i)(?<=.)[_-]?i$", "", name))
    if tag.startswith("inhibitor") or (not (tag or measured) and (target != name or measured_target)):
        return Treatment(name, "inhibitor", measured or measured_target or target)
    return Treatment(name, "stimulus", measured or name)


def _condition(treatments: list[Treatment], doses: list[float], readouts: dict[str, int]) -> Condition:
    added = {each: dose for each, dose in zip(treatments, doses, strict=True) if dose}
    # A stimulus that is measured too is left free where it is not added.
    held = {each.gene: 0 for each in treatments if each.kind == "stimulus" and each.gene not in readouts}
    held |= {each.gene: 1 for each in added if each.kind == "stimulus"}
    held |= {each.gene: 0 for each in added if each.kind == "inhibitor"}
    names = [each.name if dose == 1 else f"{each.name} {dose:g}" for each, dose in added.items()]
    return Condition("+".join(names) or "untreated", frozenset(added.items()), held)


def _readings(
    grid: Grid, conditions: list[Condition], readouts: dict[str, int], clocks: dict[str, int]
) -> Iterator[Reading]:
    if untimed := [name for name in readouts if name not in clocks and "ALL" not in clocks]:
        raise InputError(f"{grid.name} has no time for DV:{untimed[0]}. Add DA:{untimed[0]} or DA:ALL.")
    for row, condition in enumerate(conditions):
        cells: dict[str, dict[str, str]] = {}
        for name, at in readouts.items():
            time = grid.columns[clocks[name if name in clocks else "ALL"]][row]
            cells.setdefault(time, {})[name] = grid.columns[at][row]
        yield from (
            Reading(condition, time, row, each) for time, each in cells.items() if time.lower() not in UNKNOWN
        )


def _shared_starts(readings: list[Reading]) -> list[Reading]:
    """Copy time 0 to the conditions that lack it.

    A panel may give time 0 only for what is there before the stimulus, such as the inhibitors. A condition
    starts from the one that agrees with it in those treatments, or else from its untreated cells.
    """
    starts: dict[frozenset[tuple[Treatment, float]], list[Reading]] = {}
    for each in readings:
        if amounts([each.time]) == [0]:
            starts.setdefault(each.condition.added, []).append(each)
    early = {treatment for added in starts for treatment, _ in added}
    lacking = {
        each.condition.added: each.condition for each in readings if each.condition.added not in starts
    }
    copies = []
    for added, condition in lacking.items():
        matching = frozenset(pair for pair in added if pair[0] in early or pair[0].kind == "cell line")
        untreated = frozenset(pair for pair in added if pair[0].kind == "cell line")
        own = starts.get(matching if matching in starts else untreated, [])
        copies += [each._replace(condition=condition) for each in own]
    return copies
