"""Settles how the levels are read, before any edge is weighed: their scale, and a treatment's washout."""

from dataclasses import replace

import numpy as np

from satgrn.likelihood.levels.passes import Pass
from satgrn.likelihood.levels.sums import Summer
from satgrn.model import Ints
from satgrn.runtime.run import Run

PROBED_GENES = 48
"""A choice for the whole data set is made on so many genes."""
MOST_WASHOUTS = 24
"""The times that are tried in one go. The best is then tried against its neighbours."""
CLEAR_NATS = 10
"""What a washout must gain over a treatment that is brief, or that lasts."""
PILOT_SETS = 16
"""Enough to find each gene's best rules."""


def read(start: Pass, logged: bool, run: Run) -> tuple[Pass, float | None]:
    """Return the genes as each is fitted on its own, and the washout as a share of a course, if there is one.

    The levels are known to be `logged` if they were on reading.
    """
    start = start.unregulated(run)
    readings = start.readings
    if not logged and readings.starts_at_zero:
        start = replace(start, readings=readings.with_growing_noise().rescaled())
    else:
        start = replace(start, readings=readings.rescaled())
        if readings.courses.timed:
            other = replace(start, readings=readings.unlogged().rescaled())
            start = max(start, other, key=lambda each: _gain(each, run))
    washout = _washout(start, run)
    if washout:
        start = _treated(start, washout)
    return start.unregulated(run), washout


def probed(own: Pass, genes: Ints) -> Ints:
    """Pick some of the genes, evenly by how much they vary, so that the order of the columns does not matter."""
    ranked = genes[np.argsort(own.readings.smoothed[:, genes].std(axis=0), kind="stable")]
    return ranked[
        np.unique(np.linspace(0, len(ranked) - 1, min(PROBED_GENES, len(ranked))).round().astype(int))
    ]


def _gain(own: Pass, run: Run) -> float:
    """Return the evidence that rules add to genes on their own."""
    genes = probed(own, np.arange(len(own.spaces)))
    alone = own.each(genes, lambda summer, gene: summer.alone(own.readings.target(gene, 1)), run)
    ruled = own.summed(genes, 1, PILOT_SETS, run)
    gains = [ruled[gene].kinetics.log_evidence - alone[gene].log_evidence for gene in ruled]
    return float(np.sum(gains))


def _treated(own: Pass, washout: float) -> Pass:
    return replace(own, readings=replace(own.readings, treatments=own.readings.courses.treatments(washout)))


def _washout(own: Pass, run: Run) -> float | None:
    """Find the time at which many genes turn back at once, as when a treatment ends."""
    courses = own.readings.courses
    if not courses.dense:
        return None
    times = np.unique(courses.times[courses.follows])
    moving = np.argsort(-own.readings.smoothed.std(axis=0), kind="stable")[: PROBED_GENES // 2]
    evidence: dict[int, float] = {}

    def weigh(places: Ints) -> None:
        for at in set(places.tolist()) - set(evidence):
            treated = _treated(own, times[at])

            def work(summer: Summer, gene: int, treated: Pass = treated) -> float:
                return summer.alone(treated.readings.target(gene, 1)).log_evidence

            evidence[at] = sum(treated.each(moving, work, run).values())

    stride = -(-len(times) // MOST_WASHOUTS)
    weigh(np.append(np.arange(0, len(times), stride), len(times) - 1))
    best = max(evidence, key=evidence.__getitem__)
    weigh(np.arange(max(best - stride, 0), min(best + stride, len(times))))
    best = max(evidence, key=evidence.__getitem__)
    clear = evidence[best] > max(evidence[0], evidence[len(times) - 1]) + CLEAR_NATS
    return float(times[best]) if clear and not run.expired() else None
