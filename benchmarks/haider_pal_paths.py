"""Haider and Pal's similarity ratio from 1, 2 and 3 paths, with the true and with a random wiring.

Their test network is not available, so these are random ones of the kind that they describe.
The paths are noiseless, and solve is told so.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from satgrn.dynamics.basins import states_of, successors
from satgrn.evaluation.accuracy import similarity_ratio
from satgrn.evaluation.generators import random_network
from satgrn.evaluation.similarity import StateGraph
from satgrn.inference.solve import solve
from satgrn.methods.infer import infer
from satgrn.model import Dataset, Network, Prior, PriorEdge, Series
from satgrn.problem import Problem
from satgrn_cli.terminal import print_table

GENES, K, FEWEST_ATTRACTORS, FEWEST_STEPS = 7, 3, 4, 4

Basins = list[list[Series]]


def _test_networks() -> Iterator[tuple[Network, Basins]]:
    for seed in count():
        truth = random_network(GENES, K, seed=seed)
        graph, basins = StateGraph(successors(truth)), defaultdict(list)
        for start in graph.gardens_of_eden.tolist():
            if len(path := graph.path(start)) > FEWEST_STEPS:
                basins[graph.basin[start]].append(Series(states_of(path, GENES), str(start)))
        if len(graph.cycles) >= FEWEST_ATTRACTORS and len(basins) >= 3:
            yield truth, list(basins.values())


def asked_networks(description: str) -> list[tuple[Network, Basins]]:
    """Each network, with its paths of 4 steps or more from a garden-of-Eden state, by attractor."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--networks", type=int, default=25)
    return list(islice(_test_networks(), parser.parse_args().networks))


def wiring_of(network: Network) -> Prior:
    return Prior(tuple(PriorEdge(edge.source, edge.target, status="required") for edge in network.edges))


def ratios(truth: Network, basins: Basins, paths: int, true_wiring: bool, trials: int = 10) -> list[float]:
    """The mean and the best R of haider-pal, then of solve, over draws of paths to different attractors."""
    rng, found = random.Random(paths), []
    for trial in range(trials):
        series = list(map(rng.choice, rng.sample(basins, paths)))
        # The paper's primary series, among equally long ones, is one that ends in a fixed point.
        series.sort(key=lambda each: (truth.step(each.states[-1]) != each.states[-1]).any())
        data = Dataset(truth.genes, tuple(series))
        prior = wiring_of(truth if true_wiring else random_network(GENES, K, seed=10**6 + trial))
        networks = (
            infer(data, "haider-pal", prior=prior).network,
            solve(Problem(data, prior=prior, noise=0)).network,
        )
        found.append([float(similarity_ratio(truth, network)) for network in networks])
    return [summary(column) for column in np.transpose(found) for summary in (np.mean, np.max)]


def main() -> None:
    networks, rows = asked_networks(__doc__), []
    for wiring in ("true", "random"):
        for paths in (1, 2, 3):
            means = np.mean([ratios(*each, paths, wiring == "true") for each in networks], axis=0)
            rows.append([wiring, paths, *(f"{mean:.3f}" for mean in means)])
    print_table(["wiring", "paths", "haider-pal mean", "haider-pal best", "solve mean", "solve best"], rows)


if __name__ == "__main__":
    main()
