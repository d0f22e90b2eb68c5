"""The best network under statements, and the full states that suit a network best."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import product
from math import inf
from weakref import WeakKeyDictionary

from satgrn.constraints.base import Case, Constraint
from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import fillings
from satgrn.errors import StoppedError
from satgrn.model import MISSING, Dataset, Network, States
from satgrn.runtime.budget import Stating
from satgrn.runtime.run import Run
from satgrn.search.coupled import CoupledSearch
from satgrn.search.heuristics.certificates import simplified
from satgrn.search.independent import series_floor
from satgrn.search.objective import ANY, FEWEST, Objective, Outcome
from satgrn.search.series import optimise_series
from satgrn_encodings.backend import UndecidedError

MOST_SYMBOLIC_GENES, MOST_SYMBOLIC_SETS, MOST_SYMBOLIC_CELLS = 40, 200_000, 300
FEW_GENES, MANY_CELLS = 12, 2000
GRACE_SECONDS = 0.3
MOST_TO_TRY = 4
"""Empty cells up to which every filling is tried before a solver is."""
PATIENCE = 25
"""Models for a first try at refinement alone, which settles most small problems."""


_LAST_FITTED = WeakKeyDictionary[Constraints, Outcome]()
"""Several phases of a search often ask about the same network."""


def can_walk(constraints: Constraints) -> bool:
    """Whether the chain of `search.walk` covers the problem."""
    return not len(constraints.counted)


def fits_a_diagram(constraints: Constraints, run: Run) -> bool:
    """Whether it is worth trying. The synchronous properties have quicker ways of their own."""
    problem, demanded = constraints.problem, constraints.attractors
    transitions, rows = problem.data.transitions, constraints.observations.items()
    cells = (((row == MISSING) | (name in constraints.doubted)).sum() for name, row in rows)
    return bool(
        run.solver == "auto"
        and (
            constraints.statements or (demanded and (demanded.dynamics != "sync" or not problem.data.series))
        )
        and find_spec("biodivine_aeon")  # ARM Linux lacks it.
        and len(constraints.spaces) <= MOST_SYMBOLIC_GENES
        and sum(space.regulator_sets for space in constraints.spaces) <= MOST_SYMBOLIC_SETS
        and sum(cells) <= MOST_SYMBOLIC_CELLS
        and MISSING not in transitions.before
        and MISSING not in transitions.after
        and (problem.steps == (1, 1) or not len(transitions.before))
    )


def best_case(
    constraints: Constraints, network: Network, run: Run, guess: Mapping[str, States] | None = None
) -> Case | None:
    """The network with the full states that give it the fewest mismatches, or None if it is not valid.

    Raises StoppedError unless that is proved. The `guess` is a choice of full states to try first.
    """
    outcome = fitted_states(constraints, network, run, guess)
    if not outcome.proved:
        run.check()
        raise StoppedError
    return Case(network, constraints.problem, run, states=outcome.states) if outcome.network else None


def fitted_states(
    constraints: Constraints, network: Network, run: Run, guess: Mapping[str, States] | None = None
) -> Outcome:
    """The same, with the best so far if time runs out."""
    rows, problem = constraints.observations, constraints.problem
    unknown = sum(int((row == MISSING).sum()) for row in rows.values())
    if tried := unknown <= MOST_TO_TRY and not (unknown and problem.data.rests and len(constraints.counted)):
        for states in product(*map(fillings, rows.values())):
            case = Case(network, problem, run, states=dict(zip(rows, states, strict=True)))
            if constraints.admits(case):
                cost = len(case.missed)
                return Outcome(True, "kernel", network, case.missed, cost, cost, states=case.states)
    allowed = all(space.admits(rule) for space, rule in zip(constraints.spaces, network.rules, strict=True))
    if not allowed or (tried and (not constraints.doubted or problem.max_mismatches == 0)):
        return Outcome(True, "kernel")
    earlier = _LAST_FITTED.get(constraints)
    if earlier and earlier.proved and earlier.network == network:
        return replace(earlier, network=network)
    found = _on_sets(constraints, network, run) if _suits_sets(constraints) else None
    search = StatementSearch(constraints, FEWEST, replace(run, solver="sat", progress=None), network)
    _LAST_FITTED[constraints] = found = found or search.run(None, None, guess)
    return found


def _suits_sets(constraints: Constraints) -> bool:
    statements = [each.statement for each in constraints.statements]
    patterns = {name for each in statements if each.kind not in ("steady", "->") for name in each.targets}
    return bool(
        constraints.problem.dynamics == "async"
        and any(each.lazy for each in constraints.statements)
        and all(each.on_rules_alone or each in constraints.statements for each in constraints.lazy)
        and patterns.isdisjoint(constraints.doubted)
        and not constraints.problem.data.series
        and len(constraints.spaces) <= MOST_SYMBOLIC_GENES
        and find_spec("biodivine_aeon")
    )


def _on_sets(constraints: Constraints, network: Network, run: Run) -> Outcome | None:
    """Return None if the sets grow too large, or take too long."""
    from satgrn.search.state_sets import StateSets

    with suppress(StoppedError):
        case = StateSets(constraints, network, run.share(Stating.SETS)).best()
        if case is None or not constraints.admits(replace(case, run=run), constraints.statements):
            return Outcome(True, "kernel")
        if not constraints.admits(replace(case, run=run)):
            raise AssertionError(f"Sets of states gave full states that break the statements:\n{network}")
        cost = len(case.missed)
        return Outcome(True, "kernel", network, case.missed, cost, cost, states=case.states)
    return None


class StatementSearch(CoupledSearch):
    """With a `known` network, only the full states are sought."""

    def __init__(
        self, constraints: Constraints, objective: Objective, run: Run, known: Network | None = None
    ) -> None:
        super().__init__(constraints, objective, run)
        self._known, self._timed = known, len(constraints.counted) > 0
        self._depth = 0
        """That at which the best network was found."""
        self._plain: Constraints | None = None
        """The same problem without statements, if there is one."""
        self._fewest: StatementSearch | None = None
        """The search for the fewest mismatches, once it has run."""
        if constraints.problem.max_mismatches == 0:
            self._trust()

    def run(
        self, start: Network | None, filling: Dataset | None, states: Mapping[str, States] | None = None
    ) -> Outcome:
        objective, network = self._objective, start or self._known
        if self._plain:
            self._without_statements(self._plain, filling)
            return self.outcome
        with suppress(StoppedError):
            if network and states:
                self._keep(Case(network, self._constraints.problem, self._run, states=states))
            elif start:
                self._consider(start)
        with suppress(StoppedError):
            if not self._known and (self._timed or objective.surrogate):
                self._guess(filling)
        with suppress(StoppedError):
            if objective.rule_prior and objective.mismatches_first and not self._timed:
                self._break_ties()
            else:
                self._search(filling)
        if self._open and self.best.missed and not (self._known or self._constraints.trusted):
            self._refit_states()
        return self.outcome

    def _refit_states(self) -> None:
        """A search that was cut short may not have given its network the best full states."""
        assert self.best.network
        grace = Run(time_limit=GRACE_SECONDS, stop=self._run.stop)
        with suppress(StoppedError):
            self._adopt(fitted_states(self._constraints, self.best.network, grace, self.best.states))

    def _trust(self) -> None:
        # Surrogate costs know nothing of the rows that steady states would fix.
        if (
            not (self._known or self._objective.surrogate)
            and not (plain := self._constraints.trusting()).statements
        ):
            self._plain = plain
        self._constraints = self._constraints.trusting(apart=False)

    def _without_statements(self, plain: Constraints, filling: Dataset | None) -> None:
        found = optimise_series(plain, self._objective, self._run, self.best.network, filling)
        if found.network:
            # The lazy constraints are proved already, and steady states alone decide the full states.
            bare = replace(
                self._constraints, properties=tuple(c for c in self._constraints.properties if not c.lazy)
            )
            self._adopt(fitted_states(bare, found.network, replace(self._run, time_limit=None)))
        self._raise_bound(found.bound)
        self._refuted |= found.infeasible

    @property
    def _open(self) -> bool:
        return not self.outcome.proved

    def _consider(self, network: Network, proved: Collection[Constraint] = ()) -> None:
        with suppress(StoppedError):
            self._adopt(fitted_states(self._constraints, network, self._run.share(Stating.ONE_NETWORK)))

    def _adopt(self, other: Outcome) -> None:
        if other.network:
            case = Case(other.network, self._constraints.problem, Run(time_limit=None), states=other.states)
            self._keep(case, self._constraints.lazy)

    def before_ties(self) -> Outcome:
        """Find a simple network with the fewest mismatches, and leave the proof of the simplest to `run`.

        That proof seldom ends, so where it gets to depends on the clock, which this network seldom does.
        """
        with suppress(StoppedError):
            self._find_fewest()
            self._simplify()
        return self.outcome

    def _find_fewest(self) -> "StatementSearch":
        if self._fewest:
            return self._fewest
        self._fewest = StatementSearch(self._constraints, FEWEST, self._run.share(Stating.FEWEST))
        first = self._fewest.run(self.best.network, None, self.best.states)
        self._adopt(first)
        self._raise_bound(first.bound * self._objective.price)
        self._refuted |= first.infeasible
        if first.network and not first.missed:
            self._trust()
        return self._fewest

    def _break_ties(self) -> None:
        """The fewest mismatches are what matters, so the simplest such network gets little of the time."""
        fewest = self._find_fewest()
        first = fewest.outcome
        if self._plain:
            return self._without_statements(self._plain, None)
        if first.network:
            self._simplify()
        if first.network and first.proved:
            ties = Stating.SYNCHRONOUS_TIES if self._constraints.problem.dynamics == "sync" else Stating.TIES
            self._run = self._run.share(ties)
            self._lemmas = fewest._lemmas
            self._depth = fewest._depth
            self._solve()

    def _simplify(self) -> None:
        """Give each gene its cheapest rule that keeps the trajectories, until that gains nothing."""
        before = None
        while (best := self.best).network and best.cost != before:
            case = Case(best.network, self._constraints.problem, self._run, states=best.states)
            before, share = best.cost, self._run.share(Stating.SIMPLIFYING)
            simpler = simplified(self._constraints, self._objective, case, share)
            self._keep(replace(case, network=simpler))

    def _search(self, filling: Dataset | None) -> None:
        constraints, objective = self._constraints, self._objective
        if self._open and not constraints.trusted and constraints.observations and not self._known:
            self._try_trusting(filling)
        priced, cells = objective.rule_prior or objective.surrogate, constraints.most_mismatches.sum()
        if self._open and objective is not ANY and not self.best.network and (priced or cells > MANY_CELLS):
            # Whether any network fits is decided sooner without costs, and does not hang on the lists.
            first = StatementSearch(constraints, ANY, self._run.share(Stating.ANY_NETWORK), self._known)
            self._adopt(found := first.run(None, filling))
            self._refuted |= found.infeasible
        if self._open and priced:
            self._simplify()
        if objective is FEWEST and not (self._known or constraints.trusted) and can_walk(constraints):
            self._anneal()
        self._solve()

    def _anneal(self) -> None:
        """Only after the solver has had a try, since most problems need no compiled code."""
        whole, self._run = self._run, self._run.share(Stating.FIRST_TRY)
        with suppress(StoppedError):
            self._solve()
        self._run = whole
        if self._open and self.best.network and not whole.expired():
            from satgrn.search.walk.annealing import annealed

            start = Case(self.best.network, self._constraints.problem, whole, states=self.best.states)
            for case in annealed(self._constraints, start, whole.share(Stating.ANNEALING)):
                self._keep(replace(case, run=whole))

    def _try_trusting(self, filling: Dataset | None) -> None:
        """Known cells are mostly right, and as constants they make a far smaller formula."""
        constraints, objective, run = self._constraints, self._objective, self._run.share(Stating.TRUSTING)
        search = StatementSearch(constraints, objective, run)
        search._trust()
        self._adopt(trial := search.run(None, filling))
        self._lemmas, self._depth = search._lemmas, search._depth
        if objective.mismatches_first and objective.price:
            overruling = objective.price * (1 + series_floor(constraints, self._run))
            self._raise_bound(overruling if trial.infeasible else min(trial.bound, overruling))

    def _solve(self) -> None:
        """Short paths find networks. Diagrams, or else refinement, prove that there is no better."""
        constraints, objective = self._constraints, self._objective
        depths = sorted({depth for each in constraints.statements for depth in each.depths})
        refined = depths or any(each.refined for each in constraints.lazy)
        priced = objective.rule_prior or objective.surrogate
        if refined and len(constraints.spaces) <= FEW_GENES and not self._timed:
            self._try(0, PATIENCE)
        for depth in (depth for depth in depths if depth >= self._depth):
            self._try(depth)
            if priced and self.best.network:
                break
        if self._open and refined and not priced and not self._known:
            with suppress(StoppedError, UndecidedError):
                self._by_diagram(self._run.share(Stating.DIAGRAM))
        if self._open:
            self._prove()

    def _try(self, depth: int, patience: float = inf) -> None:
        before, run = self.best.network, self._run.share(Stating.EACH_DEPTH)
        with suppress(StoppedError, UndecidedError):
            if self._open:
                self._minimise(self._offer(run), run, not depth, depth, patience)
        if self.best.network is not before:
            self._depth = max(self._depth, depth)

    def _by_diagram(self, run: Run) -> None:
        """With room for ever more mismatches, until some network fits."""
        constraints, price = self._constraints, self._objective.price
        if not fits_a_diagram(constraints, run):
            return
        from satgrn.search.symbolic import SymbolicSet

        limits = (int(constraints.most_mismatches.sum()), constraints.problem.max_mismatches)
        highest = min(each for each in limits if each is not None)
        lowest, more = self.best.bound // (price or 1), 0
        while self._open:
            symbolic = SymbolicSet(constraints, most := min(lowest + more, highest), run)
            fewest = next((level for level in range(lowest, most + 1) if symbolic.networks(level)), most + 1)
            self._raise_bound(price * fewest)
            if fewest <= most:
                rules = symbolic.decoded(symbolic.networks(fewest).bdd.valuation_first().values())
                self._adopt(fitted_states(constraints, constraints.network(rules), self._run))
                return
            self._refuted |= most == highest
            # Where two tries find nothing, often nothing fits at all, and only the last would show that.
            lowest, more = most + 1, highest if more else int(lowest > 0)
