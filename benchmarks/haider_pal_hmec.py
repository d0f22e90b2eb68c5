"""Haider and Pal's HMEC experiment: each figure that they report, beside ours and beside solve's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from satgrn.dynamics.attractors import attractors
from satgrn.dynamics.basins import states_of, successors
from satgrn.evaluation.accuracy import similarity_ratio
from satgrn.evaluation.score import score
from satgrn.evaluation.search_space import search_space
from satgrn.inference.count import count
from satgrn.inference.solve import solve
from satgrn.io import read_series
from satgrn.methods.infer import infer
from satgrn.model import Dataset, Network, Prior, PriorEdge, Series
from satgrn.problem import Problem
from satgrn_cli.terminal import print_table

HMEC = read_series(Path(__file__).parent.parent / "examples" / "hmec.csv")
# Reconstructed to match what the paper's text says of its network. This is not its Figure 1.
WIRING = [(2, 3, 4), (1, 3, 4), (1, 5, 6), (1, 2, 3), (1, 2, 3), (2, 3, 5)]
RANDOM_WIRINGS = 2000


def prior_of(wiring: Sequence[Sequence[int]]) -> Prior:
    pairs = zip(HMEC.genes, wiring, strict=True)
    return Prior(tuple(PriorEdge(HMEC.genes[s - 1], target) for target, sources in pairs for s in sources))


def fitted(data: Dataset, wiring: Sequence[Sequence[int]]) -> Network:
    return infer(data, "haider-pal", prior=prior_of(wiring)).network


def figures(network: Network) -> list[object]:
    found = score(network, HMEC)
    ends = len(attractors(network).attractors)
    return [found.path.score, f"{found.mismatches}/{found.observations}", ends, f"{found.coherency:.3g}"]


def print_networks() -> None:
    wired = Problem(HMEC, prior=prior_of(WIRING), only_prior=True)
    networks = {
        "haider-pal, reconstructed wiring": fitted(HMEC, WIRING),
        "haider-pal, gene 1 rewired": fitted(HMEC, [(3, 4, 5), *WIRING[1:]]),
        "haider-pal, no prior": infer(HMEC, "haider-pal").network,
        "solve, reconstructed wiring": solve(wired).network,
        "solve, no prior": solve(Problem(HMEC)).network,
        "solve, no prior, single-attractor": solve(Problem(HMEC, require=("single-attractor",))).network,
    }
    rows = [["paper", 11, "3/30", 1, 1], ["paper, gene 1 rewired", 4, "-", "several", "lower"]]
    rows += [[name, *figures(network)] for name, network in networks.items()]
    print_table(["network", "score", "inconsistent", "attractors", "coherency"], rows)


def print_refits() -> None:
    truth, rows = fitted(HMEC, WIRING), []
    for path, reported in [([32, 24, 49, 56, 57], "1"), ([6, 56, 57], "0.4214"), ([36, 56, 57], "-")]:
        data = replace(HMEC, series=(Series(states_of(path, 6)),))
        refits = fitted(data, WIRING), solve(Problem(data, prior=prior_of(WIRING), only_prior=True)).network
        real = successors(truth)[path[:-1]].tolist() == path[1:]
        rows.append([path, real, reported, *(f"{float(similarity_ratio(truth, n)):.4f}" for n in refits)])
    print_table(["path", "is a path", "R in the paper", "haider-pal", "solve"], rows)
    rewired = (fitted(HMEC, [*WIRING[:5], each]) for each in combinations(range(1, 7), 3))
    possible = sum(not (successors(network)[[48, 49, 6]] & 1).any() for network in rewired)
    print(f"Regulator triples of gene 6 that let 48, 49 and 6 all lead to 56: {possible} of 20")


def print_rarity() -> None:
    drawn = [infer(HMEC, "haider-pal", draws=1, seed=seed) for seed in range(RANDOM_WIRINGS)]
    lone = [d for d in drawn if [a.states for a in attractors(d.network).attractors] == [("111001",)]]
    best = [each for each in lone if (each.details["score"], each.mismatches) == (11, 3)]
    print(f"Of {len(drawn):,} random wirings, {len(lone) / len(drawn):.1%} give the lone attractor 57,")
    print(f"and {len(best) / len(drawn):.1%} also have score 11 and 3/30. The paper expects 1/64.")
    print(f"Space left: 1.65e15 in the paper, {search_space(6, 3, 5).space_left} by its formula.")
    print(f"Distinct networks with the fewest mismatches: {count(Problem(HMEC)).count:,}")


if __name__ == "__main__":
    for experiment in (print_networks, print_refits, print_rarity):
        experiment()
        print()
