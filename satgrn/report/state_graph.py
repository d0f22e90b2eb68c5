"""The state-transition diagram: one picture for each basin, flowing from left to right."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from satgrn.dynamics.basins import basins, successors
from satgrn.model import Network
from satgrn.report.arrows import arrow
from satgrn.report.svg import INK, MUTED, NAVY, ORANGE, PALE, WHITE, figure, label, tag, text_width

MOST_GENES = 8
MOST_STATES = 90
SIZE, HEIGHT, PITCH = 11, 20, 26


def state_graphs(network: Network, observed: Collection[str]) -> list[Markup]:
    """Nothing, if it would be too large to read. Unobserved states that nothing leads to share a box."""
    genes = len(network.genes)
    if genes > MOST_GENES:
        return []
    table = successors(network)
    names = [f"{state:0{genes}b}" for state in range(len(table))]
    shown = set(table.tolist()) | {int(state, 2) for state in observed}
    if len(shown) > MOST_STATES:
        return []
    sources: dict[int, list[list[int]]] = defaultdict(list)
    for state in sorted(shown):
        sources[int(table[state])].append([state])
    for target in shown:
        if rest := [state for state in np.flatnonzero(table == target).tolist() if state not in shown]:
            sources[target].append(rest)
    sizes = np.bincount(basins(table))
    pictures = []
    for lowest in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        cycle = [lowest]
        while table[cycle[-1]] != lowest:
            cycle.append(int(table[cycle[-1]]))
        pictures.append(_Basin(cycle, sources, names, observed).picture())
    return pictures


class _Basin:
    """A column for each distance from the attractor, and a row for each leaf."""

    def __init__(
        self,
        cycle: list[int],
        sources: dict[int, list[list[int]]],
        names: list[str],
        observed: Collection[str],
    ) -> None:
        self._cycle, self._sources, self._names, self._observed = cycle, sources, names, observed
        self._width = max(text_width(names[0], SIZE), text_width("100 states", SIZE)) + 12
        self._parts: list[Markup] = []
        self._rows = self._deepest = 0

    def picture(self) -> Markup:
        centres = []
        for state in self._cycle:
            centres.append(self._place([state], 0))
            self._rows += state != self._cycle[-1]
        for upper, lower in pairwise(centres):
            start, end = upper + HEIGHT / 2 * 1j, lower - (HEIGHT / 2 + 10) * 1j
            self._parts.append(arrow([start, start, end, end], "+", INK, 1.2))
        start, end = centres[-1] + self._width / 2 + 5j, centres[0] + self._width / 2 + 10 - 5j
        self._parts.append(arrow([start, start + 38 + 5j, end + 28, end], "+", INK, 1.2))
        left = self._deepest * (self._width + 32) + self._width / 2 + 2
        whole = tag("g", *self._parts, transform=f"translate({left:.1f} 0)")
        title = f"The states that lead to {self._names[self._cycle[0]]}"
        return figure(left + self._width / 2 + 38, self._rows * PITCH, title, [whole])

    def _place(self, states: Sequence[int], depth: int) -> complex:
        groups = [group for group in self._sources[states[0]] if group[0] not in self._cycle]
        earlier = [self._place(group, depth + 1) for group in groups]
        y = (earlier[0].imag + earlier[-1].imag) / 2 if earlier else (self._rows + 0.5) * PITCH
        self._rows += not earlier
        self._deepest = max(self._deepest, depth)
        centre = complex(-depth * (self._width + 32), y)
        for source in earlier:
            start, end = source + self._width / 2, centre - self._width / 2 - 9
            self._parts.append(arrow([start, start + 12, end - 12, end], "+", MUTED, 0.8))
        names = [self._names[state] for state in states]
        seen = names[0] in self._observed
        box = {
            "x": centre.real - self._width / 2,
            "y": y - HEIGHT / 2,
            "width": self._width,
            "height": HEIGHT,
        }
        fill = NAVY if not depth else PALE if len(names) == 1 else WHITE
        text = names[0] if len(names) == 1 else f"{len(names)} states"
        self._parts.append(
            tag(
                "g",
                tag("title", " ".join(names)),
                tag(
                    "rect",
                    **box,
                    rx=10,
                    fill=fill,
                    stroke=ORANGE if seen else "#c5ced8",
                    stroke_width=1 + 2 * seen,
                ),
                label(text, centre.real, y, SIZE, text_anchor="middle", fill=INK if depth else WHITE),
                class_="state",
            )
        )
        return centre
