"""Saving a network or a result in the format that the file's extension names."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from satgrn.errors import InputError
from satgrn.io.files import PathLike, check_destination, decoded, extension, read_bytes, write_atomically
from satgrn.io.models import graphs, maboss
from satgrn.io.results import Json, edge_json, network_json, stored_text
from satgrn.model import Network, Prior
from satgrn.result import Result, result_json

RULE_FORMATS = (".bnet", ".sbml", ".xml", ".aeon", ".bnd", ".svg")
WIRING_FORMATS: dict[str, Callable[[graphs.Wiring], str]] = {
    ".sif": graphs.sif_text,
    ".graphml": graphs.graphml_text,
    ".dot": graphs.dot_text,
    ".gv": graphs.dot_text,
    ".csv": lambda wiring: graphs.edge_table(wiring, ","),
    ".tsv": lambda wiring: graphs.edge_table(wiring, "\t"),
}
FORMATS = (".json", *RULE_FORMATS, *WIRING_FORMATS)


def check_format(path: PathLike, formats: Sequence[str] = FORMATS) -> str:
    if extension(path) not in formats:
        raise InputError(
            f"Cannot write {path}: its extension must name a format, one of {' '.join(formats)}."
        )
    if extension(path) == ".bnd":
        _check_settings(path)
    return extension(path)


def settings_path(path: PathLike) -> Path:
    """Return the .cfg that goes with a .bnd."""
    return Path(re.sub(r"(?i)\.bnd(\.gz)?$", ".cfg", os.fspath(path)))


def _check_settings(path: PathLike) -> None:
    """The user did not name that file, so one with settings of their own must not be lost."""
    settings = settings_path(path)
    check_destination(settings)
    if settings.is_file() and not maboss.is_usual_cfg(decoded(read_bytes(settings), settings)):
        raise InputError(
            f"Cannot write {path}: that would replace your settings in {settings}. Choose another name."
        )


def save(
    answer: Network | Result,
    path: PathLike,
    *,
    prior: Prior | None = None,
    options: Mapping[str, object] | None = None,
    inputs: Iterable[PathLike] = (),
    extra: Json | None = None,
) -> None:
    """Save a result or a network, in the format that the path's extension names.

    The file is replaced whole or not at all, and never if it is one of the `inputs`. A .json file records
    the `options`, the inputs' checksums and any `extra` keys. A drawing marks the edges of the `prior`.
    """
    kind, inputs = check_format(path), tuple(inputs)
    network = answer if isinstance(answer, Network) else answer.network
    if kind == ".json":
        body = result_json(answer) if isinstance(answer, Result) else _model_json(answer)
        text = stored_text(body | (extra or {}), options or {}, inputs)
    elif kind in WIRING_FORMATS and (network or answer.edges):
        text = WIRING_FORMATS[kind](_wiring(answer, network))
    elif network is None:
        raise InputError(
            f"Cannot write {path}: the result has no rules. Save it as "
            f".json{', or its edges as .csv' * bool(answer.edges)}."
        )
    else:
        text = _rules_text(kind, network, answer, prior)
    write_atomically(path, text, inputs)
    if kind == ".bnd" and network:
        write_atomically(settings_path(path), maboss.cfg_text(network), inputs)


def _model_json(network: Network) -> Json:
    return {
        "genes": list(network.genes),
        "network": network_json(network),
        "edges": list(map(edge_json, network.edges)),
    }


def _wiring(answer: Network | Result, network: Network | None) -> graphs.Wiring:
    """The network's own edges, with their support. Other likely edges are no part of it."""
    if network is None:
        return graphs.Wiring(answer.genes, answer.edges, {})
    support = {edge[:2]: edge.support for edge in answer.edges}
    edges = [edge._replace(support=support.get(edge[:2])) for edge in network.edges]
    return graphs.Wiring(
        network.genes, edges, {gene: network.rule_text(at) for at, gene in enumerate(network.genes)}
    )


def _rules_text(kind: str, network: Network, answer: Network | Result, prior: Prior | None) -> str:
    model = answer.model if isinstance(answer, Result) else None
    if kind == ".svg":
        from satgrn.report.drawing import network_svg

        return network_svg(network, answer.edges, prior)
    if kind == ".bnd":
        return maboss.bnd_text(network)
    if kind in (".sbml", ".xml"):
        from satgrn.io.models.sbml_writing import sbml_text

        return sbml_text(network, model)
    from satgrn.io.models.rule_writing import rules_text

    return rules_text(kind, network, model)
