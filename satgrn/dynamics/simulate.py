"""Running a network forwards."""

from itertools import islice
from random import Random

import numpy as np

from satgrn.dynamics.subcubes import Logic, Subcube
from satgrn.errors import LimitError, check_choice, check_range
from satgrn.model import Dynamics, Network, States
from satgrn.model.states import PerturbationLike, StateLike
from satgrn.result import Result, network_of
from satgrn.runtime.run import Run
from satgrn.text import option

MAX_STEPS = 100_000


def simulate(
    network: Network | Result,
    start: StateLike,
    steps: int,
    perturbation: PerturbationLike = None,
    *,
    dynamics: Dynamics = "sync",
    seed: int = 0,
) -> States:
    """Run a network from a start, and return that state and the `steps` after it, as time x gene.

    A held gene is held from the start. `start` is a state such as "0110", "B=1,C=1" or [0, 1, 1, 0].
    A stack of starts gives a stack of series. Under `async` and `permissive` each series is a random walk,
    which `seed` repeats.
    """
    network = network_of(network)
    check_range("steps", steps, 0)
    if steps > MAX_STEPS:
        raise LimitError(f"{option('steps')} is at most {MAX_STEPS:,}.")
    state = network.start(start)
    held = network.held(perturbation)
    state[..., list(held)] = list(held.values())
    network = network.perturbed(perturbation)
    check_choice("dynamics", dynamics, Dynamics)
    if dynamics != "sync":
        return _walks(network, state, steps, dynamics, Run(time_limit=None, seed=seed))
    states = [state]
    for _ in range(steps):
        states.append(network.step(states[-1]))
    return np.stack(states, axis=-2)


def _walks(network: Network, starts: States, steps: int, dynamics: Dynamics, run: Run) -> States:
    from satgrn.dynamics.updating import SEMANTICS

    moves, random, genes = SEMANTICS[dynamics](Logic(network), run), Random(run.seed), len(network.genes)
    paths = []
    for start in starts.reshape(-1, genes):
        first = Subcube.of(start).ones
        path = [first, *islice(moves.walk(first, random), steps)]
        paths.append(
            [Subcube.at(state, genes).pattern(genes) for state in path + path[-1:] * (steps + 1 - len(path))]
        )
    return np.array(paths).reshape(*starts.shape[:-1], steps + 1, genes)
