"""Heat maps of states: a row for each gene, and a block of columns for each series or attractor."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from satgrn.model import MISSING, Flags, States
from satgrn.report.svg import (
    INK,
    MUTED,
    NAVY,
    ORANGE,
    PAGE_WIDTH,
    PALE,
    WHITE,
    figure,
    label,
    moved,
    tag,
    text_width,
    wrapped,
)

ROWS_PER_PANEL = 50
"""A panel must fit on a printed page."""
GAP = 12


class Block(NamedTuple):
    """`states` and `missed` are time x gene. `held` has a flag for each gene."""

    title: str
    times: Sequence[str]
    states: States
    missed: Flags
    held: Flags


def heat_maps(genes: Sequence[str], blocks: Sequence[Block], title: str) -> list[Markup]:
    """As many panels as it takes to keep every name readable."""
    size = 12 if len(genes) <= 20 else 10
    margin = max(text_width(gene, size) for gene in genes) + 8
    room = max(PAGE_WIDTH - margin, 300)
    columns = sum(len(block.times) for block in blocks)
    across = np.clip((room - GAP * len(blocks)) // columns, 12, 34 if len(genes) <= 20 else 16)
    cell = complex(across, 24 if len(genes) <= 20 else 13)
    pieces = [piece for block in blocks for piece in _split(block, int(room // cell.real))]
    widths = [max(len(piece.times) * cell.real, text_width(piece.title, 11)) + GAP for piece in pieces]
    panels = np.array_split(np.arange(len(genes)), ceil(len(genes) / ROWS_PER_PANEL))
    figures = []
    for band in wrapped(widths, room + GAP):
        longest = max(text_width(time, 10) for at in band for time in pieces[at].times)
        upright = longest < cell.real
        top = 20 + (longest and (14 if upright else longest + 4))
        lefts = margin + np.cumsum([0, *(widths[at] for at in band)])
        for rows in panels:
            parts = [
                label(genes[gene], margin - 6, top + (row + 0.5) * cell.imag, size, text_anchor="end")
                for row, gene in enumerate(rows)
            ]
            for at, left in zip(band, lefts, strict=False):
                parts.append(label(pieces[at].title, left, 9, 11))
                times = _times(pieces[at].times, cell.real, upright)
                parts.append(moved(complex(left, top), *times, *_cells(pieces[at], rows.tolist(), cell)))
            figures.append(figure(lefts[-1], top + len(rows) * cell.imag + 2, title, parts))
    return figures


def _split(block: Block, most: int) -> Iterator[Block]:
    for first in range(0, len(block.times), most):
        part = slice(first, first + most)
        title = f"{block.title}, continued" if first else block.title
        yield Block(title, block.times[part], block.states[part], block.missed[part], block.held)


def _times(times: Sequence[str], width: float, upright: bool) -> Iterator[Markup]:
    for column, time in enumerate(times):
        x = (column + 0.5) * width
        if time and upright:
            yield label(time, x, -8, 10, text_anchor="middle", fill=MUTED)
        elif time:
            yield label(time, 4, x, 10, transform="rotate(-90)", fill=MUTED)


def _cells(block: Block, genes: Sequence[int], cell: complex) -> Iterator[Markup]:
    """One path for each kind of cell keeps a large map small."""
    states, w, h = block.states[:, genes], cell.real, cell.imag

    def path(flags: Flags, shape: str, **style: str | float) -> Markup:
        steps = "".join(
            f"M{(x + 0.5) * w:g} {(y + 0.5) * h:g}{shape}" for x, y in np.argwhere(flags).tolist()
        )
        return tag("path", d=steps, **style) if steps else Markup()

    square = f"m{-w / 2:g} {-h / 2:g}h{w - 1:g}v{h - 1:g}h{1 - w:g}z"
    yield path(states == 1, square, fill=NAVY)
    yield path(states == 0, square, fill=PALE)
    yield path(states == MISSING, "m-2-2h3v3h-3z", fill=MUTED, class_="empty")
    yield path(block.held[genes] & (states != MISSING), f"m{-w / 2:g}-1h{w:g}v2h{-w:g}z", fill=ORANGE)
    arm = min(w, h) / 2 - 3.5
    cross = f"m{-arm - 0.5:g} {-arm - 0.5:g}l{2 * arm:g} {2 * arm:g}m0 {-2 * arm:g}l{-2 * arm:g} {2 * arm:g}"
    for value, colour in ((1, WHITE), (0, INK), (MISSING, INK)):
        missed = block.missed[:, genes] & (states == value)
        yield path(missed, square, fill="none", stroke=ORANGE, stroke_width=2)
        yield path(missed, cross, stroke=colour, stroke_width=1.8, stroke_linecap="round", class_="mismatch")
