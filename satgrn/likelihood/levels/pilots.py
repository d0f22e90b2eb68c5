"""Settles how the levels are read, before any edge is weighed: their scale, and a treatment's washout."""

from dataclasses import replace

import numpy as np

from satgrn.likelihood.levels.calibration import FULL_POWER, PILOT_SETS, PROBED_GENES, inflation
from satgrn.likelihood.levels.passes import Pass
from satgrn.likelihood.levels.sums import Summer
from satgrn.model import Ints
from satgrn.problem import Problem
from satgrn.runtime.run import Run

MOST_WASHOUTS = 24
"""The times that are tried in one go. The best is then tried against its neighbours."""
CLEAR_NATS = 10
"""What a choice for the whole data set must gain over the usual one."""
HIDDEN_CAUSES = 1.15
"""The inflation above which the genes clearly share causes that no rule explains."""
FEWEST_TO_BEND = 3
"""A course of fewer samples shows no curve, so undoing its logarithms gains nothing."""


def read(start: Pass, problem: Problem, run: Run) -> tuple[Pass, str | None]:
    """Return the genes as each is fitted on its own, and the time of the washout, if there is one."""
    start = start.unregulated(run)
    readings = start.readings
    if problem.data.scale.kind == "linear" and readings.starts_at_zero:
        start = replace(start, readings=readings.with_growing_noise().rescaled())
    elif problem.data.pooled and problem.data.pooled.summed:
        # Such a pool is a mixture on the linear scale, of cells in which the guide worked and failed.
        start = replace(start, readings=readings.unlogged(counted=True).rescaled())
    else:
        start = replace(start, readings=readings.rescaled())
        if np.diff(readings.courses.starts).max() >= FEWEST_TO_BEND:
            start = _on_better_scale(start, replace(start, readings=readings.unlogged().rescaled()), run)
    labels = [time for series in problem.data.series for time in series.times]
    times = readings.courses.times[readings.courses.sample_rows].tolist()
    stated = dict(zip(labels, times, strict=True)).get(problem.washout)
    washout = _washout(start, run) if problem.washout == "auto" else stated
    if not washout:
        return start.unregulated(run), None
    return _treated(start, washout).unregulated(run), labels[times.index(washout)]


def _on_better_scale(logged: Pass, unlogged: Pass, run: Run) -> Pass:
    """A culture mixes and relaxes on the linear scale, but hidden causes add on that of logarithms."""
    probe = logged.opened
    if inflation(probe, run, hiding=False) > HIDDEN_CAUSES:
        return logged
    genes = probe.some(PROBED_GENES // 2, probe.searched)
    gain = _evidence_for_rules(probe, genes, run) - _evidence_for_rules(unlogged.opened, genes, run)
    return logged if gain > CLEAR_NATS else unlogged


def _evidence_for_rules(own: Pass, genes: Ints, run: Run) -> float:
    """Return the log Bayes factor of these genes' rules against none. It does not depend on the unit."""
    own = own.unregulated(run, genes)

    def work(summer: Summer, gene: int) -> float:
        target = own.readings.target(gene, FULL_POWER)
        ruled = summer.searched(target, own.candidates(gene), own.kinetics(gene), PILOT_SETS)
        return ruled.kinetics.log_evidence - summer.alone(target).log_evidence

    return sum(own.each(genes, work, run).values())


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
