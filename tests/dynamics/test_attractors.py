import threading
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satgrn.dynamics import attractor_search
from satgrn.dynamics.attractors import attractors
from satgrn.dynamics.basins import coherency
from satgrn.dynamics.simulate import simulate
from satgrn.errors import InputError, LimitError, StoppedError
from satgrn.model import Network, Rule, state_text


def network_of(rules):
    return Network(tuple(f"g{gene}" for gene in range(len(rules))), tuple(rules))


def ring(genes):
    return network_of([Rule(((gene - 1) % genes,), "01") for gene in range(genes)])


@st.composite
def perturbed_networks(draw):
    genes = draw(st.integers(1, 6))
    rules = []
    for gene in range(genes):
        regulators = draw(st.lists(st.integers(0, genes - 1), max_size=3, unique=True))
        table = draw(st.text("01", min_size=1 << len(regulators), max_size=1 << len(regulators)))
        rules.append(Rule.reduced(regulators, table) if draw(st.integers(0, 4)) else Rule((gene,), "01"))
    network = network_of(rules)
    return network, draw(st.dictionaries(st.sampled_from(network.genes), st.integers(0, 1), max_size=2))


def after(network, held, state):
    return "".join(
        str(held[gene])
        if gene in held
        else rule.table[int("0" + "".join(state[r] for r in rule.regulators), 2)]
        for gene, rule in zip(network.genes, network.rules, strict=True)
    )


def ends(network, held):
    """Each state's attractor, by walking."""
    reached = {}
    for bits in product(*(str(held.get(gene, "01")) for gene in network.genes)):
        path = ["".join(bits)]
        while (state := after(network, held, path[-1])) not in path:
            path.append(state)
        cycle = path[path.index(state) :]
        first = cycle.index(min(cycle))
        reached[path[0]] = tuple(cycle[first:] + cycle[:first])
    return reached


@given(perturbed_networks())
def test_the_table_gives_the_basins_and_coherency_of_brute_force(case):
    network, held = case
    reached, found = ends(network, held), attractors(network, held)
    assert dict(found.attractors) == Counter(reached.values())
    assert found.complete and found.states == len(reached)
    flips = [(a, b) for a in reached for b in reached if sum(map(str.__ne__, a, b)) == 1]
    kept = sum(reached[a] == reached[b] for a, b in flips)
    assert found.coherency == pytest.approx(kept / len(flips) if flips else 1)


@given(perturbed_networks(), st.booleans(), st.booleans())
def test_sat_finds_the_attractors_of_brute_force(case, fixed_points, unaided):
    network, held = case
    with pytest.MonkeyPatch.context() as patch:
        if unaided:  # Random starts would find everything in so small a network.
            patch.setattr(attractor_search, "RANDOM_STARTS", 1)
            patch.setattr(attractor_search, "INPUTS_PER_BLOCK", 1)
        found = attractors(network, held, method="sat", fixed_points=fixed_points)
    expected = {cycle for cycle in ends(network, held).values() if len(cycle) == 1 or not fixed_points}
    assert sorted(each.states for each in found.attractors) == sorted(expected)
    assert found.complete


@given(perturbed_networks(), st.text("01", min_size=6, max_size=6))
def test_simulation_holds_a_gene_from_the_start(case, bits):
    network, held = case
    start = bits[: len(network.genes)]
    expected = ["".join(str(held.get(gene, bit)) for gene, bit in zip(network.genes, start, strict=True))]
    for _ in range(4):
        expected.append(after(network, held, expected[-1]))
    assert list(map(state_text, simulate(network, start, 4, held))) == expected


def test_sat_finds_an_attractor_that_one_state_in_a_trillion_reaches():
    rules = [Rule(tuple(sorted((gene, (gene + 1) % 40))), "0001") for gene in range(40)]
    found = attractors(network_of(rules))
    assert (found.method, found.complete) == ("sat", True)
    assert [each.states for each in found.attractors] == [("0" * 40,), ("1" * 40,)]


@pytest.mark.parametrize("method", ["table", "sat"])
def test_a_list_cut_by_the_limit_is_not_complete(method):
    assert attractors(ring(4), limit=6, method=method).complete
    found = attractors(ring(4), limit=5, method=method)
    assert (len(found.attractors), found.complete) == (5, False)


def test_a_stopped_search_says_so():
    stop = threading.Event()
    found = attractors(ring(30), stop=stop, progress=lambda *_: stop.set())
    assert found.attractors and not found.complete
    with pytest.raises(StoppedError):
        attractors(ring(30), stop=stop)


def test_coherency_of_known_tables():
    assert (coherency([0, 0, 0, 3]), coherency([0, 1, 2, 3])) == (0.5, 0)


def test_bad_requests_are_refused():
    with pytest.raises(LimitError, match="22 genes"):
        attractors(ring(30), method="table")
    with pytest.raises(InputError, match="nearest name is 'g1'"):
        attractors(ring(3), {"G1": 0})
    with pytest.raises(InputError, match="0 or at 1"):
        attractors(ring(3), {"g1": 2})
    with pytest.raises(InputError, match="3 genes"):
        simulate(ring(3), "01", 2)
