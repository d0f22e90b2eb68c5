"""The default model on thousands of genes, through the command.

binary: 1,000 nested canalizing genes, in 20 series of 6 points with 5% noise.
levels: 5,000 genes that 100 of them regulate, in 10 cultures of 6 samples. All may regulate.
genome: 20,000 genes that 1,500 regulate, in the same design. Those are the --regulators.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import genomes
import satgrn
from processes import header, row, timed
from satgrn.result import LIKELY, SURE

DESIGNS = {"binary": (1000, None), "levels": (5000, 100), "genome": (20_000, 1500)}
HOURS = (0, 1, 2, 4, 8, 16)
LONGER = """
import os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The command does so before it loads numpy.
from dataclasses import replace
from satgrn_cli.app import main
from satgrn.likelihood.{0} import model
own = model.PARAMS
work = ("effort", "rounds", "fewest_rounds") if "{0}" == "binary" else ("passes",)
longer = {{each: {1} * getattr(own, each) for each in work}}
model.PARAMS = replace(own, **longer)
main()
"""


def write_inputs(design, folder, seed):
    genes, regulators = DESIGNS[design]
    if design == "binary":
        network = satgrn.random_network(genes, 3, "canalizing", seed)
        satgrn.write_series(satgrn.random_series(network, 20, 6, noise=0.05, seed=seed), folder / "data.csv")
    else:
        network = genomes.hub_network(genes, regulators, seed)
        (folder / "data.csv").write_text(genomes.level_text(network, 10, HOURS, seed))
    (folder / "regulators.txt").write_text("\n".join(network.genes[:regulators]))
    return {edge[:2]: edge.sign for edge in network.edges if edge.source != edge.target}


def accuracy(answer, truth):
    """AUPR; the sure edges, and the share true; the likely ones, their mean support, and the share true."""
    edges = sorted((e for e in answer["edges"] if e["source"] != e["target"]), key=lambda e: -e["support"])
    support = np.array([e["support"] for e in edges])
    right = np.array([truth.get((e["source"], e["target"])) in (e["sign"], "±") for e in edges])
    sure, likely = support >= SURE, (support >= LIKELY) & (support < SURE)
    means = (float(own.mean()) if len(own) else "" for own in (right[sure], support[likely], right[likely]))
    area = right.cumsum() / np.arange(1, len(right) + 1) @ right / len(truth)
    return f"{area:.3f}", sure.sum(), next(means), likely.sum(), *means


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("designs", nargs="*", default=DESIGNS, metavar="DESIGN")
    parser.add_argument("--longer", type=int, default=1, help="do so many times the rounds or passes")
    parser.add_argument("--folder", type=Path, help="keep the inputs here")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    header("design", "seconds", "MB", "converged", "AUPR", "sure", "true", "likely", "support", "true")
    with tempfile.TemporaryDirectory() as scratch:
        for design in options.designs:
            (folder := (options.folder or Path(scratch)) / design).mkdir(parents=True, exist_ok=True)
            with ProcessPoolExecutor(1) as apart:  # A command would inherit this process's peak memory.
                truth = apart.submit(write_inputs, design, folder, options.seed).result()
            program = LONGER.format("binary" if design == "binary" else "levels", options.longer)
            more = [
                "--time-limit",
                600 * options.longer,
                *["--regulators", "regulators.txt"] * (design == "genome"),
            ]
            text, *cost = timed([sys.executable, "-c", program, "solve", "data.csv", "--json", *more], folder)
            answer = json.loads(text)
            row(design, *cost, answer["convergence"]["converged"], *accuracy(answer, truth))


if __name__ == "__main__":
    main()
