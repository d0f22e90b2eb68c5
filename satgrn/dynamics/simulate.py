"""Running a network forwards under synchronous update."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from satgrn.errors import InputError, LimitError
from satgrn.model import Network, States

MAX_STEPS = 100_000


def simulate(
    network: Network, start: ArrayLike, steps: int, perturbation: Mapping[str, int] | None = None
) -> States:
    """The start and the `steps` states after it, time x gene. A held gene is held from the start.

    `start` is a state such as "0110" or [0, 1, 1, 0]. A stack of states gives a stack of series.
    """
    if steps < 0:
        raise InputError(f"--steps must be 0 or more, not {steps}.")
    if steps > MAX_STEPS:
        raise LimitError(f"--steps is at most {MAX_STEPS:,}.")
    network, state = _prepared(network, start, perturbation or {})
    states = [state]
    for _ in range(steps):
        states.append(network.step(states[-1]))
    return np.stack(states, axis=-2)


def _prepared(network: Network, start: ArrayLike, perturbation: Mapping[str, int]) -> tuple[Network, States]:
    given = np.array(["01".find(digit) for digit in start] if isinstance(start, str) else start)
    if given.shape[-1:] != (len(network.genes),) or not np.isin(given, (0, 1)).all():
        raise InputError(f"A start state needs a 0 or a 1 for each of the {len(network.genes)} genes.")
    state = given.astype(np.int8)
    for name, value in perturbation.items():
        state[..., network.index(name, "The perturbation")] = value
    return network.perturbed(perturbation), state
