"""The revision where no reading is wrong beyond those that must be."""

import math
from contextlib import suppress
from dataclasses import replace

from satgrn.constraints.base import Case
from satgrn.errors import StoppedError
from satgrn.model import AnyRule
from satgrn.revision.belief import Belief
from satgrn.revision.distance import Distance, edits_between
from satgrn.revision.nearest import Nearest
from satgrn.revision.restating import restated
from satgrn.revision.revising import Revising
from satgrn.revision.rivals import UNFINISHED, evidence_of
from satgrn.revision.search import GeneByGene, RevisionSearch
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.summary import RevisedModels, Weighted

MOST_CHECKED = 40
"""Of a gene's tied rules, since each is checked against all the constraints and then restated."""


def smallest(constraints: Revising, run: Run) -> Belief:
    """Find the smallest revision. All sets of genes weigh the same that do as well with as few changes."""
    distance = Distance.lexicographic(constraints)
    search = RevisionSearch(
        constraints, distance, run.share(1 if constraints.independent else Revise.NEAREST)
    )
    best = search.nearest()
    if not (best.network or best.proved):
        best = search.resumed(run)
    if not best.network:
        return Belief(best)
    outcomes = [best]
    finished = True
    if distance.changed(best.network) and not constraints.independent:
        try:
            below = (best.cost // distance.change + 1) * distance.change
            outcomes.extend(search.rivals(below, run.share(Revise.RIVALS)))
        except StoppedError:
            finished = False
    cheapest, *others = sorted(outcomes, key=lambda outcome: outcome.cost)
    best = replace(cheapest, proved=best.bound >= cheapest.cost, bound=best.bound, solver=best.solver)
    others = [each for each in others if each.cost // distance.change == best.cost // distance.change]
    assert best.network
    case = Case(best.network, constraints.problem, run, states=best.states)
    tied = {}
    for gene in sorted(distance.changed(best.network)):
        rules = _ties(constraints, distance, case, gene, search.alone)
        tied[gene] = dict.fromkeys(rules, 0.0)
        case = replace(case, network=case.network.replacing({gene: rules[0]}))
    weighted = [Weighted(tied)]
    for network in (each.network for each in others if each.network):
        weighted.append(Weighted.of({gene: network.rules[gene] for gene in distance.changed(network)}))
    draws = RevisedModels(constraints.model.rules, weighted, math.inf if finished else len(weighted))
    best = replace(best, network=case.network, missed=case.missed)
    # Mismatches come first, so the bound says nothing of the changes until it has reached their number.
    needed = max(0, best.bound - best.cost // distance.price * distance.price) // distance.change
    notes = () if finished else (UNFINISHED,)
    return Belief(best, draws, draws.gene_sets()[1:], notes=notes, needed=needed, mending=True)


def _ties(
    constraints: Revising, distance: Distance, case: Case, gene: int, alone: GeneByGene | None
) -> list[AnyRule]:
    """Return the gene's rules that do as well, those first that read most like the old one.

    Where genes are coupled, those are the ones that keep the same full states and filled cells.
    """
    old = distance.origin[gene]
    rules = [case.network.rules[gene]]
    if alone and constraints.independent:
        rules = alone.nearest[gene].rules if rules[0] in alone.nearest[gene].rules else rules
    else:
        cost = distance.cost(case.network.rules, case.missed)
        others = []
        with suppress(StoppedError):
            nearest = Nearest.of(constraints, evidence_of(constraints, case), gene, old)
            nearest.deepen(edits_between(old, rules[0]), case.run.share(Revise.RIVALS))
            for rule in nearest.rules[:MOST_CHECKED]:
                case.run.check()
                other = replace(case, network=case.network.replacing({gene: rule}))
                if distance.cost(other.network.rules, other.missed) == cost and constraints.admits(other):
                    others.append(rule)
        rules = list(dict.fromkeys([*others, *rules]))
    written = constraints.model.formula(gene)
    ranked = 0 if case.run.expired() else MOST_CHECKED
    return [*sorted(rules[:ranked], key=lambda rule: restated(written, rule).effort), *rules[ranked:]]
