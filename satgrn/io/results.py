"""Networks as JSON, and the stored form that lets a run be repeated."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from satgrn.io.files import PathLike
from satgrn.model import AnyRule, Edge, Network, Rule
from satgrn.model.network import rule_text

FORMAT, FORMAT_VERSION = "satgrn-result", 1

Json = dict[str, Any]


def rule_json(rule: AnyRule, genes: tuple[str, ...], text: str | None = None) -> Json:
    """`table` is null for a rule that is too wide to have one."""
    table = rule.table if isinstance(rule, Rule) else None
    return {
        "regulators": [genes[at] for at in rule.regulators],
        "table": table,
        "rule": text or rule_text(rule, genes),
    }


def network_json(network: Network) -> Json:
    genes = network.genes
    return {genes[at]: rule_json(rule, genes, network.rule_text(at)) for at, rule in enumerate(network.rules)}


def edge_json(edge: Edge) -> Json:
    return {key: value for key, value in edge._asdict().items() if value is not None}


def stored_text(answer: Json, options: Mapping[str, object], inputs: Iterable[PathLike]) -> str:
    """The answer with all that a repeat needs. It holds no date, so a repeat gives the same bytes."""
    from importlib.metadata import version

    origin = {"format": FORMAT, "format_version": FORMAT_VERSION, "satgrn": version("satgrn")}
    checksums = [{"path": os.fspath(path), "sha256": _checksum(path)} for path in inputs]
    record = {"seed": options.get("seed"), "options": dict(options), "inputs": checksums}
    return json.dumps(origin | answer | record, ensure_ascii=False, indent=1, default=str) + "\n"


def _checksum(path: PathLike) -> str | None:
    """None for a pipe, which cannot be read twice."""
    import hashlib

    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
