"""Solve with --noise 0 --require no-cycles, given the true edges and 3 random candidates a gene.

With a folder of .bnet models, each gives 2 series of 5 points. Without one, nested canalizing
networks of 200 genes that have a cycle give 10 series of 6 points.
"""

import argparse
import time
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np

from satgrn.constraints.counterexamples import Demand, counterexamples
from satgrn.evaluation.generators import random_network, random_series
from satgrn.inference.solve import solve
from satgrn.model import Prior, PriorEdge
from satgrn.problem import Problem
from satgrn.runtime.run import Run


def candidates(network, seed):
    random, rows = np.random.default_rng(seed), []
    for target, rule in zip(network.genes, network.rules, strict=True):
        others = np.setdiff1d(range(len(network.genes)), rule.regulators)
        sources = [*rule.regulators, *random.permutation(others)[:3]]
        rows += [PriorEdge(network.genes[source], target) for source in sources]
    return Prior(tuple(rows))


def cases(args):
    if args.models:
        from satgrn.io import read_model

        for path in sorted(args.models.glob("*.bnet")):
            yield path.stem, read_model(path), 2, 5
    else:
        networks = ((seed, random_network(200, args.k, "canalizing", seed)) for seed in count(args.seed))
        cyclic = (
            each for each in networks if counterexamples(each[1], Demand(longest=1), Run(time_limit=None))
        )
        yield from ((f"k={args.k} seed {seed}", network, 10, 6) for seed, network in islice(cyclic, 5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="?")
    parser.add_argument("-k", type=int, default=3, help="regulators a gene in the generated networks")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--solver", default="auto")
    parser.add_argument("--time-limit", type=float, default=60)
    args = parser.parse_args()
    print("| network | genes | mismatches without | with | status | seconds |\n|---|---|---|---|---|---|")
    for name, network, series, points in cases(args):
        data = random_series(network, series, points, seed=args.seed)
        free = Problem(data, prior=candidates(network, args.seed), only_prior=True, noise=0)
        without, began = solve(free).mismatches, time.monotonic()
        result = solve(replace(free, require=("no-cycles",)), solver=args.solver, time_limit=args.time_limit)
        figures = name, len(data.genes), without, result.mismatches, result.status
        print("|", " | ".join(map(str, figures)), f"| {time.monotonic() - began:.1f} |", flush=True)


if __name__ == "__main__":
    main()
