"""Writing a network's wiring: SIF, GraphML, DOT and an edge table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from satgrn.io.names import as_cell
from satgrn.io.tidy import table_text
from satgrn.model import Edge

RELATIONS = {"+": "activates", "-": "inhibits", "±": "regulates"}
ARROWHEADS = {"+": "normal", "-": "tee", "±": "odiamond"}


class Wiring(NamedTuple):
    """`rules` is empty for a method that gives only edges."""

    genes: Sequence[str]
    edges: Sequence[Edge]
    rules: Mapping[str, str]


def sif_text(wiring: Wiring) -> str:
    linked = {gene for edge in wiring.edges for gene in edge[:2]}
    rows = [(as_cell(edge.source), RELATIONS[edge.sign], as_cell(edge.target)) for edge in wiring.edges]
    # The tab after a lone gene keeps Cytoscape from splitting a name at its spaces.
    return table_text([*rows, *((as_cell(gene), "") for gene in wiring.genes if gene not in linked)], "\t")


def edge_table(wiring: Wiring, delimiter: str) -> str:
    scored = any(edge.support is not None for edge in wiring.edges)
    rows = [
        (as_cell(edge.source), as_cell(edge.target), edge.sign, *[edge.support] * scored)
        for edge in wiring.edges
    ]
    return table_text([("source", "target", "sign", *["support"] * scored), *rows], delimiter)


def dot_text(wiring: Wiring) -> str:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    def label(text: str) -> str:
        return quoted(text.replace("&", "&amp;"))

    lines = ["digraph network {", "  node [shape=box, style=rounded];"]
    for gene in wiring.genes:
        rule = f", tooltip={label(wiring.rules[gene])}" if wiring.rules else ""
        lines.append(f"  {quoted(gene)} [label={label(gene)}{rule}];")
    for edge in wiring.edges:
        support = "" if edge.support is None else f", support={edge.support:.4f}"
        style = f'sign="{edge.sign}", arrowhead={ARROWHEADS[edge.sign]}{support}'
        lines.append(f"  {quoted(edge.source)} -> {quoted(edge.target)} [{style}];")
    return "\n".join([*lines, "}", ""])


def graphml_text(wiring: Wiring) -> str:
    from xml.etree.ElementTree import Element, SubElement

    from satgrn.io.models.xml_text import xml_text

    def describe(element: Element, **values: object) -> None:
        for key, value in values.items():
            if value is not None:
                SubElement(element, "data", key=key).text = str(value)

    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, keys in (("node", ("name", "rule")), ("edge", ("sign", "interaction", "support"))):
        for key in keys:
            SubElement(
                root,
                "key",
                {
                    "id": key,
                    "for": owner,
                    "attr.name": key,
                    "attr.type": "double" if key == "support" else "string",
                },
            )
    graph = SubElement(root, "graph", edgedefault="directed")
    for gene in wiring.genes:
        describe(SubElement(graph, "node", id=gene), name=gene, rule=wiring.rules.get(gene))
    for edge in wiring.edges:
        link = SubElement(graph, "edge", source=edge.source, target=edge.target)
        describe(link, sign=edge.sign, interaction=RELATIONS[edge.sign], support=edge.support)
    return xml_text(root)
