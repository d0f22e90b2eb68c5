"""The refinement step and the heuristic, on networks too large for the probes to cover."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from satgrn.constraints.counterexamples import Demand, counterexamples
from satgrn.constraints.nogoods import nogood
from satgrn.dynamics.basins import basins, states_of, successors
from satgrn.evaluation.generators import random_network, random_series
from satgrn.inference.solve import solve
from satgrn.model import Network
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.search.heuristics.move_scores import STARTS, violation_scores

GENES = 11
SEEDS = st.integers(0, 10_000)
DEMANDS = st.sampled_from(
    [
        Demand(1),
        Demand(2),
        Demand(4),
        Demand(1, single=True),
        Demand(single=True),
        Demand(1, observed=np.array([[0] + [-1] * (GENES - 1), [1, 1] + [-1] * (GENES - 2)])),
    ]
)


def meets(network, demand):
    table = successors(network)
    lowest = np.unique(basins(table))
    state, back = lowest, np.zeros(len(lowest), dtype=bool)
    for _ in range(demand.longest or len(table)):
        state = table[state]
        back |= state == lowest
    alone = len(lowest) == 1 or not demand.single
    return back.all() and alone and demand.matches(states_of(lowest, len(network.genes))).all()


@given(SEEDS, st.integers(1, 3), DEMANDS)
def test_a_counterexample_is_found_exactly_when_there_is_one(seed, k, demand):
    network = random_network(GENES, k, "canalizing", seed)
    with patch(
        "satgrn.constraints.counterexamples.probes", lambda genes: np.zeros((1, genes), dtype=np.int8)
    ):
        assert (not counterexamples(network, demand, Run(time_limit=None))) == meets(network, demand)


@given(SEEDS, DEMANDS)
def test_a_nogood_breaks_the_demand_whatever_the_other_genes_do(seed, demand):
    network, other = (random_network(GENES, 2, "canalizing", each) for each in (seed, seed + 1))
    for counterexample in counterexamples(network, demand, Run(time_limit=None)):
        genes = nogood(network, counterexample, demand)
        rules = tuple((network if gene in genes else other).rules[gene] for gene in range(GENES))
        assert not meets(Network(network.genes, rules), demand)


@settings(max_examples=30)
@given(SEEDS, DEMANDS.filter(lambda demand: demand.longest))
def test_move_scores_agree_with_the_table(seed, demand):
    network, other = (random_network(7, 2, "canalizing", each) for each in (seed, seed + 1))
    demand = demand if demand.observed is None else Demand(1, observed=demand.observed[:, :7])
    changes = [*enumerate(other.rules), *enumerate(network.rules)] * 3
    scores = violation_scores(network.rules, changes, states_of(np.arange(STARTS), 7), demand)
    for (gene, rule), score in zip(changes, scores, strict=True):
        changed = Network(network.genes, (*network.rules[:gene], rule, *network.rules[gene + 1 :]))
        assert (score == 0) == meets(changed, demand)


def test_a_larger_network_gets_a_single_attractor():
    data = random_series(random_network(12, 2, "canalizing", 5), 3, 4)
    result = solve(Problem(data, k=2, noise=0, require=("single-attractor",)), time_limit=None)
    assert meets(result.network, Demand(1, single=True))
    assert result.bound <= result.cost
