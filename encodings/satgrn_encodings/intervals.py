"""Samples that lie several synchronous updates apart.

The network is unrolled `most` times from the earlier sample, and one of the steps from `least`
to `most` is selected for all genes at once. That reads every rule in `most` states.
"""

from collections.abc import Mapping, Sequence

from satgrn_encodings.cnf import Cnf
from satgrn_encodings.rules import EncodedRule


def reached(
    cnf: Cnf, rules: Mapping[int, EncodedRule], state: Sequence[int], least: int, most: int
) -> list[int]:
    """The state at the end of the interval. Genes without a rule are held."""
    ends = []
    for step in range(1, most + 1):
        state = [rules[gene].output(state) if gene in rules else value for gene, value in enumerate(state)]
        if step >= least:
            ends.append(list(state))
    if len(ends) == 1:
        return ends[0]
    selected = [cnf.new() for _ in ends]
    cnf.add(cnf.ladder(selected)[-1])
    end = [cnf.new() if gene in rules else value for gene, value in enumerate(state)]
    for selector, candidate in zip(selected, ends, strict=True):
        for gene in rules:
            cnf.add(-selector, -candidate[gene], end[gene])
            cnf.add(-selector, candidate[gene], -end[gene])
    return end
