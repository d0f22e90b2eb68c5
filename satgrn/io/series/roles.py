"""What a column of a series table holds, going by its header."""

from itertools import pairwise
from typing import Literal

from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.series.times import UNITS, is_time
from satgrn.io.table import Row
from satgrn.io.values import is_text

Role = Literal["series", "time", "perturbation", "sample", "gene", "value", "remark"]

HEADERS: dict[Role, str] = {
    "series": "series seriesid timeseries replicate replicates experiment condition treatment genotype "
    "trajectory",
    "time": "time times timepoint timepoints timestep timestamp hour hours minute minutes seconds day days",
    "perturbation": "perturbation perturbations",
    "sample": "sample samples sampleid samplename",
    "gene": "gene genes geneid genename genesymbol symbol probe probeid idref orf feature variable",
    "value": "value values expression",
    "remark": "note notes comment comments remark remarks description annotation date",
}
ROLES = {word: role for role, words in HEADERS.items() for word in words.split()}
ROLES |= {f"time{link}{unit}": "time" for link in ("", "in") for unit in UNITS if unit}
NO_PERTURBATION = ("", "none", "na", "n/a", "nan", "-", "wt", "control")

# These are also the names of genes, so they count only where the cells bear them out.
SHORT_SERIES = ("rep", "run", "batch", "group", "strain", "id")
SHORT_TIME = ("t", "h", "hr", "min", "step", "tp")
SWITCHES = ("condition", "treatment")
TIDY = ("series", "time", "perturbation")

Roles = dict[Role, list[int]]


def role(header: str) -> Role | None:
    return ROLES.get(keyword(header))


def column_roles(grid: Grid) -> Roles:
    """The columns of each role. Every other column holds a gene."""
    roles = _by_header(grid)
    named = {at for columns in roles.values() for at in columns}
    unnamed = [at for at in range(len(grid.header)) if at not in named]
    if roles["value"] and not roles["gene"]:
        # The genes of a long table, under a header such as `target`.
        texts = [at for at in unnamed if is_text(grid.columns[at])]
        roles["gene"] = texts[:1]
        unnamed = [at for at in unnamed if at not in roles["gene"]]
    if roles["time"]:
        _labels_beside_time(grid, roles, unnamed)
    else:
        _leading_labels(grid, roles, unnamed)
    return roles


def _by_header(grid: Grid) -> Roles:
    roles: Roles = {each: [] for each in HEADERS}
    for at, (name, cells) in enumerate(zip(grid.header, grid.columns, strict=True)):
        each = role(name)
        if each is None or (each == "remark" and any(cells) and not is_text(cells)):
            continue
        # A gene may have any name. An input such as `treatment` is a gene too.
        late = roles[each] or (at > 2 and grid.header[:3] == TIDY) or (at and keyword(name) in SWITCHES)
        if not (late and _are_bits(cells)):
            roles["remark" if roles[each] and each != "series" else each].append(at)
    return roles


def _labels_beside_time(grid: Grid, roles: Roles, unnamed: list[int]) -> None:
    time = roles["time"][0]
    repeats = len(set(grid.columns[time])) < len(grid.row_numbers)
    for at in unnamed:
        name, cells = grid.header[at], grid.columns[at]
        if at > time and keyword(name) not in SHORT_SERIES:
            continue
        distinct = len(set(cells))
        counts = (
            all(map(str.isdecimal, cells)) and not _are_bits(cells) and repeats and 2 * distinct <= len(cells)
        )
        if at < time and (not name or (is_text(cells) and distinct == len(cells))):
            roles["remark" if roles["sample"] else "sample"].append(at)
        elif is_text(cells) or counts:
            roles["series"].append(at)
    # Where `series` alone tells the rows apart, a column such as `condition` only describes them.
    own = [at for at in roles["series"] if keyword(grid.header[at]) == "series"][:1]
    keys = zip(*(grid.columns[at] for at in [*own, time, *roles["gene"]]), strict=True)
    if own and own != roles["series"] and len(set(keys)) == len(grid.row_numbers):
        roles["remark"] += [at for at in roles["series"] if at not in own]
        roles["series"] = own


def _leading_labels(grid: Grid, roles: Roles, unnamed: list[int]) -> None:
    for at in unnamed[:2]:
        name, cells = grid.header[at], grid.columns[at]
        if _holds_times(name, cells):
            roles["time"].append(at)
            return
        if at or (name and not is_text(cells)):
            return
        roles["series" if len(set(cells)) < len(cells) else "sample"].append(at)


def _are_bits(cells: Row) -> bool:
    return set(cells) <= {"0", "1", "0.0", "1.0", "", "NA"}


def _holds_times(name: str, cells: Row) -> bool:
    if name == "t" or ((not name or is_text(cells)) and all(map(is_time, cells))):
        return True
    if keyword(name) in SHORT_TIME and all(map(is_time, cells)) and cells[0] in ("0", "0.0", "1"):
        return not _are_bits(cells)
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    times = list(map(int, cells))
    steps = {later - earlier for earlier, later in pairwise(times) if later != times[0]}
    return len(set(times)) > 3 and len(steps) == 1 and times[0] in (0, min(steps)) and min(steps) > 0
