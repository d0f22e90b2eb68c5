"""The few rule entries that make an unwanted attractor exist, in any network that has them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import product
from math import lcm

import numpy as np

from satgrn.constraints.base import Nogood
from satgrn.constraints.counterexamples import Counterexample, Demand
from satgrn.dynamics.semantics import Fact
from satgrn.dynamics.subcubes import covers
from satgrn.model import MISSING, Network, States


def nogood(network: Network, counterexample: Counterexample, demand: Demand) -> Nogood:
    """Keep only the values that show the counterexample, and the values that those follow from.

    What is left is a closed path of partial states. It holds an attractor of any network that
    follows it, and that attractor shows the same values, so one clause rules them all out.
    """
    behaviour = defaultdict(list)
    for attractor, shown in zip(counterexample, _telling_values(counterexample, demand), strict=True):
        cubes = _closed(network, attractor, shown)
        for time, cube in enumerate(cubes):
            for gene, value in cube.items():
                behaviour[gene].append((cubes[time - 1], value))
    return behaviour


def from_facts(facts: Iterable[Fact], held: Collection[int] = ()) -> Nogood:
    """What is so of a `held` gene says nothing of its rule."""
    behaviour = defaultdict(list)
    for gene, value, cube, _ in dict.fromkeys(facts):
        if gene not in held:
            behaviour[gene].append((cube.values(), value))
    return behaviour


def _telling_values(counterexample: Counterexample, demand: Demand) -> list[set[tuple[int, int]]]:
    """For each attractor, pairs of a time and a gene."""
    first = counterexample[0]
    shown: list[set[tuple[int, int]]] = [set() for _ in counterexample]
    if len(counterexample) == 2:
        for time, other in product(range(len(first)), range(len(counterexample[1]))):
            gene = int((first[time] != counterexample[1][other]).argmax())
            shown[0].add((time, gene))
            shown[1].add((other, gene))
    elif demand.longest is not None and len(first) > demand.longest:
        period = 1
        for gene, values in enumerate(first.T):
            if period <= demand.longest and (longer := lcm(period, _period(values))) > period:
                period = longer
                shown[0].update((time, gene) for time in range(len(first)))
    elif demand.observed is not None:
        differing = (first[0] != demand.observed) & (demand.observed != MISSING)
        shown[0].update((0, gene) for gene in differing.argmax(axis=1).tolist())
    return shown


def _period(values: States) -> int:
    divisors = (shift for shift in range(1, len(values) + 1) if len(values) % shift == 0)
    return next(shift for shift in divisors if np.array_equal(values, np.roll(values, shift)))


def _closed(network: Network, attractor: States, shown: set[tuple[int, int]]) -> list[dict[int, bool]]:
    states = attractor.astype(bool).tolist()
    cubes: list[dict[int, bool]] = [{} for _ in states]
    waiting = sorted(shown)
    while waiting:
        time, gene = waiting.pop()
        if gene in cubes[time]:
            continue
        rule, earlier = network.rules[gene], (time - 1) % len(states)
        cubes[time][gene] = states[time][gene]
        terms = (term.values() for term in covers(rule)[states[time][gene]])
        reasons = ([*term] for term in terms if all(states[earlier][g] == v for g, v in term.items()))
        reason = min(reasons, key=lambda genes: sum(each not in cubes[earlier] for each in genes))
        waiting += [(earlier, source) for source in reason]
    return cubes
