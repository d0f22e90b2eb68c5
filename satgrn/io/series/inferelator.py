"""The Inferelator's sample sheet, in which a sample names the one before it and the time between them."""

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.names import keyword, r_key
from satgrn.io.series.samples import Label
from satgrn.io.values import UNKNOWN, numbers
from satgrn.model.dataset import STEADY


def is_chained(grid: Grid) -> bool:
    return {"prevcol", "delt"} <= set(map(keyword, grid.header))


def chained_labels(grid: Grid, samples: int) -> list[Label]:
    """Follow each chain of samples from its first. A sample in no chain is steady.

    Where a course forks, each further branch is a series that starts with the sample at the fork.
    """
    headers = list(map(keyword, grid.header))
    names = grid.columns[samples]
    delays = numbers(grid.only([headers.index("delt")]))[:, 0].tolist()
    rows = {r_key(name).casefold(): row for row, name in enumerate(names)}
    following: dict[int, list[int]] = {}
    firsts = []
    for row, previous in enumerate(grid.columns[headers.index("prevcol")]):
        if previous.lower() in UNKNOWN:
            firsts.append(row)
        elif r_key(previous).casefold() not in rows:
            raise InputError(
                f"{grid.row_place(row)}: the sheet has no sample {previous!r}, which prevCol names."
            )
        elif not delays[row] > 0:
            raise InputError(f"{grid.row_place(row)}: del.t must give the time since {previous!r}, above 0.")
        else:
            following.setdefault(rows[r_key(previous).casefold()], []).append(row)

    def label(row: int, series: str, time: str) -> Label:
        return Label(grid.row_place(row), names[row], series, time)

    labels = [label(row, names[row], "0" if row in following else STEADY) for row in firsts]
    waiting = [(row, names[row], 0.0) for row in firsts]
    while waiting:
        row, series, time = waiting.pop()
        for branch, later in enumerate(following.pop(row, ())):
            if branch:
                series = names[later]
                labels.append(label(row, series, f"{time:.12g}"))
            labels.append(label(later, series, f"{time + delays[later]:.12g}"))
            waiting.append((later, series, time + delays[later]))
    if following:
        raise InputError(
            f"{grid.row_place(min(following))}: prevCol leads in a circle. Start a course with NA."
        )
    return labels
