"""Print the performance tables: whole processes, their time and peak memory, and ratios to BoolNet.

RSCRIPT names an Rscript that has BoolNet. Without it, the ratios are left out.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from math import ceil, comb
from pathlib import Path

import numba
import numpy as np

import satgrn
from satgrn.constraints.system import Constraints
from satgrn.runtime.run import Run
from satgrn.runtime.simd import bit_count
from satgrn.search.objective import FEWEST

SATGRN = Path(sys.executable).with_name("satgrn")
HMEC = Path(__file__).parents[1] / "examples" / "hmec.csv"
EXACT = ("--noise", "0")
BEST_FIT = """
suppressMessages(library(BoolNet))
given <- commandArgs(TRUE)
table <- read.csv(given[1])
series <- lapply(split(table[startsWith(names(table), "G")], table$series), t)
fit <- reconstructNetwork(series, "bestfit", maxK = as.integer(given[2]))
cat(sum(sapply(fit$interactions, function(rules) rules[[1]]$error)))
"""
# Genes, transitions, k, options, and whether BoolNet finishes.
GROWTH = [
    (100, 100, 3, EXACT, True),
    (300, 100, 3, EXACT, True),
    (1000, 100, 3, EXACT, False),
    (100, 1000, 3, EXACT, False),
    (300, 1000, 3, EXACT, False),
    (100, 100, 4, EXACT, True),
    (100, 100, 5, EXACT, False),
    (100, 100, 3, (), False),
    (300, 100, 3, (), False),
    (1000, 100, 3, (), False),
]


def timed(*command, output):
    began = time.monotonic()
    with open(output, "w") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=subprocess.DEVNULL)
        _, code, usage = os.wait4(process.pid, 0)
    assert code == 0, command
    return time.monotonic() - began, usage.ru_maxrss // 1024


def row(*cells):
    print(
        "|",
        " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def header(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def noisy_series(genes, transitions, k):
    network = satgrn.random_network(genes, k)
    return network, satgrn.random_series(network, transitions // 5, 6, noise=0.05)


def growth(folder):
    header("genes", "transitions", "k", "noise", "status", "seconds", "MB", "BoolNet seconds", "ratio")
    data, out = folder / "series.csv", folder / "out"
    for genes, transitions, k, options, peer in [GROWTH[0], GROWTH[-3], *GROWTH]:
        satgrn.write_series(noisy_series(genes, transitions, k)[1], data)
        seconds, memory = timed(
            SATGRN, "solve", data, "-k", k, *options, "--time-limit", 600, "--json", output=out
        )
        result, rival = json.loads(out.read_text()), ("", "")
        if not (warm := folder / f"warm{len(options)}").exists():
            warm.touch()  # The first run of each kind fills the compile cache.
            continue
        if peer and "RSCRIPT" in os.environ:
            (folder / "fit.R").write_text(BEST_FIT)
            theirs, _ = timed(os.environ["RSCRIPT"], folder / "fit.R", data, k, output=out)
            assert int(out.read_text()) == result["mismatches"]
            rival = theirs, round(theirs / seconds)
        row(genes, transitions, k, "0" if options else "auto", result["status"], seconds, memory, *rival)


def jobs(folder):
    header("job", "answer", "seconds", "MB")
    data, prior, out = folder / "genome.csv", folder / "prior.csv", folder / "out"
    row("solve, HMEC", "", *min(timed(SATGRN, "solve", HMEC, output=out) for _ in range(5)))
    for limit in (10**6, 10**7):
        seconds, memory = timed(SATGRN, "enumerate", HMEC, "--limit", limit, "--json", output=out)
        row(
            f"enumerate {limit:,} HMEC networks to a file",
            f"{limit / seconds:,.0f} a second",
            seconds,
            memory,
        )
    network, series = noisy_series(20_000, 100, 3)
    satgrn.write_series(series, data)
    random, lines = np.random.default_rng(0), ["source,target"]
    for gene, rule in zip(network.genes, network.rules, strict=True):
        sources = list(dict.fromkeys([*rule.regulators, *random.integers(0, 20_000, 60).tolist()]))[:30]
        lines += [f"{network.genes[source]},{gene}" for source in sources]
    prior.write_text("\n".join(lines))
    for command, options in (("solve", EXACT), ("count", ())):
        figures = timed(
            SATGRN, command, data, "--prior", prior, "--only-prior", *options, "--json", output=out
        )
        answer = json.loads(out.read_text())
        verdict = answer.get("status") or f"{answer['kind']}, {len(answer['count']):,} digits"
        row(f"{command} {' '.join(options)}, 20,000 genes with 30 candidates each", verdict, *figures)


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
