"""Haider and Pal's comparison with REVEAL and MDL, on random networks.

As in the paper, every method gets the one path that suits haider-pal with the true wiring best.
The paper withholds the wiring from the rivals alone; the rows without it are the equal terms.
"""

import numpy as np

from haider_pal_paths import Basins, asked_networks, wiring_of
from satgrn.evaluation.accuracy import next_state_accuracy, similarity_ratio
from satgrn.inference.solve import solve
from satgrn.methods.infer import infer
from satgrn.model import Dataset, Network
from satgrn.problem import Problem
from satgrn_cli.terminal import print_table


def measured(truth: Network, basins: Basins) -> dict[str, tuple[float, float]]:
    prior = wiring_of(truth)
    paths = [Dataset(truth.genes, (series,)) for basin in basins for series in basin]
    data = max(
        paths, key=lambda each: similarity_ratio(truth, infer(each, "haider-pal", prior=prior).network)
    )
    answers = {
        "haider-pal, true wiring": infer(data, "haider-pal", prior=prior),
        "solve, true wiring": solve(Problem(data, prior=prior, noise=0)),
        **{method: infer(data, method) for method in ("haider-pal", "reveal", "mdl")},
        "solve": solve(Problem(data, noise=0)),
    }
    return {
        name: (float(similarity_ratio(truth, found.network)), next_state_accuracy(truth, found.network))
        for name, found in answers.items()
    }


def main() -> None:
    runs = [measured(*each) for each in asked_networks(__doc__)]
    means = {name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}
    print_table(["method", "R", "next state"], ([name, *map("{:.3f}".format, means[name])] for name in means))


if __name__ == "__main__":
    main()
