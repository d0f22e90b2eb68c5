"""Leave each mutant of a screen out in turn, and predict where its genes end. See lab_data.py.

A gene truly ends on if its noise-free level in the last sample is above the threshold that the other series
gave it. The mutant "changes" a gene if that ends on in most cells of the mutant or of the resting culture,
but not of both. A prediction is given the larger of `ends_on` and `ends_off`.
"""

import argparse
from pathlib import Path

import numpy as np

import satgrn
from lab_data import HOURS, KINETICS, cultures, measured
from satgrn import Network, Problem

CONFIDENCES = (0.9, 0.7)


def outcomes(truth: Network, kinetics: str, seed: int) -> np.ndarray:
    """For each mutant and free gene: the chance of its likelier end, whether it came, whether it changed."""
    courses, rows = cultures(truth, "screen", kinetics, np.random.default_rng(seed)), []
    for unseen in courses[1:]:
        data = measured(truth.genes, HOURS["screen"], [each for each in courses if each is not unseen], seed)
        found = satgrn.predict(Problem(data), "s0", unseen.held)
        right = (found.ends_on > found.ends_off) == (unseen.levels[-1] > data.thresholds)
        changed = (unseen.shares[-1] > 0.5) != (courses[0].shares[-1] > 0.5)
        free = [gene not in unseen.held for gene in data.genes]
        rows.append(np.c_[np.maximum(found.ends_on, found.ends_off), right, changed][free])
    return np.vstack(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", type=Path, help="a folder of .bnet files")
    parser.add_argument("--most-genes", type=int, default=16)
    parser.add_argument("--kinetics", choices=KINETICS, default="cells")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    truths = [satgrn.read_model(path) for path in sorted(options.models.glob("*.bnet"))]
    small = [truth for truth in truths if len(truth.genes) <= options.most_genes]
    found = [outcomes(truth, options.kinetics, 1000 * options.seed + at) for at, truth in enumerate(small)]
    chance, right, changed = np.vstack(found).T
    print(f"{len(small)} models      values  given  predictions    claimed  come true    covered")
    for name, among in (("all genes", changed >= 0), ("changed genes", changed > 0)):
        for least in CONFIDENCES:
            sure = among & (chance >= least)
            shares = (
                *(each[sure].sum() / max(1, sure.sum()) for each in (chance, right)),
                sure.sum() / among.sum(),
            )
            print(
                f"{name:14}{among.sum():6}{least:7}{sure.sum():13}"
                + "".join(f"{each:11.1%}" for each in shares)
            )


if __name__ == "__main__":
    main()
