"""Counterexample-guided refinement: the one place where a solver's model becomes a valid network."""

from collections.abc import Sequence

from satgrn.constraints.base import Case, Nogood
from satgrn.model import Network, Rule
from satgrn.search.formulation import Formulation
from satgrn_encodings.backend import Model


def refined(formulation: Formulation, model: Model, others: Sequence[Rule] = ()) -> Network | None:
    """The model's network if it meets the lazy constraints. If not, the formula gains nogoods against it.

    Genes that the formulation leaves out have their rule in `others`.
    """
    constraints, chosen = formulation.constraints, formulation.decode(model)
    network = constraints.network([chosen.get(gene) or others[gene] for gene in constraints.genes])
    case = Case(network, constraints.problem, formulation.run)
    violations = [found for each in constraints.lazy for found in each.violations(case)]
    for violation in violations:
        formulation.forbid(violation.nogood() if violation.nogood else _only(chosen))
    return None if violations else network


def _only(rules: dict[int, Rule]) -> Nogood:
    return {
        gene: [(dict(cube), value) for value in (False, True) for cube in rule.implicants(value)]
        for gene, rule in rules.items()
    }
