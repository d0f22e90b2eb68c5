"""Are confident predictions of unseen knock-outs right? On the .bnet models of a folder.

Training is on 10 unperturbed series of 6 points. Each gene in turn is then knocked out, from each
training series' start and from 10 new random states. The values are those of the other genes at steps
1 to 5, or their fates in the attractor. A value is "changed" if the true model gives another without
the knock-out. The baseline, "it changes nothing", gives the true model's unperturbed value.
"""

import argparse
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from satgrn.decisions.pool import gather
from satgrn.dynamics.simulate import simulate
from satgrn.ensemble import Ensemble, trial, unpacked
from satgrn.evaluation.generators import random_series
from satgrn.io import read_model
from satgrn.model import Network
from satgrn.problem import Problem
from satgrn.runtime.run import Run

SERIES, LENGTH, CONFIDENT, SETTLING = 10, 6, 0.9, 200


def true_values(truth: Network, starts: np.ndarray, held: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """Start x step x gene, and start x 1 x gene with 2 for a gene that oscillates."""
    paths = simulate(truth, starts, SETTLING, held)
    ends = paths[:, SETTLING // 2 :]
    return paths[:, 1:LENGTH], np.where(np.ptp(ends, axis=1), 2, ends[:, 0])[:, None]


def chances(ensemble: Ensemble, starts: np.ndarray, gene: int) -> tuple[np.ndarray, np.ndarray]:
    """The same shapes with a first axis for each value. This is `predict`, for many starts at once."""
    trials = np.array([trial(start, {gene: 0}) for start in starts])
    path = [unpacked(words, len(trials)).mean(axis=1) for words in ensemble.paths(trials, LENGTH - 1)]
    on = np.stack(path[1:], axis=1)
    ever_on, ever_off, _ = ensemble.fates(trials, Run(time_limit=None))
    return np.stack([1 - on, on]), np.stack([~ever_on, ~ever_off, ever_on & ever_off]).mean(axis=2)[
        :, :, None
    ]


def tallies(truth: Network, seed: int) -> dict[tuple[str, str, str], Counter[str]]:
    data, found = random_series(truth, SERIES, LENGTH, seed=seed), defaultdict(Counter)
    ensemble = gather(Problem(data), None, Run(seed=seed, jobs=1))[0]
    new = np.random.default_rng([seed, 9]).integers(0, 2, (SERIES, len(truth.genes)), dtype=np.int8)
    starts = np.vstack([[series.states[0] for series in data.series], new])
    seen, unperturbed = np.arange(len(starts))[:, None, None] < SERIES, true_values(truth, starts, {})
    for gene, name in enumerate(truth.genes):
        outcomes = zip(
            chances(ensemble, starts, gene), true_values(truth, starts, {name: 0}), unperturbed, strict=True
        )
        for what, (chance, true, plain) in zip(("steps", "attractor"), outcomes, strict=True):
            sure, others = chance.max(axis=0) >= CONFIDENT, np.arange(len(truth.genes)) != gene
            flags = {"sure": sure, "right": sure & (chance.argmax(axis=0) == true), "baseline": plain == true}
            for origin, which in product(("observed", "new"), ("all", "changed")):
                chosen = others & (seen == (origin == "observed")) & ((which == "all") | (true != plain))
                found[what, origin, which].update(
                    {key: int(each[chosen].sum()) for key, each in flags.items()}
                )
                found[what, origin, which]["values"] += int(chosen.sum())
    return found


def line(name: str, tally: Counter[str]) -> str:
    shares = [
        tally["right"] / max(1, tally["sure"]),
        *(tally[key] / tally["values"] for key in ("sure", "baseline")),
    ]
    return f"{name:44}{tally['values']:10,}" + "".join(f"{share:10.1%}" for share in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="a folder of .bnet files")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--most-genes", type=int, default=20)
    options, totals = parser.parse_args(), defaultdict(Counter)
    print(f"{'steps from new starts':44}    values come true   covered  baseline")
    for path in sorted(options.models.glob("*.bnet")):
        if len((truth := read_model(path)).genes) <= options.most_genes:
            before = totals["steps", "new", "all"].copy()
            for seed in range(options.seeds):
                for key, tally in tallies(truth, seed).items():
                    totals[key] += tally
            print(line(path.stem, totals["steps", "new", "all"] - before), flush=True)
    for (what, origin, which), tally in sorted(totals.items(), reverse=True):
        print(line(f"{what}, {origin} starts, {which} values", tally))


if __name__ == "__main__":
    main()
