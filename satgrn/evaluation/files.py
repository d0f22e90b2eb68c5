"""The files that are judged, and judged against."""

import json
import os
from collections.abc import Sequence

from satgrn.errors import InputError
from satgrn.io import read_prior
from satgrn.io.files import PathLike, decoded, extension, read_bytes
from satgrn.io.limits import MAX_MODEL_BYTES
from satgrn.io.models.reading import is_model, parse_model
from satgrn.model import Edge, Network, Prior


def read_truth(path: PathLike, genes: Sequence[str]) -> Network | Prior:
    """Read the true network for `score`: a model, or else the edges that a list has among these genes."""
    content, name = read_bytes(path), os.fspath(path)
    return parse_model(content, name) if is_model(content, name) else read_prior(path, genes)


def read_answer(path: PathLike) -> tuple[Network, tuple[Edge, ...]]:
    """A model and the edges to judge it by: its rules' own, or those that a result of `infer` chose."""
    content, name = read_bytes(path, MAX_MODEL_BYTES), os.fspath(path)
    network = parse_model(content, name)
    text = "" if extension(name) == ".zginml" else decoded(content, name)
    stored = json.loads(text) if text.lstrip().startswith("{") else {}
    if "method" not in stored:
        return network, network.edges
    try:
        return network, tuple(Edge(str(e["source"]), str(e["target"]), e["sign"]) for e in stored["edges"])
    except (KeyError, TypeError):
        raise InputError(f"{name}: each of its `edges` needs a source, a target and a sign.") from None
