"""The small series and networks whose values the papers, or a calculation by hand, give."""

import numpy as np
from hypothesis import strategies as st

from satgrn.dynamics.basins import states_of
from satgrn.model import Dataset, Network, Prior, PriorEdge, Rule, Series


def names(genes):
    return tuple(f"x{gene + 1}" for gene in range(genes))


def dataset(genes, *paths):
    """Series of state numbers, the first gene being the highest bit."""
    return Dataset(
        names(genes), tuple(Series(states_of(path, genes), str(at)) for at, path in enumerate(paths))
    )


def network(*rules):
    """Each rule is its regulators, numbered from 1 and written as digits, and its table."""
    reduced = (Rule.reduced([int(digit) - 1 for digit in sources], table) for sources, table in rules)
    return Network(names(len(rules)), tuple(reduced))


def from_successors(table):
    genes = len(table).bit_length() - 1
    columns = ("".join(map(str, column)) for column in np.transpose(states_of(table, genes)))
    return Network(names(genes), tuple(Rule.reduced(range(genes), column) for column in columns))


def wiring(*regulators):
    """A prior that names each gene's regulators."""
    return Prior(
        tuple(PriorEdge(f"x{s}", f"x{gene}") for gene, sources in enumerate(regulators, 1) for s in sources)
    )


def chosen(inferred):
    """Each gene's regulators as a method chose them, written as for `network`."""
    return [
        "".join(edge.source[1:] for edge in inferred.edges if edge.target == gene)
        for gene in inferred.network.genes
    ]


HMEC = dataset(6, [0, 0, 16, 16, 56, 57])

TOY_NETWORK = network(("2", "01"), ("13", "0111"), ("123", "00010111"))
TOY = dataset(3, *enumerate([0, 2, 4, 7, 2, 3, 7, 7]))

# A wiring reconstructed to match what Haider and Pal say of their network; it is not their Figure 1.
WITNESS_WIRING = ("234", "134", "156", "123", "123", "235")
WITNESS = network(
    *zip(WITNESS_WIRING, ["01111111", "1" * 8, "01111111", "0" * 8, "0" * 8, "01110111"], strict=True)
)


def small_datasets(genes=None):
    """Arbitrary series: noisy, repetitive and short."""

    def of(count):
        path = st.lists(st.integers(0, 2**count - 1), min_size=2, max_size=8)
        return st.lists(path, min_size=1, max_size=4).map(lambda paths: dataset(count, *paths))

    return st.integers(genes or 1, genes or 5).flatmap(of)


def successor_tables(genes):
    return st.lists(st.integers(0, 2**genes - 1), min_size=2**genes, max_size=2**genes)
