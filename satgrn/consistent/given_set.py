"""The networks of a given set that fit. Each is checked on its own, so nothing is searched."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from satgrn.consistent.sampling import Sample
from satgrn.constraints.system import Constraints
from satgrn.distribution import Draws, Mode, edges_of
from satgrn.errors import InfeasibleError, InputError, StoppedError
from satgrn.model import Network, Sketch
from satgrn.model.sketch import NOT_ONE_MODEL
from satgrn.problem import Problem
from satgrn.result import Count, Fit
from satgrn.runtime.run import Run
from satgrn.search.statements import best_case
from satgrn.summary import Support, edge_shares
from satgrn.text import option

TAKEN_AS_GIVEN = "The data are noisy, so they do not narrow the given networks down."


class GivenSet:
    """Those with the fewest mismatches fit or, if the data are `noisy`, all that meet the constraints.

    A network that is given twice is drawn twice as often, and is counted and listed once.
    """

    def __init__(self, constraints: Constraints, run: Run, noisy: bool = False) -> None:
        problem = constraints.problem
        assert problem.model
        self.constraints = constraints
        self.run = run
        given = problem.model.networks
        fits = _valid_fits(problem, list(dict.fromkeys(given)), run)
        if not fits:
            raise InfeasibleError(f"None of the {len(given):,} given networks meets the constraints.")
        self._fewest = min(fit.mismatches for fit in fits.values())
        if not noisy and problem.max_mismatches is None:
            fits = {network: fit for network, fit in fits.items() if fit.mismatches == self._fewest}
        self._distinct = list(fits.values())
        self.all = [fits[network] for network in given if network in fits]
        self.notes: tuple[str, ...] = ()
        if len(self.all) < len(given):
            self.notes += (f"Of the {len(given):,} given networks, {len(self.all):,} fit, and are kept.",)
        if noisy:
            self.notes += (f"{TAKEN_AS_GIVEN} With {option('noise', 0)}, only the closest fits are kept.",)

    def count(self) -> Count:
        shares = edge_shares([fit.network for fit in self._distinct])
        signs = {
            (source, gene): sign
            for fit in self._distinct
            for gene, rule in enumerate(fit.network.rules)
            for source, sign in zip(rule.regulators, rule.signs, strict=True)
        }
        edges = edges_of(self.constraints, shares=shares, signs=signs)
        return Count(len(self._distinct), "exact", self._fewest, edges=edges)

    def fits(self) -> Iterator[Fit]:
        return iter(self._distinct)

    def sample(self, n: int) -> Sample:
        return Sample(tuple(Random(self.run.seed).choices(self.all, k=n)), True)


class Given:
    """The given networks as a distribution. All of them are drawn, however few are asked for."""

    def __init__(self, constraints: Constraints, noisy: bool) -> None:
        self.constraints = constraints
        self._noisy = noisy

    def mode(self, run: Run) -> Mode:
        raise InputError(NOT_ONE_MODEL)

    def edge_support(self, mode: Mode, run: Run) -> Support | None:
        raise InputError(NOT_ONE_MODEL)

    def draw(self, count: int, run: Run) -> Draws:
        given = GivenSet(self.constraints, run, self._noisy)
        fits = Random(run.seed).sample(given.all, len(given.all))
        states = [fit.states for fit in fits if fit.states]
        return Draws([fit.network for fit in fits], "given", True, given.notes, states=states)


def _valid_fits(problem: Problem, networks: list[Network], run: Run) -> dict[Network, Fit]:
    if not problem.can_contradict:
        return {network: Fit(network, 0) for network in networks}
    fits = {}
    try:
        for done, network in enumerate(networks):
            run.report("Checking the given networks", done, len(networks))
            run.check()
            case = best_case(Constraints.of(replace(problem, model=Sketch.of(network))), network, run)
            if case:
                fits[network] = Fit(network, len(case.missed), case.states)
    except StoppedError:
        raise StoppedError(
            f"Not all the given networks were checked. Raise {option('time_limit')}."
        ) from None
    return fits
