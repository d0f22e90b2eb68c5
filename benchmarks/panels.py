"""Does support hold if most regulators were not measured? The columns are those of lab.py.

A panel is part of a random network with 2 nested canalizing regulators a gene, in 8 varied cultures.
"""

import argparse
import time

import numpy as np

import satgrn
from lab import HEADER, claims, line
from lab_data import HOURS, KINETICS, cultures, measured

PANELS = ((30, 30, 12), (30, 60, 12), (30, 120, 12), (30, 1000, 12), (300, 1200, 2))
"""Genes measured, genes in all, and networks."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=100)
    first = parser.parse_args().seed
    print(HEADER)
    for count, genes, networks in PANELS:
        runs, seconds = [], 0.0
        for seed in range(first, first + networks):
            truth = satgrn.random_network(genes, 2, "canalizing", seed)
            whole = cultures(truth, "varied", KINETICS[seed % 2], np.random.default_rng(seed))
            names, panel = (
                truth.genes[:count],
                [each._replace(levels=each.levels[:, :count]) for each in whole],
            )
            true = {e[:2]: e.sign for e in truth.edges if e.source != e.target and {*e[:2]} <= {*names}}
            started = time.perf_counter()
            runs.append((claims(measured(names, HOURS["varied"], panel, seed), true), len(true)))
            seconds += time.perf_counter() - started
        print(line(f"{count} of {genes}", runs, seconds), flush=True)


if __name__ == "__main__":
    main()
