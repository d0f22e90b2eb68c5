"""Reading a set of networks: a zip of .bnet files, or a JSON object on each line."""

import json
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.files import decoded, extension
from satgrn.io.limits import MAX_FILE_BYTES
from satgrn.io.models.archives import unpacked
from satgrn.io.models.formulas import parse_formula
from satgrn.io.models.rule_files import RuleFile, read_bnet
from satgrn.io.models.rules import rule_of
from satgrn.io.models.stored import stored_rule
from satgrn.model import AnyRule, Network, Rule
from satgrn.text import some


class _Member(NamedTuple):
    """One network's `rules`, by the genes' numbers."""

    where: str
    rules: dict[int, AnyRule]


def ensemble_networks(content: bytes, name: str) -> tuple[Network, ...]:
    """All must have rules for the same genes. A gene that none has a rule for keeps its value."""
    numbers: dict[str, int] = {}
    read = _archived if extension(name) == ".zip" else _lines
    members = list(read(content, name, numbers))
    if not members:
        raise InputError(f"{name} holds no network. Make such a file with `satgrn sample -o {name}`.")
    genes = tuple(numbers)
    first = members[0]
    for member in members:
        if odd := member.rules.keys() ^ first.rules.keys():
            raise InputError(
                f"Only one of {first.where} and {member.where} has a rule for "
                f"{some([genes[gene] for gene in sorted(odd)])}. Give all the networks the same genes."
            )
    inputs = [Rule((gene,), "01") for gene in range(len(genes))]
    return tuple(Network(genes, tuple(map(own.get, range(len(genes)), inputs))) for _, own in members)


def _archived(content: bytes, name: str, numbers: dict[str, int]) -> Iterator[_Member]:
    # The networks share most of their rules, so each text is parsed once for each way to spell the genes.
    parsed: dict[tuple[tuple[str, str], ...], dict[str, AnyRule]] = {}
    for where, text in _bnet_files(content, name):
        file = read_bnet(text, where)
        if not file.rules:
            raise InputError(f"{where} holds no rule.")
        yield _Member(where, _rules(file, numbers, parsed.setdefault(tuple(file.originals.items()), {})))


def _rules(file: RuleFile, numbers: dict[str, int], parsed: dict[str, AnyRule]) -> dict[int, AnyRule]:
    def number(identifier: str) -> int:
        return numbers.setdefault(file.original(identifier), len(numbers))

    genes = list(map(number, file.rules))
    if len(set(genes)) < len(genes):
        raise InputError(f"{file.name} gives two genes the same name. Check its `# gene` comments.")
    for text, where in file.rules.values():
        if text not in parsed:
            parsed[text] = rule_of(parse_formula(text, file.dialect, number, where), where)
    return {gene: parsed[text] for gene, (text, _) in zip(genes, file.rules.values(), strict=True)}


def _bnet_files(content: bytes, name: str) -> Iterator[tuple[str, str]]:
    where = None
    for path, own in unpacked(content, name, _is_bnet, MAX_FILE_BYTES):
        where = f"{path} in {name}"
        yield where, decoded(own, where)
    if where is None:
        raise InputError(f"{name} holds no .bnet file. A set of networks has one for each.")


def _is_bnet(path: PurePosixPath) -> bool:
    """macOS adds a hidden file of the same extension for each one that it packs."""
    return path.suffix.lower() == ".bnet" and not path.name.startswith(".")


def _lines(content: bytes, name: str, numbers: dict[str, int]) -> Iterator[_Member]:
    parsed: dict[str, AnyRule] = {}
    for at, line in enumerate(decoded(content, name).split("\n"), 1):
        where = f"line {at} of {name}"
        entries = _entries(line, where)
        for gene in entries:
            numbers.setdefault(gene, len(numbers))
        rules = {}
        for gene, entry in entries.items():
            key = repr(entry)
            if key not in parsed:
                parsed[key], _ = stored_rule(entry, numbers, f"{name}, line {at}, the rule of {gene!r}")
            rules[numbers[gene]] = parsed[key]
        if rules:
            yield _Member(where, rules)


def _entries(line: str, where: str) -> dict[str, object]:
    """Return each gene's rule. A blank line has none, nor has the one that ends `enumerate --json`."""
    if not line.strip():
        return {}
    try:
        stored = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"There is no whole JSON object on {where}: {error}.") from None
    if isinstance(stored, dict) and "complete" in stored and "network" not in stored:
        return {}
    entries = stored.get("network") if isinstance(stored, dict) else None
    if not isinstance(entries, dict) or not entries:
        raise InputError(
            f"There is no `network` on {where}. Each line is as `satgrn sample --json` prints it."
        )
    return entries
