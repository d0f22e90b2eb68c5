from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pysat.solvers import Cadical195

import satgrn
from brute_force import shares
from brute_statements import StatedUniverse
from satgrn import Problem
from satgrn.consistent import listed_component
from satgrn.consistent.known_set import fitting_set
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.conflict import feasible, minimal_conflict
from satgrn.diagnosis.members import Members
from satgrn.prior.fixed import default_prior
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST
from satgrn.search.statements import StatementSearch
from strategies import DYNAMICS, KINDS, SOLVERS, stated_problems

FATES = {"stem": "A=1,B=0,C=0", "red": "B=1,C=0", "white": "B=0,C=1", "both": "B=1,C=1"}
BASE = ("steady red", "steady white", "stem -> red", "stem -> white")


def examples(share):
    return settings(max_examples=max(1, round(share * settings().max_examples)))


def fates(*more, **options):
    return Problem(**{"states": FATES, "k": 2, "require": (*BASE, *more)} | options)


@pytest.mark.parametrize("solver", ["auto", "sat"])
@pytest.mark.parametrize(
    ("more", "asynchronous", "permissive"),
    [
        ((), (829, 0), (923, 0)),
        (("stem -/> both",), (441, 0), (480, 1)),
        (("stem => red | white",), (690, 0), (692, 0)),
        (("stem => white with B=0",), (696, 0), (733, 0)),
    ],
)
def test_the_worked_values(solver, more, asynchronous, permissive):
    for dynamics, expected in (("async", asynchronous), (None, permissive)):
        found = satgrn.count(fates(*more, dynamics=dynamics), solver=solver)
        assert (found.count, found.mismatches, found.kind) == (*expected, "exact")


def check_everything(problem, solver):
    universe = StatedUniverse(problem)
    expected, found = universe.consistent(), satgrn.count(problem, solver=solver)
    assert (found.count, found.kind, found.mismatches) == (len(expected), "exact", universe.fewest)
    result = satgrn.solve(problem, solver=solver, time_limit=None)
    if not expected:
        assert result.status == "infeasible"
        return expected
    assert {edge[:2]: edge.share for edge in found.edges} == pytest.approx(shares(expected, problem.genes))
    listed = list(satgrn.enumerate_networks(problem, solver=solver))
    assert len(listed) == len(expected) and {fit.network.rules: fit.mismatches for fit in listed} == expected
    prior = default_prior(problem)
    assert (result.status, result.cost) == ("optimal", universe.costs(prior.ceiling, prior.cost).min())
    assert expected[result.network.rules] == result.mismatches == result.mismatch_bound
    return expected


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("kind", KINDS)
@examples(0.1)
@given(data=st.data())
def test_each_statement(solver, kind, data):
    check_everything(data.draw(stated_problems([kind])), solver)


@pytest.mark.parametrize("kind", ["=>", "~>", "~/>", "attractor"])
@pytest.mark.parametrize("dynamics", DYNAMICS)
@examples(0.1)
@given(data=st.data())
def test_statements_on_attractors_in_each_way(kind, dynamics, data):
    problem = data.draw(stated_problems([kind], shapes=[(2, 2), (3, 1)], dynamics=dynamics))
    if data.draw(st.booleans()):
        problem = replace(problem, require=(*problem.require, "only-observed"))
    check_everything(problem, "auto")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("satgrn.constraints.statements.base.MOST_ON_GRAPH", data.draw(st.sampled_from([-1, 4])))
        check_everything(problem, "sat")


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("dynamics", DYNAMICS)
@examples(0.15)
@given(data=st.data())
def test_mixtures_with_series_and_priors(solver, dynamics, data):
    check_everything(data.draw(stated_problems(mixed=data.draw(st.booleans()), dynamics=dynamics)), solver)


@pytest.mark.parametrize("solver", SOLVERS)
@examples(0.25)
@given(data=st.data())
def test_the_ways_of_large_networks_give_the_same(solver, data):
    """Refinement in place of the whole graph, after variants of a certificate and paths of bounded length."""
    problem = data.draw(stated_problems(mixed=data.draw(st.booleans()), shapes=[(2, 2), (3, 1)]))
    assume(len(StatedUniverse(problem).consistent()) <= 200)  # Each takes a search for its states.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("satgrn.constraints.statements.base.MOST_ON_GRAPH", -1)
        patch.setattr(listed_component, "FEW_GENES", 0)
        patch.setattr("satgrn.search.statements.MOST_SYMBOLIC_GENES", 0)
        if expected := check_everything(problem, solver):
            for part in fitting_set(Constraints.of(problem), Run(solver)).unfinished:
                assert 1 <= part.variant_count(Run()) <= len(expected)


@examples(0.5)
@given(stated_problems())
def test_a_diagram_finds_the_fewest_mismatches(problem):
    search = StatementSearch(Constraints.of(problem), FEWEST, Run())
    search._by_diagram(Run())
    assert search.outcome.proved
    assert (len(search.outcome.missed) if search.outcome.network else None) == StatedUniverse(problem).fewest


@examples(0.5)
@given(
    stated_problems() | stated_problems(["steady", "->", "attractor"], dynamics="permissive"), st.booleans()
)
def test_an_export_has_just_the_consistent_networks(problem, as_if_large):
    if not (expected := StatedUniverse(problem).consistent()):
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("satgrn.constraints.statements.base.MOST_ON_GRAPH", -1 if as_if_large else 4)
        encoding, count = satgrn.encode(problem), 0
    assert as_if_large or not encoding.refined
    with Cadical195(bootstrap_with=encoding.clauses) as solver:
        for variable in encoding.projection:
            solver.add_clause([variable, -variable, 1])
        while solver.solve():
            model, count = set(solver.get_model()), count + 1
            solver.add_clause([-each if each in model else each for each in encoding.projection])
    assert count >= len(expected) if encoding.refined else count == len(expected)


@examples(0.5)
@given(st.booleans().flatmap(lambda mixed: stated_problems(mixed=mixed, max_mismatches=0)))
def test_conflicts_are_minimal_and_repairs_work(problem):
    if StatedUniverse(problem).consistent():
        return
    members = Members(Constraints.of(problem))
    conflict, minimal = minimal_conflict(members, Run())
    assert minimal and not feasible(members.keeping(conflict), Run())
    for item in conflict:
        assert feasible(members.keeping(set(conflict) - {item}), Run())
    repairs = satgrn.solve(problem).repairs
    assert repairs and all(satgrn.count(each.problem).count for each in repairs)


def test_a_conflict_names_statements_cells_and_rows():
    prior = satgrn.Prior((satgrn.PriorEdge("A", "A", "-", status="required"),))
    result = satgrn.solve(Problem(states={"X": "A=1"}, require="steady X", prior=prior))
    assert [(each.kind, each.text) for each in result.conflict] == [
        ("required", "the prior requires A -> A with sign -"),
        ("statement", "`steady X` (X is a fixed point)"),
    ]
    result = satgrn.solve(fates("stem -/> both", max_mismatches=0))
    assert ("cell", "B is 1 in red", "B") in [(each.kind, each.text, each.gene) for each in result.conflict]
    assert satgrn.solve(fates("stem -/> red")).status == "infeasible"


def test_draws_from_a_diagram_are_uniform():
    problem = fates(require=BASE[:3], rules="canalizing", dynamics="async", regulators=("B", "C"))
    expected = StatedUniverse(problem).consistent()
    drawn = satgrn.sample(problem, 20 * len(expected))
    counts = Counter(fit.network.rules for fit in drawn.fits)
    assert drawn.uniform and counts.keys() == expected.keys()
    assert (
        sum((times - 20) ** 2 / 20 for times in counts.values()) < len(counts) + 4 * (2 * len(counts)) ** 0.5
    )


def test_likely_edges_weigh_the_same_on_a_diagram_as_in_a_list(monkeypatch):
    problem = fates(
        noise=0, prior=satgrn.Prior((satgrn.PriorEdge("A", "B", "+"), satgrn.PriorEdge("C", "B")))
    )
    symbolic = satgrn.solve(problem)
    monkeypatch.setattr("satgrn.search.statements.MOST_SYMBOLIC_GENES", 0)
    listed = satgrn.solve(problem)
    assert symbolic.support_kind == listed.support_kind == "exact" and symbolic.edges == listed.edges
    assert any(edge.support > edge.share for edge in symbolic.edges)


def test_a_preferred_statement_is_met_if_that_costs_no_mismatch():
    result = satgrn.solve(fates(noise=0, prefer=("stem -/> both", "stem => red | white")))
    assert result.preferences == {"stem -/> both": False, "stem => red | white": True}
    assert (result.status, result.mismatches) == ("optimal", 0)


def test_a_preferred_statement_needs_no_required_one():
    result = satgrn.solve(fates(noise=0, require=(), prefer="steady red"))
    assert result.preferences == {"steady red": True} and result.dynamics == "permissive"


def test_steady_end_needs_series():
    with pytest.raises(satgrn.InputError, match="steady-end speaks"):
        satgrn.count(fates("steady-end"))


def test_a_statement_without_a_start_brings_its_dynamics():
    problem = Problem(states={"Y": "A=1,B=0"}, require=["attractor Y"], noise=0)
    assert satgrn.solve(problem).dynamics == "permissive"
