"""Each gene's menu: regulators and parameters that some chain has held, from which all chains draw proposals.

A gene's parameters and pushes settle to suit its regulators, so a chain hardly gets from one good set to
another a step at a time. A proposal is a jittered entry, which makes the menu a kernel density estimate.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from satgrn.model import Floats, Ints
from satgrn.runtime.jit import vectorised

ENTRIES = 60
"""For each gene. With more, working out a proposal's density would cost more than scoring it."""
JITTER = np.array([0.15, 0.12, 0.5, 0.5, 0.8])
"""The standard deviation for each log parameter: about that of its posterior, given the regulators."""
SAME_RESPONSE = 0.6
"""The chance that a regulator keeps the entry's response. Otherwise it takes any."""
SAME_PUSH = 0.9
"""The same for the class of the unrecorded push on the gene in each course."""


class Menus(NamedTuple):
    """Gene x entry, and then as in State."""

    regulators: Ints
    sizes: Ints
    theta: Floats
    pushed: Ints

    @classmethod
    def of(cls, held: Sequence["Menus"]) -> "Menus":
        """Join an even selection of menus that have one entry each."""
        chosen = np.unique(np.arange(ENTRIES) * len(held) // ENTRIES)
        return cls._make(
            np.concatenate(own, axis=1) for own in zip(*(held[at] for at in chosen), strict=True)
        )


@vectorised
def draw_from_menu(
    gene: int, menus: Any, prior: Any, regulators: Any, theta: Any, pushed: Any, rng: Any
) -> int:
    """Fill `regulators`, `theta` and `pushed` with a proposal, and return its size."""
    responses = len(prior.responses)
    entry = int(rng.random() * menus.sizes.shape[1])
    for j in range(menus.sizes[gene, entry]):
        regulators[0, j] = menus.regulators[gene, entry, 0, j]
        regulators[1, j] = menus.regulators[gene, entry, 1, j]
        if rng.random() > SAME_RESPONSE:
            regulators[1, j] = int(rng.random() * responses)
    for p in range(len(theta)):
        theta[p] = menus.theta[gene, entry, p] + JITTER[p] * rng.standard_normal()
    for course in range(len(pushed)):
        pushed[course] = menus.pushed[gene, entry, course]
        if rng.random() > SAME_PUSH:
            pushed[course] = int(rng.random() * len(prior.pushes))
    return int(menus.sizes[gene, entry])


@vectorised
def log_density(
    gene: int, menus: Any, prior: Any, regulators: Any, size: int, theta: Any, pushed: Any
) -> float:
    """The log density of that proposal, up to a constant. The regulators' order does not count."""
    responses = len(prior.responses)
    other_push = (1 - SAME_PUSH) / len(prior.pushes)
    total = 0.0
    for entry in range(menus.sizes.shape[1]):
        if menus.sizes[gene, entry] != size:
            continue
        density = 1.0
        for j in range(size):
            chance = 0.0
            for other in range(size):
                if menus.regulators[gene, entry, 0, other] == regulators[0, j]:
                    same = menus.regulators[gene, entry, 1, other] == regulators[1, j]
                    chance = (1 - SAME_RESPONSE) / responses + (SAME_RESPONSE if same else 0.0)
            density *= chance
        if density > 0:
            for course in range(len(pushed)):
                density *= other_push + (
                    SAME_PUSH if menus.pushed[gene, entry, course] == pushed[course] else 0.0
                )
            squares = 0.0
            for p in range(len(theta)):
                squares += ((theta[p] - menus.theta[gene, entry, p]) / JITTER[p]) ** 2
            total += density * math.exp(-squares / 2)
    return math.log(total)
