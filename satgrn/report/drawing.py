"""The network as a picture."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from markupsafe import Markup

from satgrn.model import Edge, Network, Prior, Sign
from satgrn.report.arrows import along, arrow, diamond, highlight
from satgrn.report.layout import Layout, Link, layered, packed
from satgrn.report.svg import (
    BLUE,
    INK,
    MUTED,
    PAGE_WIDTH,
    VERMILION,
    WHITE,
    figure,
    label,
    moved,
    tag,
    text_width,
    wrapped,
)
from satgrn.result import LIKELY, SURE, Result, network_of
from satgrn.verdict import VERBS

COLOURS: dict[Sign, str] = {"+": BLUE, "-": VERMILION, "±": MUTED}
MARKS = {"added": "#c9f0df", "turned": "#ffe9a3", "removed": "#dcdcdc"}
FAINTEST = 0.3
GRADES = ((1, f"sure (support ≥ {SURE})"), (0.7, "likely"), (0.3, "a guess"))
MOST_LAYERED = 70
MARGIN = 16


def network_svg(
    network: Network | Result,
    edges: Iterable[Edge] = (),
    prior: Prior | None = None,
    before: Iterable[Edge] | None = None,
) -> str:
    """Draw a network, and return the text of an SVG file with its legend.

    `edges` give the support, as `Result.edges` does. With the edges that a revised model had `before`,
    it marks those that were added, turned or removed.
    """
    if isinstance(network, Result):
        edges = edges or network.edges
    network = network_of(network)
    given = {(edge.source, edge.target): edge for edge in edges}
    own = {(edge.source, edge.target): edge for edge in network.edges}
    drawn = [edge._replace(support=given.get(pair, edge).support) for pair, edge in own.items()]
    drawn += [edge for pair, edge in given.items() if pair not in own and (edge.support or 0) >= LIKELY]
    others, marks = len(drawn) > len(own), dict[tuple[str, str], str]()
    if before is not None:
        old = {edge[:2]: edge for edge in before}
        marks = {
            pair: "turned" if pair in old else "added" for pair, edge in own.items() if edge != old.get(pair)
        }
        marks |= {pair: "removed" for pair in old if pair not in own}
        drawn = [*drawn[: len(own)], *(edge for pair, edge in old.items() if pair not in own)]
        others = False
    listed = {(row.source, row.target) for row in (prior or Prior()).edges if row.status != "forbidden"}

    size = 18 if len(network.genes) <= 10 else 15 if len(network.genes) <= 20 else 12
    boxes = {gene: complex(text_width(gene, size) + 1.1 * size, 1.8 * size) for gene in network.genes}
    linked = {gene for edge in drawn for gene in edge[:2]}
    number = {gene: at for at, gene in enumerate(gene for gene in network.genes if gene in linked)}
    links = [(number[edge.source], number[edge.target]) for edge in drawn]
    layout = _arranged([boxes[gene] for gene in number], links)
    thickest = 3.4 if len(links) <= MOST_LAYERED else 2.2

    parts = []
    for edge, link in zip(drawn, links, strict=True):
        pair = (edge.source, edge.target)
        shape = _edge(edge, layout.curves[link], thickest, pair not in own, pair in listed)
        if mark := marks.get(pair):
            shape = highlight(layout.curves[link], MARKS[mark], mark) + shape
        parts.append(tag("g", shape, class_=f"link at{link[0]} at{link[1]}"))
    rules = {gene: network.rule_text(at) for at, gene in enumerate(network.genes)}
    for gene, at in number.items():
        parts.append(
            tag("g", _gene(gene, rules[gene], layout.centres[at], boxes[gene], size), class_=f"node{at}")
        )

    alone = [
        (boxes[gene].real + 10, _gene(gene, rules[gene], boxes[gene].real / 2, boxes[gene], size, MUTED))
        for gene in network.genes
        if gene not in linked
    ]
    legend = _legend(drawn, thickest, others, any(edge[:2] in listed for edge in drawn), {*marks.values()})
    width = max(layout.size.real, min(PAGE_WIDTH, 620 + 3 * len(alone)), *(item[0] for item in alone))
    body = [moved(complex((width - layout.size.real) / 2, 0), *parts)]
    height = layout.size.imag
    for items, pitch in ((alone, 2.4 * size), (legend, 22)):
        lines = _lines(items, width)
        height += 18 if lines else 0
        for line in lines:
            body.append(moved((height + pitch / 2) * 1j, line))
            height += pitch
    title = f"A network of {len(network.genes)} genes and {len(own)} edges"
    paper = tag("rect", width="100%", height="100%", fill=WHITE)
    return figure(width + 2 * MARGIN, height + 2 * MARGIN, title, [paper, moved(MARGIN * (1 + 1j), *body)])


def _arranged(boxes: Sequence[complex], links: Sequence[Link]) -> Layout:
    if not links:
        return Layout(0j, [], {})
    if len(links) <= MOST_LAYERED:
        for sideways in (True, False):
            layout = layered(boxes, links, sideways)
            if max(layout.size.real, layout.size.imag) <= PAGE_WIDTH:
                return layout
    return packed(boxes, links)


def _gene(name: str, rule: str, centre: complex, box: complex, size: float, colour: str = INK) -> Markup:
    corner = centre - box / 2
    shape = {"x": corner.real, "y": corner.imag, "width": box.real, "height": box.imag, "rx": 6}
    return tag(
        "g",
        tag("title", f"{name} = {rule}"),
        tag("rect", **shape, fill="#f7f9fb", stroke=colour, stroke_width=1 if colour == INK else 0.5),
        label(name, centre.real, centre.imag, size, text_anchor="middle", fill=colour),
        class_="gene",
        data_gene=name,
    )


def _width(support: float | None, thickest: float) -> float:
    """A sure edge is bold, and well apart from the others."""
    return (
        0.55 * thickest
        if support is None
        else thickest
        if support >= SURE
        else 0.7 + 0.3 * thickest * support
    )


def _opacity(support: float | None) -> float:
    return 1 if support is None or support >= SURE else 0.65 if support >= LIKELY else FAINTEST


def _edge(edge: Edge, curve: Sequence[complex], thickest: float, other: bool, listed: bool) -> Markup:
    support = "" if edge.support is None else f", support {edge.support:.2f}"
    return tag(
        "g",
        tag("title", f"{edge.source} {VERBS[edge.sign]} {edge.target}{support}"),
        arrow(curve, edge.sign, COLOURS[edge.sign], _width(edge.support, thickest), dashed=other),
        diamond(along(curve, 0.5)) if listed else "",
        class_="edge" + " other" * other + " prior" * listed,
        opacity=_opacity(edge.support),
        data_source=edge.source,
        data_target=edge.target,
        data_sign=edge.sign,
    )


def _legend(
    edges: Sequence[Edge], thickest: float, others: bool, listed: bool, marks: set[str]
) -> list[tuple[float, Markup]]:
    def stroke(width: float, **more: str | float) -> Markup:
        return tag("path", d="M0,0H28", stroke=MUTED, stroke_width=width, **more)

    signs = {edge.sign for edge in edges}
    keys = [
        (arrow([0, 6, 12, 20], sign, colour, 2), VERBS[sign].removesuffix(" on"))
        for sign, colour in COLOURS.items()
        if sign in signs
    ]
    if any(edge.support is not None for edge in edges):
        keys += [
            (stroke(_width(support, thickest), opacity=_opacity(support)), text) for support, text in GRADES
        ]
    if others:
        keys.append((stroke(1.6, stroke_dasharray="5 4"), "likely, but not in this network"))
    if listed:
        keys.append((stroke(1.2) + diamond(14), "in the prior"))
    keys += [
        (highlight([0, 9, 18, 28], colour, mark), "sign turned" if mark == "turned" else mark)
        for mark, colour in MARKS.items()
        if mark in marks
    ]
    return [(text_width(text) + 50, mark + label(text, 34, 0, fill=MUTED)) for mark, text in keys]


def _lines(items: Sequence[tuple[float, Markup]], width: float) -> list[Markup]:
    """Items of known widths, wrapped into centred lines."""
    lines = []
    for line in wrapped([length for length, _ in items], width):
        lefts = list(accumulate((items[at][0] for at in line), initial=0))
        placed = (moved(left, items[at][1]) for at, left in zip(line, lefts, strict=False))
        lines.append(moved((width - lefts[-1] + 10) / 2, *placed))
    return lines
