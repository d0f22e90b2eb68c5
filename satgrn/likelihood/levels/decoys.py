"""A gene whose regulators were not measured is still fitted well by some of those that were, by chance.

Decoys show how well. They are the measured genes with their courses exchanged, so they move as genes do and
regulate nothing. A gene's edges count only as far as its real candidates explain it better than those.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.errors import StoppedError
from satgrn.likelihood.levels.chain import GradedChain
from satgrn.likelihood.levels.pairs import PairSearch
from satgrn.likelihood.levels.pilots import Pilots, Reading
from satgrn.likelihood.levels.starting import Starter
from satgrn.likelihood.wider_rules import MOST_NAMED
from satgrn.mcmc.driver import Guard, run_chains
from satgrn.mcmc.samples import Samples
from satgrn.model import AnyRule, Flags, Floats, Rule, States
from satgrn.result import LIKELY
from satgrn.runtime.run import Run
from satgrn.text import some

FEWEST_COURSES, MOST_SETS = 3, 4
"""So many courses, and half of all, must be unperturbed. A screen's are much alike, and have known causes."""
QUIET, LEAST_CREDENCE = 0.5, 0.2
"""The share of regulated genes that do no better than decoys; and of chance fits with a true edge."""
SHARES = np.linspace(0.005, 0.995, 100)[:, None]
EVEN_SPREADS, LEAST_SPREAD = 3.0, 1.8
"""The lead that gives even odds, in units of the spread between sets of decoys; and its least nats."""
EVEN_NATS = 1.3
"""The same lead in a search of pairs, whose evidence is a sum and so far less noisy."""
MANY_DOUBTED = 1 / 3
"""The share of the well-fitted genes from which on the doubted ones are named."""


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


def with_credence(
    samples: Samples, credence: Floats, states: States, guard: Guard | None, rng: np.random.Generator
) -> Samples:
    """As often as its edges are chance, give a gene that reads others its usual constant instead.

    Those draws are spread evenly. One that the `guard` would refuse stays as it is.
    """
    usual = [Rule.constant(int(share > 0.5)) for share in samples.outputs(states).mean(axis=0)]
    doubts = np.floor(rng.random(len(credence)) + np.arange(len(samples.draws) + 1)[:, None] * (1 - credence))
    draws = []
    for draw, doubted in zip(samples.draws, np.diff(doubts, axis=0), strict=True):
        rules = list(draw.rules)
        for gene in np.flatnonzero(doubted).tolist():
            if rules[gene].regulators in ((), (gene,)):
                continue
            if not guard or _passes(guard, (*rules[:gene], usual[gene], *rules[gene + 1 :])):
                rules[gene] = usual[gene]
        draws.append(draw._replace(rules=tuple(rules)))
    return samples.keeping(draws)


def _passes(guard: Guard, rules: tuple[AnyRule, ...]) -> bool:
    """In a run that was stopped, the full test that follows the chains is left to decide."""
    try:
        return guard.test(rules)
    except StoppedError:
        return True


def outdone_notes(samples: Samples, credence: Floats, genes: Sequence[str]) -> tuple[str, ...]:
    """Name the well-fitted genes that decoys fit as well, if those are many."""
    fitted = {
        target for (source, target), own in samples.support.items() if source != target and max(own) >= LIKELY
    }
    doubted = [genes[gene] for gene in sorted(fitted) if credence[gene] < LIKELY]
    if len(doubted) <= max(1, MANY_DOUBTED * len(fitted)):
        return ()
    return (
        f"Levels from the wrong series fit {len(doubted):,} of the {len(fitted):,} well-fitted genes "
        f"about as well as the right ones, so their edges count for less: {some(doubted, MOST_NAMED)}. "
        "Their regulators may not have been measured. More series would tell.",
    )
