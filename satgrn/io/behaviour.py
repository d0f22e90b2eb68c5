"""Statements and properties as users write them, one a line."""

import os
import re
from collections.abc import Iterable

from satgrn.errors import InputError
from satgrn.io.files import PathLike, decoded, read_bytes


def behaviour_lines(path: PathLike, names: Iterable[str] = ()) -> list[tuple[str, str]]:
    """Read each line without its comment, and its place. A `#` within one of the `names` starts none."""
    marked = [name for name in names if "#" in name]
    lines = (_without_comment(line, marked) for line in decoded(read_bytes(path), path).splitlines())
    found = [(text, f"{os.fspath(path)}, line {number}") for number, text in enumerate(lines, 1) if text]
    if not found:
        raise InputError(f"{os.fspath(path)} holds no statement. Write one a line, such as `steady X`.")
    return found


def _without_comment(line: str, names: Iterable[str]) -> str:
    within: set[int] = set()
    for name in names:
        spelling = r"\s+".join(map(re.escape, name.split()))
        for found in re.finditer(rf"(?<!\w){spelling}(?!\w)", line, re.IGNORECASE):
            within.update(range(*found.span()))
    marks = (found.start() for found in re.finditer(r"(?<!\S)#", line))
    return line[: next((at for at in marks if at not in within), None)].strip()
