"""A checksum of all the source that can be compiled into a module's kernels."""

import hashlib
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# Parsing each file would take longer than a small job. Imports inside functions cannot reach a kernel.
IMPORT = re.compile(r"\n(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))")


@cache
def source_checksum(module: str) -> str:
    """Return a checksum of the module and of all that it imports from its own package, at any depth."""
    file = Path(sys.modules[module].__file__ or "")
    package = sys.modules[module.partition(".")[0]]
    root = Path(package.__file__ or "").parent if hasattr(package, "__path__") else None
    files = [file]
    checksum = hashlib.sha256()
    for each in files:  # The list grows as it is read.
        content, imported = _read(each, root)
        checksum.update(content)
        files += [other for other in imported if other not in files]
    return checksum.hexdigest()[:16]


@cache
def _read(file: Path, root: Path | None) -> tuple[bytes, list[Path]]:
    """Return the file's content, and the files that it imports from the package in `root`."""
    content = file.read_bytes()
    imported = []
    for name in _imported_names("\n" + content.decode()):
        package, *parts = name.split(".")
        if root and package == root.name:
            place = root.joinpath(*parts)
            imported += [each for each in (place.with_suffix(".py"), place / "__init__.py") if each.is_file()]
    return content, list(dict.fromkeys(imported))


def _imported_names(text: str) -> Iterator[str]:
    """Yield each name that may be a module: in `from a import b`, both `a` and `a.b`."""
    for parent, members, whole in IMPORT.findall(text):
        yield whole or parent
        for member in re.findall(r"\b[a-z]\w*", members):
            yield f"{parent}.{member}"
