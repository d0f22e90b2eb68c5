"""A network's mismatches, by plain simulation. This is the check on every solver's answer."""

from dataclasses import replace

import numpy as np

from satgrn.dynamics.unrolling import Unrolling
from satgrn.model import MISSING, Dataset, Flags, Network, Series, States
from satgrn.problem import Observation, Problem
from satgrn_encodings.backend import Incumbent
from satgrn_encodings.cnf import Cnf, constant, signed
from satgrn_encodings.sat import SatSolver

MOST_EMPTY_TO_TRY = 7
"""Empty cells in one state up to which every filling is tried. Beyond it, a solver proposes one."""


def mismatches(network: Network, problem: Problem) -> tuple[Observation, ...]:
    """The observations that the network misses, under its best filling and numbers of steps."""
    data = filled(network, problem) if problem.data.empty_cells else problem.data
    transitions = data.transitions
    wrong = ends(network, transitions.before, transitions.held, problem.steps) != transitions.after
    wrong &= counted(problem)
    best = wrong[wrong.sum(axis=2).argmin(axis=0), np.arange(wrong.shape[1])]
    return tuple(map(Observation._make, np.argwhere(best).tolist()))


def counted(problem: Problem) -> Flags:
    """Transition x gene: whether a difference there is a mismatch."""
    flags = ~problem.data.transitions.held
    for observation in problem.ignore:
        flags[observation] = False
    return flags


def filled(network: Network, problem: Problem) -> Dataset:
    """The data with the filling that gives the fewest mismatches, and a steady end if that is required."""
    data, flags = problem.data, counted(problem)
    complete = []
    for number, series in enumerate(data.series):
        states, timed = data.states(series), ~series.steady
        if empty := (states[timed] == MISSING).sum(axis=1).max(initial=0):
            fill = _fill_by_trial if empty <= MOST_EMPTY_TO_TRY else _fill_by_solver
            states[timed] = fill(network, problem, series, flags[data.transitions.series == number])
        complete.append(replace(series, states=states))
    return replace(data, series=tuple(complete))


def fixed_point(network: Network, state: States) -> States | None:
    """A filling of the state that the network leaves as it is, if there is one."""
    if (state == MISSING).sum() <= MOST_EMPTY_TO_TRY:
        options = fillings(state)
        return next(iter(options[(network.step(options) == options).all(axis=1)]), None)
    cnf = Cnf()
    path = Unrolling(network, cnf, [cnf.new() if value == MISSING else constant(value) for value in state])
    model = SatSolver(cnf).solve([-path.differs(0, 1)])
    return path.read(model, 0) if model else None


def fillings(state: States) -> States:
    """Every way to complete a state."""
    empty = np.flatnonzero(state == MISSING)
    states = np.tile(state, (1 << len(empty), 1))
    states[:, empty] = np.arange(len(states))[:, None] >> np.arange(len(empty)) & 1
    return states


def ends(network: Network, states: States, held: Flags, steps: tuple[int, int]) -> States:
    """Step x state x gene: where each state may be at the end of an interval."""
    path = [states]
    for _ in range(steps[1]):
        path.append(np.where(held, states, network.step(path[-1])))
    return np.stack(path[steps[0] :])


def _fill_by_trial(network: Network, problem: Problem, series: Series, flags: Flags) -> States:
    """A shortest path through the fillings of one time point after another."""
    held = problem.data.held(series)
    options = [fillings(state) for state in problem.data.states(series)[~series.steady]]
    starts = np.cumsum([len(each) for each in options])[:-1]
    reached = np.split(ends(network, np.concatenate(options), held, problem.steps), starts, axis=1)
    fewest, origins = np.zeros(len(options[0])), []
    for end, later, mask in zip(reached, options[1:], flags, strict=False):
        agreement = (2.0 * end[..., mask] - 1) @ (2.0 * later[:, mask] - 1).T
        total = fewest[:, None] + (mask.sum() - agreement.max(axis=0)) / 2
        fewest = total.min(axis=0)
        origins.append(total.argmin(axis=0))
    if problem.steady_end and not series.steady[-1]:
        moves = ((network.step(options[-1]) != options[-1]) & ~held).any(axis=1)
        fewest += moves * (flags.size + 1)
    path = [fewest.argmin()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array([each[at] for each, at in zip(options, reversed(path), strict=True)])


def _fill_by_solver(network: Network, problem: Problem, series: Series, flags: Flags) -> States:
    cnf, perturbed = Cnf(), network.perturbed(series.perturbation)
    cells = [
        [cnf.new() if v == MISSING else constant(v) for v in row]
        for row in problem.data.states(series)[~series.steady]
    ]
    objective = []
    for before, after, mask in zip(cells, cells[1:], flags, strict=False):
        path, misses = Unrolling(perturbed, cnf, before), {int(g): cnf.new() for g in np.flatnonzero(mask)}
        selected = {step: cnf.new() for step in range(problem.steps[0], problem.steps[1] + 1)}
        cnf.add(*selected.values())
        for step, selector in selected.items():
            for gene, miss in misses.items():
                for value in (False, True):
                    cnf.add(
                        -selector, signed(path.state(step)[gene], value), signed(after[gene], not value), miss
                    )
        objective += [(1, miss) for miss in misses.values()]
    if problem.steady_end and not series.steady[-1]:
        objective.append((flags.size + 1, Unrolling(perturbed, cnf, cells[-1]).differs(0, 1)))
    model = SatSolver(cnf).minimise(objective, lambda _: True, Incumbent())
    assert model is not None
    return np.array([[model[cell] for cell in row] for row in cells], dtype=np.int8)
