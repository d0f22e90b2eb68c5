"""Saving a network or a result in the format that the file's extension names."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from satgrn.errors import InputError
from satgrn.io.files import PathLike, extension, write_atomically
from satgrn.io.models import graphs
from satgrn.io.results import Json, edge_json, network_json, stored_text
from satgrn.model import Network, Prior
from satgrn.result import Result, result_json

RULE_FORMATS = (".bnet", ".sbml", ".xml", ".aeon", ".svg")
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
    return extension(path)


def save(
    answer: Network | Result,
    path: PathLike,
    *,
    prior: Prior | None = None,
    options: Mapping[str, object] | None = None,
    inputs: Iterable[PathLike] = (),
    extra: Json | None = None,
) -> None:
    """Write atomically, and never over one of the `inputs`.

    A .json file records the `options`, the inputs' checksums and any `extra` keys. A drawing
    marks the edges of the `prior`.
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
    if kind in (".sbml", ".xml"):
        from satgrn.io.models.sbml_writing import sbml_text

        return sbml_text(network, model)
    from satgrn.io.models.rule_writing import rules_text

    return rules_text(kind, network, model)
