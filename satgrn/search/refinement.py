"""Counterexample-guided refinement: the one place where a solver's model becomes a valid network."""

from collections.abc import Collection, Sequence
from operator import methodcaller

from satgrn.constraints.base import Case, Nogood
from satgrn.dynamics.subcubes import implicants
from satgrn.model import AnyRule
from satgrn.search.formulation import Formulation
from satgrn_encodings.backend import Model


def refined(formulation: Formulation, model: Model, others: Sequence[AnyRule] = ()) -> Case | None:
    """The model's network and full states, if they meet the lazy constraints. If not, the formula learns why.

    Genes that the formulation leaves out have their rule in `others`.
    """
    constraints, chosen = formulation.constraints, formulation.decode(model)
    network = constraints.network([chosen.get(gene) or others[gene] for gene in constraints.genes])
    case = Case(network, constraints.problem, formulation.run, states=formulation.full_states(model))
    violations = []
    for each in formulation.tested:
        violations += (own := list(each.violations(case)))
        if own and formulation.lacks(each):
            formulation.learn(methodcaller("involve", each))
        if own and formulation.one_at_a_time:
            formulation.tested.remove(each)
            formulation.tested.insert(0, each)
            break
    for nogood, cells, lemma in violations:
        if lemma:
            formulation.learn(lemma(formulation, model))
        else:
            values = [(cell, int(case.states[cell.state][cell.gene])) for cell in cells]
            formulation.learn(
                methodcaller("forbid", nogood() if nogood else _only(chosen, formulation.given), values)
            )
    return None if violations else case


def _only(rules: dict[int, AnyRule], given: Collection[int]) -> Nogood:
    return {
        gene: [(dict(cube), value) for value in (False, True) for cube in implicants(rule, value)]
        for gene, rule in rules.items()
        if gene not in given
    }
