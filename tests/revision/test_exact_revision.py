from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satgrn
from brute_force import NEVER, Universe, allowed_rules, outputs, shares, signs, tables
from brute_statements import StatedUniverse
from satgrn import Prior, PriorEdge, Rule, Sketch
from satgrn.io.models.formulas import QUOTED, parse_formula
from satgrn.io.models.rules import rule_of
from satgrn.model import WideRule
from satgrn.model.sketch import Regulation
from strategies import SOLVERS, problems, stated_problems


def examples(share):
    return settings(max_examples=max(1, round(share * settings().max_examples)))


@st.composite
def rules(draw, genes, widest):
    regulators = tuple(sorted(draw(st.sets(st.integers(0, genes - 1), max_size=widest))))
    return Rule(regulators, draw(st.sampled_from(tables(len(regulators), "any"))))


@st.composite
def sketches(draw, genes, widest):
    """Most genes have a rule, and the others regulations, or are not in the model."""
    own, regulations, count = {}, {}, len(genes)
    arrows = st.tuples(st.sampled_from([None, "+", "-"]), st.booleans())
    for gene in range(count):
        kind = draw(st.integers(0, 7)) if gene else 0
        if kind < 6:
            own[gene] = draw(rules(count, widest))
        elif kind == 6:
            sources = draw(st.dictionaries(st.integers(0, count - 1), arrows, min_size=1, max_size=2))
            regulations[gene] = [Regulation(source, *arrow) for source, arrow in sources.items()]
    return Sketch(genes, own, {}, regulations)


def edges_of(rule):
    return dict(zip(rule.regulators, signs(rule.table), strict=True))


def open_rules(problem, gene):
    listed = problem.model.regulations.get(gene)
    if listed is None or problem.genes[gene] in (problem.change or ()):
        return allowed_rules(problem, gene)

    def bound(edges):
        fits = (sign in (None, edges[s]) if s in edges else not required for s, sign, required in listed)
        return all(fits) and set(edges) <= {each.source for each in listed}

    return [rule for rule in allowed_rules(problem, gene) if bound(edges_of(rule))]


def kept_rules(problem, gene):
    """Only the prior's required and forbidden edges can rule a kept rule out."""
    free = replace(problem, k=len(problem.genes), rules="any", regulators=None, only_prior=False)
    return [rule for rule in allowed_rules(free, gene) if rule == problem.model.rules[gene]]


def revised_rules(problem, gene):
    old, names = problem.model.rules[gene], problem.genes
    had = [names[source] for source in old.regulators]
    wider = replace(
        problem,
        k=max(problem.k, len(had) + 1),
        regulators=None if problem.regulators is None else (*problem.regulators, *had),
        prior=Prior((*problem.prior.edges, *(PriorEdge(source, names[gene]) for source in had))),
    )
    return list(
        {*allowed_rules(wider, gene), *({old} & set(allowed_rules(replace(wider, rules="any"), gene)))}
    )


def universe_of(problem, choices):
    return (StatedUniverse if problem.statements else Universe)(problem, choices)


def as_formulas(problem):
    """Each rule that has regulators as if it were too wide for a table."""
    own = problem.model.rules
    wide = {g: WideRule(r.regulators, r.signs, r.formula) for g, r in own.items() if r.regulators}
    wide = {gene: rule for gene, rule in wide.items() if gene in problem.kept}
    return replace(problem, model=replace(problem.model, rules={**own, **wide})), {
        wide[g]: own[g] for g in wide
    }


@st.composite
def with_models(draw, base, widest=3):
    problem = draw(base)
    model = draw(sketches(problem.genes, widest))
    return replace(
        problem, model=model, change=tuple(draw(st.sets(st.sampled_from(problem.genes), max_size=2)))
    )


ANY = problems() | st.booleans().flatmap(lambda mixed: stated_problems(mixed=mixed))


@pytest.mark.parametrize("solver", SOLVERS)
@examples(0.25)
@given(with_models(ANY), st.booleans())
def test_a_model_leaves_just_the_networks_that_keep_it(solver, problem, wide):
    choices = [
        (kept_rules if g in problem.kept else open_rules)(problem, g) for g in range(len(problem.genes))
    ]
    universe = universe_of(problem, choices)
    expected, (problem, tabled) = universe.consistent(), as_formulas(problem) if wide else (problem, {})
    found, best = satgrn.count(problem, solver=solver), satgrn.solve(problem, solver=solver)
    assert (found.count, found.kind, found.mismatches) == (len(expected), "exact", universe.fewest)
    assert (best.status, best.mismatches) == ("optimal" if expected else "infeasible", universe.fewest)
    if expected:
        listed = satgrn.enumerate_networks(problem, solver=solver)
        assert {
            tuple(tabled.get(r, r) for r in fit.network.rules): fit.mismatches for fit in listed
        } == expected
        assert {edge[:2]: edge.share for edge in found.edges} == pytest.approx(
            shares(expected, problem.genes)
        )


def levels_of(problem, gene, rule):
    """Whether it changed, its regulators added or dropped, and the states in which it differs."""
    old, count = problem.model.rules.get(gene), len(problem.genes)
    if old is None:
        return 0, len(rule.regulators), 0
    differing = int((outputs(old, count) != outputs(rule, count)).sum())
    return int(rule != old), len(set(old.regulators) ^ set(rule.regulators)), differing


def check_revision(problem, solver):
    count, model = len(problem.genes), problem.model
    choices = [
        (kept_rules if g in problem.kept else revised_rules if g in model.rules else open_rules)(problem, g)
        for g in range(count)
    ]
    universe, found = universe_of(problem, choices), satgrn.revise(problem, solver=solver, time_limit=None)
    if universe.fewest is None:
        assert found.status == "infeasible"
        return
    levels = sum(
        np.array([levels_of(problem, gene, rule) for rule in own])[universe.choices[:, gene]]
        for gene, own in enumerate(choices)
    )
    keys = np.c_[universe.mismatches, levels]
    best = keys[np.lexsort(keys.T[::-1])[0]]
    own = np.sum([levels_of(problem, *each) for each in enumerate(found.network.rules)], axis=0)
    assert (found.status, found.mismatches, *own) == ("optimal", *best)
    assert found.network.rules in map(universe.network, np.flatnonzero((keys == best).all(axis=1)))

    def changed(rules):
        return frozenset(problem.genes[gene] for gene, old in model.rules.items() if rules[gene] != old)

    assert {each.gene for each in found.changed} == changed(found.network.rules)
    as_small = {changed(universe.network(at)) for at in np.flatnonzero((keys[:, :2] == best[:2]).all(axis=1))}
    assert {
        changed(found.network.rules),
        *(frozenset(each.changed) for each in found.alternatives),
    } == as_small
    for change in found.changed:
        gene = problem.genes.index(change.gene)
        assert change.support == pytest.approx(np.mean([change.gene in each for each in as_small]), abs=1e-5)
        assert (
            rule_of(parse_formula(change.after, QUOTED, problem.genes.index, ""), "")
            == found.network.rules[gene]
        )


@pytest.mark.parametrize("solver", SOLVERS)
@examples(0.35)
@given(with_models(problems(), widest=2))
def test_a_revision_is_the_smallest_on_all_four_levels(solver, problem):
    check_revision(problem, solver)


@pytest.mark.parametrize("solver", ["auto", "cp-sat"])
@examples(0.3)
@given(
    with_models(st.booleans().flatmap(lambda mixed: stated_problems(mixed=mixed, shapes=[(2, 2), (3, 1)])), 1)
)
def test_the_same_under_statements(solver, problem):
    check_revision(problem, solver)


@examples(0.3)
@given(with_models(problems(shapes=[(2, 1), (3, 1)]) | stated_problems(shapes=[(2, 2), (3, 1)]), 1))
def test_the_ways_of_large_networks_give_the_same(problem):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("satgrn.constraints.statements.base.MOST_ON_GRAPH", -1)
        patch.setattr("satgrn.revision.offer.FEW_GENES", 0)
        check_revision(problem, "auto")


@examples(0.25)
@given(with_models(problems(shapes=[(2, 1), (3, 1)]) | stated_problems(mixed=True, shapes=[(2, 2)]), 1))
def test_under_noise_a_revision_is_valid(problem):
    problem, model = replace(problem, noise=None), problem.model
    choices = [
        (kept_rules if g in problem.kept else revised_rules if g in model.rules else open_rules)(problem, g)
        for g in range(len(problem.genes))
    ]
    universe, found = universe_of(problem, choices), satgrn.revise(problem)
    assert (found.status == "infeasible") == (universe.fewest is None)
    if found.network:
        at = next(at for at in range(len(universe.choices)) if universe.network(at) == found.network.rules)
        assert universe.mismatches[at] < NEVER
        assert all(0 < each.rule_support <= each.support + 1e-5 <= 1.001 for each in found.changed)
