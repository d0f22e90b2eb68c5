"""The networks that an intervention must work in."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.decisions.basis import Basis
from satgrn.decisions.starts import Start
from satgrn.dynamics.subcubes import Subcube
from satgrn.model import MISSING, Network, Rule
from satgrn.model.states import holding
from satgrn.problem import Problem
from satgrn.result import Result, problem_of
from satgrn.runtime.run import Run

DRAWS = 400
"""A share of 0.9 among so many has a standard error of 0.015."""


class Given(NamedTuple):
    """The `networks` have what is held in any case as constants. Each has one of the `starts`."""

    networks: Sequence[Network]
    starts: Sequence[int | None]
    basis: Basis
    notes: tuple[str, ...]


def given_networks(
    source: Problem | Result, start: Start | None, held: Mapping[int, int], draws: int | None, run: Run
) -> Given:
    """A condition is off unless it is held."""
    problem = problem_of(source)
    fillings = None
    if problem.only_a_model:
        assert problem.model
        networks = [problem.model.network()]
        basis = Basis("consistent", 1, True)
        notes: tuple[str, ...] = ()
    else:
        # Loading the means of inference would take longer than most single models do.
        from satgrn.decisions.pool import drawn_networks, fillings_of

        origin = start.origin if start else None
        drawn = drawn_networks(source, draws or DRAWS, run, [origin], for_fates=False)
        networks = drawn.networks
        fillings = fillings_of(drawn, problem, origin)
        basis = Basis.of(drawn)
        notes = drawn.notes
    conditions = {problem.data.positions[name]: 0 for name in problem.data.conditions}
    constants = {gene: Rule.constant(value) for gene, value in (conditions | dict(held)).items()}
    starts: Sequence[int | None] = [None] * len(networks)
    if start:
        states = np.tile(start.state, (len(networks), 1))
        states = states if fillings is None else np.where(fillings == MISSING, states, fillings)
        starts = [Subcube.of(holding(state, held)).ones for state in states]
        notes += start.notes if fillings is None else ()
    return Given([network.replacing(constants) for network in networks], starts, basis, notes)
