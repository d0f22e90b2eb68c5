"""Each encoding's projected models, and both minimisers, against brute force."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brute_force import tables
from satgrn_encodings import forms
from satgrn_encodings.backend import Incumbent
from satgrn_encodings.cnf import Cnf
from satgrn_encodings.counting import at_most, counter
from satgrn_encodings.cpsat import CpSatSolver
from satgrn_encodings.sat import SatSolver
from satgrn_encodings.slots import SlotRule

BACKENDS = pytest.mark.parametrize("backend", [SatSolver, CpSatSolver])
LITERALS = st.integers(2, 8).flatmap(lambda variable: st.sampled_from([variable, -variable]))


@BACKENDS
@pytest.mark.parametrize("rules", ["any", "unate", "canalizing"])
def test_slots_have_one_model_for_each_function(backend, rules):
    cnf = Cnf()
    rule = SlotRule(cnf, [0, 1, 2], 3)
    if rules != "any":
        cnf.add(forms.unate(rule) if rules == "unate" else forms.nested(rule, 3))
    found = [rule.decode(model) for model in backend(cnf).models(range(1, cnf.variables + 1))]
    sets = [tuple(gene for gene in range(3) if bits >> gene & 1) for bits in range(8)]
    assert sorted(found) == sorted((each, table) for each in sets for table in tables(len(each), rules))


@given(st.integers(1, 8), st.integers(0, 9), st.sampled_from([0, 1000]))
def test_counters(size, limit, largest_totalizer):
    cnf = Cnf()
    literals = [cnf.new() for _ in range(size)]
    outputs = counter(cnf, literals, limit)
    at_most(cnf, literals, limit, largest_totalizer)
    models = list(SatSolver(cnf).models(range(1, cnf.variables + 1)))
    totals = [sum(model[literal] for literal in literals) for model in models]
    assert sorted(totals) == sorted(sum(bits) for bits in product((0, 1), repeat=size) if sum(bits) <= limit)
    for model, total in zip(models, totals, strict=True):
        assert [model[output] for output in outputs] == [total > at for at in range(min(limit, size))]


@BACKENDS
@given(
    st.lists(st.lists(LITERALS, min_size=1, max_size=3), max_size=14),
    st.lists(st.tuples(st.sampled_from([1, 2, 3, 50, 1000]), LITERALS), max_size=12),
    st.integers(0, 14),
)
def test_minimising_with_clauses_that_come_late(backend, clauses, objective, early):
    cnf = Cnf()
    cnf.variables = 8
    for clause in clauses[:early]:
        cnf.add(*clause)

    def accept(model):
        broken = [clause for clause in clauses if not any(model[literal] for literal in clause)]
        cnf.clauses += broken
        return not broken

    assignments = [set(each) for each in product(*[(v, -v) for v in range(2, 9)])]
    valid = [each for each in assignments if all(each & set(clause) for clause in clauses)]
    costs = [sum(weight for weight, literal in objective if literal in each) for each in valid]
    model = backend(cnf).minimise(objective, accept, best := Incumbent())
    assert (model.cost(objective), best.bound) == (min(costs),) * 2 if valid else model is None


@BACKENDS
def test_a_stopped_search_is_not_called_unsatisfiable(backend):
    cnf = Cnf()
    cnf.add(cnf.new())

    def stop():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        backend(cnf, stop).solve()
    with pytest.raises(TimeoutError):
        backend(cnf, stop).minimise([(1, 2)], lambda _: True, best := Incumbent())
    assert best == Incumbent()
