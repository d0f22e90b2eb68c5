"""Statements and properties as users write them, one a line."""

import os
import re

from satgrn.errors import InputError
from satgrn.io.files import PathLike, decoded, read_bytes


def behaviour_lines(path: PathLike) -> list[tuple[str, str]]:
    """Each line without its comment, and its place."""
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in decoded(read_bytes(path), path).splitlines())
    found = [(text, f"{os.fspath(path)}, line {number}") for number, text in enumerate(lines, 1) if text]
    if not found:
        raise InputError(f"{os.fspath(path)} holds no statement. Write one a line, such as `steady X`.")
    return found
