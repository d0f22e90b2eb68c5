"""Giving each sample its series and time: from a sample sheet, or else from its name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from satgrn.errors import InputError
from satgrn.io.grid import grid_of
from satgrn.io.series.roles import column_roles, role
from satgrn.io.series.samples import Label, Samples, labels_of
from satgrn.io.series.times import HOLDS_TIME, is_time, numbered
from satgrn.io.table import TableSource, read_table
from satgrn.text import option, some

SHEET_FORM = "a table with the columns sample, series and time, and perhaps perturbation"


def read_sheet(source: TableSource) -> dict[str, Label]:
    table = read_table(source)
    headers = [
        at for at, row in enumerate(table.rows[:20]) if "time" in map(role, row) and sum(map(bool, row)) > 1
    ]
    if not headers:
        raise InputError(f"{table.name} has no column `time`. A sample sheet is {SHEET_FORM}.")
    grid = grid_of(table.below(headers[-1]))
    roles = column_roles(grid)
    named = [at for at, name in enumerate(grid.header) if name and not role(name)]
    if not roles["sample"] or (not grid.header[0] and grid.columns[0][0].isdecimal() and 1 in named):
        roles["sample"] = named[:1] or [0]
        roles["series"] = [at for at in roles["series"] if at not in roles["sample"]]
    sheet: dict[str, Label] = {}
    for label in labels_of(grid, roles):
        if label.sample in sheet:
            raise InputError(f"{label.place} lists the sample {label.sample!r} again. List each sample once.")
        sheet[label.sample or ""] = label._replace(after_break=False)
    return sheet


def labelled_by_sheet(files: Sequence[Samples], sheet: dict[str, Label]) -> list[Samples]:
    """Only the samples that the sheet lists. A series may then span files."""
    present = {_name(label) for file in files for label in file.labels}
    absent = [label for name, label in sheet.items() if name not in present]
    if absent and (unlisted := sorted(present - set(sheet))):
        raise InputError(
            f"{absent[0].place}: the data have no sample {absent[0].sample!r}. "
            f"Those that the sheet does not list are {some(unlisted)}."
        )
    labelled = []
    for file in files:
        kept = [at for at, label in enumerate(file.labels) if _name(label) in sheet]
        left = [_name(label) for label in file.labels if _name(label) not in sheet]
        notes = file.notes + (
            f"{file.name}: left out, as the sample sheet does not list them: {some(left)}.",
        ) * bool(left)
        labels = [sheet[_name(file.labels[at])] for at in kept]
        labelled.append(replace(file, values=file.values[kept], labels=labels, notes=notes))
    return labelled


def _name(label: Label) -> str:
    return label.sample or label.time or ""


def labelled_by_name(file: Samples, number: int) -> Samples:
    """Sample names serve as times only if they tell nothing else, such as a replicate."""
    labels = [label._replace(file=number) for label in file.labels]
    if labels[0].time is None and labels[0].sample is not None and labels[0].series is None:
        names = [label.sample or "" for label in labels]
        if not _tell_time(names):
            raise InputError(
                f"{file.name}: the sample names ({some(names, 3)}) do not say which series and time each "
                f"belongs to. Give {option('samples', flag='--samples SHEET')}, {SHEET_FORM}."
            )
        labels = [label._replace(time=label.sample) for label in labels]
    return replace(file, labels=labels)


def _tell_time(names: Sequence[str]) -> bool:
    # R and pandas tell repeated headers apart by adding .1, .2 and so on.
    known = set(names)
    copies = [name for name in names if name[-2:] in (".1", ".2", ".3") and name[:-2] in known]
    if sum(name.endswith(".1") for name in copies) > 1 and not any(
        ".4" in name or ".5" in name for name in names
    ):
        return False
    if all(map(is_time, names)):
        return True
    if numbered(names):
        # The number may be an accession, or a replicate.
        stem = re.sub(r"[\d.]{1,9}\D{0,9}$", "", names[0][:200])
        return not (
            re.search(r"\d{5}|rep(licate)?\W?_?\d+$", names[0], re.IGNORECASE) or HOLDS_TIME.search(stem)
        )
    return all(name.isalpha() and (name.islower() or name.istitle()) for name in names)
