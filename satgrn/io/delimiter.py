"""Which of comma, tab, semicolon and space separates a table's cells."""

import re
from itertools import islice

from satgrn.io.files import extension

BY_EXTENSION = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".sif": "\t"}
SAMPLE_LINES, SAMPLE_WIDTH = 80, 400


def delimiter_of(text: str, name: str) -> str:
    """The extension's delimiter if it splits the lines evenly, and else the one that clevercsv finds."""
    found = islice(re.finditer(r"^[^#!\n].*", text, re.MULTILINE), SAMPLE_LINES)
    lines = [re.sub(r'"[^"]*"', "x", line[0]) for line in found]
    named = BY_EXTENSION.get(extension(name), ",")
    if len({line.count(named) for line in lines}) == 1 and named in lines[0]:
        return named
    # Loading the detector takes longer than solving a small problem.
    from clevercsv import Detector

    sample = "\n".join(re.sub(" +", " ", line[:SAMPLE_WIDTH]).strip(" ") for line in lines)
    dialect = Detector().detect(sample, delimiters="\t;, ")
    return str((dialect and dialect.delimiter) or named)
