"""Names the genes that need more regulators than they may have."""

import numpy as np

from satgrn.mcmc.samples import Samples
from satgrn.model import Flags
from satgrn.problem import Problem
from satgrn.text import counted, option, some

NEEDS_MORE = 0.9
"""The share of the wider draws in which a gene must use its further regulators to be named."""
MOST_NAMED = 12
"""More names would not be read."""


def too_narrow(problem: Problem, widened: Samples, among: Flags) -> tuple[str, ...]:
    """From chains that went on with more than k regulators allowed."""
    wider = [[len(rule.regulators) > problem.k for rule in draw.rules] for draw in widened.draws]
    return too_narrow_note(problem, np.flatnonzero(among & (np.mean(wider, axis=0) >= NEEDS_MORE)).tolist())


def too_narrow_note(problem: Problem, genes: list[int]) -> tuple[str, ...]:
    wide = [problem.genes[gene] for gene in genes]
    note = f"More than {counted(problem.k, 'regulator')} may be needed for {some(wide, MOST_NAMED)}."
    return (f"{note} Try {option('k', problem.k + 1)}.",) if wide else ()
