"""What a column of a series table holds, going by its header."""

from itertools import pairwise
from typing import Literal

from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.series.times import UNITS, is_time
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

# These are also the names of genes, so they count only in front of the genes.
SHORT_SERIES = ("rep", "run", "batch", "group", "strain", "id")
SHORT_TIME = ("t", "h", "hr", "min", "step", "tp")


def role(header: str) -> Role | None:
    return ROLES.get(keyword(header))


def column_roles(grid: Grid) -> dict[Role, list[int]]:
    """The columns of each role. Every other column holds a gene."""
    found: dict[Role, list[int]] = {each: [] for each in HEADERS}
    tidy = grid.header[:3] == ("series", "time", "perturbation")
    for at, name in enumerate(grid.header[:3] if tidy else grid.header):
        if ((each := role(name)) and (each == "series" or not found[each])) or each == "remark":
            found[each].append(at)
    named = {at for columns in found.values() for at in columns}
    for at in range(found["time"][0] if found["time"] else min(3, len(grid.header))):
        name, cells = grid.header[at], grid.columns[at]
        if at in named:
            continue
        if found["time"]:
            if not name or (is_text(cells) and len(set(cells)) == len(cells)):
                found["remark" if found["sample"] else "sample"].append(at)
            elif keyword(name) in SHORT_SERIES or is_text(cells):
                found["series"].append(at)
        elif _holds_times(name, cells):
            found["time"].append(at)
            break
        elif at == 0 and (not name or is_text(cells)):
            repeats = len(set(cells)) < len(cells)
            found["series" if repeats else "sample"].append(at)
        else:
            break
    return found


def _holds_times(name: str, cells: tuple[str, ...]) -> bool:
    if name == "t" or ((not name or is_text(cells)) and all(map(is_time, cells))):
        return True
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    times = list(map(int, cells))
    if keyword(name) in SHORT_TIME:
        return max(times) > 1 and times[0] < times[-1]
    steps = {later - earlier for earlier, later in pairwise(times) if later != times[0]}
    return len(set(times)) > 3 and len(steps) == 1 and times[0] in (0, min(steps)) and min(steps) > 0
