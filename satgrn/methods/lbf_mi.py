"""LBF-MI (Barman et al. 2024): a gene that the target copies or negates, or else the most informative set."""

import numpy as np
from numpy.typing import NDArray

from satgrn.methods.information import TOLERANCE, entropy, most_informative
from satgrn.methods.pairs import Choice, Pairs, Regulators
from satgrn.runtime.run import Run


def lbf_mi(pairs: Pairs, run: Run, *, k: int = 4, literal_constants: bool = False) -> Choice:
    """A target that never changes gets no regulator, unless `literal_constants` lets it copy any
    other such gene, as the paper's wording does. The tables of phase 2 are an addition."""
    chosen: list[Regulators] = [()] * pairs.genes
    inputs, unmatched = np.packbits(pairs.before, axis=0), []
    for gene in range(pairs.genes):
        zeros, ones = pairs.counts(gene, ())[0]
        if k and ((zeros and ones) or (literal_constants and zeros + ones)):
            chosen[gene] = _copied(pairs, inputs, gene)
            if not chosen[gene]:
                unmatched.append(gene)
    copies = [name for name, sources in zip(pairs.data.genes, chosen, strict=True) if sources]

    # Information never falls as a set grows, so a larger set must win outright, and no set can
    # leave less entropy than all the genes together do.
    slack = TOLERANCE * len(pairs.before)
    floor = entropy(*pairs.counts_by_state().T).sum(axis=1)
    least = dict.fromkeys(unmatched, np.inf)
    notes: tuple[str, ...] = ()
    for size in range(1, min(k, pairs.genes) + 1):
        if not unmatched:
            break
        entropies, sets, finished = most_informative(pairs.evidence, unmatched, size, run)
        for gene, left, sources in zip(unmatched, entropies.tolist(), sets.tolist(), strict=True):
            if left < least[gene] - slack:
                least[gene], chosen[gene] = left, tuple(sources)
        if not finished:
            notes = (f"lbf-mi was stopped among the sets of {size} regulators. These are the best so far.",)
            break
        unmatched = [gene for gene in unmatched if least[gene] > floor[gene] + slack]

    rules = [pairs.majority(gene, sources) for gene, sources in enumerate(chosen)]
    added = (
        ("lbf-mi's second phase names only regulators; their rules are majority tables.",) if least else ()
    )
    return Choice(chosen, rules, proved=not notes, details={"phase_1": copies}, notes=(*added, *notes))


def _copied(pairs: Pairs, inputs: NDArray[np.uint8], gene: int) -> Regulators:
    """Phase 1: the first gene that the target always equals a step later, or always differs from."""
    counted, after = (np.packbits(each[:, [gene]] == 1, axis=0) for each in (pairs.counted, pairs.after))
    differs = (inputs ^ after) & counted
    return tuple(np.flatnonzero(~differs.any(axis=0) | (differs == counted).all(axis=0))[:1].tolist())
