"""Writing .bnet and .aeon."""

import json

from satgrn.io.models.identifiers import identifiers
from satgrn.io.models.rule_files import ARROWS
from satgrn.model import Network


def _named(network: Network) -> tuple[list[str], list[str]]:
    """The identifiers, and the comments that lead back to the names."""
    names = identifiers(network.genes)
    return names, [
        f"# gene {name} is {json.dumps(gene)}"
        for name, gene in zip(names, network.genes, strict=True)
        if name != gene
    ]


def bnet_text(network: Network) -> str:
    names, comments = _named(network)
    rules = [
        f"{name}, {rule.formula.text(names.__getitem__)}"
        for name, rule in zip(names, network.rules, strict=True)
    ]
    return "\n".join(["targets, factors", *rules, *comments, ""])


def aeon_text(network: Network) -> str:
    names, lines = _named(network)
    for name, rule in zip(names, network.rules, strict=True):
        lines += [
            f"{names[source]} -{ARROWS[sign]} {name}"
            for source, sign in zip(rule.regulators, rule.signs, strict=True)
        ]
        lines.append(f"${name}: {rule.formula.text(names.__getitem__, ('false', 'true'))}")
    return "\n".join([*lines, ""])
