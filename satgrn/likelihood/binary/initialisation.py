"""Rules to start the chains from. Among many genes, the kernel finds what single steps would miss."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior, mismatch_price
from satgrn.candidates.scan.hits import LANES
from satgrn.candidates.space import RuleSpace
from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import ends
from satgrn.likelihood.binary.chain import Chain
from satgrn.model import AnyRule, Ints, Network
from satgrn.model.filling import carried_forward
from satgrn.prior import noise
from satgrn.prior.fixed import default_prior, shapes
from satgrn.prior.usual import SIZES
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run
from satgrn.search.heuristics.annealing import annealed

STEPS_A_GENE = 5.6e9
"""Regulator sets x transitions that the kernel may score in one search, for each gene of the network."""
SEARCHED_AGAIN = ((1 / 3, 0.6), (1 / 6, 0.4))
"""For each further search: its most genes, as a share of all and as a share of those that one can afford."""
MOST_ANNEALED = 40_000
"""Genes² x transitions x updates, up to which annealing takes a second or so."""
ANNEALING_RUNS = 4
"""A run may end far from the best network, so the best of several is taken."""
OPEN_TO_ANY_FORM = 0.4
"""The share of nested tables in a search's prior. It is low, since the chains find those on their own."""
HOPEFUL_RATE = 0.02
"""It favours wide rules. A chain drops a needless regulator far sooner than it finds a missing pair."""

Starts = Mapping[int, AnyRule]


def affordable(evidence: Evidence, spaces: Sequence[RuleSpace], size: int = 3) -> int:
    """The number of genes whose sets of this size one search may score."""
    sets = sum(float(math.comb(len(space.pool), min(size, space.widest))) for space in spaces)
    return int(STEPS_A_GENE * len(spaces) ** 2 / max(1, sets * evidence.weights.any(axis=1).sum()))


def seeds(
    evidence: Evidence, spaces: Sequence[RuleSpace], genes: Sequence[int], run: Run
) -> dict[int, AnyRule]:
    """Each of these genes' best rule of up to 3 regulators, under a prior that is open to any form."""
    pools = [len(space.pool) for space in spaces]
    widest = max(size for size in range(4) if not size or affordable(evidence, spaces, size) >= len(genes))
    spaces = [replace(space, k=max(min(space.k, widest), len(space.required))) for space in spaces]
    prices = shapes(max(space.k for space in spaces), np.ones_like(SIZES), OPEN_TO_ANY_FORM)
    # The kernel's bound leaves out the regulators' prices, so it is far tighter with them in the shapes.
    prices += round(UNITS_PER_NAT * math.log(max(1, *pools))) * np.arange(len(prices))[:, None]
    prior = RulePrior(prices, [0] * len(spaces), [{}] * len(spaces))
    lists = RowCosts(evidence, spaces, mismatch_price(HOPEFUL_RATE), prior).cheapest(genes, 1, run)
    return {
        gene: listed.candidates[0].rule
        for gene, listed in zip(genes, lists, strict=True)
        if listed.candidates
    }


def improved(
    starts: Starts, raw: Evidence, constraints: Constraints, pilot: Callable[[Starts], Chain | None], run: Run
) -> Starts:
    """Let a short chain clean the inputs, and search again for the genes that it fits worst.

    If the first search lacked the triples, the next reads the raw inputs: poor rules would spoil them.
    """
    genes = len(constraints.spaces)
    most = affordable(raw, constraints.spaces)
    if most < min(genes, LANES):
        return starts
    counts = [int(min(of_genes * genes, of_most * most)) for of_genes, of_most in SEARCHED_AGAIN]
    if most < genes:
        counts.insert(0, most)
    for stage, count in enumerate(counts):
        if not (chain := pilot(starts)):
            break
        misses = (raw.weights * (2 * chain.outputs[1:] - 1) < 0).sum(axis=0)
        misses[chain.records["driven"]] = len(raw.inputs)
        worst = np.argsort(-misses, kind="stable")[: count - count % LANES or count].tolist()
        evidence = raw if most < genes and not stage else replace(raw, inputs=chain.states[:-1])
        share = run.share(Solving.REINITIALISE)
        found = seeds(evidence + constraints.fixed_rows, constraints.spaces, sorted(worst), share)
        starts = dict(enumerate(chain.rules())) | ({} if share.expired() else found)
    return starts


def seeds_with_steps(
    constraints: Constraints, by_clock: Ints, allowed: tuple[int, int], run: Run
) -> tuple[Starts, Ints]:
    """Find rules to start from where an interval holds several updates, and each transition's number of them.

    Annealing supplies the rules, and a transition keeps the clock's number unless another fits better.
    Single moves hardly get from a rule to its square root, and larger networks have to do without this.
    """
    if len(constraints.spaces) ** 2 * len(by_clock) * allowed[1] > MOST_ANNEALED:
        return {}, by_clock
    complete = _completed(constraints)
    tried: list[ArrayLike] = [allowed]
    if np.ptp(by_clock):
        tried.append((by_clock, by_clock))
    options = np.arange(allowed[0], allowed[1] + 1)[:, None]
    found = []
    for steps in tried:
        for network in islice(annealed(complete, steps, run), ANNEALING_RUNS // len(tried)):
            # Half a mismatch breaks the ties in favour of the clock.
            wrong = _mismatches(network, complete, constraints, allowed) + (options != by_clock) / 2
            cost = _cost(network, wrong.min(axis=0).sum(), constraints)
            found.append((cost, dict(enumerate(network.rules)), allowed[0] + wrong.argmin(axis=0)))
    return min(found, key=lambda each: each[0])[1:] if found else ({}, by_clock)


def log_evidence(networks: Sequence[Network], steps: Ints, constraints: Constraints) -> float:
    """Estimate the evidence for so many updates in each transition, by the likeliest of these networks."""
    complete = _completed(constraints)
    transitions = np.arange(len(steps))
    costs = []
    for network in networks:
        wrong = _mismatches(network, complete, constraints, (1, int(steps.max())))[steps - 1, transitions]
        costs.append(_cost(network, wrong.sum(), constraints))
    return -min(costs)


def _completed(constraints: Constraints) -> Constraints:
    filled = carried_forward(constraints.problem.data)
    return constraints.but(steps=(1, 1)).filled(filled, np.maximum(constraints.states, 0))


def _mismatches(
    network: Network, complete: Constraints, constraints: Constraints, allowed: tuple[int, int]
) -> Ints:
    """Number of updates x transition."""
    before, after, held, *_ = complete.problem.data.transitions
    return np.asarray(((ends(network, before, held, allowed) != after) & constraints.counted).sum(axis=2))


def _cost(network: Network, wrong: float, constraints: Constraints) -> float:
    """Minus the log of prior times likelihood, in nats."""
    prior = replace(default_prior(constraints.problem), kept=constraints.given)
    implausibility = sum(prior.cost(gene, rule) for gene, rule in enumerate(network.rules))
    return noise.cost_of(wrong, int(constraints.counted.sum())) + implausibility / UNITS_PER_NAT
