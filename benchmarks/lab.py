"""Does support hold on experiments as a lab runs them? On the .bnet models of a folder; see lab_data.py.

Self-edges are not scored, and an edge is true only with its sign. Sure edges have a support of 0.9 or more,
and likely ones of 0.5 up to that. AUPR is the mean average precision of the edges ranked by support.
"""

import argparse
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

import satgrn
from calibration_plot import calibration_svg
from lab_data import HOURS, KINETICS, cultures, measured, unrelated
from satgrn import Dataset, Problem
from satgrn.result import LIKELY, SURE

NULLS, NULL_SHAPES = ("noise", "walks", "bumps"), ((1, 12), (3, 8), (3, 24))
COLUMNS = ("AUPR", "sure", "right", "recall", "likely", "claimed", "true", "drawn", "seconds")
HEADER = " " * 18 + "".join(f"{name:>9}" for name in COLUMNS)


def claims(data: Dataset, true: dict[tuple[str, str], str]) -> np.ndarray:
    """Each edge's support, whether it is true, and whether the best network has it; the surest first."""
    result = satgrn.solve(Problem(data))
    drawn = {edge[:2] for edge in result.network.edges}
    found = [
        (edge.support, true.get(edge[:2]) in (edge.sign, "±"), edge[:2] in drawn)
        for edge in sorted(result.edges, key=lambda edge: -edge.support)
        if edge.source != edge.target
    ]
    return np.reshape(found, (-1, 3))


def line(name: str, runs: list[tuple[np.ndarray, int]], seconds: float) -> str:
    areas = [
        (own[:, 1].cumsum() / np.arange(1, len(own) + 1)) @ own[:, 1] / max(1, count) for own, count in runs
    ]
    support, right, drawn = np.vstack([own for own, _ in runs]).T
    sure, likely = support >= SURE, (support >= LIKELY) & (support < SURE)
    figures = (
        f"{np.mean(areas):.2f}",
        sure.sum(),
        f"{right[sure].sum():.0f}",
        f"{right[sure].sum() / max(1, sum(count for _, count in runs)):.2f}",
        likely.sum(),
        *(f"{each[likely].sum() / max(1, likely.sum()):.2f}" for each in (support, right)),
        f"{drawn.mean() * len(drawn) / len(runs) if len(drawn) else 0:.1f}",
        f"{seconds / len(runs):.1f}",
    )
    return f"{name:18}" + "".join(f"{each:>9}" for each in figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", type=Path, help="a folder of .bnet files")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, help="write the calibration plot to this .svg")
    options, pooled = parser.parse_args(), defaultdict(list)
    truths = [satgrn.read_model(path) for path in sorted(options.models.glob("*.bnet"))]
    print(HEADER)
    for design, kinetics in product(HOURS, KINETICS):
        runs, started = [], time.perf_counter()
        for at, truth in enumerate(truths):
            courses = cultures(truth, design, kinetics, np.random.default_rng([options.seed, at]))
            true = {edge[:2]: edge.sign for edge in truth.edges if edge.source != edge.target}
            runs.append((claims(measured(truth.genes, HOURS[design], courses, at), true), len(true)))
        print(line(f"{design}, {kinetics}", runs, time.perf_counter() - started), flush=True)
        pooled[design] += [own[:, :2] for own, _ in runs]
    for kind in NULLS:
        rng, started = np.random.default_rng(options.seed), time.perf_counter()
        runs = [(claims(unrelated(kind, *shape, rng), {}), 0) for shape in 2 * NULL_SHAPES]
        print(line(f"unrelated {kind}", runs, time.perf_counter() - started), flush=True)
    if options.plot:
        options.plot.write_text(calibration_svg({name: np.vstack(own) for name, own in pooled.items()}))


if __name__ == "__main__":
    main()
