"""Sets the power of the likelihood, by hiding part of the user's own data.

Real samples share hidden causes, and no rule is quite right. So n samples are worth fewer independent ones,
and the likelihood is raised to that share.
"""

from dataclasses import replace

import numpy as np

from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.passes import Pass
from satgrn.likelihood.levels.screening import stepwise
from satgrn.likelihood.levels.sums import Summer
from satgrn.likelihood.levels.tables import terms_of
from satgrn.model import Flags, Floats, Ints
from satgrn.prior.fixed import Rows
from satgrn.result import Calibration
from satgrn.runtime.run import Run

FULL_POWER = 2 / 3
"""The most that a sample is worth, since the activities and the shared priors are taken as known."""
FIRST_SAMPLES = 60
"""Before any rule is known, a check is too harsh. So in the first passes, the samples count as so many."""
LONE_COURSE = 3.0
"""The independent samples that one course is worth: a start, a turn and an end."""
PROBED_GENES = 48
"""A choice for the whole data set is made on so many genes."""
PILOT_SETS = 16
"""Enough to find each gene's best rules."""
FOLDS = 4
"""A quarter of the courses is hidden at a time."""
CHANCE_TESTS = 100
"""So many tests that came out as by chance are added. Among a few genes, most are related in some way."""
FEWEST_ADVISED = 60
"""With fewer targets in the prior, a third of them is too few to check anything."""
HIDDEN_EVERY = 3
MOST_HIDDEN = 160
"""More hidden targets would take longer, and choose the same."""
FACTORS = 2.0 ** np.arange(-2, 3)
"""The powers that are tried against the prior, as multiples of the one that the samples gave."""
FINE_FACTORS = 2.0 ** np.linspace(-2, 2, 41)
"""Those that it may choose. Their scores are interpolated."""
WRONG_SHARES = np.linspace(0.02, 0.98, 25)
"""The prior may be wrong or idle in any share of its edges."""


def first_power(own: Pass) -> float:
    """Return the power before any check. For a lone course, there will be none."""
    worth = FIRST_SAMPLES if _can_hide(own.readings.courses) else LONE_COURSE
    return min(FULL_POWER, worth / samples_of(own))


def _can_hide(courses: Courses) -> bool:
    return bool(courses.course.max())


def calibrate(own: Pass, run: Run) -> tuple[float, Calibration | None]:
    """Return the power, and what it was checked on."""
    courses = own.readings.courses
    samples = samples_of(own)
    if not _can_hide(courses):
        return first_power(own), None
    power = by_samples(own, run)
    if not len(own.searched):
        return power, None
    hidden = "perturbations" if (courses.held >= 0).any() else "series"
    count = int(_units(courses).max()) + 1
    if len(targets := _hidden_targets(own)):
        power = _by_prior(own, targets, power, run)
        hidden = "prior"
        count = int(np.isin(own.advice.target, targets).sum())
    return power, Calibration(hidden, count, round(samples), round(power * samples, 1))


def by_samples(own: Pass, run: Run) -> float:
    """Return the power that the samples alone speak for."""
    if not _can_hide(own.readings.courses):
        return first_power(own)
    shared = inflation(own.opened, run, hiding=False)
    if not len(own.searched):
        # A few given rules are compared. None was picked from thousands, under priors that were learnt.
        return 1 / shared
    return FULL_POWER / shared / inflation(own, run, hiding=True)


def samples_of(own: Pass) -> float:
    """Return how many readings a usual gene has to explain."""
    readings = own.readings
    counts = (readings.known & (readings.courses.gaps > 0)[:, None]).sum(axis=0)
    return max(1.0, float(counts.sum() / max(1, np.count_nonzero(counts))))


def inflation(own: Pass, run: Run, hiding: bool) -> float:
    """Choose each gene's regulators, and see how much the other genes then seem to add, against chance.

    This is genomic control. It gives 1 if the rules leave nothing that genes share. If the choice is made
    while `hiding` some courses, the rules must also carry over to those.
    """
    summed = [gene for gene, each in own.sums.items() if each.tally]
    genes = own.some(PROBED_GENES, np.array(sorted(summed)) if summed else own.searched)
    folds = _units(own.readings.courses) % FOLDS
    turns = {gene: at % (folds.max() + 1) for at, gene in enumerate(genes.tolist())}

    def work(summer: Summer, gene: int) -> Floats:
        candidates = own.candidates(gene, unselected=True)
        offer = candidates.offer
        fewer = own.readings.target(gene, 1, (folds != turns[gene]) | (not hiding))
        members = stepwise(summer.linear(fewer, candidates, own.kinetics(gene)), offer)
        linear = summer.linear(own.readings.target(gene, 1), candidates, own.kinetics(gene))
        terms = terms_of(candidates.activities(members))[1:]
        return linear.test_statistics(terms, offer.causal & (candidates.regulators[offer.shows] != gene))

    found = [each for each in own.each(genes, work, run).values() if len(each)]
    count = sum(map(len, found))
    mean = np.mean([each.mean() for each in found] or [1])
    return max(1.0, float((count * mean + CHANCE_TESTS) / (count + CHANCE_TESTS)))


def _units(courses: Courses) -> Ints:
    """Number the rows by what is hidden together: replicates, unless there are too few experiments."""
    return courses.experiments if courses.experiments.max() + 1 >= FOLDS else courses.course


def _hidden_targets(own: Pass) -> Ints:
    """Pick a third of the prior's targets. Each goes with the one that is most like it, as in an operon."""
    from scipy.sparse import coo_array, csgraph

    targets = np.intersect1d(own.advice.target, own.searched)
    if len(targets) < FEWEST_ADVISED or not len(own.activities.regulators):
        return targets[:0]
    scores = own.activities.scores[targets].astype(np.float32)
    order = np.argsort((scores**3).sum(axis=1), kind="stable")
    targets = targets[order]
    scores = scores[order]
    nearest = [np.delete(scores @ each, at).argmax() for at, each in enumerate(scores)]
    places = np.arange(len(targets))
    links = coo_array((np.ones(len(targets)), (places, nearest + (nearest >= places))), (len(targets),) * 2)
    groups = csgraph.connected_components(links, directed=False)[1]
    return np.asarray(targets[groups % HIDDEN_EVERY == 0])


def _by_prior(own: Pass, hidden: Ints, power: float, run: Run) -> float:
    """Return the nearest power that finds the hidden targets' known regulators about as well as any.

    That is within one standard error of the best. So a prior that the data do not bear out moves nothing.
    """
    advice = own.advice
    shown: Flags = ~np.isin(advice.target, hidden)
    rest = Rows._make(column[shown] for column in advice)
    activities = Activities.of(own.readings.courses, rest.source, rest.target, rest.sign)
    blind = replace(own, advice=rest, activities=activities, learnt=None)
    genes = hidden[:: -(-len(hidden) // MOST_HIDDEN)]
    tried = np.unique(np.minimum(power * FACTORS, FULL_POWER))
    scores = [_log_scores(blind, advice, genes, each, run) for each in tried]
    if run.expired():
        return power
    best = max(scores, key=np.sum)
    enough = best.sum() - best.std() * len(best) ** 0.5
    powers = np.minimum(power * FINE_FACTORS, FULL_POWER)
    powers = powers[np.interp(np.log(powers), np.log(tried), [each.sum() for each in scores]) >= enough]
    return float(min(powers, key=lambda each: abs(np.log(each / power)), default=power))


def _log_scores(blind: Pass, advice: Rows, genes: Ints, power: float, run: Run) -> Floats:
    """For each known edge into these genes, return how much likelier their sums make it than a guess."""
    popularity = blind.offering.hierarchy.popularity
    usual = popularity / popularity[blind.possible].sum()
    ratios = []
    for gene, summed in blind.summed(genes, power, PILOT_SETS, replace(run, progress=None)).items():
        assert summed.tally
        chances = np.bincount(summed.tally.regulators, summed.tally.signs.sum(axis=1), len(usual))
        known = advice.source[advice.target == gene]
        unregulated = max(1 - chances.sum(), 0)
        ratios += (chances[known] / max(chances.sum(), 1) / usual[known] + unregulated).tolist()
    scores = np.log(WRONG_SHARES + (1 - WRONG_SHARES) * np.array(ratios)[:, None])
    return np.asarray(scores[:, scores.sum(axis=0).argmax()])
