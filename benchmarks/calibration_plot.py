"""Draws how often claims come true against the probability that they were given."""

import numpy as np

BINS, FEWEST = (0.05, 0.15, 0.3, 0.5, 0.7, 0.9), 10
COLOURS, SIDE, LEFT, TOP = ("#0072b2", "#d55e00", "#009e73"), 300, 55, 15


def calibration_svg(claims: dict[str, np.ndarray]) -> str:
    """Each array has rows of a probability and an outcome. A bin of fewer than FEWEST is left out."""

    def at(claimed: float, true: float) -> tuple[int, int]:
        return round(LEFT + SIDE * claimed), round(TOP + SIDE * (1 - true))

    def text(x: int, y: int, words: object, more: str = 'text-anchor="middle"') -> str:
        return f'<text x="{x}" y="{y}" {more}>{words}</text>'

    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<path d="M{LEFT},{TOP}v{SIDE}h{SIDE}m-{SIDE},0l{SIDE},-{SIDE}" fill="none" stroke="#999"/>',
        text(LEFT + SIDE // 2, TOP + SIDE + 36, "Support"),
        text(
            -TOP - SIDE // 2,
            16,
            "Share of the edges that are true",
            'transform="rotate(-90)" text-anchor="middle"',
        ),
    ]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        parts += [text(at(tick, 0)[0], TOP + SIDE + 17, tick), text(LEFT - 18, at(0, tick)[1] + 4, tick)]
    for row, ((name, own), colour) in enumerate(zip(claims.items(), COLOURS, strict=False)):
        bins = (own[np.digitize(own[:, 0], BINS) == each] for each in range(len(BINS) + 1))
        points = [at(*each.mean(axis=0)) for each in bins if len(each) >= FEWEST]
        path = " ".join(f"{x},{y}" for x, y in points)
        parts += [
            f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>',
            *(f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in points),
            text(LEFT + 12, TOP + 14 + 18 * row, name, f'fill="{colour}"'),
        ]
    size = f'width="{LEFT + SIDE + 15}" height="{TOP + SIDE + 45}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
