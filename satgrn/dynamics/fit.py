"""A network's mismatches, by plain simulation. This is the check on every solver's answer."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from satgrn.dynamics.unrolling import Unrolling
from satgrn.model import MISSING, Cell, Dataset, Flags, Network, Series, Statement, States
from satgrn.problem import Observation, Problem
from satgrn_encodings.backend import Incumbent
from satgrn_encodings.cnf import Cnf, constant, signed
from satgrn_encodings.sat import SatSolver

MOST_EMPTY_TO_TRY = 7
"""Empty cells in one state up to which every filling is tried. Beyond it, a solver proposes one."""


def mismatches(network: Network, problem: Problem) -> tuple[Observation, ...]:
    """The transitions' observations that the network misses, under its best filling and numbers of steps."""
    if not len(problem.data.transitions.before):
        return ()
    data = filled(network, problem) if problem.data.empty_cells else problem.data
    transitions = data.transitions
    wrong = ends(network, transitions.before, transitions.held, problem.steps) != transitions.after
    wrong &= counted(problem)
    best = wrong[wrong.sum(axis=2).argmin(axis=0), np.arange(wrong.shape[1])]
    return tuple(map(Observation._make, np.argwhere(best).tolist()))


def sharing(problem: Problem, states: Mapping[str, States]) -> Problem:
    """Where a steady sample's start is one of these full states, its empty cells are filled from there."""
    series = list(problem.data.series)
    for rest in problem.data.rests:
        if rest.start and rest.start_row and rest.start in states and MISSING in problem.observed[rest.start]:
            rows, own = series[rest.series].states.copy(), problem.observed[rest.start]
            rows[rest.start_row] = np.where(own == MISSING, states[rest.start], own)
            series[rest.series] = replace(series[rest.series], states=rows)
    same = tuple(series) == problem.data.series
    return problem if same else replace(problem, data=replace(problem.data, series=tuple(series)))


def observations(problem: Problem, statements: Iterable[Statement]) -> dict[str, States]:
    """The known cells of each name that has a full state."""
    full = {name for statement in statements for name in statement.full_states}
    rows = {name: row.copy() for name, row in problem.observed.items() if name in full}
    for cell in problem.waive:
        if isinstance(cell, Cell) and cell.state in rows:
            rows[cell.state][cell.gene] = MISSING
    return rows


def readings(problem: Problem, statements: Iterable[Statement]) -> dict[str, States]:
    """The same for the states whose cells may be overruled, and then count as mismatches."""
    return {
        name: row for name, row in observations(problem, statements).items() if name not in problem.written
    }


def observed_values(problem: Problem) -> int:
    """How many values a network must reproduce, in transitions and in full states."""
    rows = readings(problem, (*problem.statements, *problem.sample_statements)).values()
    return problem.data.observations + sum(int((row != MISSING).sum()) for row in rows)


def overruled(problem: Problem, states: Mapping[str, States]) -> tuple[Cell, ...]:
    """The known cells that these full states contradict."""
    wrong = ((name, state + problem.observed[name] == 1) for name, state in states.items())
    cells = (Cell(name, gene) for name, flags in wrong for gene in np.flatnonzero(flags).tolist())
    return tuple(cell for cell in cells if cell not in problem.waive)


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
        idle = timed.sum() < 2 and not timed.all()
        if not idle and (empty := (states[timed] == MISSING).sum(axis=1).max(initial=0)):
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
