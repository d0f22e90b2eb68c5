"""Each gene's measured levels, and the threshold that made them binary."""

import numpy as np
from markupsafe import Markup

from satgrn.model import Dataset
from satgrn.report.svg import MUTED, NAVY, PALE, VERMILION, WHITE, figure, label, tag, text_width

WIDTH, HEIGHT, TOP = 160, 70, 24
MOST_DOTS = 60


def curves(data: Dataset) -> list[Markup]:
    """One small panel a gene, with a line for each series. Data that came as 0 and 1 have none."""
    if data.thresholds is None:
        return []
    return [_curve(data, gene, float(threshold)) for gene, threshold in enumerate(data.thresholds)]


def _curve(data: Dataset, gene: int, threshold: float) -> Markup:
    lines = [(each.levels[:, gene], each.states[:, gene]) for each in data.series if each.levels is not None]
    values = np.concatenate([[threshold], *(levels for levels, _ in lines)])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
    left, last = 48, max(2, *(len(each.times) for each in data.series)) - 1

    def height(level: float) -> float:
        return TOP + 5 + (HEIGHT - 10) * ((high - level) / (high - low) if high > low else 0.5)

    name = data.genes[gene]
    parts = [
        tag("title", f"{name}: threshold {threshold:.4g}" if np.isfinite(threshold) else name),
        tag("rect", x=left, y=TOP, width=WIDTH, height=HEIGHT, fill=PALE, fill_opacity=0.5, rx=4),
        label(name, left, 12),
    ]
    ticks = {round(height(level)): level for level in (low, high)}
    if np.isfinite(threshold):
        y = height(threshold)
        ticks = {at: level for at, level in ticks.items() if abs(at - y) > 12}
        parts.append(tag("path", d=f"M{left} {y:.1f}h{WIDTH}", stroke=VERMILION, stroke_dasharray="4 3"))
        parts.append(label(f"{threshold:.3g}", left - 4, y, 9, text_anchor="end", fill=VERMILION))
    parts += [label(f"{v:.3g}", left - 4, y, 9, text_anchor="end", fill=MUTED) for y, v in ticks.items()]
    sparse = len(values) <= MOST_DOTS
    for levels, states in lines:
        known = np.flatnonzero(np.isfinite(levels)).tolist()
        points = [(left + 6 + (WIDTH - 12) * time / last, height(levels[time])) for time in known]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        parts.append(
            tag("polyline", points=path, fill="none", stroke=NAVY, stroke_width=1 if sparse else 0.5)
        )
        parts += [
            tag("circle", cx=x, cy=y, r=2.3, fill=NAVY if states[time] == 1 else WHITE, stroke=NAVY)
            for time, (x, y) in zip(known, points, strict=True)
            if sparse
        ]
    return figure(left + max(WIDTH, text_width(name)) + 2, TOP + HEIGHT + 2, f"Levels of {name}", parts)
