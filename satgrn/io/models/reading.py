"""Telling a model's format, and reading it."""

import os
import re

from satgrn.errors import InputError
from satgrn.io.files import PathLike, check_size, decoded, extension, read_bytes
from satgrn.io.limits import MAX_MODEL_BYTES
from satgrn.io.models.maboss import read_bnd
from satgrn.io.models.rule_files import RuleFile, read_aeon, read_bnet, read_booleannet, read_expressions
from satgrn.io.models.stored import stored_network
from satgrn.model import Edge, Network, Sketch
from satgrn.model.sketch import NOT_ONE_MODEL

EXTENSIONS = {
    ".bnet": "bnet",
    ".aeon": "aeon",
    ".bnd": "bnd",
    ".booleannet": "booleannet",
    ".sbml": "sbml",
    ".xml": "sbml",
    ".json": "json",
    ".ginml": "ginml",
    ".zginml": "ginml",
}
ENSEMBLES = (".zip", ".jsonl")
TABLES = (".csv", ".tsv", ".sif")
MARKS = {
    "ginml": r"\A\s*<(?s:.{,300})<gxl\b",
    "sbml": r"\A\s*<(\?xml|sbml)",
    "json": r'\A\s*\{\s*"',
    "bnet": r"\A(\s*+#.*+)*+\s*+targets *, *(factors|functions)",
    "bnd": r"\A(\s*+//.*+)*+\s*+node\s++\w++\s*+\{",
    "aeon": r"^\$ *\w+ *:",
    "booleannet": r"^[\w :.+-]+\* *=",
    "expressions": r"\A(\s*+#.*+)*+\s*+[^\s=][^\n\t=]*+=.*+(\s*+(#|[^\n\t=]++=).*+)*+\s*+\Z",
}
RULE_FILES = {
    "bnet": read_bnet,
    "aeon": read_aeon,
    "bnd": read_bnd,
    "booleannet": read_booleannet,
    "expressions": read_expressions,
}


def read_model(path: PathLike) -> Network:
    """Read a model, such as a .bnet or SBML-qual file. A gene with no rule keeps its value."""
    return parse_model(read_bytes(path, MAX_MODEL_BYTES), os.fspath(path))


def read_sketch(path: PathLike) -> Sketch:
    """Read a model with its rules as they were written. An .aeon file may leave rules open.

    A .zip or .jsonl file gives a set of networks.
    """
    if extension(path) in ENSEMBLES:
        return Sketch.of_all(read_networks(path))
    content, name = read_bytes(path, MAX_MODEL_BYTES), os.fspath(path)
    found = _parsed(content, name)
    return found if isinstance(found, Sketch) else found.sketch(f".{_format(content, name) or 'bnet'}")


def read_networks(path: PathLike) -> tuple[Network, ...]:
    """Read a .zip of .bnet files or a .jsonl file, as `sample` saves them. Any other file has one network."""
    if extension(path) not in ENSEMBLES:
        return (read_model(path),)
    from satgrn.io.models.ensembles import ensemble_networks

    return ensemble_networks(read_bytes(path), os.fspath(path))


def parse_model(content: bytes, name: str) -> Network:
    return _parsed(content, name).network()


def _parsed(content: bytes, name: str) -> Sketch | RuleFile:
    if extension(name) in ENSEMBLES:
        raise InputError(f"Cannot use {name}. {NOT_ONE_MODEL}")
    check_size(len(content), name, MAX_MODEL_BYTES)
    kind = _format(content, name)
    if kind == "ginml":
        from satgrn.io.models.ginsim import read_ginsim

        return read_ginsim(content, name)
    if kind == "sbml":
        from satgrn.io.models.sbml_reading import read_sbml

        return read_sbml(content, name)
    if kind == "json":
        return stored_network(decoded(content, name), name)
    if kind is None and extension(name) not in ("", ".txt", ".bn", ".net"):
        raise InputError(
            f"{name} is not a model. Give .bnet, SBML-qual, .zginml, .bnd, .aeon, BooleanNet "
            "or a stored .json result."
        )
    return RULE_FILES[kind or "bnet"](decoded(content, name), name)


def is_model(content: bytes, name: str) -> bool:
    return _format(content, name) is not None


def model_edges(content: bytes, name: str) -> tuple[Edge, ...]:
    """A model's signed edges. An .aeon file may give regulations without rules."""
    if _format(content, name) == "aeon":
        check_size(len(content), name, MAX_MODEL_BYTES)
        return read_aeon(decoded(content, name), name).edges()
    return parse_model(content, name).edges


def _format(content: bytes, name: str) -> str | None:
    # The marks are ASCII, so dropping the other bytes shows them in any of the usual encodings.
    head = content[:100_000].decode("ascii", "ignore").replace("\0", "").replace("\r", "\n")
    head = head.rpartition("\n")[0] if len(content) > 100_000 and "\n" in head else head
    marked = (kind for kind, mark in MARKS.items() if re.search(mark, head, re.MULTILINE | re.IGNORECASE))
    named = EXTENSIONS.get(extension(name))
    found = next(marked, None)
    # These marks may stand in any line, where a table could have a gene with such a name.
    if found in ("aeon", "booleannet", "expressions") and extension(name) in TABLES:
        return None
    return found if (named, found) == ("sbml", "ginml") else named or found
