"""Each branch's cells in order, a sample of them, and that sample in bins."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.model import Floats, Ints
from satgrn.model.cells import Branch
from satgrn.text import counted, option, some

MOST_CELLS, FEWEST_CELLS = 6000, 20
"""More cells than a sample add next to nothing, since they are no independent experiments."""
COARSE, SMALLEST_BIN = 10, 12
FEWEST_BINS, MOST_BINS, BINS_A_SWITCH = 26, 48, 3.3
"""A bin should be short beside the time between two switches."""


class Course(NamedTuple):
    """`picks` are the places among the `cells` that are sampled."""

    cells: Ints
    times: Floats
    picks: Ints


Courses = Mapping[str, Course]


def ordered(times: Mapping[str, Floats], places: Ints, lots: Ints, notes: list[str]) -> Courses:
    """`places` has each row's cell, or -1. The cells' `lots` break ties."""
    found, quota = {}, MOST_CELLS // min(4, len(times))
    for name, own in times.items():
        rows = np.flatnonzero(np.isfinite(own) & (places >= 0))
        rows = rows[np.lexsort([lots[places[rows]], own[rows]])]
        if len(rows) >= FEWEST_CELLS and np.ptp(own[rows]):
            picks = np.linspace(0, len(rows) - 1, min(quota, len(rows))).round().astype(int)
            found[name] = Course(places[rows], own[rows], picks)
    fault = f"fewer than {FEWEST_CELLS} cells, or all at one pseudotime"
    if not found:
        raise InputError(f"Every branch has {fault}. {option('pseudotime')} needs an order of many cells.")
    if short := [name for name in times if name not in found]:
        notes.append(f"Left out these branches, which have {fault}: {some(short)}.")
    if off := int((~np.isfinite([*times.values()]).any(axis=0) & (places >= 0)).sum()):
        notes.append(f"Left out {counted(off, 'cell')} with no pseudotime.")
    return found


def binned(courses: Courses, row: Ints, shares: Floats) -> tuple[Branch, ...]:
    """Each sampled cell has a `row` of the `shares`, which say how far the trending genes are on."""
    sharing = np.bincount(np.concatenate([course.cells for course in courses.values()]))
    switches = max(_switches(shares[row[cells[picks]]]) for cells, _, picks in courses.values())
    wanted = int(np.clip(BINS_A_SWITCH * switches, FEWEST_BINS, MOST_BINS))
    found, earlier = [], np.zeros(len(row), bool)
    for name, (cells, times, picks) in courses.items():
        parts = np.array_split(picks, min(wanted, max(3, len(picks) // SMALLEST_BIN)))
        weights = [len(cells) / len(picks) / sharing[cells[part]] for part in parts]
        trunk = next((at for at, part in enumerate(parts) if earlier[cells[part]].mean() < 0.5), len(parts))
        middles = np.array([np.median(times[part]) for part in parts])
        found.append(Branch(name, [row[cells[part]] for part in parts], weights, middles, trunk))
        earlier[cells] = True
    return tuple(found)


def _switches(shares: Floats) -> float:
    means = [part.mean(axis=0) for part in np.array_split(shares, 2 * COARSE)]
    return float(np.abs(np.diff(means, axis=0)).sum())
