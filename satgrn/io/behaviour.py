"""Statements and properties as users write them, one a line."""

import os
import re
from collections.abc import Iterator

from satgrn.io.files import PathLike, decoded, read_bytes


def behaviour_lines(path: PathLike) -> Iterator[tuple[str, str]]:
    """Each line without its comment, and its place."""
    for number, line in enumerate(decoded(read_bytes(path), path).splitlines(), 1):
        if text := re.sub(r"(^|\s)#.*", "", line).strip():
            yield text, f"{os.fspath(path)}, line {number}"
