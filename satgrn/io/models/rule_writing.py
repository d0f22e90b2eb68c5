"""Writing .bnet and .aeon."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from satgrn.io.models.identifiers import identifiers
from satgrn.io.models.rule_files import ARROWS
from satgrn.model import AnyRule, Network, Sketch

BNET_TITLES = "targets, factors"
REMARK = re.compile(r"[ \t]*#.*")


def rules_text(extension: str, network: Network, model: Sketch | None = None) -> str:
    """If the `model` came from a file of this format, only the lines of other rules than its own change."""
    lines_of = LINES[extension]
    if not (model and model.source and model.source.extension == extension):
        names = identifiers(network.genes)
        rules = [line for gene in range(len(names)) for line in lines_of(network, gene, names)]
        comments = _comments(network, names, {})
        return "\n".join(
            [*([BNET_TITLES, *rules, *comments] if extension == ".bnet" else [*comments, *rules]), ""]
        )
    _, original, known, places = model.source
    names, lines = identifiers(network.genes, known), [[line] for line in original]
    read = {source for gene, rule in enumerate(network.rules) for source in rule.regulators if source != gene}
    more: list[str] = []
    for gene, rule in enumerate(network.rules):
        # An input has no line, and is there only as long as another rule reads it.
        if rule == model.rules.get(gene) and (gene in places or gene in read):
            continue
        new, own = lines_of(network, gene, names), places.get(gene, ())
        for place in own:
            lines[place] = [remark.strip() for remark in REMARK.findall(original[place])]
        if own:
            lines[own[-1]] = [*new[:-1], new[-1] + "".join(REMARK.findall(original[own[-1]]))]
        else:
            more += new
    kept = "\n".join(line for own in lines for line in own).rstrip("\n")
    return "\n".join([kept, *more, *_comments(network, names, known), ""])


def bnet_texts(networks: Iterable[Network]) -> Iterator[str]:
    """Yield a .bnet file for each. They share most of their rules, so each line is made once."""
    genes: tuple[str, ...] = ()
    for network in networks:
        if network.genes != genes:
            genes = network.genes
            names = identifiers(genes)
            ending = [*_comments(network, names, {}), ""]
            lines: dict[tuple[int, AnyRule], str] = {}
        for gene, rule in enumerate(network.rules):
            if (gene, rule) not in lines:
                (lines[gene, rule],) = _bnet_lines(network, gene, names)
        yield "\n".join([BNET_TITLES, *map(lines.__getitem__, enumerate(network.rules)), *ending])


def _comments(network: Network, names: Sequence[str], known: Mapping[int, str]) -> list[str]:
    """They lead back from the identifiers to the names."""
    pairs = enumerate(zip(names, network.genes, strict=True))
    return [
        f"# gene {name} is {json.dumps(gene)}"
        for at, (name, gene) in pairs
        if name != gene and at not in known
    ]


def _bnet_lines(network: Network, gene: int, names: Sequence[str]) -> list[str]:
    return [f"{names[gene]}, {network.formula(gene).text(names.__getitem__)}"]


def _aeon_lines(network: Network, gene: int, names: Sequence[str]) -> list[str]:
    rule, text = network.rules[gene], network.formula(gene).text(names.__getitem__, ("false", "true"))
    edges = zip(rule.regulators, rule.signs, strict=True)
    return [
        *(f"{names[source]} -{ARROWS[sign]} {names[gene]}" for source, sign in edges),
        f"${names[gene]}: {text}",
    ]


LINES: dict[str, Callable[[Network, int, Sequence[str]], list[str]]] = {
    ".bnet": _bnet_lines,
    ".aeon": _aeon_lines,
}
