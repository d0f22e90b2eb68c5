"""Whether the best network gives the controls and the perturbations that it was fitted to."""

import numpy as np

from satgrn.ensemble import HELD, Ensemble, shares_of
from satgrn.model import MISSING, Dataset, Flags, Floats, Network
from satgrn.model.filling import filled
from satgrn.model.states import values_text
from satgrn.responses.table import APART, Responses, control_of, with_levels
from satgrn.runtime.run import Run
from satgrn.text import counted, some
from satgrn.walks import Walks

WALKS = 32
"""Under each perturbation."""
SELDOM = 0.1
"""The network fails if so few of its walks give what the data show, with so small a chance of error."""
MOST_NAMED = 5


def failure_notes(network: Network, data: Dataset, dynamics: str, seed: int) -> tuple[str, ...]:
    """Run the network from the controls' first state, and compare where it ends with the samples at rest."""
    at_rest = data.has_steady or data.thresholds is not None
    if not at_rest or not any(series.perturbation for series in data.series):
        return ()
    data = with_levels(data)
    control = control_of(data)
    measured = Responses.of(data, control)
    if not (control and measured and measured.tried):
        return ()
    held = np.vstack([np.full(len(data.genes), MISSING), measured.held])
    trials = np.where(held == MISSING, filled(data, control)[0], HELD + held).astype(np.int8)
    ensemble = Ensemble([network])
    if dynamics != "sync":
        ensemble = Walks([network] * WALKS, np.inf, seed, permissive=dynamics == "permissive")
    ends = ensemble.ends(trials, Run(time_limit=None))
    # A gene that oscillates in the network may have been seen at either value.
    can_be_on = shares_of(ends.on, len(trials))
    can_be_off = shares_of(ends.off, len(trials))
    on = _seen_on(measured)
    wrong = (on > 1 - SELDOM) & (can_be_on < SELDOM) | (on < SELDOM) & (can_be_off < SELDOM)
    wrong &= (held == MISSING) & measured.read
    # What is wrong in the controls is said once, and not again of each perturbation.
    wrong[1:] &= ~(wrong[0] & ((on[1:] > 0.5) == measured.on))
    return _notes(data, measured, wrong)


def _seen_on(measured: Responses) -> Floats:
    """Return the chance that each gene was on, in the controls and then under each perturbation."""
    from scipy.special import ndtr

    levels = measured.control + np.vstack([np.zeros_like(measured.control), measured.shifts])
    counts = np.vstack([measured.control_counts, measured.counts])
    above = (levels - measured.levels.threshold) / measured.noise.deviations
    # A flat gene's threshold lies within its noise, and being on either side of it means nothing.
    return np.where(abs(above) > APART / 2, ndtr(above * np.sqrt(counts)), 0.5)


def _notes(data: Dataset, measured: Responses, wrong: Flags) -> tuple[str, ...]:
    def genes(row: Flags, most: int) -> str:
        return some([data.genes[gene] for gene in np.flatnonzero(row).tolist()], most)

    notes = []
    if wrong[0].any():
        notes.append(
            f"The best network does not give the controls: it ends otherwise in {genes(wrong[0], 6)}."
        )
    sizes = wrong[1:].sum(axis=1)
    if failed := np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        holds = [{data.genes[gene]: value for gene, value in sorted(measured.tried[at])} for at in failed]
        listed = [
            f"{values_text(hold)} ({genes(wrong[at + 1], 3)})" for at, hold in zip(failed, holds, strict=True)
        ]
        notes.append(
            f"The best network does not give {len(failed):,} of the {counted(len(sizes), 'perturbation')} "
            "that it was fitted to. When it is simulated, these genes end otherwise than they were measured: "
            f"{some(listed, MOST_NAMED, '; ', '; and ')}."
        )
    if notes:
        notes[-1] += " For forecasts, use predict, and do not simulate this network alone."
    return tuple(notes)
