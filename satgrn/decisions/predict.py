"""What an experiment will show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from satgrn.decisions.backbone import Backbone, backbone
from satgrn.decisions.ensemble import HELD, trial, unpacked
from satgrn.decisions.pool import UNSETTLED, Basis, gather
from satgrn.decisions.starts import resolve_start
from satgrn.errors import check_range
from satgrn.model import MISSING, Floats, States, state_text
from satgrn.model.states import PerturbationLike, StateLike, held_genes, perturbation_of, values_text
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Problem
from satgrn.runtime.budget import Deciding
from satgrn.runtime.run import Run, Settings

OVERFITTED = (
    "Some values hold in every consistent network, yet are unlikely. Those networks fit the readings as "
    "closely as they can, errors included, so with noisy data go by the probability."
)
UNTRIED = (
    "No series has this perturbation, so it may act along edges that the data could not show. "
    "The probabilities allow for that, at the rate at which the tried perturbations changed genes."
)


@dataclass(frozen=True, eq=False)
class Prediction(Tabular):
    """`on` is time x gene, from the start at time 0: the probability that the gene is on.

    In the attractor reached, each gene `ends_on`, `ends_off` or `oscillates`; `changed` is the
    probability that this differs from its fate without the perturbation. `proved` and `proved_end`
    hold the values that are proved for every consistent network, and MISSING (-1) elsewhere.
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

    def _records(self) -> Records:
        columns = {f"t{time}": on for time, on in enumerate(self.on)}
        columns |= {name: getattr(self, name) for name in ("ends_on", "ends_off", "oscillates", "changed")}
        return ("gene", *columns), zip(self.genes, *columns.values(), strict=True)

    def _caption(self) -> str:
        held = values_text(self.perturbation)
        return f"The probability that each gene is on, from {self.start}. Held: {held}."


def predict(
    problem: Problem,
    start: StateLike | None = None,
    perturbation: PerturbationLike = None,
    *,
    horizon: int = 5,
    draws: int | None = None,
    **settings: Unpack[Settings],
) -> Prediction:
    """Follow `horizon` steps of the dynamics that were fitted, and then on to the attractor.

    `start` is a state, a series' name or SERIES@TIME; by default, the first observed start.
    """
    run = Run(**settings)
    check_range("horizon", horizon, 0, 1000)
    origin = resolve_start(problem.data, start)
    trials = np.array([trial(origin.state, held_genes(perturbation, problem.genes)), origin.state])
    ensemble, basis, notes = gather(problem, draws, run.share(Deciding.DRAWS))
    on = np.array([unpacked(words, 1)[0].mean(axis=0) for words in ensemble.paths(trials, horizon)])
    # The networks are at hand, so this short step finishes even past the time limit.
    ever_on, ever_off, settled = ensemble.fates(trials, Run(time_limit=None, stop=run.stop))
    ends_on, ends_off = (~ever_off[0]).mean(axis=0), (~ever_on[0]).mean(axis=0)
    if basis.exact and settled.all():
        proved = Backbone(_unanimous(on == 1, on == 0), _unanimous(ends_on == 1, ends_off == 1))
    elif basis.dynamics == "async":  # The proofs are about synchronous networks.
        forced = np.where(trials[0] >= HELD, trials[0] % HELD, MISSING).astype(np.int8)
        proved = Backbone(np.array([trials[0] % HELD, *[forced] * horizon]), forced)
    else:
        basis = basis._replace(exact=False)
        run.report("Proving what holds in every network", 0)
        proved = backbone(problem, trials[0], horizon, run.share(Deciding.BACKBONE))
    if (proved.path == (on < 0.5))[on != 0.5].any():
        notes += (OVERFITTED,)
    if not settled.all():
        notes += (UNSETTLED,)
    oscillates = (ever_on[0] & ever_off[0]).mean(axis=0)
    changed = ((ever_on[0] != ever_on[1]) | (ever_off[0] != ever_off[1])).mean(axis=0)
    free, doubt = trials[0] < HELD, 1 / (ensemble.worth + 1)
    tried = {each for series in problem.data.series for each in series.perturbation.items()}
    held = perturbation_of(perturbation)
    if ensemble.swayed and not held.items() <= tried:
        flips, notes = ensemble.swayed * free, (*notes, UNTRIED)
        moved = flips * (ends_off - ends_on)
        ends_on, ends_off, changed = ends_on + moved, ends_off - moved, changed + flips * (1 - 2 * changed)
        on[1:] += flips * (1 - 2 * on[1:])
    on[1:, free] = ensemble.likely(on[1:, free])
    changed[free] = ensemble.likely(changed[free]) if perturbation else 0
    for chance in (ends_on, ends_off, oscillates):
        chance[free] += (1 / 3 - chance[free]) * doubt
    fates = ends_on, ends_off, oscillates, changed
    start_text = state_text(trials[0] % HELD)
    return Prediction(problem.genes, start_text, held, on, *fates, *proved, basis, notes + origin.notes)


def _unanimous(on: np.ndarray, off: np.ndarray) -> States:
    return np.where(on | off, on, MISSING).astype(np.int8)
