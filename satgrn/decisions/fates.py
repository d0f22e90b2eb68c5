"""What holds of the attractors that a start can reach: in each drawn network, and provably in all."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.decisions.arrivals import arrivals
from satgrn.decisions.outcomes import Follower
from satgrn.decisions.targets import stated_fates
from satgrn.dynamics.semantics import Semantics
from satgrn.dynamics.subcubes import Pattern, Subcube
from satgrn.ensemble import trial
from satgrn.errors import StoppedError
from satgrn.model import MISSING, Dynamics, Network, States
from satgrn.model.states import holding, known_cells
from satgrn.runtime.budget import Deciding
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST
from satgrn.search.optimise import optimise
from satgrn.search.statements import fits_a_diagram
from satgrn_encodings.backend import UndecidedError

if TYPE_CHECKING:
    from satgrn.search.symbolic import SymbolicSet

Held = Mapping[int, int]

WALKS, WALKED_RULES = 30, 10_000
PROOF_NODES = 15_000_000
"""Of decision diagrams, for all the proofs, unless a time limit is given. Those of ten genes need fewer."""


class Fate(NamedTuple):
    """A named state that some attractor lies inside. `chance` is that of ending there, by random walks.

    In some share of networks it is `reachable` with the perturbation, was so `before`, or is `removed`.
    `proved` says whether it is `reachable` or `unreachable` in every consistent network.
    """

    state: str
    chance: float
    reachable: float
    before: float
    removed: float
    proved: Literal["reachable", "unreachable"] | None


class Endings:
    """Of one experiment, in which genes are `held`."""

    def __init__(self, follower: Follower, held: Held) -> None:
        problem = self._problem = follower.problem
        pool = self._pool = follower.pool
        self._start = follower.start
        self._ensemble = follower.ensemble
        self._held = held
        self._usual = follower.usual
        self._dynamics: Dynamics = pool.basis.dynamics
        self._open = follower.ensemble.fillings is not None
        self._names = stated_fates(problem)
        self._symbolic, self._tried = pool.drawn.symbolic, False

    def fates(self, followed: slice, run: Run) -> tuple[Fate, ...]:
        """There was time for the random walks of the `followed` networks."""
        return *self._of_branches(run), *self._of_statements(followed, run)

    def _of_branches(self, run: Run) -> Iterator[Fate]:
        """Cells are noisy, so nothing is proved. A fate is reachable if one of a few walks arrives."""
        drawn, ends = self._pool.drawn, self._problem.data.fates
        if not ends or drawn.rates is None:
            return
        trials = np.array([trial(self._start.state, dict(held)) for held in (self._held, self._usual)])
        count = WALKED_RULES // len(self._problem.genes)
        endless = Run(time_limit=None)  # The walks are few, so even a stopped run gets them.
        now, before = arrivals(
            drawn.networks[:count],
            drawn.rates[:count],
            self._ensemble.surprises,
            WALKS,
            trials,
            ends,
            endless,
        )
        for name, own, earlier in zip(ends, now, before, strict=True):
            shares = np.array([own, own > 0, earlier > 0, (earlier > 0) & (own == 0)]).mean(axis=1)
            yield Fate._make([name, *self._pool.ensemble.likely(shares).tolist(), None])

    def _of_statements(self, followed: slice, run: Run) -> tuple[Fate, ...]:
        found: list[list[list[bool]]] = []
        with suppress(StoppedError):
            for case in self._cases(run.share(Deciding.FATES)) if self._names else ():
                found.append([self._reachable(case, held) for held in (self._held, self._usual)])
        if not found:
            return ()
        trials = trial(self._start.state, dict(self._held))[None]
        (on,), (off,), _ = self._ensemble.fates(trials, Run(time_limit=None), followed)
        now, before = np.array(found).transpose(1, 2, 0)
        every = self._pool.drawn.exact and len(found) == self._pool.basis.networks and not self._open
        fates, run = [], run.share(Deciding.PROOFS)
        for name, own, earlier in zip(self._names, now, before, strict=True):
            wanted = np.array([holding(self._pattern(name, at), self._held) for at in range(len(on))])
            inside = ~(on & (wanted == 0) | off & (wanted == 1)).any(axis=1)
            chance = (inside & (on & off)[:, self._moving(name, self._held)].all(axis=1)).mean()
            proved = own.all() == own.any() and (every or self._always(name, bool(own[0]), run))
            shares = np.array([chance, own.mean(), earlier.mean(), (earlier & ~own).mean()])
            shares = shares if proved else self._pool.ensemble.likely(shares)
            word: Literal["reachable", "unreachable"] = "reachable" if own[0] else "unreachable"
            fates.append(Fate._make([name, *shares.tolist(), word if proved else None]))
        return tuple(fates)

    def proved(self, claimed: States, run: Run) -> States:
        """Those of the claimed values that hold in every attractor that any consistent network can reach."""
        proved, genes = holding(np.full_like(claimed, MISSING), self._held), len(claimed)
        with suppress(StoppedError, UndecidedError):
            if symbolic := self._diagram(run):
                proved = symbolic.settled(self._held, self._origin)
                for gene in np.flatnonzero((claimed != MISSING) & (proved == MISSING)).tolist():
                    value = np.where(np.arange(genes) == gene, claimed, MISSING)
                    if symbolic.ends_in(self._dynamics, self._held, self._origin, value):
                        proved[gene] = claimed[gene]
            elif self._pool.drawn.exact and not self._open:
                start = Subcube.of(holding(self._start.state, self._held)).ones
                moves = (case.moving(self._dynamics, self._held) for case in self._cases(run))
                cubes = (trap.cube for each in moves for trap in each.attractors(start))
                proved = reduce(lambda a, b: Subcube(a.ones & b.ones, a.zeros & b.zeros), cubes).pattern(
                    genes
                )
        return proved

    @property
    def _origin(self) -> States | str:
        return self._start.origin if self._start.origin and self._open else self._start.state

    def _cases(self, run: Run) -> Iterator[Case]:
        """Each draw once, though it may have taken several walks."""
        drawn = self._pool.drawn
        copies = defaultdict[Network, list[int]](list)
        for at, network in enumerate(drawn.networks):
            copies[network].append(at)
        walks = max(1, len(drawn.networks) // self._pool.basis.networks)
        for at in sorted(at for own in copies.values() for at in own[::walks]):
            run.check()
            yield Case(
                drawn.networks[at], self._problem, run, states=drawn.states[at] if drawn.states else {}
            )

    def _reachable(self, case: Case, held: Held) -> list[bool]:
        start, name = self._start.state, self._start.origin
        if name and self._open:
            start = np.where(self._problem.observed[name] == MISSING, case.states[name], start)
        moves, number = case.moving(self._dynamics, held), Subcube.of(holding(start, held)).ones
        return [self._can_end_in(case, moves, number, name, held) for name in self._names]

    def _can_end_in(self, case: Case, moves: Semantics, start: int, name: str, held: Held) -> bool:
        """The fate's own full state mostly comes to rest nearby, which spares a search."""
        pattern = Subcube.of(holding(case.pattern(name), held))
        if moving := self._moving(name, held):
            return moves.has_attractor(Pattern(pattern, sum(1 << gene for gene in moving)), start)
        if name in case.states:
            near = moves.logic.closure(Subcube.of(holding(case.states[name], held)))
            near = moves.logic.percolated(near)
            if near.inside(pattern) and moves.reaches(start, near).holds:
                return True
        return moves.can_end_in(start, pattern)

    def _moving(self, name: str, held: Held) -> list[int]:
        return [gene for gene in self._problem.moving(name) if gene not in held]

    def _pattern(self, name: str, at: int) -> States:
        states, known = self._pool.drawn.states, self._problem.observed[name]
        return known_cells(known, states[at].get(name, known) if states else known)

    def _always(self, name: str, reachable: bool, run: Run) -> bool:
        with suppress(StoppedError, UndecidedError):
            symbolic = self._diagram(run)
            return bool(
                symbolic and symbolic.can_end_in(self._dynamics, self._held, self._origin, name) is reachable
            )
        return False

    def _diagram(self, run: Run) -> "SymbolicSet | None":
        """Of the consistent networks, whichever the pool was drawn from."""
        if self._problem.given_networks:
            return None
        if not self._tried:
            self._tried = True
            nodes = math.inf if run.limit_given else PROOF_NODES
            if self._symbolic:
                self._symbolic.sets.space.allowance = nodes
            else:
                self._symbolic = self._made_diagram(nodes, run)
        return self._symbolic and self._symbolic.within(run)

    def _made_diagram(self, nodes: float, run: Run) -> "SymbolicSet | None":
        constraints = Constraints.of(self._problem)
        if not fits_a_diagram(constraints, run):
            return None
        from satgrn.search.symbolic import SymbolicSet

        best = optimise(constraints, FEWEST, run)
        if not best.network:
            return None
        # Should the search be unfinished, this lets in more networks, which can only cost proofs.
        most = len(best.missed) if self._problem.max_mismatches is None else self._problem.max_mismatches
        if not most:
            # The start and the fates are asked about by name, so their full states must stay.
            constraints = constraints.trusting(apart=False)
        return SymbolicSet(constraints, most, run, nodes)
