"""Which perturbations lead to a wanted state."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Unpack

import numpy as np

from satgrn.decisions.basis import Basis
from satgrn.decisions.menu import Menu, hold_text
from satgrn.decisions.outcomes import Follower
from satgrn.decisions.phenotypes import Phenotypes
from satgrn.decisions.pool import FEWEST_FOLLOWED, UNSETTLED, fewer_note, gather, in_time
from satgrn.decisions.starts import held_inputs, kept_genes, perturbed_genes, resolve_start
from satgrn.decisions.targets import target_of, target_text
from satgrn.dynamics.goal import Goal
from satgrn.dynamics.subcubes import Logic, Subcube
from satgrn.errors import StoppedError, check_range
from satgrn.io.gene_lists import Names
from satgrn.model import MISSING, Floats, States, state_text
from satgrn.model.states import PerturbationLike, StateLike, values_text
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Problem
from satgrn.responses.table import Hold
from satgrn.result import Result, problem_of, run_for
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import option

USUAL_COUNT = 10
PAIR_VALUES = 10_000_000
"""Pairs x genes. With more, only pairs with one of the best single perturbations are tried."""
LEAST_GAIN = 0.01
"""An estimate that beats another by less may do so by chance."""
SINGLES_PART = 0.25
"""Of the work on all perturbations, for the progress bar."""
SCREENING_PART = 0.8
"""Many pairs are first tried on a few networks, with this part of the work. The best go on to all."""
FINALISTS = 4
"""At least so many go on for each that is listed."""


class Route(NamedTuple):
    """`proved` says that every consistent network must end in the target."""

    perturbation: Mapping[str, int]
    probability: float
    proved: bool


@dataclass(frozen=True)
class Routes(Tabular):
    """Best first. `baseline` is the probability of reaching the target without any of them.

    `tried` has the probability under each single and each pair, whether it is listed or not.
    """

    genes: tuple[str, ...]
    start: str
    target: str
    baseline: float
    routes: tuple[Route, ...]
    basis: Basis
    notes: tuple[str, ...]
    tried: Mapping[tuple[str, ...], float] = field(default_factory=dict, repr=False)

    @property
    def target_text(self) -> str:
        return target_text(self.genes, self.target)

    def _records(self) -> Records:
        return Route._fields, (
            (values_text(each.perturbation, self.genes), *each[1:]) for each in self.routes
        )

    def _caption(self) -> str:
        return f"From {self.start} to {self.target}. Without any of these, the chance is {self.baseline:.2f}."


@job
def reach(
    problem: Problem | Result,
    target: StateLike,
    start: StateLike | None = None,
    perturbation: PerturbationLike = None,
    *,
    keep: Names | None = None,
    count: int = USUAL_COUNT,
    draws: int | None = None,
    **settings: Unpack[Settings],
) -> Routes:
    """Rank single and double perturbations by the chance that the whole attractor matches `target`.

    They add to `perturbation`, and leave alone the genes to `keep`. One is listed if it beats the baseline
    and, for a pair, each of its two alone. Holding every gene that the target names is no route.
    """
    source = problem
    problem = problem_of(source)
    run = run_for(source, settings)
    genes = problem.genes
    check_range("count", count, 1, 1000, "--top")
    origin = resolve_start(problem, start)
    given = perturbed_genes(problem, perturbation)
    always = held_inputs(problem, origin) | given
    wanted = target_of(problem, target, always)
    named = set(np.flatnonzero(wanted != MISSING).tolist()) - set(always)
    menu = Menu.of_genes(problem, origin).without(kept_genes(problem, keep) | set(always))
    pool = gather(source, draws, run.share(Deciding.DRAWS_FOR_REACH), [origin.origin])
    follower = Follower(problem, pool, origin, run.seed)
    chances = _Chances(follower, Phenotypes.of({"": wanted}, len(genes)), frozenset(given.items()))

    def useful(hold: Hold) -> bool:
        held = dict(hold)
        fits = all(wanted[gene] in (MISSING, value) for gene, value in hold)
        return fits and len(held) == len(hold) and not named <= set(held)

    singles = [each.hold for each in menu.items if useful(each.hold)]
    planned = pool.afforded(len(singles) + 1)
    found, followed = in_time(
        pool.ensemble, planned, partial(chances.of, [frozenset(), *singles]), run.expecting(SINGLES_PART)
    )
    notes = pool.drawn.notes
    if followed < planned:
        notes += (fewer_note(followed),)
    basis = pool.basis.following(followed, planned)
    leaders = sorted(singles, key=lambda hold: -found[hold])
    afforded = int(PAIR_VALUES / (pool.ensemble.slowness if followed > FEWEST_FOLLOWED else 1))
    if len(singles) ** 2 * len(genes) > 2 * afforded:
        leaders = leaders[: max(2, afforded // (len(singles) * len(genes)))]
        notes += (f"Only pairs with one of the {len(leaders)} best single perturbations were tried.",)
    parts = {
        first | second: sorted([first, second], key=sorted)
        for first in leaders
        for second in singles
        if first != second
    }
    pairs = sorted(filter(useful, parts), key=sorted)
    rough: dict[Hold, float] = {}
    try:
        with run.estimating() as estimate:
            if (few := pool.afforded(len(pairs), proving=False)) < followed:
                rough = chances.of([*singles, *pairs], slice(few), estimate.expecting(SCREENING_PART))
                pairs.sort(
                    key=lambda pair: (rough[pair] < max(map(rough.__getitem__, parts[pair])), -rough[pair])
                )
                finalists = int(len(pairs) * few / followed * (1 - SCREENING_PART) / SCREENING_PART)
                del pairs[max(FINALISTS * count, finalists) :]
            found |= chances.of(pairs, slice(followed), estimate)
    except StoppedError:
        basis = basis._replace(cut_short=True)
        notes += (f"The search was stopped before the pairs were done. Raise {option('time_limit')}.",)

    margin = 0 if basis.exact else LEAST_GAIN
    better = [
        hold
        for hold in found
        if hold and all(found[hold] > found[part] + margin for part in (Hold(), *parts.get(hold, ())))
    ]
    listed = sorted(better, key=lambda hold: -found[hold])[:count]
    proof = basis.exact and chances.settled
    unfailing = [hold for hold in listed if found[hold] == 1]
    proved = unfailing if proof else _proved(chances, wanted, unfailing, run.share(Deciding.PROOFS))
    routes = tuple(
        Route({genes[gene]: value for gene, value in sorted(hold)}, found[hold], hold in proved)
        for hold in listed
    )
    notes += follower.notes([chances.given | hold for hold in (frozenset(), *listed)])
    if not chances.settled:
        notes += (UNSETTLED,)
    names = {hold: hold_text(problem, hold) for hold in singles}
    tried = {
        tuple(map(names.__getitem__, parts.get(hold, [hold]))): own
        for hold, own in (rough | found).items()
        if hold
    }
    baseline = found[frozenset()]
    basis = basis._replace(exact=proof)
    return Routes(genes, state_text(origin.state), state_text(wanted), baseline, routes, basis, notes, tried)


def _proved(chances: "_Chances", target: States, holds: Sequence[Hold], run: Run) -> list[Hold]:
    """Return those under which no network can miss the target. Random walks alone do not show that."""
    follower = chances.follower
    pool = follower.pool
    if not (pool.basis.stated and pool.drawn.exact) or follower.ensemble.fillings is not None:
        return []
    goal = Goal(Subcube.of(target), False, pool.basis.dynamics, Subcube.of(follower.start.state).ones)
    logics = list(map(Logic, dict.fromkeys(pool.drawn.networks)))
    proved = []
    with suppress(StoppedError):
        for hold in holds:
            run.check()
            if all(goal.reached(logic, follower.usual | dict(chances.given | hold), run) for logic in logics):
                proved.append(hold)
    return proved


@dataclass
class _Chances:
    """Of ending in the `target`, under holds that add to those `given`."""

    follower: Follower
    target: Phenotypes
    given: Hold
    settled: bool = True

    def of(self, holds: Sequence[Hold], networks: slice, run: Run) -> dict[Hold, float]:
        def chances(some: Sequence[Hold], run: Run) -> Floats:
            inside, settled = self.follower.chances(some, self.target, networks, run)
            self.settled &= settled
            return inside[:, 0]

        parts = self.follower.in_parts(chances, [self.given | hold for hold in holds], networks, run)
        return {
            hold: chance
            for part, own in parts
            for hold, chance in zip(holds[part], own.tolist(), strict=True)
        }
