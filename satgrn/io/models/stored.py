"""Reading the network of a stored result."""

import json
from collections.abc import Mapping, Sequence

from satgrn.errors import InputError
from satgrn.io.models.formulas import QUOTED, parse_formula
from satgrn.io.models.rules import WIDEST_TABLE, rule_of
from satgrn.io.results import FORMAT_VERSION
from satgrn.model import AnyRule, Formula, Rule, Sketch


def stored_network(text: str, name: str) -> Sketch:
    """The network of a stored result, or of what `--json` printed."""
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name} is not one JSON result: {error}. If it has many networks, name it .jsonl."
        ) from None
    stored = stored if isinstance(stored, dict) else {}
    version = stored.get("format_version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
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
    found = [stored_rule(rules[gene], numbers, f"{name}, the rule of {gene!r}") for gene in genes]
    written = {at: formula for at, (_, formula) in enumerate(found) if formula}
    return Sketch(genes, {at: rule for at, (rule, _) in enumerate(found)}, written)


def stored_rule(entry: object, numbers: Mapping[str, int], where: str) -> tuple[AnyRule, Formula | None]:
    def gene(name: object) -> int:
        if not isinstance(name, str) or name not in numbers:
            raise InputError(f"{where}: the regulator {name!r} is not a gene of the network.")
        return numbers[name]

    entry = entry if isinstance(entry, dict) else {}
    regulators, table, text = (entry.get(key) for key in ("regulators", "table", "rule"))
    formula = parse_formula(text, QUOTED, gene, where) if isinstance(text, str) else None
    written = formula and rule_of(formula, where)
    if written and table is None:
        return written, formula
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
    return rule, formula
