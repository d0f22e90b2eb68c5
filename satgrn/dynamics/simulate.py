"""Running a network forwards under synchronous update."""

import numpy as np

from satgrn.errors import LimitError, check_range
from satgrn.model import Network, States
from satgrn.model.states import PerturbationLike, StateLike, held_genes, start_state
from satgrn.text import option

MAX_STEPS = 100_000


def simulate(network: Network, start: StateLike, steps: int, perturbation: PerturbationLike = None) -> States:
    """The start and the `steps` states after it, time x gene. A held gene is held from the start.

    `start` is a state such as "0110", "B=1,C=1" or [0, 1, 1, 0]. A stack gives a stack of series.
    """
    check_range("steps", steps, 0)
    if steps > MAX_STEPS:
        raise LimitError(f"{option('steps')} is at most {MAX_STEPS:,}.")
    state, held = start_state(start, network.genes), held_genes(perturbation, network.genes)
    state[..., list(held)] = list(held.values())
    network = network.perturbed(perturbation)
    states = [state]
    for _ in range(steps):
        states.append(network.step(states[-1]))
    return np.stack(states, axis=-2)
