"""The LBF-MI paper's main experiment: F over edges on scale-free AND/OR networks of 10 to 100 genes.

Each network gives one noiseless series of genes + 10 states. Every method has its own defaults,
but solve is told that there is no noise.
"""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from satgrn.evaluation.accuracy import Truth, edge_scores, every_edge, true_edges
from satgrn.evaluation.generators import random_network, random_series
from satgrn.inference.solve import solve
from satgrn.methods.infer import infer
from satgrn.model import Dataset, Series
from satgrn.problem import Problem
from satgrn_cli.terminal import print_table

Scores = dict[str, float]


def f_scores(problem: Problem, truth: Truth) -> Scores:
    data = problem.data
    true, _ = true_edges(truth, data.genes)
    answers = {
        "lbf-mi": infer(data, "lbf-mi", time_limit=None),
        "lbf-mi, literal": infer(data, "lbf-mi", literal_constants=True, time_limit=None),
        "relnet": infer(data, "relnet"),
        "clr": infer(data, "clr"),
        "solve": solve(problem).network,
    }
    scores = {name: edge_scores(found.edges, true).f for name, found in answers.items()}
    return scores | {"every edge": every_edge(len(data.genes), true).f}


def mean_scores(cases: Iterable[tuple[Problem, Truth]]) -> Scores:
    runs = [f_scores(*case) for case in cases]
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}


def print_by_size(means: Mapping[int, Scores]) -> None:
    rows = ([size, *map("{:.3f}".format, scores.values())] for size, scores in means.items())
    print_table(["genes", *means[min(means)]], rows)


def random_case(genes: int, number: int, shuffle: bool) -> tuple[Problem, Truth]:
    seed = 1000 * genes + number
    truth = random_network(genes, kind="barabasi-albert", seed=seed)
    states = random_series(truth, 1, genes + 10, seed=seed).series[0].states
    order = np.random.default_rng(seed).permutation(genes) if shuffle else np.arange(genes)
    return Problem(
        Dataset(tuple(truth.genes[at] for at in order), (Series(states[:, order]),)), noise=0
    ), truth


def plot(means: Mapping[int, Scores], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, marker in zip(means[min(means)], "osv^Dx", strict=True):
        axes.plot(list(means), [scores[name] for scores in means.values()], marker=marker, label=name)
    axes.set(xlabel="genes", ylabel="mean F over edges", xticks=list(means), ylim=(0, None))
    axes.legend(ncols=2, frameon=False)
    figure.savefig(path, dpi=130, metadata={"Software": None} if path.suffix == ".png" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=range(10, 101, 10))
    parser.add_argument("--networks", type=int, default=10, help="at each size")
    parser.add_argument("--plot", type=Path, default="lbf-mi-sizes.png", help="needs matplotlib")
    parser.add_argument("--shuffle", action="store_true", help="the genes: as grown, the hubs come first")
    asked = parser.parse_args()
    means = {
        size: mean_scores(random_case(size, at, asked.shuffle) for at in range(asked.networks))
        for size in asked.sizes
    }
    print_by_size(means)
    plot(means, asked.plot)


if __name__ == "__main__":
    main()
