"""Each gene along each branch of single cells, with its fitted states."""

import numpy as np
from markupsafe import Markup

from satgrn.model import Dataset, Floats, States
from satgrn.report.svg import MUTED, NAVY, PALE, WHITE, figure, label, tag, text_width

WIDTH, HEIGHT, BAR, GAP, TOP = 150, 26, 5, 7, 24
MOST_GENES = 300


def courses(data: Dataset) -> list[Markup]:
    """One panel a gene, with a row for each branch. If there are too many, those that change come first."""
    if not (cells := data.cells):
        return []
    rows = [(each.name[:20], cells.course(each), cells.states(each)) for each in cells.branches]
    left, panels = 6 + max(text_width(name, 10) for name, _, _ in rows), []
    for gene in sorted(np.argsort(~cells.trending, kind="stable")[:MOST_GENES].tolist()):
        parts = [label(title := data.genes[gene], left, 12)]
        for at, (name, shares, states) in enumerate(rows):
            top = TOP + at * (HEIGHT + BAR + GAP)
            parts.append(label(name, left - 4, top + HEIGHT / 2, 10, text_anchor="end", fill=MUTED))
            parts += _row(shares[:, gene], states[:, gene], left, top)
        size = left + max(WIDTH, text_width(title)) + 2, TOP + len(rows) * (HEIGHT + BAR + GAP)
        panels.append(figure(*size, f"{title} along each branch", parts))
    return panels


def _row(shares: Floats, states: States, left: float, top: float) -> list[Markup]:
    step, base = WIDTH / len(shares), top + HEIGHT
    points = (
        f"{left + step * (at + 0.5):.0f},{base - 2 - (HEIGHT - 4) * y:.0f}" for at, y in enumerate(shares)
    )
    spans = np.flatnonzero(np.diff(states, prepend=0, append=0)).reshape(-1, 2).tolist()
    return [
        tag("rect", x=left, y=top, width=WIDTH, height=HEIGHT, fill=PALE, fill_opacity=0.5),
        tag("polyline", points=" ".join(points), fill="none", stroke=NAVY),
        tag("rect", x=left, y=base, width=WIDTH, height=BAR, fill=WHITE, stroke=MUTED, stroke_width=0.4),
        *(
            tag("rect", x=left + step * a, y=base, width=step * (b - a), height=BAR, fill=NAVY)
            for a, b in spans
        ),
    ]
