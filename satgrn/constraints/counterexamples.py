"""Finds the attractors that break a demand, or proves by SAT that a network has none."""

from dataclasses import dataclass
from functools import cache, reduce
from operator import and_, or_

import numpy as np

from satgrn.dynamics.basins import states_of
from satgrn.dynamics.bit_parallel import TOO_LONG, BitParallel
from satgrn.dynamics.subcubes import Logic, Subcube, members
from satgrn.dynamics.unrolling import Unrolling
from satgrn.errors import StoppedError
from satgrn.model import MISSING, Flags, Network, States
from satgrn.runtime.run import Run
from satgrn_encodings.cnf import Cnf, signed
from satgrn_encodings.sat import SatSolver

PROBE_BITS = 8
"""2^8 simulated starts find most counterexamples far sooner than a SAT call would."""
LONGEST_PROBED, LONGEST_FOLLOWED = 1 << 8, 1 << 20
MOST_COUNTEREXAMPLES, MOST_ELUSIVE = 6, 256
MOST_VARIED, LONGEST_TRANSIENT = 18, 64

Counterexample = tuple[States, ...]
"""One attractor that is ruled out, or two that may not both exist. Each is time x gene."""


@dataclass(frozen=True, eq=False)
class Demand:
    """No attractor is longer than `longest`; if `single`, there is one; each matches an `observed` row."""

    longest: int | None = None
    single: bool = False
    observed: States | None = None

    def matches(self, states: States) -> Flags:
        if self.observed is None:
            return np.ones(len(states), dtype=bool)
        agrees = (states[:, None] == self.observed) | (self.observed == MISSING)
        return np.asarray(agrees.all(axis=2).any(axis=1))


@cache
def probes(genes: int) -> States:
    if genes <= PROBE_BITS:
        return states_of(np.arange(1 << genes), genes)
    return np.random.default_rng(0).integers(0, 2, (1 << PROBE_BITS, genes), dtype=np.int8)


def counterexamples(
    network: Network, demand: Demand, run: Run, prove: bool = True, elusive: list[States] | None = None
) -> list[Counterexample]:
    """Some counterexamples, by simulation. To `prove` that there is none, all starts or SAT come next.

    What only a proof finds joins the `elusive` starts, from which similar networks are then simulated.
    """
    simulator, starts = BitParallel(network, run), np.vstack([probes(len(network.genes)), *(elusive or ())])
    ends, lengths = simulator.settle(starts, LONGEST_PROBED)
    found = _among(simulator, ends[lengths > 0], lengths[lengths > 0], demand)
    if found or not prove or (len(network.genes) <= PROBE_BITS and lengths.all()):
        return found
    known = ends[lengths > 0][:1]
    if (proved := _from_all_starts(network, simulator, known, demand)) is None:
        proved = _by_proof(network, simulator, known, demand, run)
    if elusive is not None:
        elusive[:] = [*elusive, *(each[-1][0] for each in proved)][-MOST_ELUSIVE:]
    return proved


def _from_all_starts(
    network: Network, simulator: BitParallel, known: States, demand: Demand
) -> list[Counterexample] | None:
    """Only the genes that act on a feedback loop, and are not held by constants, need to vary.

    None if they are too many, or some transient is long.
    """
    if demand.longest != 1 or not len(known):
        return None
    logic, before = Logic(network), None
    core = set(range(logic.genes)) - set(members(logic.percolated(Subcube()).fixed))
    while core != before:
        before, core = core, {gene for gene in core if not core.isdisjoint(logic.readers[gene])}
    if len(core) > MOST_VARIED:
        return None
    state, wrong = simulator.ends(sorted(core), known[0], LONGEST_TRANSIENT)
    for rows in (each for each in (known if demand.single else None, demand.observed) if each is not None):
        differing = (
            reduce(or_, (own ^ -v for own, v in zip(state, row, strict=True) if v != MISSING), 0)
            for row in rows.tolist()
        )
        wrong |= reduce(and_, differing, (1 << (1 << len(core))) - 1)
    if not wrong:
        return []
    stray = np.array([own >> wrong.bit_length() - 1 & 1 for own in state], np.int8)
    ends, lengths = simulator.settle(np.vstack([known, stray]), LONGEST_PROBED)
    return _among(simulator, ends[lengths > 0], lengths[lengths > 0], demand) or None


def simulated_counterexamples(
    network: Network, demand: Demand, starts: States, run: Run
) -> list[Counterexample]:
    """Those that these starts lead to."""
    simulator = BitParallel(network, run)
    ends, lengths = simulator.settle(starts, LONGEST_PROBED)
    return _among(simulator, ends[lengths > 0], lengths[lengths > 0], demand)


def _among(simulator: BitParallel, ends: States, lengths: np.ndarray, demand: Demand) -> list[Counterexample]:
    """The counterexamples among the attractors that these states lie on, shortest first."""
    wrong = (lengths > (demand.longest or LONGEST_FOLLOWED)) | ~demand.matches(ends)
    attractors: list[States] = []
    seen: set[bytes] = set()
    waiting = np.flatnonzero(wrong | (demand.single and not wrong.any()))
    for at in waiting[np.argsort(lengths[waiting], kind="stable")].tolist():
        if ends[at].tobytes() not in seen and len(attractors) < MOST_COUNTEREXAMPLES:
            attractors.append(simulator.follow(ends[at : at + 1], int(lengths[at]))[0])
            seen.update(state.tobytes() for state in attractors[-1])
    if wrong.any():
        return [(attractor,) for attractor in attractors]
    return [(attractors[0], other) for other in attractors[1:]]


def _by_proof(
    network: Network, simulator: BitParallel, known: States, demand: Demand, run: Run
) -> list[Counterexample]:
    """If every path of some length ends in an allowed attractor, there is no other attractor.

    Unlike `dynamics.attractor_search`, this never lists the allowed attractors, which may be millions.
    """
    cnf = Cnf()
    path, solver = Unrolling(network, cnf), SatSolver(cnf, run.check)
    depth, periods = 4, {1}
    allowed = demand.observed if not demand.single else known[:0]
    while True:
        settled = cnf.any_of(-path.differs(depth, depth + period) for period in periods)
        if allowed is not None:
            cubes = (
                [signed(*pair) for pair in zip(path.state(depth), row, strict=True) if pair[1] != MISSING]
                for row in allowed.tolist()
            )
            settled = cnf.all_of([settled, cnf.any_of(map(cnf.all_of, cubes))])
        if (model := solver.solve([-settled])) is None:
            return []
        ends, lengths = simulator.settle(np.vstack([known, path.read(model, depth)]), LONGEST_FOLLOWED)
        if not lengths.all():
            raise StoppedError(TOO_LONG)
        if found := _among(simulator, ends, lengths, demand):
            return found
        known, period = ends[:1], int(lengths[-1])
        if demand.single:
            allowed = simulator.follow(known, period)[0]
        depth += depth // 2 if period in periods else 0
        periods.add(period)
