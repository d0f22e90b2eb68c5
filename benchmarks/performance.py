"""Print the performance tables: whole processes, their time and peak memory, and ratios to BoolNet.

RSCRIPT names an Rscript that has BoolNet. Without it, the ratios are left out.
"""

import argparse
import json
import os
import tempfile
import time
from math import ceil, comb
from pathlib import Path

import numba
import numpy as np

import satgrn
from processes import COMMAND, header, row, timed
from satgrn.constraints.system import Constraints
from satgrn.runtime.run import Run
from satgrn.runtime.simd import bit_count
from satgrn.search.objective import FEWEST

HMEC = Path(__file__).parents[1] / "examples" / "hmec.csv"
EXACT, LISTED = ("--noise", "0"), 10**6
BEST_FIT = """
suppressMessages(library(BoolNet))
given <- commandArgs(TRUE)
table <- read.csv(given[1])
series <- lapply(split(table[startsWith(names(table), "G")], table$series), t)
fit <- reconstructNetwork(series, "bestfit", maxK = as.integer(given[2]))
cat(sum(sapply(fit$interactions, function(rules) rules[[1]]$error)))
"""
# Genes, transitions, k, and whether BoolNet finishes within minutes.
GROWTH = [
    (10, 100, 3, True),
    (30, 100, 3, True),
    (100, 100, 3, True),
    (100, 100, 4, True),
    (100, 100, 5, False),
    (300, 1000, 3, False),
    (1000, 100, 3, False),
]


def noisy_series(genes, transitions, k):
    network = satgrn.random_network(genes, k)
    return network, satgrn.random_series(network, transitions // 5, 6, noise=0.05)


def growth(folder):
    header("genes", "transitions", "k", "status", "seconds", "MB", "BoolNet seconds", "ratio")
    data = folder / "series.csv"
    (folder / "fit.R").write_text(BEST_FIT)
    satgrn.solve(satgrn.Problem(noisy_series(100, 100, 3)[1], noise=0))  # Fills the compile cache.
    for genes, transitions, k, peer in GROWTH:
        satgrn.write_series(noisy_series(genes, transitions, k)[1], data)
        text, seconds, memory = timed([COMMAND, "solve", data, "-k", k, *EXACT, "--json"])
        result, rival = json.loads(text), ("", "")
        if peer and "RSCRIPT" in os.environ:
            fewest, theirs, _ = timed([os.environ["RSCRIPT"], folder / "fit.R", data, k])
            assert int(fewest) == result["mismatches"]
            rival = theirs, theirs / seconds
        row(genes, transitions, k, result["status"], seconds, memory, *rival)


def jobs(folder):
    header("job", "answer", "seconds", "MB")
    data, prior = folder / "genome.csv", folder / "prior.csv"
    row("solve, HMEC", "", *min(timed([COMMAND, "solve", HMEC])[1:] for _ in range(5)))
    network, series = noisy_series(20_000, 100, 3)
    satgrn.write_series(series, data)
    random, lines = np.random.default_rng(0), ["source,target"]
    for gene, rule in zip(network.genes, network.rules, strict=True):
        sources = list(dict.fromkeys([*rule.regulators, *random.integers(0, 20_000, 60).tolist()]))[:30]
        lines += [f"{network.genes[source]},{gene}" for source in sources]
    prior.write_text("\n".join(lines))
    for command, options in (("solve", EXACT), ("count", ())):
        text, *figures = timed([COMMAND, command, data, "--prior", prior, "--only-prior", *options, "--json"])
        answer = json.loads(text)
        verdict = answer.get("status") or f"{answer['kind']}, {len(answer['count']):,} digits"
        row(f"{command} {' '.join(options)}, 20,000 genes with 30 candidates each", verdict, *figures)
    _, seconds, memory = timed([COMMAND, "enumerate", HMEC, "--limit", LISTED, "--json"])
    row(f"enumerate {LISTED:,} HMEC networks to a file", f"{LISTED / seconds:,.0f} a second", seconds, memory)


@numba.njit
def count_bits(words, rounds):
    total = 0
    for mask in range(rounds):
        for at in range(len(words)):
            total += bit_count(words[at] & mask)
    return total


def popcount_share(_):
    """A popcount kernel needs at least one popcount for each set, target and 64 transitions."""
    words, problem = np.arange(2048), satgrn.Problem(noisy_series(640, 100, 3)[1])
    rates, constraints = [], Constraints.of(problem)
    costs = FEWEST.row_costs(constraints, constraints.evidence)
    for work, popcounts in (
        (lambda: count_bits(words, 10**6), len(words) * 10**6),
        (lambda: costs.cheapest(constraints.genes, 1, Run(jobs=1)), 640 * comb(640, 3) * ceil(100 / 64)),
    ):
        work()
        began = time.monotonic()
        work()
        rates.append(popcounts / (time.monotonic() - began))
    header("popcounts a second, one core", "the search's equivalent", "share")
    row(f"{rates[0]:.2g}", f"{rates[1]:.2g}", f"{rates[1] / rates[0]:.0%}")


def main():
    tables = {"growth": growth, "jobs": jobs, "popcount": popcount_share}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        for name in [only] if only else tables:
            tables[name](Path(folder))


if __name__ == "__main__":
    main()
