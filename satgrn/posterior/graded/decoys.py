"""A gene whose regulators were not measured is still fitted well by some of those that were, by chance.

Decoys show how well. They are the measured genes with their courses exchanged, so they move as genes do and
regulate nothing. A gene's edges count only as far as its real candidates explain it better than those.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.model import Flags, Floats
from satgrn.posterior.graded.chain import GradedChain
from satgrn.posterior.graded.pairs import PairSearch
from satgrn.posterior.graded.pilots import Pilots, Reading
from satgrn.posterior.graded.starting import Starter
from satgrn.posterior.mcmc import run_chains
from satgrn.posterior.samples import Samples
from satgrn.runtime.run import Run

FEWEST_COURSES, MOST_SETS = 3, 4
"""So many courses, and half of all, must be unperturbed. A screen's are much alike, and have known causes."""
QUIET, LEAST_CREDENCE = 0.5, 0.2
"""The share of regulated genes that do no better than decoys; and of chance fits with a true edge."""
SHARES = np.linspace(0.005, 0.995, 100)[:, None]
EVEN_SPREADS, LEAST_SPREAD = 3.0, 1.8
"""The lead that gives even odds, in units of the spread between sets of decoys; and its least nats."""
EVEN_NATS = 1.3
"""The same lead in a search of pairs, whose evidence is a sum and so far less noisy."""


def doubted(pilots: Pilots) -> Flags:
    """The genes to test. A constraint or a model may say that a gene's regulators were measured."""
    choices, courses, constraints = pilots.choices, pilots.courses, pilots.constraints
    varied = courses.unperturbed >= max(FEWEST_COURSES, len(courses.rows.kinds) / 2)
    free = choices.open & (choices.fixed == 0) & ~constraints.fixed_rows.weights.any(axis=0)
    return np.asarray(free & varied & (constraints.problem.model is None))


def exchanged(reading: Reading, turn: float) -> Reading:
    """Regulators are sensed at the nearest time of another course, this share of the way round.

    Time courses go round among themselves, and so do lone steady samples.
    """
    courses = reading.activities.courses
    starts, kinds, times = courses.rows.starts, courses.rows.kinds, np.nan_to_num(courses.times, posinf=1e9)
    others = np.arange(len(kinds))
    for alike in (kinds == 0, kinds != 0):
        others[alike] = np.roll(others[alike], -min(max(round(turn * alike.sum()), 1), alike.sum() - 1))
    rows = [
        starts[other] + abs(times[starts[other] : starts[other + 1]] - time).argmin()
        for other, time in zip(others[courses.course], times, strict=True)
    ]
    return reading._replace(activities=replace(reading.activities, exchanged=np.array(rows)))


def chain_odds(
    starter: Starter, reading: Reading, burnt_in: Sequence[GradedChain], rounds: int, run: Run
) -> Floats | None:
    """Each gene's log Bayes factor against chance. None if time runs out.

    Longer chains find better chance fits, so the real genes get two new chains as short as the decoys'.
    """
    sets, first = min(MOST_SETS, len(burnt_in)), len(burnt_in)
    chains = starter.annealed(reading, range(first, first + 2), rounds // 3, run)
    for at, number in enumerate(range(first + 2, first + 2 + sets), 1):
        if run.expired():
            return None
        chains += starter.annealed(
            exchanged(reading, at / (sets + 1)), range(number, number + 1), rounds // 3, run
        )
    for chain in chains:
        chain.power = burnt_in[0].power
    if not run_chains(chains, range(rounds), rounds // 2, run).complete:
        return None
    real, decoys = np.split(np.array([np.mean(chain.scores, axis=0) for chain in chains]), [2])
    offsets = np.median(decoys - decoys.mean(axis=0), axis=1, keepdims=True)  # From a chain's own priors.
    spread = max(LEAST_SPREAD, float(np.median((decoys - offsets).std(axis=0, ddof=1))))
    return np.asarray((real.mean(axis=0) - decoys.mean(axis=0)) / spread - EVEN_SPREADS)


def pair_odds(starter: Starter, reading: Reading, real: PairSearch, run: Run) -> Floats | None:
    """The same from searches of pairs. None if time runs out."""
    found = starter.pairs(exchanged(reading, 0.5), run)
    return real.evidence - found.evidence - EVEN_NATS if found else None


def credences(odds: Floats, samples: Samples, tested: Flags) -> Floats:
    """The factor that holds each gene's best support to the chance that its edges are not chance.

    The share of such genes has a beta(2, 1) prior, and is learnt from those that have regulators. A support
    that is lower already has lost to the outside drive, and is not doubted twice.
    """
    regulated, best = np.zeros(len(odds)), np.zeros(len(odds))
    for (source, gene), signs in samples.support.items():
        if source != gene:
            regulated[gene], best[gene] = regulated[gene] + sum(signs), max(best[gene], *signs)
    real = SHARES * (QUIET + (1 - QUIET) * np.exp(odds.clip(-30, 30)))
    scores = np.log(real + 1 - SHARES) @ (np.minimum(regulated, 1) * tested) + np.log(SHARES[:, 0])
    weights = np.exp(scores - scores.max())
    chances = LEAST_CREDENCE + (1 - LEAST_CREDENCE) * (weights / weights.sum() @ (real / (real + 1 - SHARES)))
    return np.where(tested, chances / np.maximum(best, chances), 1)
