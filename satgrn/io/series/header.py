"""Finding a series table between its titles and its footnotes, and whether it has a header."""

import re
from dataclasses import replace
from itertools import pairwise

from satgrn.errors import InputError
from satgrn.io.grid import Grid, filled_width, grid_of
from satgrn.io.names import is_word, shape
from satgrn.io.rows import Row, TextRows
from satgrn.io.series.patterns import amounts, are_bits, are_times, are_whole, is_schedule, rises
from satgrn.io.series.times import is_time
from satgrn.io.series.vocabulary import hint, role
from satgrn.io.table import Table
from satgrn.io.values import NUMBER, UNKNOWN, is_text, is_value
from satgrn.text import option, some

MOST_TITLES = 80
MOST_FOOTNOTES = 10
ROWS_SEEN = 50


def without_margins(table: Table, header: bool | None = None) -> Table:
    """Cut the table down to its header and its data. `header` is whether the user says that it has one."""
    table = _without_footnotes(table)
    rows = table.rows
    width = max(_usual_width(rows[len(rows) // 2 :][:200]), _usual_width(rows[-3:]))
    comment = commented_header(table)
    if comment and header is not False and (header or not _is_prose(comment)):
        return replace(table, comment=comment).under_comment()
    for at, (row, following) in enumerate(pairwise(rows[:MOST_TITLES])):
        if _names_roles(row) and width <= filled_width(row) <= len(following) and not _names_roles(following):
            return table.below(at)
        if len(row) == len(following) and filled_width(row) >= width and not is_text(row[1:]):
            break
    first = 0
    while first < min(len(rows), MOST_TITLES) - 2 and _is_title(rows[first], rows[first + 1], width):
        first += 1
    return table.below(first) if first else table


def commented_header(table: Table) -> Row:
    """Find a header in the `#` line above rows that have none, as NumPy and many pipelines write it."""
    first = table.rows[0]
    comment = table.comment[: filled_width(table.comment)]
    if len(comment) == 1:
        comment = tuple(re.split(r"[\s,;]+", comment[0]))
    if len(comment) == len(first) - 1 > 1 and is_text(first[:1]):
        comment = ("", *comment)
    if len(comment) != len(first) or all(map(is_value, comment)):
        return ()
    named = any(map(role, comment[:3])) and not is_text(first)
    return comment if named or not has_header(table) else ()


def _is_prose(row: Row) -> bool:
    return not any(map(hint, row[:3])) and any(word.islower() and word.isalpha() for word in row)


def _usual_width(rows: TextRows) -> int:
    return sorted(map(filled_width, rows))[len(rows) // 2]


def _without_footnotes(table: Table) -> Table:
    """Footnotes follow an empty row, and are a few words wide."""
    rows, first = table.rows, len(table.rows)
    for at in range(len(rows) - 1, max(2, len(rows) - MOST_FOOTNOTES), -1):
        if filled_width(rows[at]) > 2 or is_time(rows[at][0]) or not is_text(rows[at][:1]):
            break
        apart = table.numbers[at] > table.numbers[at - 1] + 1
        if apart and filled_width(rows[at - 1]) > max(map(filled_width, rows[at:])) + 1:
            first = at
    return table.above(first)


def _names_roles(row: Row) -> bool:
    return any(map(role, row[:3])) and not any(map(is_value, row[:3]))


def _is_title(row: Row, following: Row, width: int) -> bool:
    """`width` is that of a usual row. R's header lacks one cell of it."""
    filled = filled_width(row)
    if filled < width - 1 or (sum(map(bool, row)) == 1 and max(filled, 2) < filled_width(following)):
        return True
    if filled < width and (
        (filled == 1 and " " in row[0]) or not following[0] or role(following[0]) == "gene"
    ):
        return True
    words = not any(map(is_value, following)) and is_text(following[1:] or following)
    prose = " " in "".join(row) and " " not in "".join(following)
    return words and (prose or filled != filled_width(following))


def has_header(table: Table) -> bool:
    """Whether the first row shows that it is not one more row of data."""
    first, body = table.rows[0], table.rows[1 : ROWS_SEEN + 1]
    if not body or 1 < len(first) < len(body[0]) or role(first[0]) or (not first[0] and any(body.column(0))):
        return True
    columns = [body.column(at) for at in range(min(len(first), ROWS_SEEN))]
    if any(is_time(name) and are_times(cells) for name, cells in zip(first, columns, strict=False)):
        return False
    numeric = [at for at, cells in enumerate(columns) if not is_text(cells)]
    if not numeric or any(_is_name(first[at], columns[at]) for at in numeric):
        return True
    if any(hint(name) and name not in cells for name, cells in zip(first, columns, strict=False)):
        return True
    # What is left is a row of numbers, which are times or the numbers of genes if they stand out.
    heads, cells = tuple(first[at] for at in numeric), tuple(cell for at in numeric for cell in columns[at])
    unlike = are_whole(heads) and not are_bits(heads) and (are_bits(cells) or not are_whole(cells))
    if numeric[0] == 0:
        return unlike and all(len(head) > 2 for head in heads) and len(set(heads)) == len(heads)
    times = amounts(heads)
    unlike_names = shape(first[0]) not in map(shape, columns[0])
    return rises(times) and unlike_names and (unlike or (is_schedule(times) and is_word(first[0])))


def _is_name(cell: str, below: Row) -> bool:
    """A gene may be called T or NA, but not if the values under it are such words too."""
    if not cell or NUMBER.fullmatch(cell):
        return False
    if is_value(cell):
        return cell.lower() in ("t", "f", "no", "true", "false") and all(
            map(NUMBER.fullmatch, filter(None, below))
        )
    return cell.lower() not in UNKNOWN


def no_header(table: Table) -> InputError:
    comment = commented_header(table)
    header = f"the comment above it ({some(comment, 4)})" if comment else "that row"
    return InputError(
        f"{table.place(0)} ({some(table.rows[0], 4)}) looks like data, so the table seems to have no header. "
        f"Add a header, or give {option('header', False, flag='--no-header')} if the samples are in time "
        f"order as they stand. If {header} is the header, give {option('header', True)}."
    )


def under_made_header(table: Table) -> Grid:
    """The grid of a table with no header. Its columns are called by their numbers."""
    header = tuple(f"column {at + 1}" for at in range(max(map(filled_width, table.rows[:ROWS_SEEN]))))
    return grid_of(replace(table, comment=header).under_comment())
