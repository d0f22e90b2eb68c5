"""Do suggested experiments teach more than random ones? On the .bnet models of a folder.

Every arm starts from the same 3 series of 6 points, gains one such series an experiment, and ends
with `solve` at its defaults. The figure is the share of next values that its network gets right,
over 4,000 random states.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from satgrn.decisions.suggest import suggest
from satgrn.dynamics.simulate import simulate
from satgrn.evaluation.generators import random_series
from satgrn.inference.solve import solve
from satgrn.io import read_model
from satgrn.model import Dataset, Network, Series
from satgrn.problem import Problem

FIRST_SERIES, LENGTH, STATES, MOST_GENES = 3, 6, 4000, 20
ARMS = ("10 random", "6 free", "6 menu")
KEY = """random: an unperturbed series from a random start.
free: suggested with --any-start. menu: suggested by default, from the observed starts."""


def with_experiment(data: Dataset, truth: Network, start: object, held: dict[str, int]) -> Dataset:
    series = Series(simulate(truth, start, LENGTH - 1, held), f"e{len(data.series)}", perturbation=held)
    return replace(data, series=(*data.series, series))


def collected(truth: Network, arm: str, seed: int) -> Dataset:
    data, rng = random_series(truth, FIRST_SERIES, LENGTH, seed=seed), np.random.default_rng([seed, 7])
    count, _, kind = arm.partition(" ")
    for _ in range(int(count)):
        start, held = rng.integers(0, 2, len(truth.genes)), {}
        if kind != "random":
            found = suggest(Problem(data), count=1, any_start=kind == "free", seed=seed, jobs=1)
            if not found.experiments:
                break
            start, held = found.experiments[0].start, dict(found.experiments[0].perturbation)
        data = with_experiment(data, truth, start, held)
    return data


def accuracy(truth: Network, arm: str, seed: int) -> float:
    network = solve(Problem(collected(truth, arm, seed)), seed=seed, jobs=1).network
    states = np.random.default_rng([seed, 8]).integers(0, 2, (STATES, len(truth.genes)), dtype=np.int8)
    return float((network.step(states) == truth.step(states)).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="a folder of .bnet files")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    options, rows = parser.parse_args(), []

    def show(name: str, figures: np.ndarray) -> None:
        print(f"{name:44}" + "".join(f"{figure:11.4f}" for figure in figures), flush=True)

    print(KEY, f"{'model':44}" + "".join(f"{arm:>11}" for arm in options.arms), sep="\n")
    for path in sorted(options.models.glob("*.bnet")):
        if len((truth := read_model(path)).genes) <= MOST_GENES:
            seeds = range(options.first_seed, options.first_seed + options.seeds)
            rows.append([[accuracy(truth, arm, seed) for arm in options.arms] for seed in seeds])
            show(path.stem, np.mean(rows[-1], axis=0))
    show(f"mean of {len(rows)} models", np.mean(rows, axis=(0, 1)))
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
