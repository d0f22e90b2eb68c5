"""Cells as numbers. An unknown value is NaN, never 0, and one too low to measure is minus infinity."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Literal

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.regex import deferred
from satgrn.model import Floats
from satgrn.text import option

Decimal = Literal["point", "comma"]

UNKNOWN = (
    "",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "?",
    "null",
    "none",
    "nd",
    "n.d.",
    "n.a.",
    "-",
    "–",
    "−",
    "—",
    ".",
)
NO_CT = ("undetermined", "undet", "undet.", "no ct", "no cq", "no amp")
WORDS = (
    dict.fromkeys(UNKNOWN, math.nan)
    | dict.fromkeys(("true", "t", "on", "yes", "+"), 1.0)
    | dict.fromkeys(("false", "f", "off", "no"), 0.0)
    | dict.fromkeys((*NO_CT, "-inf", "−inf", "-infinity"), -math.inf)
)
NUMBER = deferred(r"[+\-−]?[.,]?\d[\d.,'\u2019\s]*([eE][+\-]?\d+)?(\s*±\s*[\d.,]+)?")
GROUPED = {
    "point": deferred(r"[+\-−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    "comma": deferred(r"[+\-−]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
MINUS = ("-", "–", "−")
LARGEST = 1e100
CELLS_PER_BLOCK = 2000
SPELLING = str.maketrans("−", "-", " '\u2019\xa0\u202f")


def is_value(cell: str) -> bool:
    """Whether the cell holds a number, or a word for on or off."""
    return bool(NUMBER.fullmatch(cell)) or WORDS.get(cell.lower()) in (0, 1, -math.inf)


def is_text(cells: Sequence[str]) -> bool:
    """Whether most of the filled cells hold no value. A gene named NA or T does not tip it."""
    if all(map(NUMBER.fullmatch, cells[:8])):
        return False
    filled = [cell for cell in cells[:200] if cell.lower() not in UNKNOWN]
    return 2 * sum(map(is_value, filled)) < len(filled)


def number(cell: str, decimal: Decimal = "point") -> float | None:
    """None if the cell is neither a finite number nor a known word."""
    if decimal == "comma":
        cell = cell.replace(".", "") if "." in cell and GROUPED["comma"].fullmatch(cell) else cell
        cell = cell.replace(",", ".")
    elif "," in cell and GROUPED["point"].fullmatch(cell):
        cell = cell.replace(",", "")
    try:
        value = float(cell)
    except ValueError:
        plain = cell.partition("±")[0].translate(SPELLING)
        return number(plain, decimal) if plain != cell and NUMBER.fullmatch(cell) else WORDS.get(cell.lower())
    return None if "_" in cell or -math.inf < value < -LARGEST or value > LARGEST else value


def column_numbers(cells: Sequence[str], decimal: Decimal, fault: Callable[[int], InputError]) -> Floats:
    """`fault` makes the error for the row of a cell that is not a value."""
    text = "".join(cells)
    plain: Iterable[str] = (cell.replace(",", ".") for cell in cells) if decimal == "comma" else cells
    # Most columns hold only plain numbers, which are several times quicker to read in one go.
    if "_" not in text and not (decimal == "comma" and "." in text):
        if "" in cells or "NA" in cells:
            plain = ("nan" if cell in ("", "NA") else cell for cell in plain)
        with suppress(ValueError):
            values = np.fromiter(map(float, plain), dtype=float, count=len(cells))
            if not (np.abs(values) > LARGEST).any():
                return values
    parsed = {cell: number(cell, decimal) for cell in set(cells)}
    if None in parsed.values():
        raise fault(next(row for row, cell in enumerate(cells) if parsed[cell] is None))
    return np.array(list(map(parsed.__getitem__, cells)))


def numbers(grid: Grid, decimal: Decimal | None = None, minus: float = 0) -> Floats:
    """Every cell, as a row x column array. `minus` is the value of a dash in a table that has a +."""

    def fault(first: int, cell: int) -> InputError:
        column, row = divmod(first + cell, height)
        return InputError(
            f"{grid.place(row, column)}: {grid.columns[column][row][:60]!r} is not a value. "
            "Write a finite number, or leave the cell empty if it is unknown."
        )

    mark, height = decimal or _decimal_mark(grid), len(grid.row_numbers)
    flat, cells = np.empty(len(grid.columns) * height), chain.from_iterable(grid.columns)
    for at in range(0, len(flat), CELLS_PER_BLOCK):
        block = list(islice(cells, CELLS_PER_BLOCK))
        flat[at : at + len(block)] = column_numbers(block, mark, partial(fault, at))
    values = flat.reshape(len(grid.columns), height)
    if np.isnan(values).any() and any("+" in cells for cells in grid.columns):
        values[np.isin(np.array(grid.columns, dtype=object), MINUS)] = minus
    return values.T


def _decimal_mark(grid: Grid) -> Decimal:
    """A mark is the decimal one if some number has it where no separator of thousands could stand."""
    columns = [at for at, cells in enumerate(grid.columns) if "," in "".join(cells)]
    if not columns:
        return "point"

    def shows(mark: str, grouping: Decimal) -> bool:
        marked = (cell for cells in grid.columns if mark in "".join(cells) for cell in cells if mark in cell)
        return any(NUMBER.fullmatch(cell) and not GROUPED[grouping].fullmatch(cell) for cell in marked)

    if shows(".", "comma"):
        return "point"
    if shows(",", "point"):
        return "comma"
    places = (
        (row, at)
        for at in columns
        for row, cell in enumerate(grid.columns[at])
        if GROUPED["point"].fullmatch(cell)
    )
    doubtful = next(places, None)
    if doubtful is None or any(cell.count(",") > 1 for at in columns for cell in grid.columns[at]):
        return "point"
    if all("," in cell or cell.lower() in WORDS or cell == "0" for cells in grid.columns for cell in cells):
        return "comma"
    row, column = doubtful
    raise InputError(
        f"{grid.place(row, column)}: the comma in {grid.columns[column][row]!r} could mark decimals or "
        f"thousands. Say which mark is the decimal one with {option('decimal', 'comma')} or "
        f"{option('decimal', 'point')}."
    )
