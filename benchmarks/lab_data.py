"""Simulated experiments as a lab runs them: noisy log2 levels of a whole culture, at uneven times.

Under `cells`, a sample is the mean of cells whose genes switch at random, each at its own rate. Under `hill`,
levels follow differential equations, with a Hill function on each regulator. A quarter as many genes again
are bystanders: they follow the clock alike in every series, and have no edges.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

import satgrn
from satgrn import Dataset, Network

HOURS = {
    "varied": np.array([0, 0.5, 1, 2, 3.5, 5, 8]),
    "screen": np.array([0, 1, 2, 4, 9, 16]),
    "stimulus": np.array([0, 0.3, 0.6, 1, 1.5, 2, 3, 4.5, 7, 10]),
}
KINETICS = ("cells", "hill")
CELLS, STEP, NOISE, HILL, MOST_KNOCK_OUTS = 200, 0.1, 0.2, 3, 12


class Culture(NamedTuple):
    """`shares` (how far each gene is on) and the noise-free `levels` are time x gene."""

    held: dict[str, int]
    shares: np.ndarray
    levels: np.ndarray


def activities(
    truth: Network, start: np.ndarray, rates: np.ndarray, kinetics: str, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """One row a STEP. A gene with a rate of 0 is held."""
    cells, levels, moved = np.tile(start, (CELLS, 1)).astype(np.int8), 1.0 * start, -np.expm1(-rates * STEP)
    while True:
        if kinetics == "cells":
            yield cells.mean(axis=0)
            cells = np.where(rng.random(cells.shape) < moved, truth.step(cells), cells)
        else:
            yield levels
            bound = levels**HILL / (levels**HILL + (1 - levels) ** HILL)
            promoters = (rng.random(cells.shape) < bound).astype(np.int8)
            levels = levels + moved * (truth.step(promoters).mean(axis=0) - levels)


def bumps(count: int, clock: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Time x gene: a rise or a fall, which may or may not return."""
    bump = np.exp(-(((clock[:, None] - rng.uniform(0, 1.2, count)) / rng.uniform(0.2, 0.6, count)) ** 2))
    return abs(rng.integers(0, 2, count) - bump)


def cultures(truth: Network, design: str, kinetics: str, rng: np.random.Generator) -> list[Culture]:
    """`varied`: 8 random starts. `stimulus`: one, three times. `screen`: a resting state and its mutants."""
    genes, hours = len(truth.genes), HOURS[design]
    rates, starts = 0.3 * 5 ** rng.random(genes), rng.integers(0, 2, (8, genes), np.int8)
    plans = [(start, {}) for start in (starts if design == "varied" else starts[[0, 0, 0]])]
    if design == "screen":
        rest = starts[0]
        for _ in range(600):
            rest = np.where(rng.random(genes) < rates * STEP, truth.step(rest), rest)
        regulators = rng.permutation(sorted({s for rule in truth.rules for s in rule.regulators}))
        plans = [(rest, {})] + [
            (rest, {at: 1 - int(rest[at])}) for at in regulators[:MOST_KNOCK_OUTS].tolist()
        ]
    bystanders = bumps(genes // 4, np.linspace(0, 1, len(hours)), rng)
    floor, fold = rng.uniform([[4], [3]], [[10], [16]], (2, genes + genes // 4))
    found, steps = [], np.rint(hours / STEP).astype(int)
    for start, held in plans:
        own, free = start.copy(), np.ones(genes)
        own[list(held)], free[list(held)] = list(held.values()), 0
        course = activities(truth, own, rates * free, kinetics, rng)
        shares = np.c_[np.array([next(course) for _ in range(steps[-1] + 1)])[steps], bystanders]
        names = {truth.genes[at]: value for at, value in held.items()}
        found.append(Culture(names, shares, floor + np.log2(1 + (fold - 1) * shares)))
    return found


def measured(names: tuple[str, ...], hours: np.ndarray, courses: list[Culture], seed: int) -> Dataset:
    """With noise, and binarised as a file of these levels would be. Genes past the `names` are bystanders."""
    rng, count = np.random.default_rng(seed), courses[0].levels.shape[1]
    genes = [*names, *(f"bystander{at}" for at in range(count - len(names)))]
    rows = [
        {"series": f"s{at}", "time": hour, "perturbation": " ".join(f"{g}={v}" for g, v in each.held.items())}
        | dict(zip(genes, rng.normal(levels, NOISE), strict=True))
        for at, each in enumerate(courses)
        for hour, levels in zip(hours, each.levels, strict=True)
    ]
    return satgrn.read_series(pd.DataFrame(rows))


def unrelated(kind: str, series: int, length: int, rng: np.random.Generator) -> Dataset:
    """20 genes without a network: `noise`, random `walks`, or `bumps` that all series share."""
    levels = np.full((series, length, 20), 8.0)
    levels += (kind == "walks") * rng.normal(0, 0.5, levels.shape).cumsum(axis=1)
    levels += (kind == "bumps") * rng.uniform(1, 3, 20) * bumps(20, np.linspace(0, 1, length), rng)
    return measured(
        (), np.arange(length), [Culture({}, each, each) for each in levels], rng.integers(1 << 30)
    )
