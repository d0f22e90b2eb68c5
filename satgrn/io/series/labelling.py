"""Giving each sample its series and time: from a sample sheet, or else from its name."""

from collections.abc import Sequence
from dataclasses import replace

from satgrn.errors import InputError
from satgrn.io.series.sample_names import has_copies, share_a_time, short_names, times_in
from satgrn.io.series.samples import Label, SampleTable
from satgrn.io.series.sheet import SHEET_FORM, Sheet
from satgrn.io.series.stated import FILE_ORDER, Stated, naming
from satgrn.io.series.times import is_steady
from satgrn.io.series.twins import twins_among
from satgrn.io.values import is_value
from satgrn.model.dataset import STEADY
from satgrn.text import option, some

MANY_SAMPLES = 100
"""More samples than this with no times may well be single cells."""


def labelled_by_sheet(files: Sequence[SampleTable], sheet: Sheet) -> list[SampleTable]:
    """Label the samples of the files, which hold only those that the sheet lists. A series may span files."""
    present = {label.sample for file in files for label in file.labels}
    absent = [labels[0] for name, labels in sheet.labels.items() if name not in present]
    if absent and (unlisted := sorted({name for file in files for name in file.unlisted})):
        raise InputError(
            f"{absent[0].place}: the data have no sample {absent[0].sample!r}. "
            f"Those that the sheet does not list are {some(unlisted)}."
        )
    labelled = []
    for file in files:
        notes = list(file.notes)
        if file is files[0]:
            notes += sheet.notes
        if file.unlisted:
            notes.append(
                f"{file.name}: left out, as the sample sheet does not list them: {some(file.unlisted)}."
            )
        places = [sheet.labels[label.sample or ""] for label in file.labels]
        labels = [label for own in places for label in own]
        values = file.values
        if len(labels) > len(places):
            values = values.repeat(list(map(len, places)), axis=0)
        labelled.append(replace(file, labels=labels, values=values, notes=tuple(notes)))
    return labelled


def labelled_by_name(files: Sequence[SampleTable], stated: Stated) -> list[SampleTable]:
    """Each file has series of its own, except that files of one sample each make up one together."""
    lone = [file for file in files if file.one_sample]
    names = [
        file.labels[0]._replace(sample=min(short_names(file.name, folder=False), key=len)) for file in lone
    ]
    timed = iter(_timed(names, some([file.name for file in lone], 3), stated))
    return [
        replace(file, labels=[next(timed)._replace(file=files.index(lone[0]))])
        if file.one_sample
        else replace(
            file,
            labels=[label._replace(file=at) for label in _timed(file.labels, file.name, stated, file)],
        )
        for at, file in enumerate(files)
    ]


def _timed(labels: list[Label], source: str, stated: Stated, file: SampleTable | None = None) -> list[Label]:
    """Sample names serve as times only if, within a series, they tell nothing else.

    The `file` is None where each sample has its own.
    """
    if stated.in_file_order:
        return [
            label._replace(time=STEADY if is_steady(label.time or label.sample) else None) for label in labels
        ]
    if not labels or labels[0].time is not None:
        marked = [label.time for label in labels if label.time and not is_value(label.time)]
        if has_copies(marked):
            raise _no_times(source, marked, stated, file)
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
        if times is None and not (file and file.own_series):
            raise _no_times(source, names, stated, file)
        for at, time in zip(members, times or (), strict=False):
            timed[at] = labels[at]._replace(time=time)
    return timed


def _no_times(source: str, names: Sequence[str], stated: Stated, file: SampleTable | None) -> InputError:
    """Ask for the samples' times, and offer only those other options that could be true of the file."""
    sheet = f"{option('samples', flag='--samples SHEET')}, {SHEET_FORM}"
    if file and file.turned and (twins := twins_among(names)):
        return InputError(
            f"{source}: {twins.question('sample')}. If these are statistics, give "
            f"{stated.adding('ignore_column', *twins.patterns)}. If they are samples too, give {sheet}."
        )
    question = (
        f"{source}: the sample names ({some(list(dict.fromkeys(names)), 3)}) do not say which series and "
        f"time each belongs to. Give {sheet}."
    )
    if not share_a_time(names):
        in_order = naming("time_column", FILE_ORDER)
        question += f" If the samples are one series, in time order as they stand, give {in_order}."
    as_cells = f"{option('pseudotime')} or {option('perturbations')}"
    if file and file.turnable:
        other_way = option("genes_in", "columns" if file.turned else "rows")
        question += f" If those names are genes, give {other_way}."
        if len(names) <= MANY_SAMPLES < len(file.genes):
            question += f" If they are genes of single cells, give {as_cells}."
    if len(names) > MANY_SAMPLES:
        question += f" If they are single cells, give {as_cells}."
    return InputError(question)
