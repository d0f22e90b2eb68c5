"""Seeded screens: single cells at rest under a known network, each with the genes that it lost or gained."""

from itertools import combinations
from typing import Any

import numpy as np

from satgrn.errors import check_range
from satgrn.evaluation.cell_generator import BACKGROUND, COUNTS, annotated, check_size
from satgrn.model import Floats, Network, States
from satgrn.model.states import StateLike, start_state
from satgrn.result import Result, network_of

MOST_TARGETS = 300
"""Of a larger network, so many genes are perturbed."""
CELLS_A_CONDITION = 20
"""The fewest, on average."""
CONTROL_SHARE = 0.1
"""Of the cells, beside a condition's usual share."""
REPLICATES = 3
GUIDES = 3
"""For each gene."""
ESCAPE = 0.1
"""The share of the cells in which a guide fails."""
REPLICATE_SPREAD = 0.1
"""The standard deviation of a gene's log level between replicates."""
OFF = 0.05
"""The level of a gene that is off, beside one that is on."""
TICKS = 60
"""In each, a gene follows its rule with a chance of a half."""
FLICKER = 0.02
"""The chance that a gene disobeys its rule when it is updated. Its targets then vary with it."""


def random_screen(
    network: Network | Result,
    count: int = 5000,
    doubles: int = 0,
    start: StateLike | None = None,
    seed: int = 0,
) -> Any:
    """Simulate a perturbation screen.

    Return an AnnData of counts, with `perturbation`, `replicate` and `guide` in `obs`.

    The controls rest where a walk from the `start` leads, by default a random state. Each gene is held at the
    other value than it has there, alone and in so many random `doubles`.
    """
    network = network_of(network)
    genes = len(network.genes)
    check_range("seed", seed, 0)
    rng = np.random.default_rng([seed, 4])
    targets = np.sort(rng.permutation(genes)[:MOST_TARGETS]).tolist()
    pairs = list(combinations(targets, 2))
    check_range("doubles", doubles, 0, len(pairs))
    holds = [(), *((gene,) for gene in targets), *(pairs[at] for at in rng.permutation(len(pairs))[:doubles])]
    check_size(count, CELLS_A_CONDITION * len(holds), genes)
    first = rng.integers(0, 2, genes, dtype=np.int8) if start is None else start_state(start, network.genes)
    rest = _walked(network, first[None], np.zeros((1, genes), dtype=bool), 0, rng)[0]

    condition = rng.permutation(count) % len(holds) * (rng.random(count) > CONTROL_SHARE)
    aimed = np.array([np.isin(np.arange(genes), hold) for hold in holds])[condition]
    held = aimed & (rng.random(aimed.shape) > ESCAPE)
    states = _walked(network, rest ^ held, held, FLICKER, rng)
    replicate = rng.integers(REPLICATES, size=count)
    means = _means(states, replicate, rng)
    labels = [
        ";".join(f"{network.genes[gene]}={1 - rest[gene]}" for gene in hold) or "control" for hold in holds
    ]
    stems = ["+".join(network.genes[gene] for gene in hold) or "control" for hold in holds]
    guides = zip(condition.tolist(), rng.integers(1, GUIDES + 1, size=count).tolist(), strict=True)
    obs = {
        "perturbation": np.array(labels)[condition],
        "replicate": np.array([f"rep{at + 1}" for at in range(REPLICATES)])[replicate],
        "guide": [f"{stems[own]}_g{number}" for own, number in guides],
    }
    return annotated(means, obs, network.genes, rng)


def _walked(
    network: Network, states: States, held: np.ndarray, flicker: float, rng: np.random.Generator
) -> States:
    """Only the last third of a walk flickers, or cells would drift into other attractors."""
    for tick in range(TICKS):
        draws = rng.random(states.shape, np.float32)
        due = network.step(states) ^ (draws < (flicker / 2 if 3 * tick > 2 * TICKS else 0))
        states = np.where((draws < 0.5) & ~held, due, states).astype(np.int8)
    return states


def _means(states: States, replicate: np.ndarray, rng: np.random.Generator) -> Floats:
    """Return each cell's expected counts, with the genes that never change."""
    levels = COUNTS * rng.lognormal(0, 0.5, states.shape[1]) * (OFF + states)
    means = np.hstack([levels, np.tile(rng.lognormal(1, 1, BACKGROUND), (len(states), 1))])
    return np.asarray(means * rng.lognormal(0, REPLICATE_SPREAD, (REPLICATES, means.shape[1]))[replicate])
