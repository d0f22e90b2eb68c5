"""Which of comma, tab, semicolon and space separates a table's cells."""

import re
from itertools import dropwhile, islice

from satgrn.io.files import extension

SAMPLE_LINES, SAMPLE_WIDTH = 80, 400


def delimiter_of(text: str, name: str) -> str:
    """Commas in .csv and tabs in other files. Where the lines belie that, clevercsv decides."""
    found = islice(re.finditer(r"^[^#!\n].*", text, re.MULTILINE), SAMPLE_LINES)
    lines = [re.sub(r'"[^"]*"', "x", line[0]) for line in found] or [""]
    named = "," if extension(name) == ".csv" else "\t"
    # A comma may be a decimal mark, so it must split every line under the titles alike, with no rival.
    body = list(dropwhile(lambda line: named not in line, lines)) or [""]
    even = len({line.count(named) for line in body}) == 1 and not re.search(r"[\t;]|\s-?\d+,\d", body[0])
    if named in lines[-1] and (even or named == "\t"):
        return named
    # Loading the detector takes longer than solving a small problem.
    from clevercsv import Detector

    sample = "\n".join(re.sub(" +", " ", line[:SAMPLE_WIDTH]).strip(" ") for line in lines)
    # Cells may hold spaces, so a space is a candidate only where a line has no other delimiter.
    spaced = not all(re.search(r"[\t;]|\D,|,\D|,\d+,", line) for line in lines[-2:])
    dialect = Detector().detect(sample, delimiters="\t;," + " " * spaced)
    return str((dialect and dialect.delimiter) or named)
