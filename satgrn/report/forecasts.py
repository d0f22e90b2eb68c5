"""Pictures of forecasts: each gene's shift or end, many experiments at a glance, and a map of the pairs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup

from satgrn.model import Floats
from satgrn.report.svg import BLUE, INK, MUTED, NAVY, PALE, VERMILION, WHITE, figure, label, tag, text_width

if TYPE_CHECKING:
    from satgrn.decisions.predict import Prediction
    from satgrn.decisions.predictions import Predictions

MOST_ROWS = 40
"""A picture must fit on a printed page. It shows the rows and columns with the largest values."""
ROW = 18
"""The height of a row, and the width of a map's column."""
WIDTH = 420
"""Of a scale."""
AXIS = 44
"""The room for a scale's numbers and its title."""


def shifts(prediction: "Prediction") -> Markup | None:
    """Draw the largest shifts, each as a dot on its interval. Binary data have none."""
    if prediction.shift is None or prediction.shift_interval is None:
        return None
    shift = prediction.shift
    read = np.flatnonzero(np.isfinite(shift))
    shown = read[_largest(abs(shift[read]))]
    shown = shown[np.argsort(-shift[shown], kind="stable")]
    ends = prediction.shift_interval[shown]
    least = min(ends.min(), 0)
    most = max(ends.max(), 0)
    names = [_gene_name(prediction, gene) for gene in shown.tolist()]
    left = max(map(text_width, names)) + 28
    bottom = ROW * len(shown)

    def place(value: float) -> float:
        return float(left + WIDTH * (value - least) / (most - least))

    parts = []
    for tick in _ticks(least, most):
        parts.append(tag("path", d=f"M{place(tick):.1f} 0v{bottom}", stroke=PALE if tick else MUTED))
        parts.append(label(f"{tick:zg}", place(tick), bottom + 10, 10, text_anchor="middle", fill=MUTED))
    for row, (name, value, (low, high)) in enumerate(zip(names, shift[shown], ends, strict=True)):
        y = (row + 0.5) * ROW
        clear = low > 0 or high < 0
        parts.append(label(name, left - 20, y, text_anchor="end"))
        parts.append(tag("path", d=f"M{place(low):.1f} {y}H{place(high):.1f}", stroke=NAVY, stroke_width=1.5))
        parts.append(tag("circle", cx=place(value), cy=y, r=4, stroke=NAVY, fill=NAVY if clear else WHITE))
    title = "Shift from the controls, with its 90% interval"
    parts.append(label(title, left + WIDTH / 2, bottom + 30, text_anchor="middle"))
    return figure(left + WIDTH + 24, bottom + AXIS, title, parts)


def courses(prediction: "Prediction") -> Markup:
    """Draw the chance that each gene is on, step by step and at the end."""
    steps = np.unique(np.linspace(0, len(prediction.on) - 1, MOST_ROWS).astype(int))
    values = np.vstack([prediction.on[steps], prediction.ends_on + prediction.oscillates / 2]).T
    shown = _largest(prediction.changed)
    names = [_gene_name(prediction, gene) for gene in shown.tolist()]
    columns = ["start", *(f"step {step}" for step in steps[1:]), "attractor"]
    return value_map(names, columns, values[shown], "Chance of being on", 1)


def overview(predictions: "Predictions") -> Markup:
    """Draw the experiments that do most, and the genes that they move most."""
    levels = predictions.shift is not None
    values = predictions.changed if predictions.shift is None else predictions.shift
    sizes = np.nan_to_num(abs(values))
    rows = _largest(sizes.sum(axis=1))
    columns = _largest(sizes[rows].sum(axis=0))
    return value_map(
        [predictions.names[at] for at in rows.tolist()],
        [predictions.genes[at] for at in columns.tolist()],
        values[np.ix_(rows, columns)],
        "Shift from the controls" if levels else "Chance of ending otherwise than unperturbed",
        None if levels else 1,
    )


def pair_maps(predictions: "Predictions") -> list[Markup]:
    """Draw the pairs' synergies and their chance of each fate, or else how many genes they change."""
    if not predictions.pairs:
        return []
    figures = {
        f"Chance of {fate}": own for fate, own in zip(predictions.fates, predictions.chances.T, strict=True)
    }
    if predictions.synergy is not None:
        figures = {"Synergy": predictions.synergy} | figures
    figures = figures or {"Expected number of genes that change": predictions.changed.sum(axis=1)}
    parts = {name for pair in predictions.pairs.values() for name in pair}
    places = {(name,): at for at, name in enumerate(predictions.names) if name in parts}
    places |= {pair: at for at, pair in predictions.pairs.items()}  # type: ignore[misc]
    return [
        pair_map({key: float(values[at]) for key, at in places.items()}, title)
        for title, values in figures.items()
    ]


def pair_map(values: Mapping[tuple[str, ...], float], title: str) -> Markup:
    """Draw each pair's value, with the singles on the diagonal.

    Of many, it shows the parts of the pairs that differ most from their singles.
    """

    def novelty(key: tuple[str, ...]) -> float:
        alone = np.nan_to_num([values.get((part,), 0) for part in key])
        return float(abs(values[key] - alone).min()) if len(key) == 2 else 0

    every = [*dict.fromkeys(part for key in values for part in key)]
    telling = [*dict.fromkeys(part for key in sorted(values, key=novelty, reverse=True) for part in key)]
    kept = set(telling[:MOST_ROWS])
    names = [name for name in every if name in kept]
    grid = np.full((len(names), len(names)), np.nan)
    for key, value in values.items():
        if kept.issuperset(key):
            row = names.index(key[0])
            column = names.index(key[-1])
            grid[row, column] = grid[column, row] = value
    return value_map(names, names, grid, title, None)


def value_map(
    rows: Sequence[str], columns: Sequence[str], values: Floats, title: str, top: float | None
) -> Markup:
    """Draw row x column. A mark's area shows the size, up to the `top`; a negative value is a disc."""
    top = top or float(np.nan_to_num(abs(values)).max()) or 1
    left = max(text_width(name, 11) for name in rows) + 8
    head = max(text_width(name, 11) for name in columns) + 30
    bottom = head + ROW * len(rows)
    parts = [label(title, 0, 10, 13, font_weight="bold")]
    for at, name in enumerate(rows):
        parts.append(label(name, left - 6, head + (at + 0.5) * ROW, 11, text_anchor="end"))
    for at, name in enumerate(columns):
        parts.append(label(name, 4 - head, left + (at + 0.5) * ROW, 11, transform="rotate(-90)"))
    for row, column in np.argwhere(np.isfinite(values)).tolist():
        value = float(values[row, column])
        hint = tag("title", f"{rows[row]}, {columns[column]}: {value:.3g}")
        parts.append(
            tag("g", hint, *_mark(left + (column + 0.5) * ROW, head + (row + 0.5) * ROW, value / top))
        )
    keys = [-top, -top / 4, top / 4, top] if (values < 0).any() else [top / 4, top / 2, top]
    for at, key in enumerate(keys):
        parts += _mark(ROW / 2 + 4 * ROW * at, bottom + ROW, key / top)
        parts.append(label(f"{key:.2g}", ROW + 4 + 4 * ROW * at, bottom + ROW, 10, fill=INK))
    width = max(left + ROW * len(columns), text_width(title, 14), 4 * ROW * len(keys))
    return figure(width + 2, bottom + 2 * ROW, title, parts)


def _mark(x: float, y: float, share: float) -> list[Markup]:
    room = ROW - 1
    side = room * abs(share) ** 0.5
    ground = tag("rect", x=x - room / 2, y=y - room / 2, width=room, height=room, fill=PALE)
    if share < 0:
        return [ground, tag("circle", cx=x, cy=y, r=side / 2, fill=VERMILION)]
    return [ground, tag("rect", x=x - side / 2, y=y - side / 2, width=side, height=side, fill=BLUE)]


def _gene_name(prediction: "Prediction", gene: int) -> str:
    name = prediction.genes[gene]
    return f"{name} (held)" if name in prediction.perturbation else name


def _largest(sizes: Floats) -> np.ndarray:
    """Return their places, in their own order."""
    return np.sort(np.argsort(-sizes, kind="stable")[:MOST_ROWS])


def _ticks(least: float, most: float) -> list[float]:
    """Return round numbers, at most eight."""
    unit = 10 ** np.floor(np.log10(most - least) - 1)
    step = next(unit * times for times in (2, 5, 10, 20) if (most - least) / (unit * times) < 8)
    return [float(step * at) for at in range(int(np.ceil(least / step)), int(np.floor(most / step)) + 1)]
