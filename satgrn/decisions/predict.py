"""What an experiment will show."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np

from satgrn.decisions.backbone import Backbone, backbone
from satgrn.decisions.basis import Basis
from satgrn.decisions.fates import Endings, Fate
from satgrn.decisions.outcomes import Follower, Outcomes, unanimous
from satgrn.decisions.phenotypes import Phenotypes
from satgrn.decisions.pool import UNSETTLED, fewer_note, gather, in_time
from satgrn.decisions.starts import perturbed_genes, resolve_start
from satgrn.ensemble import HELD, trial
from satgrn.errors import check_range
from satgrn.model import MISSING, Floats, States, state_text
from satgrn.model.states import PerturbationLike, StateLike, holding, values_text
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Problem
from satgrn.result import Result, problem_of, run_for
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings

USUAL_HORIZON = 5
OVERFITTED = (
    "Some values hold in every consistent network, yet are unlikely. Those networks fit the readings as "
    "closely as they can, errors included, so with noisy data go by the probability."
)


@dataclass(frozen=True, eq=False)
class Prediction(Tabular):
    """`on` is time x gene, from the start at time 0: the probability that the gene is on.

    In the attractor reached, each gene `ends_on`, `ends_off` or `oscillates`; `changed` is the
    probability that this differs from its fate without the perturbation. `proved` and `proved_end`
    hold the values that are proved for every consistent network, and MISSING (-1) elsewhere.
    `fates` has the resting ends of cells' branches, and the named states that statements make attractors.

    For levels, `shift` is each gene's expected level at rest, less that of the controls. `shift_interval` is
    gene x 2, and holds what a new experiment would measure 9 times in 10. Both are NaN without readings.
    """

    genes: tuple[str, ...]
    start: str
    perturbation: Mapping[str, int]
    on: Floats
    ends_on: Floats
    ends_off: Floats
    oscillates: Floats
    changed: Floats
    proved: States
    proved_end: States
    basis: Basis
    notes: tuple[str, ...]
    fates: tuple[Fate, ...] = ()
    shift: Floats | None = None
    shift_interval: Floats | None = None

    def _records(self) -> Records:
        columns: dict[str, Floats] = {}
        if self.shift is not None and self.shift_interval is not None:
            columns = {
                "shift": self.shift,
                "shift_low": self.shift_interval[:, 0],
                "shift_high": self.shift_interval[:, 1],
            }
        chances = {f"t{time}": on for time, on in enumerate(self.on)}
        chances |= {name: getattr(self, name) for name in ("ends_on", "ends_off", "oscillates", "changed")}
        columns = chances | columns
        return ("gene", *columns), zip(self.genes, *columns.values(), strict=True)

    def _repr_svg_(self) -> str | None:
        from satgrn.report.forecasts import shifts

        return shifts(self)

    def _caption(self) -> str:
        held = values_text(self.perturbation, self.genes)
        return f"The probability that each gene is on, from {self.start}. Held: {held}."


@job
def predict(
    problem: Problem | Result,
    start: StateLike | None = None,
    perturbation: PerturbationLike = None,
    *,
    horizon: int = USUAL_HORIZON,
    draws: int | None = None,
    **settings: Unpack[Settings],
) -> Prediction:
    """Forecast what a perturbation will do, over all the networks that fit.

    Follow `horizon` steps of the stated dynamics, or else the fitted, and then on to the attractor.

    `start` is a state, its name, a series' name or SERIES@TIME; by default, the first observed start.
    """
    source = problem
    problem = problem_of(source)
    run = run_for(source, settings)
    check_range("horizon", horizon, 0, 1000)
    origin = resolve_start(problem, start)
    given = perturbed_genes(problem, perturbation)
    pool = gather(source, draws, run.share(Deciding.DRAWS), [origin.origin])
    follower = Follower(problem, pool, origin, run.seed)
    holds = [frozenset(given.items())]
    no_patterns = Phenotypes.of({}, len(problem.genes))
    drawn = len(pool.ensemble)
    outcomes, followed = in_time(pool.ensemble, drawn, partial(follower.outcomes, holds, no_patterns), run)
    notes = pool.drawn.notes + follower.notes(holds)
    if followed < drawn:
        notes += (fewer_note(followed),)
    if not outcomes.settled:
        notes += (UNSETTLED,)
    held = follower.usual | given
    endings = Endings(follower, held)
    fates = endings.fates(slice(followed), run)
    with run.estimating():
        shares = follower.shares_in_time(holds, horizon, slice(None))
    on = shares[0]
    basis = pool.basis.following(followed, drawn)
    basis = basis._replace(exact=basis.exact and outcomes.settled)
    proved = _proved(follower, endings, held, on, outcomes, basis, run)
    if (proved.path == (on < 0.5))[on != 0.5].any():
        notes += (OVERFITTED,)
    forecast = outcomes.forecast
    return Prediction(
        problem.genes,
        state_text(proved.path[0]),
        {problem.genes[gene]: value for gene, value in held.items()},
        follower.courses(holds, shares, outcomes.missed)[0],
        outcomes.ends_on[0],
        outcomes.ends_off[0],
        outcomes.oscillates[0],
        outcomes.changed[0],
        *proved,
        basis,
        notes,
        fates,
        forecast.shift[0].astype(float) if forecast else None,
        forecast.interval[0].astype(float) if forecast else None,
    )


def _proved(
    follower: Follower,
    endings: Endings,
    held: Mapping[int, int],
    on: Floats,
    outcomes: Outcomes,
    basis: Basis,
    run: Run,
) -> Backbone:
    """Find what holds in every consistent network."""
    problem = follower.problem
    origin = follower.start
    filling = follower.ensemble.fillings is not None
    if basis.exact and not filling:
        return Backbone(unanimous(on == 1, on == 0), outcomes.unanimous[0])
    own = trial(origin.state, dict(held))
    # The backbone follows one trajectory of each network that the constraints allow.
    if basis.dynamics == "sync" and not (filling or problem.given_networks):
        run.report("Proving what holds in every network", 0)
        share = Deciding.BACKBONE_OF_STATES if follower.pool.drawn.states else Deciding.BACKBONE
        return backbone(problem, own, len(on) - 1, run.share(share))
    forced = holding(np.full(len(problem.genes), MISSING), held)
    first = holding(problem.observed[origin.origin], held) if origin.origin and filling else own % HELD
    path = np.array([first, *[forced] * (len(on) - 1)])
    if not (basis.stated or filling):
        return Backbone(path, forced)
    return Backbone(path, endings.proved(outcomes.unanimous[0], run.share(Deciding.BACKBONE_OF_STATES)))
