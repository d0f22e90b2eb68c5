"""Large simulated data sets, in which a few genes regulate all."""

import numpy as np

import lab_data
import satgrn
from satgrn import Network, Rule


def hub_network(genes, regulators, seed):
    """Each gene has two nested canalizing regulators among the first so many genes."""
    rng, tables = np.random.default_rng(seed), satgrn.random_network(genes, 2, "canalizing", seed)
    rules = (
        Rule.reduced(rng.choice(regulators, 2, replace=False).tolist(), own.table) for own in tables.rules
    )
    return Network(tables.genes, tuple(rules))


def level_text(network, series, hours, seed):
    """A table of noisy log2 levels in cultures that set out from random states."""
    rng, genes = np.random.default_rng(seed), len(network.genes)
    rates, (floor, fold) = 0.3 * 5 ** rng.random(genes), rng.uniform([[4], [3]], [[10], [16]], (2, genes))
    lines, steps = [",".join(["series", "time", *network.genes])], np.rint(np.array(hours) / lab_data.STEP)
    for number in range(series):
        course = lab_data.activities(network, rng.integers(0, 2, genes, np.int8), rates, "cells", rng)
        shares = np.array([next(course) for _ in range(int(steps[-1]) + 1)])[steps.astype(int)]
        levels = rng.normal(floor + np.log2(1 + (fold - 1) * shares), lab_data.NOISE)
        lines += [
            f"s{number},{hour},{','.join(f'{v:.3f}' for v in row)}"
            for hour, row in zip(hours, levels, strict=True)
        ]
    return "\n".join(lines)
