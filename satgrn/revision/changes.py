"""What each change does, and what else might have been changed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from satgrn.constraints.base import Case, Constraint
from satgrn.errors import StoppedError
from satgrn.model import AnyRule, Network
from satgrn.model.network import formula_text
from satgrn.result import Alternative, Change
from satgrn.revision.belief import Belief
from satgrn.revision.restating import restated
from satgrn.revision.revising import Revising

MOST_OTHERS = 6
"""Other rules for a changed gene, which fill a line or two."""
MOST_ALTERNATIVES = 12
"""Other sets of genes, which fill a screen."""
MOST_MEMBERS = 200
"""Of one constraint, since each is checked alone."""
FAINT = 0.05
"""The probability below which another rule or set of genes is not listed, unless it is as small."""


def as_restated(constraints: Revising, network: Network) -> Network:
    model = constraints.model
    changed = (gene for gene, old in constraints.old.items() if old != network.rules[gene])
    formulas = {gene: restated(model.formula(gene), network.rules[gene]).formula for gene in changed}
    return model.as_written(replace(network, formulas=formulas))


def changes_of(constraints: Revising, belief: Belief, case: Case) -> Iterator[Change]:
    assert belief.draws
    network = case.network
    model = constraints.model
    genes = constraints.problem.genes
    for gene, old in sorted(constraints.old.items()):
        if (rule := network.rules[gene]) == old:
            continue
        chances = belief.draws.rule_support(gene)
        undone = replace(case, network=network.replacing({gene: old}))
        least = 0 if constraints.problem.noise == 0 else FAINT
        others = sorted((r for r in chances if r != rule and chances[r] >= least), key=lambda r: -chances[r])
        before = set(undone.missed)
        after = set(case.missed)
        yield Change(
            genes[gene],
            model.rule_text(gene),
            network.rule_text(gene),
            belief.draws.blame.get(gene, 0.0),
            chances.get(rule, 0.0),
            tuple(genes[source] for source in rule.regulators if source not in old.regulators),
            tuple(genes[source] for source in old.regulators if source not in rule.regulators),
            tuple(each for each in undone.missed if each not in after),
            tuple(each for each in case.missed if each not in before),
            tuple(_broken(constraints, undone)),
            {_text(constraints, gene, other): chances[other] for other in others[:MOST_OTHERS]},
            len(others),
        )


def alternatives_of(constraints: Revising, belief: Belief) -> Iterator[Alternative]:
    genes = constraints.problem.genes
    least = 0 if constraints.problem.noise == 0 else FAINT
    for at, (rules, support) in enumerate(belief.rivals):
        changed = sorted(rules.keys() & constraints.old.keys())
        # A table of mutants seldom singles out one gene, so each that would do alone is listed.
        if (belief.mending and len(changed) == 1) or (at < MOST_ALTERNATIVES and support >= least):
            yield Alternative({genes[g]: _text(constraints, g, rules[g]) for g in changed}, support)


def _text(constraints: Revising, gene: int, rule: AnyRule) -> str:
    return formula_text(restated(constraints.model.formula(gene), rule).formula, constraints.problem.genes)


def _broken(constraints: Revising, case: Case) -> Iterator[str]:
    """The members of the hard constraints that a network fails, in the same full states."""
    problem = constraints.problem
    for each in (*constraints.options, *constraints.properties):
        with suppress(StoppedError):
            if _fails(each, case):
                keys = [key for key, _ in each.members(problem)][:MOST_MEMBERS]
                alone = (each.without(set(keys) - {key}) if len(keys) > 1 else each for key in keys)
                yield from (
                    each.describe(problem, k).text
                    for k, own in zip(keys, alone, strict=True)
                    if _fails(own, case)
                )


def _fails(constraint: Constraint | None, case: Case) -> bool:
    return bool(constraint and any(True for _ in constraint.violations(case)))
