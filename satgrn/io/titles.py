"""Finding the header of a sample sheet, a table of cells or a table of states."""

import re
from dataclasses import replace

from satgrn.io.grid import filled_width
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.table import Table
from satgrn.io.values import UNKNOWN, is_text, is_value

MOST_TITLES = 30
"""A sequencing centre's preamble has about so many lines."""
ROWS_SEEN = 200
"""So many rows show how wide the table is, and which labels come again."""
COLUMNS_SEEN = 50
"""So many columns show whether a row is a header."""
HEADER_WORDS = frozenset(
    {"sample", "sampleid", "samplename", "cell", "cellid", "barcode", "state", "gene", "name", "id", "index"}
    | {"time", "timepoint", "pseudotime", "cluster"}
)
"""Of the rows that are as wide as the table, the one with most of these is its header."""


def below_titles(table: Table) -> Table:
    """Cut the table down to its header and its rows. The header may stand in a `#` line."""
    seen = table.rows[: MOST_TITLES + ROWS_SEEN]
    width = max(map(filled_width, seen[len(seen) // 2 :]))
    first = next((at for at, row in enumerate(seen[:MOST_TITLES]) if not _is_title(row, width)), 0)
    claims = {}
    for at in range(first, min(len(seen) - 1, MOST_TITLES)):
        if filled_width(seen[at]) >= width:
            row = seen[at][:COLUMNS_SEEN]
            if any(map(is_value, row[1:])):
                break
            claims[at] = sum(keyword(cell) in HEADER_WORDS for cell in row) + (not row[0])
    if any(claims.values()):
        return table.below(max(claims, key=claims.__getitem__))
    if not first and len(table.comment) == len(seen[0]) > 1 and not starts_with_header(table):
        return replace(table.under_comment(), comment=())
    return table.below(first)


def _is_title(row: Row, width: int) -> bool:
    """Whether a row is too narrow for a table of this `width`. R's header lacks one cell, the corner."""
    filled = filled_width(row)
    if filled == 1 and (" " in row[0] or row[0].startswith("sep=")):
        return width > 1 or row[0].startswith("sep=")
    if filled >= width or (filled == width - 1 and (filled > 1 or len(row) == 1)):
        return False
    # With no header, the first row of data may end in empty cells.
    return len(row) < width or not any(map(is_value, row[1:]))


def starts_with_header(table: Table) -> bool:
    """Whether the first row has a word above numbers, or shares no label with the rows below it."""
    first = table.rows[0]
    below = table.rows[1 : ROWS_SEEN + 1]
    if not below or not first[0] or len(first) < len(below[0]):
        return True
    if HEADER_WORDS.intersection(map(keyword, first[:COLUMNS_SEEN])):
        return True
    # A name such as c0 above c1 and c2 is one more of them, even beside a value that cannot be read.
    if len({re.sub(r"\d+", "0", name) for name in (first[0], *below.column(0))}) == 1:
        return False
    like_data = False
    for at, cell in enumerate(first[:COLUMNS_SEEN]):
        cells = below.column(at)
        if cell.lower() in (*UNKNOWN, "inf") or cell in cells:
            like_data = True
        elif not is_text(cells):
            if not is_value(cell):
                return True
            like_data = True
    return not like_data
