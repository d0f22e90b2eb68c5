"""What the uniform distribution over consistent networks and the posterior both offer."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.model import Edge, Floats, Network, Sign, States
from satgrn.problem import Mismatch
from satgrn.result import Calibration, Convergence
from satgrn.runtime.run import Run
from satgrn.search.objective import Objective, Outcome
from satgrn.summary import Figures, Support

if TYPE_CHECKING:
    from satgrn.search.symbolic import SymbolicSet


class Mode(NamedTuple):
    """The best network and its objective. The noise `rate` is 0 if the fewest mismatches come first."""

    objective: Objective
    outcome: Outcome
    rate: float = 0.0
    update: str = "sync"
    lag: int = 1
    notes: tuple[str, ...] = ()
    unexplained: tuple[int, ...] = ()
    convergence: Convergence | None = None
    margin: int | None = None
    """What a preference may add to the cost. If None, it may add no mismatch, at any cost."""
    cut_short: bool = False
    """Whether the chains were stopped before their end."""
    calibration: Calibration | None = None
    activities: Mapping[str, Floats] = {}


class Draws(NamedTuple):
    """Networks of equal weight. If `exact`, they are all that there are.

    `rates` is network x gene: the updates in a typical interval, or None where all genes step together.
    `step` is the time that a step takes on the data's clock, or None if it is one interval of any length.
    `states` are each network's full states, where they are at hand. `symbolic` holds all consistent networks.
    One of the networks with the fewest mismatches has those that are `missed`.
    """

    networks: list[Network]
    over: Literal["plausible", "consistent", "given"]
    exact: bool = False
    notes: tuple[str, ...] = ()
    rates: Floats | None = None
    step: float | None = None
    convergence: Convergence | None = None
    cut_short: bool = False
    states: Sequence[Mapping[str, States]] = ()
    symbolic: "SymbolicSet | None" = None
    fewest_proved: bool = True
    missed: Sequence[Mismatch] = ()


class NetworkDistribution(Protocol):
    constraints: Constraints

    def mode(self, run: Run) -> Mode: ...

    def edge_support(self, mode: Mode, run: Run) -> Support | None:
        """None if there is no time even for an estimate."""

    def draw(self, count: int, run: Run) -> Draws:
        """About this many valid networks. Raises InfeasibleError if it is proved that there is none."""


def edges_of(
    constraints: Constraints,
    network: Network | None = None,
    support: Figures | None = None,
    shares: Figures | None = None,
    signs: Mapping[tuple[int, int], Sign] | None = None,
    errors: Figures | None = None,
) -> tuple[Edge, ...]:
    """By target, then source. An edge takes its sign from the network, or else from `signs` or the data."""
    known = dict(signs or {})
    own = {
        (source, gene): sign
        for gene, rule in enumerate(network.rules if network else ())
        for source, sign in zip(rule.regulators, rule.signs, strict=True)
    }
    known |= own
    pairs = sorted({*own, *(shares or {} if support is None else support)}, key=lambda pair: pair[::-1])
    open_pairs = [pair for pair in pairs if pair not in known]
    known |= zip(open_pairs, _associations(constraints, open_pairs), strict=True)
    names = constraints.problem.genes
    return tuple(
        Edge(
            names[pair[0]],
            names[pair[1]],
            known[pair],
            None if support is None else support.get(pair, 0.0),
            None if shares is None else shares.get(pair, 0.0),
            None if errors is None else errors.get(pair, 0.0),
        )
        for pair in pairs
    )


def _associations(constraints: Constraints, pairs: list[tuple[int, int]]) -> list[Sign]:
    """The sign that binds, or else that of the covariance between a source and its target's next value."""
    transitions, signs = constraints.problem.data.transitions, list[Sign]()
    for first in range(0, len(pairs), 10_000):
        sources, targets = np.array(some := pairs[first : first + 10_000]).T
        before, after = transitions.before[:, sources], transitions.after[:, targets]
        known = (before >= 0) & (after >= 0) & constraints.counted[:, targets]
        before, after = before * known, after * known
        leans = known.sum(axis=0) * (before * after).sum(axis=0) - before.sum(axis=0) * after.sum(axis=0)
        for (source, target), lean in zip(some, leans.tolist(), strict=True):
            signs.append(
                constraints.spaces[target].signs.get(source) or ("+" if lean > 0 else "-" if lean else "±")
            )
    return signs
