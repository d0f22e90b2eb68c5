"""Support under --noise 0: an edge's share of the consistent networks, tilted by the likely prior rows."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior
from satgrn.candidates.tables import tabulable
from satgrn.consistent.component import Odds
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.gene_component import GeneComponent
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.inference.edges import Figures
from satgrn.result import Count
from satgrn.runtime.run import Run
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import FEWEST, Outcome
from satgrn.search.optimise import optimise

MOST_GENES_TO_LIST = 12
DRAWS = 100


class Shares(NamedTuple):
    """`consistent` is given only if the figures are exact."""

    support: Figures
    shares: Figures | None = None
    consistent: Count | None = None


def consistent_shares(constraints: Constraints, best: Outcome, prior: RulePrior, run: Run) -> Shares | None:
    """Exact where that is quick. Otherwise an estimate, or None if there is no time even for that."""
    assert best.network is not None
    run, odds = replace(run, solver="auto"), _odds(constraints, prior)
    with suppress(StoppedError):
        if best.scan and not best.finished:
            return Shares(
                ConsistentSet(constraints.but(max_mismatches=None), best, run, sampled=True).product.shares(
                    odds
                )
            )
        if best.finished and (constraints.independent or len(constraints.spaces) <= MOST_GENES_TO_LIST):
            whole = ConsistentSet(constraints, best, run.share(0.7), sampled=True)
            if whole.list_briefly(run.share(0.3)):
                return _of_product(whole, odds)
            if not constraints.independent:
                from satgrn.inference.sample import sample_of

                fits = sample_of(whole, DRAWS, run.share(0.3), patience=10).fits
                rules = (each for fit in fits for each in enumerate(fit.network.rules))
                seen = Counter((source, gene) for gene, rule in rules for source in rule.regulators)
                return Shares({edge: times / len(fits) for edge, times in seen.items()})
    with suppress(StoppedError):
        run.check()
        if not constraints.independent and all(map(tabulable, constraints.spaces)):
            # Leave out what couples the genes, and fill the empty cells as the best network does.
            alone = completed(constraints, best.network).without_demand()
            if (fit := optimise(alone, FEWEST, run, keep_ties=True)).finished and fit.network:
                return Shares(ConsistentSet(alone, fit, run, sampled=True).product.shares(odds))
    return None


def _of_product(whole: ConsistentSet, odds: Odds | None) -> Shares:
    product = whole.product
    total, shares = product.count(), product.shares()
    support = product.shares(odds) if odds else shares
    if any(isinstance(part, GeneComponent) and part.estimated for part in product.parts):
        return Shares(support)
    return Shares(support, shares, Count(total, "exact", whole.fewest))


def _odds(constraints: Constraints, prior: RulePrior) -> Odds | None:
    """How much likelier a regulator is than the gene's least likely one, rounded so that sums stay exact."""
    odds = []
    for space, unlisted, listed in zip(constraints.spaces, prior.unlisted, prior.listed, strict=True):
        prices = {source: min(pair) for source, pair in listed.items()}
        dearest = unlisted if len(space.pool) > len(prices) else max(prices.values(), default=0)
        ratios = {price: round(math.exp((dearest - price) / UNITS_PER_NAT)) for price in set(prices.values())}
        odds.append({source: ratios[price] for source, price in prices.items() if ratios[price] > 1})
    return odds if any(odds) else None
