"""MDL after Zhao, Serpedin and Dougherty (2006): the information threshold with the shortest description.

The lengths follow later summaries of that paper; they have not been checked against it.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from satgrn.errors import check_range
from satgrn.methods.information import TOLERANCE, remaining_entropy
from satgrn.methods.pairs import Choice, Pairs, Regulators
from satgrn.methods.relnet import information_matrix, ranked_pairs
from satgrn.runtime.run import Run


class Description(NamedTuple):
    """The network at one threshold (None for no edges), and the bits for it and for the data given it."""

    threshold: float | None
    parents: tuple[Regulators, ...]
    model_bits: int
    data_bits: float


def mdl(pairs: Pairs, run: Run, *, gamma: float = 0.2, table_bits: int | None = None) -> Choice:
    """The least gamma x model bits + data bits; ties go to the sparser network."""
    check_range("gamma", gamma, 1e-6, 10**6)
    check_range("table_bits", table_bits, 1, 1024)
    candidates = descriptions(pairs, table_bits)
    best = next(candidates)
    least = gamma * best.model_bits + best.data_bits
    stopped: tuple[str, ...] = ()
    for each in candidates:
        if each.model_bits >= least / gamma:  # The model only grows from here.
            break
        if (total := gamma * each.model_bits + each.data_bits) < least - TOLERANCE:
            best, least = each, total
        if run.expired():
            stopped = ("mdl was stopped before its lowest thresholds. This is the best so far.",)
            break
    rules, notes = pairs.strongest_majorities(best.parents, default=0)
    details = {"threshold": best.threshold, "description_length": least}
    return Choice(best.parents, rules, proved=False, details=details, notes=(*notes, *stopped))


def descriptions(pairs: Pairs, table_bits: int | None = None) -> Iterator[Description]:
    """No edges, then each positive value of the lagged information as the threshold, highest first.

    Naming a parent takes log2(genes) bits, and a table's row log2(time points) unless `table_bits` says.
    """
    information = information_matrix(pairs)
    name_bits, row_bits = math.ceil(math.log2(pairs.genes)), table_bits or len(pairs.before).bit_length()
    parents: list[Regulators] = [()] * pairs.genes
    data_bits = [remaining_entropy(pairs.evidence, gene, ()) for gene in range(pairs.genes)]
    model_bits = row_bits * pairs.genes
    yield Description(None, tuple(parents), model_bits, sum(data_bits))
    for threshold, edges in groupby(ranked_pairs(information), lambda edge: information[edge].round(9)):
        targets = set()
        for source, target in edges:
            model_bits += name_bits + (row_bits << len(parents[target]))
            parents[target] += (source,)
            targets.add(target)
        for target in targets:
            data_bits[target] = remaining_entropy(pairs.evidence, target, parents[target])
        yield Description(float(threshold), tuple(parents), model_bits, sum(data_bits))
