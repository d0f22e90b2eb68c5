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


def wider_than(size: int, samples: Samples, among: Flags) -> list[int]:
    """Those of the genes that nearly always have more regulators."""
    shares = np.mean([[len(rule.regulators) > size for rule in draw.rules] for draw in samples.draws], axis=0)
    return list(np.flatnonzero(among & (shares >= NEEDS_MORE)).tolist())


def too_narrow(problem: Problem, widened: Samples, among: Flags) -> tuple[str, ...]:
    """From chains that went on with more than k regulators allowed."""
    wide = [problem.genes[gene] for gene in wider_than(problem.k, widened, among)]
    note = f"More than {counted(problem.k, 'regulator')} may be needed for {some(wide, MOST_NAMED)}."
    return (f"{note} Try {option('k', problem.k + 1)}.",) if wide else ()
