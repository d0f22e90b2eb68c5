"""The posterior as a NetworkDistribution."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from satgrn.candidates.scan.exhaustive import exhaustive_search
from satgrn.candidates.scan.hits import LANES
from satgrn.candidates.space import check_search_size
from satgrn.candidates.tables import tabulable
from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.distribution import Draws, Mode, Support
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.model import Network
from satgrn.posterior.estimation import FEWEST_TRANSITIONS, estimate
from satgrn.posterior.model import NoiseModel, mismatch_price
from satgrn.runtime import budget
from satgrn.runtime.run import Run
from satgrn.search.independent import has_rules
from satgrn.search.objective import ANY, FEWEST, Objective, Outcome
from satgrn.search.optimise import optimise

MOST_WIDE_SETS = 2e10
"""Past this, only rules of fewer regulators are tried for a perfect fit."""
MOST_BATCHES = 20


@dataclass
class Posterior:
    constraints: Constraints
    _model: NoiseModel | None = None

    def model(self, run: Run) -> NoiseModel:
        """Fitted on the first call."""
        own = self.constraints
        self._model = self._model or estimate(own.problem, own.spaces, own.fixed_rows, run)
        return self._model

    def mode(self, run: Run) -> Mode:
        constraints, problem, shares = self.constraints, self.constraints.problem, budget.Mode
        check_search_size(constraints.spaces, widest=3)
        if not has_rules(constraints, run.share(shares.ALLOWED_RULES)):
            return Mode(FEWEST, Outcome(True, "kernel" if run.solver == "auto" else run.solver))
        limited = problem.max_mismatches is not None
        if limited and constraints.independent:
            fit = optimise(constraints, FEWEST, run.share(shares.WITHIN_LIMIT))
            if fit.infeasible:
                return Mode(FEWEST, fit)
        model = self.model(run.share(shares.FIT if constraints.independent else shares.FIT_IF_COUPLED))
        fewest_first, decided, notes = Objective.fewest_then(model.rule_prior), True, model.notes
        if problem.noise is None and len(problem.data.transitions.before) < FEWEST_TRANSITIONS:
            note = (
                f"Fewer than {FEWEST_TRANSITIONS} transitions are too few to estimate the noise, "
                "so the answer keeps the fewest mismatches, under sync."
            )
            outcome = optimise(constraints, fewest_first, run, filling=model.filled, keep_ties=True)
            return Mode(fewest_first, outcome, notes=(note, *notes))
        if problem.noise is None:
            perfect = _perfect(constraints, fewest_first, model, run.share(shares.PERFECT_FIT))
            if perfect.network:
                note = "A network reproduces every observation, so the answer does too, under sync."
                return Mode(fewest_first, perfect, notes=(note, *notes))
            decided = perfect.proved
        objective = Objective(0, surrogate=model.costs)
        if limited or problem.steps != (1, 1):  # Then a rule has no cost apart from the other rules.
            objective = Objective(mismatch_price(model.rate), model.rule_prior)
        outcome = optimise(constraints, objective, run, filling=model.filled)
        if outcome.network and not decided:
            note = "No network that reproduces every observation was found, "
            note += "but it is not proved that there is none."
            outcome, notes = replace(outcome, proved=False), (note, *notes)
        return Mode(objective, outcome, model.rate, model.update, model.lag, notes)

    def edge_support(self, mode: Mode, run: Run) -> Support:
        """A gene that never changes is no evidence for an edge, unless the prior or the network has it."""
        problem, support, network = self.constraints.problem, self.model(run).support, mode.outcome.network
        states, at = np.vstack([*map(problem.data.states, problem.data.series)]), problem.data.positions
        varies = ((states == 0).any(axis=0) & (states == 1).any(axis=0)).tolist()
        edges = () if all(varies) else (*problem.prior.edges, *(network.edges if network else ()))
        vouched = {(at[source], at[target]) for source, target, *_ in edges}
        chances = {
            (s, t): p for (s, t), (p, _) in support.items() if (varies[s] and varies[t]) or (s, t) in vouched
        }
        return Support(chances, {edge: sign for edge, (_, sign) in support.items()})

    def draw(self, count: int, run: Run) -> Draws:
        """By rejection, so there may be too few."""
        constraints, kept, shares = self.constraints, list[Network](), budget.Decide
        limited = constraints.problem.max_mismatches is not None
        # Refusing draws is a slow way to learn that none can pass.
        if (constraints.lazy or limited) and optimise(
            constraints, ANY, run.share(shares.FEASIBILITY)
        ).infeasible:
            raise InfeasibleError
        if has_rules(constraints, run):
            check_search_size(constraints.spaces, widest=3)
            model, random = self.model(run.share(shares.FIT)), np.random.default_rng(run.seed)
            checks = run.share(shares.CHECKS)
            with suppress(StoppedError):
                for network in (each for _ in range(MOST_BATCHES) for each in model.draw(count, random)):
                    kept += [network] * constraints.admits(Case(network, constraints.problem, checks))
                    if len(kept) == count or (limited and checks.expired()):
                        break
        note = f"Only {len(kept):,} draws met the constraints, so the figures are rougher."
        return Draws(kept, "plausible", notes=(note,) * (len(kept) < count))


def _perfect(constraints: Constraints, objective: Objective, model: NoiseModel, run: Run) -> Outcome:
    """Noisy data are given away by the first few genes, long before a whole search would end."""
    k = max(space.widest for space in constraints.spaces)
    if k > 3 and sum(space.regulator_sets for space in constraints.spaces) > MOST_WIDE_SETS:
        narrower = tuple(replace(space, k=k - 1) for space in constraints.spaces)
        outcome = _perfect(replace(constraints, spaces=narrower), objective, model, run)
        return replace(outcome, proved=False, bound=0, scan=None)
    targets = FEWEST.row_costs(constraints, constraints.evidence).targets
    suspects = [target for target in targets if tabulable(target.space)][:LANES]
    if len(targets) > LANES and suspects:
        found = exhaustive_search(suspects, 1, run, below=[target.price for target in suspects])
        if not all(each.candidates for each in found.shortlists):
            return Outcome(found.complete, "kernel")
    flawless = constraints.but(max_mismatches=0, update="sync", lag=1)
    return optimise(flawless, objective, run, filling=model.filled, keep_ties=True)
