"""The revision where no reading is wrong beyond those that must be."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from satgrn.constraints.base import Case
from satgrn.errors import StoppedError
from satgrn.model import AnyRule
from satgrn.revision.belief import Belief, Weighted, marginals
from satgrn.revision.distance import Distance, edits_between
from satgrn.revision.nearest import Nearest
from satgrn.revision.restating import restated
from satgrn.revision.revising import Revising
from satgrn.revision.rivals import MOST_RIVALS, UNFINISHED, evidence_of
from satgrn.revision.search import GeneByGene, RevisionSearch
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome

MOST_CHECKED = 40


def smallest(constraints: Revising, run: Run) -> Belief:
    """All sets of genes weigh the same that leave as few mismatches, with as few changed rules."""
    distance = Distance.lexicographic(constraints)
    search = RevisionSearch(
        constraints, distance, run.share(1 if constraints.independent else Revise.NEAREST)
    )
    if not (best := search.nearest()).network:
        return Belief(best)
    changed, others, whole = distance.changed(best.network), list[Outcome](), True
    if changed and not constraints.independent:
        try:
            below = (best.cost // distance.change + 1) * distance.change
            others.extend(islice(search.rivals(below, run.share(Revise.RIVALS)), MOST_RIVALS))
        except StoppedError:
            whole = False
    best, *others = sorted([best, *others], key=lambda outcome: outcome.cost)
    others = [each for each in others if each.cost // distance.change == best.cost // distance.change]
    whole &= len(others) < MOST_RIVALS
    assert best.network
    weight = 1 / (len(others) + 1 + (not whole))
    rivals = [
        Weighted({gene: each.network.rules[gene] for gene in distance.changed(each.network)}, weight)
        for each in others
        if each.network
    ]
    case, tied = Case(best.network, constraints.problem, run, states=best.states), {}
    for gene in sorted(distance.changed(best.network)):
        tied[gene] = _ties(constraints, distance, case, gene, search.alone)
        case = replace(case, network=case.network.replacing({gene: tied[gene][0]}))
    best = replace(best, network=case.network, missed=case.missed)
    own = [Weighted({gene: rule}, weight / len(rules)) for gene, rules in tied.items() for rule in rules]
    return Belief(best, marginals([*own, *rivals]), rivals, notes=() if whole else (UNFINISHED,))


def _ties(
    constraints: Revising, distance: Distance, case: Case, gene: int, alone: GeneByGene | None
) -> list[AnyRule]:
    """The gene's rules that do as well, those first that read most like the old one.

    Where genes are coupled, those are the ones that keep the same full states and filled cells.
    """
    old, rules = distance.origin[gene], [case.network.rules[gene]]
    if alone and constraints.independent:
        rules = alone.nearest[gene].rules if rules[0] in alone.nearest[gene].rules else rules
    else:
        cost, others = distance.cost(case.network.rules, case.missed), []
        with suppress(StoppedError):
            nearest = Nearest.of(constraints, evidence_of(constraints, case), gene, old)
            nearest.deepen(edits_between(old, rules[0]), case.run.share(Revise.RIVALS))
            for rule in nearest.rules[:MOST_CHECKED]:
                case.run.check()
                other = replace(case, network=case.network.replacing({gene: rule}))
                if distance.cost(other.network.rules, other.missed) == cost and constraints.admits(other):
                    others.append(rule)
        rules = list(dict.fromkeys([*others, *rules]))
    written, ranked = constraints.model.formula(gene), 0 if case.run.expired() else MOST_CHECKED
    return [*sorted(rules[:ranked], key=lambda rule: restated(written, rule).effort), *rules[ranked:]]
