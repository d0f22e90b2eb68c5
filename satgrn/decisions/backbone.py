"""The backbone: what holds in every consistent network. A value that is not proved is MISSING.

Ternary simulation is quick at any size, but forgets which values go together. On a problem of
modest size, a SAT solver is then asked for a consistent network that gives the other value.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.decisions.ternary import TernarySimulation
from satgrn.dynamics.orbits import orbit
from satgrn.dynamics.simulate import simulate
from satgrn.ensemble import HELD, Trials
from satgrn.errors import StoppedError
from satgrn.model import MISSING, Network, States
from satgrn.problem import Problem
from satgrn.runtime.budget import Deciding
from satgrn.runtime.run import Run
from satgrn.search.formulation import Formulation
from satgrn.search.objective import ANY, FEWEST
from satgrn.search.optimise import optimise
from satgrn.search.refinement import refined
from satgrn_encodings.backend import UndecidedError
from satgrn_encodings.cnf import constant, signed
from satgrn_encodings.counting import at_most
from satgrn_encodings.intervals import reached
from satgrn_encodings.sat import SatSolver

MOST_READINGS = 30_000
"""Candidate regulators x states in which a rule is read, up to which the solver is asked."""
CONFLICTS, MOST_REFINEMENTS, MOST_UNDECIDED = 4000, 200, 4
LONGEST_UNROLLED, LONGEST_PROPAGATED = 16, 200


class Backbone(NamedTuple):
    """`path` is time x gene. A value in `attractor` holds in every state of the attractor reached."""

    path: States
    attractor: States


def backbone(problem: Problem, trial: Trials, steps: int, run: Run) -> Backbone:
    """If the run expires, what was proved by then."""
    start, held = trial % HELD, trial >= HELD
    forced = np.where(held, start, MISSING).astype(np.int8)
    path = np.array([start, *[forced] * max(steps, LONGEST_UNROLLED)])
    with suppress(StoppedError, UndecidedError):
        constraints, most = Constraints.of(problem), problem.max_mismatches
        found = optimise(constraints, FEWEST if most is None else ANY, run.share(Deciding.WITNESS))
        if found.network is not None:
            # Should the search be unfinished, this lets in more networks, which can only cost proofs.
            most = len(found.missed) if most is None else most
            possible = TernarySimulation(constraints, most, run)
            known: dict[bytes, States] = {}

            def after(state: States) -> States:
                run.check()
                if state.tobytes() not in known:
                    known[state.tobytes()] = possible.after(state, held)
                return known[state.tobytes()]

            for step in range(1, len(path)):
                path[step] = after(path[step - 1])
            depth = _depth(constraints, found.network, trial, steps)
            if MISSING in path[: depth + 1]:
                with suppress(StoppedError, UndecidedError):
                    _Refuter(constraints, possible, most, trial, depth, run).settle(found.network, path)
                for step in range(1, len(path)):
                    path[step] = np.maximum(path[step], after(path[step - 1]))
                    if MISSING not in path[step - 1]:
                        known[path[step - 1].tobytes()] = path[step]
            return Backbone(path[: steps + 1], _limit(path[-1], after))
    return Backbone(path[: steps + 1], forced)


def _path(network: Network, trial: Trials, steps: int) -> States:
    held = {network.genes[gene]: int(trial[gene]) - HELD for gene in np.flatnonzero(trial >= HELD)}
    return simulate(network, trial % HELD, steps, held)


def _depth(constraints: Constraints, network: Network, trial: Trials, steps: int) -> int:
    """How far to unroll: through this network's attractor, if the formula stays small."""
    different = len(np.unique(_path(network, trial, LONGEST_UNROLLED), axis=0))
    depth, problem = max(steps, min(different, LONGEST_UNROLLED)), constraints.problem
    readings = len(constraints.counted) * problem.steps[1] + depth
    size = sum(len(space.pool) + (1 << space.widest) for space in constraints.spaces)
    return depth if size * readings <= MOST_READINGS else 0


def _limit(state: States, after: Callable[[States], States]) -> States:
    """Partial states repeat in the end, and from then on every trajectory stays inside their cycle."""

    def step(key: bytes) -> bytes:
        if next(steps) > LONGEST_PROPAGATED:
            raise UndecidedError
        return after(np.frombuffer(key, np.int8)).tobytes()

    steps = count(1)
    keys = orbit(step, state.tobytes())
    state = after(np.frombuffer(keys[-1], np.int8))
    cycle = np.array([np.frombuffer(key, np.int8) for key in keys[keys.index(state.tobytes()) :]])
    return np.where((cycle == state).all(axis=0), state, MISSING).astype(np.int8)


class _Refuter:
    """The consistent networks as clauses, each with its trajectory in the experiment."""

    def __init__(
        self,
        constraints: Constraints,
        possible: TernarySimulation,
        most: int,
        trial: Trials,
        depth: int,
        run: Run,
    ) -> None:
        self._constraints, self._trial = constraints.but(max_mismatches=most), trial
        self._formula = formula = Formulation(constraints, constraints.genes, run)
        formula.limit_mismatches(most)
        for gene, misses in formula.misses.items():
            at_most(formula.cnf, misses, possible.allowances[gene])
        rules = {gene: rule for gene, rule in formula.rules.items() if trial[gene] < HELD}
        self._states = [list(map(constant, trial % HELD))]
        for _ in range(depth):
            self._states.append(reached(formula.cnf, rules, self._states[-1], 1, 1))
        self._solver, self._refinements = SatSolver(formula.cnf, run.check), count(1)

    def settle(self, witness: Network, path: States) -> None:
        """Write into `path` each value of the witness's trajectory that no network can contradict."""
        depth, undecided = len(self._states) - 1, 0
        claimed = _path(witness, self._trial, depth)
        for step, gene in np.ndindex(claimed.shape):
            if claimed[step, gene] == MISSING:
                continue
            literal = signed(self._states[step][gene], claimed[step, gene])
            try:
                rival = self._network_with(-literal) if path[step, gene] == MISSING else None
            except UndecidedError:
                if (undecided := undecided + 1) == MOST_UNDECIDED:
                    raise
                continue
            if rival is None:
                path[step, gene] = claimed[step, gene]
                self._formula.cnf.add(literal)
            else:
                claimed[claimed != _path(rival, self._trial, depth)] = MISSING

    def _network_with(self, literal: int) -> Network | None:
        while model := self._solver.solve([literal], CONFLICTS):
            if case := refined(self._formula, model):
                self._constraints.verified(case.network, case.states)
                return case.network
            if next(self._refinements) > MOST_REFINEMENTS:
                raise UndecidedError
        return None
