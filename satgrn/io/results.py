"""Results as JSON, and the stored form that lets a run be repeated."""

import json
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from satgrn.io.files import PathLike
from satgrn.model import AnyRule, Count, Edge, Network, Result, Rule
from satgrn.model.network import rule_text

FORMAT, FORMAT_VERSION = "satgrn-result", 1

Json = dict[str, Any]


def rule_json(rule: AnyRule, genes: tuple[str, ...]) -> Json:
    """`table` is null for a rule that is too wide to have one."""
    table = rule.table if isinstance(rule, Rule) else None
    return {
        "regulators": [genes[at] for at in rule.regulators],
        "table": table,
        "rule": rule_text(rule, genes),
    }


def network_json(network: Network) -> Json:
    return {
        gene: rule_json(rule, network.genes) for gene, rule in zip(network.genes, network.rules, strict=True)
    }


def edge_json(edge: Edge) -> Json:
    return {key: value for key, value in edge._asdict().items() if value is not None}


def count_json(found: Count) -> Json:
    """Counts are decimal strings, made by Decimal because `str` refuses more than 4,300 digits."""
    answer: Json = {"count": str(Decimal(found.count)), "kind": found.kind, "mismatches": found.mismatches}
    if found.interval:
        answer["interval"] = [str(Decimal(end)) for end in found.interval]
    return answer | {"edges": list(map(edge_json, found.edges)), "notes": list(found.notes)}


def result_json(result: Result) -> Json:
    answer: Json = {
        "status": result.status,
        "genes": list(result.genes),
        "mismatches": result.mismatches,
        "network": result.network and network_json(result.network),
        "edges": list(map(edge_json, result.edges)),
    }
    answer |= {
        key: getattr(result, key)
        for key in ("support_kind", "cost", "bound", "noise", "update", "lag", "solver")
    }
    answer["missed"] = [
        {"transition": each.transition, "gene": result.genes[each.gene]} for each in result.missed
    ]
    if result.consistent:
        answer["count"] = count_json(result.consistent)["count"]
    if result.preferences:
        answer["preferences"] = dict(result.preferences)
    if result.status == "infeasible":
        answer["conflict"] = [
            {"text": each.text, "kind": each.kind, "gene": each.gene} for each in result.conflict
        ]
    if result.repairs:
        answer["repairs"] = [{"text": each.text} for each in result.repairs]
    return answer | {"notes": list(result.notes)}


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
