"""Which of comma, tab, semicolon and space separates a table's cells."""

import csv
import re
from collections import Counter
from itertools import islice

SAMPLE_LINES, SAMPLE_CHARACTERS = 40, 20_000


def delimiter_of(text: str) -> str:
    lines = (found[0] for found in re.finditer(r"^[^#\n].*", text, re.MULTILINE))
    head = [line[:SAMPLE_CHARACTERS].strip(" ") for line in islice(lines, SAMPLE_LINES)]
    # The first lines may be titles, in prose.
    body = head[len(head) // 2 :] if len(head) > 3 else head[-2:]
    seen = [mark for mark in "\t;, " if 2 * sum(mark in line for line in body) >= len(body)]
    if len(seen) < 2 or "\t" in seen:
        return seen[0] if seen else ","
    # Decimal commas split the rows evenly too, but only the delimiter splits the header like them.
    even = {mark: _most_alike(head, mark) for mark in seen}
    tied = [mark for mark in seen if even[mark] == max(even.values())]
    if len(tied) == 1:
        return tied[0]
    # Loading the detector takes longer than solving a small problem, so only a real choice pays for it.
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(head)[:SAMPLE_CHARACTERS], delimiters=tied)
    return str((dialect and dialect.delimiter) or tied[0])


def _most_alike(lines: list[str], delimiter: str) -> int:
    """The most lines that have the same number of cells."""
    widths = Counter(
        len(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) for line in lines
    )
    return max((count for width, count in widths.items() if width > 1), default=0)
