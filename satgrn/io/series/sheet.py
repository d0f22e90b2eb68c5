"""Giving each sample its series and time: from a sample sheet, or else from its name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from satgrn.errors import InputError
from satgrn.io.grid import grid_of
from satgrn.io.series.roles import column_roles
from satgrn.io.series.sample_names import has_copies, short_names, times_in
from satgrn.io.series.samples import Label, LabelColumns, SampleTable
from satgrn.io.series.stated import FILE_ORDER, Stated, naming
from satgrn.io.series.times import NO_UNIT, is_steady
from satgrn.io.series.vocabulary import hint, role
from satgrn.io.table import TableSource, read_table
from satgrn.io.values import is_value
from satgrn.model.dataset import STEADY
from satgrn.text import option, some

SHEET_FORM = "a table with the columns sample, series and time, and perhaps perturbation"
MANY_SAMPLES = 100


def read_sheet(source: TableSource, stated: Stated) -> dict[str, Label]:
    """With a sheet, the options for the time and series columns speak of the sheet's."""
    table = read_table(source)
    rows = [(at, row) for at, row in enumerate(table.rows[:20]) if sum(map(bool, row)) > 1]
    headers = [at for at, row in rows if "time" in map(role, row)] or [
        at for at, row in rows if "time" in map(hint, row) or "sample" in map(role, row)
    ][:1]
    grid = grid_of(table.below(headers[-1] if headers else 0))
    roles = column_roles(grid, stated, only_labels=True)[0]
    if not roles["time"] and not stated.in_file_order:
        raise InputError(
            f"{table.name} has no column `time`. A sample sheet is {SHEET_FORM}. If the times have another "
            f"header, name it with {option('time_column', flag='--time-column NAME')}."
        )
    named = [at for at, name in enumerate(grid.header) if name and not role(name) and at not in roles["time"]]
    if not roles["sample"] or (not grid.header[0] and grid.columns[0][0].isdecimal() and 1 in named):
        roles["sample"] = named[:1] or [0]
        roles["series"] = [at for at in roles["series"] if at not in roles["sample"]]
    sheet: dict[str, Label] = {}
    places: defaultdict[str | None, Iterator[int]] = defaultdict(count)
    for label in LabelColumns(grid, roles).labels():
        if label.sample in sheet:
            raise InputError(f"{label.place} lists the sample {label.sample!r} again. List each sample once.")
        if stated.in_file_order and not is_steady(label.time):
            label = label._replace(time=str(next(places[label.series])), unit=NO_UNIT)
        sheet[label.sample or ""] = label._replace(after_break=False)
    return sheet


def labelled_by_sheet(files: Sequence[SampleTable], sheet: dict[str, Label]) -> list[SampleTable]:
    """The files hold only the samples that the sheet lists. A series may span files."""
    present = {label.sample for file in files for label in file.labels}
    absent = [label for name, label in sheet.items() if name not in present]
    if absent and (unlisted := sorted({name for file in files for name in file.unlisted})):
        raise InputError(
            f"{absent[0].place}: the data have no sample {absent[0].sample!r}. "
            f"Those that the sheet does not list are {some(unlisted)}."
        )
    labelled = []
    for file in files:
        note = f"{file.name}: left out, as the sample sheet does not list them: {some(file.unlisted)}."
        labels = [sheet[label.sample or ""] for label in file.labels]
        labelled.append(replace(file, labels=labels, notes=file.notes + (note,) * bool(file.unlisted)))
    return labelled


def labelled_by_name(files: Sequence[SampleTable], in_file_order: bool) -> list[SampleTable]:
    """Each file has series of its own, except that files of one sample each make up one together."""
    lone = [file for file in files if file.one_sample]
    names = [
        file.labels[0]._replace(sample=min(short_names(file.name, folder=False), key=len)) for file in lone
    ]
    timed = iter(_timed(names, some([file.name for file in lone], 3), in_file_order, False))
    return [
        replace(file, labels=[next(timed)._replace(file=files.index(lone[0]))])
        if file.one_sample
        else replace(
            file,
            labels=[
                label._replace(file=at)
                for label in _timed(file.labels, file.name, in_file_order, file.own_series)
            ],
        )
        for at, file in enumerate(files)
    ]


def _timed(labels: list[Label], source: str, in_file_order: bool, own_series: bool) -> list[Label]:
    """Sample names serve as times only if, within a series, they tell nothing else."""
    if in_file_order:
        return [
            label._replace(time=STEADY if is_steady(label.time or label.sample) else None) for label in labels
        ]
    if not labels or labels[0].time is not None:
        marked = [label.time for label in labels if label.time and not is_value(label.time)]
        if has_copies(marked):
            raise _no_times(source, marked)
        return labels
    if labels[0].sample is None:
        return labels
    groups: dict[str | None, list[int]] = {}
    for at, label in enumerate(labels):
        groups.setdefault(label.series, []).append(at)
    timed = list(labels)
    for members in groups.values():
        names = [labels[at].sample or "" for at in members]
        counted = all(map(str.isdecimal, names)) and "0" not in names
        times = None if counted else times_in(names)
        if times is None and not own_series:
            raise _no_times(source, names)
        for at, time in zip(members, times or (), strict=False):
            timed[at] = labels[at]._replace(time=time)
    return timed


def _no_times(source: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"{source}: the sample names ({some(list(dict.fromkeys(names)), 3)}) do not say which series and "
        f"time each belongs to. Give {option('samples', flag='--samples SHEET')}, {SHEET_FORM}. If the "
        f"samples are in time order as they stand, give {naming('time_column', FILE_ORDER)}. If those names "
        f"are genes, say which way round the table lies with {option('genes_in')}."
        + f" If they are single cells, give {option('pseudotime')}."
        * (len(names) > MANY_SAMPLES)
    )
