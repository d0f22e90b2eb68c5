"""Holds a posterior to the constraints on whole networks, which its chains do not know by themselves.

Where enough draws meet them, the others are rejected. Otherwise the chains run again from a valid network,
and refuse each move that a quick test shows to break one. Every draw that is kept has had the full test.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.likelihood.fitted import FittedModel, Likelihood
from satgrn.mcmc.driver import Guard
from satgrn.mcmc.samples import Draw, Samples
from satgrn.model import AnyRule, Cell
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome
from satgrn.search.statements import best_case

INDEPENDENT_DRAWS = 2000
ENOUGH_SHARE, ENOUGH_INDEPENDENT = 0.4, 150
MOST_PILOTS, TESTED = 3, 12


def needs_conditioning(constraints: Constraints) -> bool:
    return bool(np.any(constraints.coupling.genes)) or constraints.problem.max_mismatches is not None


def by_rejection(fitted: FittedModel, constraints: Constraints, run: Run) -> FittedModel | None:
    """None if too few draws pass."""
    samples = fitted.drawn(INDEPENDENT_DRAWS, run.seed).samples
    assert samples
    enough = ENOUGH_INDEPENDENT if samples.independent else ENOUGH_SHARE * len(samples.draws)
    likely = _passing(samples.draws, validity_test(constraints, run, quick=True))
    kept = _passing(likely, validity_test(constraints, run)) if len(likely) >= enough else []
    return fitted.given(samples.keeping(kept)) if kept and (len(kept) >= enough or run.expired()) else None


def by_guarded_chains(model: Likelihood, constraints: Constraints, start: Outcome, run: Run) -> FittedModel:
    assert start.network
    demanded = constraints.attractors
    for _ in range(MOST_PILOTS if demanded and demanded.dynamics == "sync" else 0):
        # The chains would shrink an unwanted attractor's basin until the quick test misses it.
        assert demanded
        known = [*map(id, demanded.elusive)]
        with run.estimating(Solving.GUARDED_PILOT) as estimate:
            guard = Guard(start.network.rules, validity_test(constraints, estimate, True, start), pilot=True)
            pilot = model.fit(estimate, guard)
        proofs = validity_test(constraints, run.share(Solving.GUARDED_PILOT), like=start)
        _passing(pilot.draw(TESTED, np.random.default_rng(0)), proofs)
        if known == [*map(id, demanded.elusive)]:
            break
    with run.estimating(Solving.GUARDED_CHAINS) as estimate:
        fitted = model.fit(
            estimate, Guard(start.network.rules, validity_test(constraints, estimate, True, start))
        )
    return only_valid(fitted, constraints, start, run)


def only_valid(fitted: FittedModel, constraints: Constraints, fallback: Outcome, run: Run) -> FittedModel:
    """Without the draws that break a constraint. If none is left, the valid `fallback` stands in."""
    assert fitted.samples and fallback.network
    kept = _passing(fitted.samples.draws, validity_test(constraints, run, like=fallback))
    if not kept:
        return fitted.given(
            Samples([fitted.samples.draws[0]._replace(rules=tuple(fallback.network.rules))], False, False)
        )
    return fitted if len(kept) == len(fitted.samples.draws) else fitted.given(fitted.samples.keeping(kept))


def validity_test(
    constraints: Constraints, run: Run, quick: bool = False, like: Outcome | None = None
) -> Callable[[tuple[AnyRule, ...]], bool]:
    """Of the states' cells, only those may be overruled that the network `like` overrules."""
    costly, states = needs_conditioning(constraints), [like.states if like else {}]
    if constraints.statements:
        cells = {each for each in (like.missed if like else ()) if isinstance(each, Cell)}
        constraints = constraints.but(waive=constraints.problem.waive | cells).trusting(apart=False)

    @lru_cache(maxsize=1 << 12)
    def test(rules: tuple[AnyRule, ...]) -> bool:
        if costly:
            run.check()
        proof = run.for_proof()
        case = Case(constraints.network(rules), constraints.problem, proof, quick, states[0])
        if case.states.keys() == constraints.observations.keys() and constraints.admits(case):
            return True
        found = best_case(constraints, case.network, proof) if constraints.statements else None
        states[0] = found.states if found else states[0]
        return found is not None

    return test


def _passing(draws: Sequence[Draw], test: Callable[[tuple[AnyRule, ...]], bool]) -> list[Draw]:
    """They are tested in a spread-out order, so that a stop leaves some of every chain."""
    passed = []
    with suppress(StoppedError):
        for at in sorted(range(len(draws)), key=lambda at: f"{at:032b}"[::-1]):
            passed += [at] * test(draws[at].rules)
    return [draws[at] for at in sorted(passed)]


def may_be_invalid(fitted: FittedModel, constraints: Constraints) -> bool:
    """Whether a sum lacks rules that meet the constraints on single rules, as after a stop."""
    return not all_valid(Samples(fitted.draw(1, np.random.default_rng(0))), constraints)


def all_valid(samples: Samples, constraints: Constraints) -> bool:
    """Chains know the constraints on single rules, but may not have reached rules that meet them."""
    if not len(constraints.fixed_rows.inputs) and not any(space.required for space in constraints.spaces):
        return True
    return all(map(validity_test(constraints, Run(time_limit=None)), (draw.rules for draw in samples.draws)))
