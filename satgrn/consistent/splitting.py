"""Multilevel splitting, for demands on the attractors that too few networks meet for rejection.

A population of networks is simulated from a few starts. Those that break the demand least are copied and
varied, level by level, until none is seen to. The shares that survive multiply to an estimate. Independent
populations give its interval.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random

import numpy as np

from satgrn.consistent.component import Component, Rules
from satgrn.consistent.rejection import Z_95, RejectionSampler, consistent_fit
from satgrn.constraints.counterexamples import Demand, probes
from satgrn.constraints.system import Constraints
from satgrn.ensemble import LANES, Ensemble
from satgrn.errors import StoppedError
from satgrn.model import MISSING, Floats, Ints
from satgrn.result import Fit
from satgrn.runtime.run import Run
from satgrn.text import amount

POPULATION, SURVIVING, MOVES, CHANGED = 250, 0.25, 10, 2.5
"""`MOVES` are tried at each level, and each redraws about so many components."""
FEWEST_POPULATIONS, MOST_POPULATIONS, PRECISE = 4, 60, 1.25
BIAS = 1.1
"""The interval allows for this, since the levels and the end of the run depend on the draws."""
MOST_LISTED, DRAWN, TESTED, PATIENCE = 2000, 150, 10, 4


def can_split(constraints: Constraints) -> bool:
    own = constraints.attractors
    plain = not (constraints.statements or constraints.given)
    return bool(plain and own and own.dynamics == "sync" and own.demand.longest == 1)


class Splitting:
    """`shares` has each population's estimate of the share of the sampler's set that is consistent."""

    def __init__(self, sampler: RejectionSampler) -> None:
        self._sampler, self.shares, self.kept = sampler, list[float](), list[Fit]()
        self._rng, self._lists = (
            np.random.default_rng(sampler.consistent.run.seed),
            dict[int, list[tuple[int, Rules]]](),
        )

    @property
    def ready(self) -> bool:
        return len(self.shares) >= FEWEST_POPULATIONS and sum(map(bool, self.shares)) > 1

    @property
    def rough(self) -> int:
        return round(self._sampler.relaxed.count() * Fraction(float(np.mean(self.shares))))

    @property
    def method(self) -> str:
        total = amount(self._sampler.relaxed.count())
        return f"{len(self.shares)} samples of a set of {total} networks were narrowed to consistent ones."

    def refine(self, run: Run) -> None:
        self.extend(MOST_POPULATIONS, run)

    def extend(self, most: int, run: Run) -> None:
        with suppress(StoppedError):
            while len(self.shares) < most and not (self.ready and self._factor < PRECISE):
                run.report("Splitting", len(self.shares))
                self.shares.append(self._share(run))

    def estimate(self) -> tuple[int, int, int]:
        """The count, and a 95% interval that is even on a log scale."""
        total, mean = self._sampler.relaxed.count(), float(np.mean(self.shares))
        count, low, high = (total * Fraction(min(1, mean * self._factor**way)) for way in (0, -1, 1))
        return round(count), math.floor(low), math.ceil(high)

    @property
    def _factor(self) -> float:
        count, student = len(self.shares), Z_95 + 4 / (len(self.shares) - 1)  # A little above Student's t.
        return BIAS * math.exp(
            student * float(np.std(self.shares, ddof=1) / np.mean(self.shares)) / math.sqrt(count)
        )

    def _share(self, run: Run) -> float:
        consistent, rng = self._sampler.consistent, self._rng
        assert consistent.constraints.attractors
        population = _Population(
            self._sampler, self._options(), consistent.constraints.attractors.demand, rng, run
        )
        share, level, stalled = 1.0, math.inf, 0
        while level:
            scores = population.scores
            if not len(lower := scores[scores < level]):
                if (stalled := stalled + 1) > PATIENCE:
                    return 0
            else:
                level = min(np.quantile(scores, SURVIVING, method="lower"), lower.max())
                share, stalled = share * float((scores <= level).mean()), 0
                population.keep(np.flatnonzero(scores <= level))
            for _ in range(MOVES):
                population.move(level)
        fits = [consistent_fit(consistent, rules, run) for rules in population.some(TESTED)]
        self.kept += filter(None, fits)
        return share * sum(map(bool, fits)) / len(fits)

    def _options(self) -> list[list[tuple[int, Rules]]]:
        """Each component's choices with their excess: all, or a fresh sample of each excess."""
        relaxed, found = self._sampler.relaxed, []
        for at, component in enumerate(relaxed.components):
            if at not in self._lists and sum(component.counts()) <= MOST_LISTED:
                self._lists[at] = list(component.stream(relaxed.slack))
            found.append(self._lists.get(at) or list(_drawn(component, self._sampler.random)))
        return [sorted(own, key=lambda each: each[0]) for own in found]


def _drawn(component: Component, random: Random) -> Iterator[tuple[int, Rules]]:
    excesses = [excess for excess, count in enumerate(component.counts()) if count] * DRAWN
    return zip(excesses, component.picks(excesses, random), strict=True)


class _Population:
    """A network is an excess for each component, and a place among the options that have it."""

    def __init__(
        self,
        sampler: RejectionSampler,
        options: list[list[tuple[int, Rules]]],
        demand: Demand,
        rng: np.random.Generator,
        run: Run,
    ) -> None:
        relaxed, constraints = sampler.relaxed, sampler.consistent.constraints
        self._slack, self._demand, self._rng, self._run = relaxed.slack, demand, rng, run
        levels = np.arange(relaxed.slack + 2)
        self._bounds = np.array([np.searchsorted([excess for excess, _ in own], levels) for own in options])
        self._logs = np.full((len(options), relaxed.slack + 1), -np.inf)
        self._owners = np.zeros(len(constraints.spaces), np.int64)
        for at, component in enumerate(relaxed.components):
            counts = component.counts()[: relaxed.slack + 1]
            self._logs[at, : len(counts)] = [math.log(count) if count else -np.inf for count in counts]
            self._owners[list(component.genes)] = at
        # Its network i has each component's option i, so it holds every rule.
        rows = (sum((own[at % len(own)][1] for own in options), ()) for at in range(max(map(len, options))))
        self._ensemble = Ensemble([*map(constraints.network, map(relaxed.order, rows))])
        self._rules, genes = self._ensemble.choices, len(constraints.spaces)
        self._starts = rng.permutation(probes(genes))[:LANES]
        self._excesses = np.array(relaxed.excesses(POPULATION, sampler.random)).T
        self._places = self._among(self._excesses)
        self.scores = self._scored(self._places)

    def keep(self, survivors: Ints) -> None:
        copies = np.resize(self._rng.permutation(survivors), POPULATION)
        self._excesses, self._places, self.scores = (
            self._excesses[copies],
            self._places[copies],
            self.scores[copies],
        )

    def move(self, level: float) -> None:
        """A Metropolis step, after which the networks are still uniform among those within the level."""
        rng, every = self._rng, np.arange(len(self._logs))
        changed = rng.random(self._places.shape) < rng.exponential(CHANGED, (POPULATION, 1)) / len(every)
        shifts = rng.integers(-1, 2, changed.shape) * (rng.random(changed.shape) < 0.5) * changed
        excesses = (self._excesses + shifts).clip(0, self._slack)
        odds = (self._logs[every, excesses] - self._logs[every, self._excesses]).sum(axis=1)
        tried = np.flatnonzero(
            changed.any(axis=1)
            & (excesses.sum(axis=1) <= self._slack)
            & (odds > -rng.exponential(size=POPULATION))
        )
        places = np.where(changed[tried], self._among(excesses[tried]), self._places[tried])
        scores = self._scored(places)
        moved = tried[within := scores <= level]
        self._excesses[moved], self._places[moved], self.scores[moved] = (
            excesses[moved],
            places[within],
            scores[within],
        )

    def some(self, count: int) -> Iterator[Rules]:
        for row in self._choices(self._rng.permutation(self._places)[:count]).tolist():
            yield tuple(self._ensemble.rules[at] for at in row)

    def _among(self, excesses: Ints) -> Ints:
        every = np.arange(len(self._bounds))
        return np.asarray(
            self._rng.integers(self._bounds[every, excesses], self._bounds[every, excesses + 1])
        )

    def _choices(self, places: Ints) -> Ints:
        return np.asarray(self._rules[places[:, self._owners], np.arange(len(self._owners))])

    def _scored(self, places: Ints) -> Floats:
        """Each start that ends where it may not counts, and so does each gene that shows it."""
        if not len(places):
            return np.zeros(0)
        self._ensemble.choices, demand = self._choices(places), self._demand
        on, off, _ = self._ensemble.fates(self._starts, self._run)
        wrong = on & off | (on != on[:1]) & demand.single
        counts = wrong.sum(axis=2)
        if demand.observed is not None and len(demand.observed):
            counts += np.min(
                [((on != row) & (row != MISSING)).sum(axis=2) for row in demand.observed], axis=0
            )
        return np.asarray((counts + (counts > 0) * (1 + on.shape[2] / 8)).sum(axis=0))
