"""REVEAL (Liang, Fuhrman and Somogyi 1998): the smallest sets of genes that determine a target."""

from collections.abc import Sequence

import numpy as np

from satgrn.candidates.scan.bound import BoundFilter, worth_compiling
from satgrn.candidates.scan.hits import LANES
from satgrn.methods.best_fit import mismatches_first
from satgrn.methods.pairs import Choice, Pairs, Regulators
from satgrn.runtime.run import Run

MOST_SETS = 100
"""Short series leave a gene millions of equally good sets."""


def reveal(pairs: Pairs, run: Run, *, k: int = 3) -> Choice:
    """H(target, set) = H(set) is tested exactly: no row of the set is followed by both values.

    The rule takes a gene's first set, with 0 in unseen rows. A gene with none is unresolved.
    """
    targets = mismatches_first(pairs, k).targets
    compiled, everyone = worth_compiling(targets), np.arange(pairs.genes)
    found: list[list[Regulators]] = [[] for _ in targets]
    finished = True
    for size in range(min(k, pairs.genes) + 1):
        unresolved = [target for target in targets if not found[target.gene]]
        for start in range(0, len(unresolved), LANES):
            group = unresolved[start : start + LANES]
            screen, lists = BoundFilter(group, everyone, (), compiled), [found[each.gene] for each in group]
            finished = finished and not run.expired() and _collect(screen, size, lists, run)

    names = pairs.data.genes
    chosen = [sets[0] if sets else () for sets in found]
    rules = [pairs.majority(gene, chosen[gene], 0 if sets else None) for gene, sets in enumerate(found)]
    left = [name for name, sets in zip(names, found, strict=True) if not sets]
    notes = [] if finished else ["reveal was stopped before it had tried every set."]
    if left:
        notes.append(
            f"reveal left {len(left):,} of {len(names):,} genes unresolved ({', '.join(left[:5])}"
            f"{', ...' * (len(left) > 5)}): it found no set of at most {k} regulators that determines them. "
            "Each is shown as its commoner value."
        )
    if crowded := sum(len(sets) > MOST_SETS for sets in found):
        notes.append(f"For {crowded:,} genes, reveal lists only the first {MOST_SETS} equally good sets.")
    listed = {
        name: [[names[source] for source in each] for each in sets[:MOST_SETS]]
        for name, sets in zip(names, found, strict=True)
    }
    return Choice(chosen, rules, finished and not left, {"sets": listed, "unresolved": left}, tuple(notes))


def _collect(screen: BoundFilter, size: int, found: Sequence[list[Regulators]], run: Run) -> bool:
    """Add each target's sets without a mismatch to its list. False if the run expired first."""
    limits, done = np.zeros((3, len(found)), dtype=np.int64), 0
    for hits, scored in screen.rounds(size, limits):
        for each in hits:
            found[each.lane] += map(tuple, each.sets[: MOST_SETS + 1 - len(found[each.lane])].tolist())
        limits[1] = [-1 if len(sets) > MOST_SETS else 0 for sets in found]
        done += scored
        run.report(f"Testing sets of {size} regulators", done, screen.sets(size))
        if limits[1].all():
            break
        if run.expired() and done < screen.sets(size):
            return False
    return True
