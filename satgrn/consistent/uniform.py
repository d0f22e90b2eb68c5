"""Each consistent network counts once. Support is an edge's share, tilted by the likely prior rows."""

import math
from contextlib import suppress
from dataclasses import replace
from random import Random

from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior
from satgrn.candidates.space import check_search_size
from satgrn.candidates.tables import tabulable
from satgrn.consistent.component import Odds
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.gene_component import GeneComponent
from satgrn.consistent.known_set import KnownSet, fitting_set
from satgrn.consistent.metropolis import walk_fits
from satgrn.consistent.sampling import sample_of
from satgrn.constraints.system import Constraints
from satgrn.distribution import Draws, Mode
from satgrn.errors import StoppedError
from satgrn.prior.fixed import default_prior
from satgrn.result import Convergence, Count
from satgrn.runtime.budget import Deciding, Shares
from satgrn.runtime.run import Run
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import FEWEST, Objective
from satgrn.search.optimise import optimise
from satgrn.search.statements import can_walk
from satgrn.summary import Support, edge_shares, unsigned_support

MOST_GENES_TO_LIST, DRAWS_FOR_SUPPORT, KNOWN_WORTH = 12, 100, 3
MOST_LISTED, MOST_RULES = 20_000, 2_000_000
"""Networks, and networks x genes, up to which all are listed in place of draws."""
UNPROVED_SUPPORT = (
    "The fewest mismatches were not proved in time, so the support is rough, and no edge counts as sure."
)
FEW_DRAWS = f"The draws all descend from that network, and count as {KNOWN_WORTH} independent ones."


class Uniform:
    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints

    def mode(self, run: Run) -> Mode:
        """The fewest mismatches, and then the likeliest rules."""
        check_search_size(self.constraints.spaces)
        objective = Objective.fewest_then(default_prior(self.constraints.problem))
        mode = Mode(objective, optimise(self.constraints, objective, run, keep_ties=True))
        return mode._replace(notes=(UNPROVED_SUPPORT,) * (not _fewest_proved(mode)))

    def edge_support(self, mode: Mode, run: Run) -> Support | None:
        """Networks that fit better than any found may lack any edge, so then none is sure."""
        support = self._shares(mode, run)
        if support is None or _fewest_proved(mode):
            return support
        return unsigned_support(support.chances, KNOWN_WORTH).with_certain(self.constraints.certain_edges)

    def _shares(self, mode: Mode, run: Run) -> Support | None:
        """Exact where that is quick."""
        constraints, best, run = self.constraints, mode.outcome, replace(run, solver="auto")
        assert best.network and mode.objective.rule_prior
        odds = _odds(constraints, mode.objective.rule_prior)
        if constraints.statements or not constraints.problem.data.series:
            return self._under_statements(mode, odds, run)
        with suppress(StoppedError):
            if best.scan and not best.proved:
                so_far = ConsistentSet(constraints.but(max_mismatches=None), best, run, sampled=True)
                return Support(so_far.product.shares(odds))
            if best.proved and (constraints.independent or len(constraints.spaces) <= MOST_GENES_TO_LIST):
                consistent = ConsistentSet(constraints, best, run.share(Shares.COUNTING), sampled=True)
                if consistent.list_briefly(run.share(Shares.BRIEF_LISTING)):
                    return _of_product(consistent, odds)
                if not constraints.independent:
                    drawn = sample_of(consistent, DRAWS_FOR_SUPPORT, run.share(Shares.SAMPLE), patience=10)
                    if not drawn.cut_short:
                        shares = edge_shares([fit.network for fit in drawn.fits])
                        return Support(shares, errors=unsigned_support(shares, len(drawn.fits)).errors)
        with suppress(StoppedError):
            run.check()
            if not constraints.independent and all(map(tabulable, constraints.spaces)):
                # Leave out what couples the genes, and fill the empty cells as the best network does.
                alone = completed(constraints, best.network).relaxed()
                if (fit := optimise(alone, FEWEST, run, keep_ties=True)).proved and fit.network:
                    return Support(ConsistentSet(alone, fit, run, sampled=True).product.shares(odds))
        return None

    def _under_statements(self, mode: Mode, odds: Odds | None, run: Run) -> Support | None:
        constraints, best = self.constraints, mode.outcome
        fewest = _fewest_proved(mode)
        with suppress(StoppedError):
            consistent = ConsistentSet(constraints, best, run, sampled=True, few=not fewest)
            if fewest and consistent.list_briefly(run.share(Shares.BRIEF_LISTING)):
                return _of_product(consistent, odds)
            if can_walk(constraints):
                fits = list(walk_fits(consistent, DRAWS_FOR_SUPPORT, run))
            else:
                fits = list(sample_of(consistent, DRAWS_FOR_SUPPORT, run, patience=10).fits) if fewest else []
            if distinct := len({fit.network for fit in fits}):
                return unsigned_support(edge_shares([fit.network for fit in fits]), distinct)
        return None

    def draw(self, count: int, run: Run) -> Draws:
        consistent = fitting_set(self.constraints, run)
        if isinstance(consistent, KnownSet):
            fits = consistent.sample(count).fits
            networks, states = [fit.network for fit in fits], [fit.states for fit in fits]
            worth = Convergence(False, 1, count, KNOWN_WORTH, None, 0.5)
            return Draws(
                networks,
                "consistent",
                notes=(*consistent.notes, FEW_DRAWS),
                convergence=worth,
                states=states,
                fewest_proved=False,
            )
        most = max(count, min(MOST_LISTED, MOST_RULES // len(self.constraints.spaces)))
        most = 3 * count if self.constraints.statements else most
        # A diagram that has set the steady states apart from their names cannot be asked about them.
        named = consistent.constraints.observations.keys() == self.constraints.observations.keys()
        symbolic = consistent.symbolic.symbolic if consistent.symbolic and named else None
        if consistent.extend(count + 1, run.share(Deciding.LISTING)) and consistent.product.count() <= most:
            listed = (
                consistent.symbolic.listed(Random(run.seed)) if consistent.symbolic else [*consistent.fits()]
            )
            exact = len(listed) == consistent.product.count()
            return Draws(
                [fit.network for fit in listed],
                "consistent",
                exact,
                cut_short=not exact,
                missed=consistent.best.missed,
                states=[fit.states for fit in listed if fit.states],
                symbolic=symbolic,
            )
        drawn = sample_of(consistent, count, run)
        networks, states = [fit.network for fit in drawn.fits], [fit.states for fit in drawn.fits]
        return Draws(
            networks,
            "consistent",
            notes=drawn.notes,
            missed=consistent.best.missed,
            cut_short=drawn.cut_short,
            states=states,
            symbolic=symbolic,
        )


def _fewest_proved(mode: Mode) -> bool:
    best = mode.outcome
    return best.proved or best.bound // mode.objective.price >= len(best.missed)


def _of_product(consistent: ConsistentSet, odds: Odds | None) -> Support:
    product = consistent.product
    total, shares = product.count(), product.shares()
    chances = product.shares(odds) if odds else shares
    if any(isinstance(each, GeneComponent) and each.estimated for each in product.components):
        return Support(chances)
    return Support(chances, shares=shares, consistent=Count(total, "exact", consistent.fewest))


def _odds(constraints: Constraints, prior: RulePrior) -> Odds | None:
    """How much likelier a regulator is than the gene's least likely one, rounded so that sums stay exact."""
    odds = []
    for space, unlisted, listed in zip(constraints.spaces, prior.unlisted, prior.listed, strict=True):
        prices = {source: min(pair) for source, pair in listed.items()}
        dearest = unlisted if len(space.pool) > len(prices) else max(prices.values(), default=0)
        ratios = {price: round(math.exp((dearest - price) / UNITS_PER_NAT)) for price in set(prices.values())}
        odds.append({source: ratios[price] for source, price in prices.items() if ratios[price] > 1})
    return odds if any(odds) else None
