"""Results as JSON, and the stored form that lets a run be repeated."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from satgrn.errors import InputError
from satgrn.io.files import PathLike
from satgrn.io.models.formulas import QUOTED, parse_formula
from satgrn.io.models.rules import WIDEST_TABLE, rule_of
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


def stored_network(text: str, name: str) -> Network:
    """The network of a stored result, or of what `--json` printed."""
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not one JSON result: {error}.") from None
    stored = stored if isinstance(stored, dict) else {}
    version = stored.get("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {version!r}, from satgrn "
            f"{stored.get('satgrn', 'of a newer version')}. "
            f"This satgrn reads format version {FORMAT_VERSION}. Upgrade it."
        )
    rules = stored.get("network")
    if not isinstance(rules, dict) or not rules:
        raise InputError(f"{name} holds no network. Store one with `satgrn solve DATA -o FILE.json`.")
    listed = stored.get("genes")
    ordered = isinstance(listed, list) and sorted(map(repr, listed)) == sorted(map(repr, rules))
    genes = tuple(stored["genes"] if ordered else rules)
    numbers = {gene: at for at, gene in enumerate(genes)}
    return Network(
        genes, tuple(_stored_rule(rules[gene], numbers, f"{name}, the rule of {gene!r}") for gene in genes)
    )


def _stored_rule(entry: object, numbers: Mapping[str, int], where: str) -> AnyRule:
    def gene(name: object) -> int:
        if not isinstance(name, str) or name not in numbers:
            raise InputError(f"{where}: the regulator {name!r} is not a gene of the network.")
        return numbers[name]

    entry = entry if isinstance(entry, dict) else {}
    regulators, table, text = (entry.get(key) for key in ("regulators", "table", "rule"))
    written = rule_of(parse_formula(text, QUOTED, gene, where), where) if isinstance(text, str) else None
    if written and table is None:
        return written
    sources: Sequence[int] = list(map(gene, regulators)) if isinstance(regulators, list) else ()
    if (
        not isinstance(table, str)
        or len(sources) > WIDEST_TABLE
        or len(table) != 1 << len(set(sources))
        or len(set(sources)) < len(sources)
        or table.strip("01")
    ):
        raise InputError(
            f"{where} needs a `rule`, or up to {WIDEST_TABLE} `regulators` and their `table` of 0 and 1."
        )
    rule = Rule.reduced(sources, table)
    if written not in (None, rule):
        raise InputError(f"{where}: `rule` and `table` disagree. After editing one, delete the other.")
    return rule
