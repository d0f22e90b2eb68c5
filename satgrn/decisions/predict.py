"""What an experiment will show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np

from satgrn.decisions.backbone import Backbone, backbone
from satgrn.decisions.fates import Endings, Fate
from satgrn.decisions.pool import UNSETTLED, Basis, fewer_note, gather, in_time
from satgrn.decisions.starts import held_inputs, perturbed_genes, resolve_start
from satgrn.decisions.untried import TRUST, UNTRIED, Untried, flipped
from satgrn.ensemble import HELD, Ensemble, Fates, trial, unpacked
from satgrn.errors import check_range
from satgrn.inference.distribution import run_for
from satgrn.model import MISSING, Flags, Floats, States, state_text
from satgrn.model.states import PerturbationLike, StateLike, holding, values_text
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Problem
from satgrn.result import Result, problem_of
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Settings
from satgrn.summary import probability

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

    def _records(self) -> Records:
        columns = {f"t{time}": on for time, on in enumerate(self.on)}
        columns |= {name: getattr(self, name) for name in ("ends_on", "ends_off", "oscillates", "changed")}
        return ("gene", *columns), zip(self.genes, *columns.values(), strict=True)

    def _caption(self) -> str:
        held = values_text(self.perturbation)
        return f"The probability that each gene is on, from {self.start}. Held: {held}."


@job
def predict(
    problem: Problem | Result,
    start: StateLike | None = None,
    perturbation: PerturbationLike = None,
    *,
    horizon: int = 5,
    draws: int | None = None,
    **settings: Unpack[Settings],
) -> Prediction:
    """Follow `horizon` steps of the stated dynamics, or else the fitted, and then on to the attractor.

    `start` is a state, its name, a series' name or SERIES@TIME; by default, the first observed start.
    """
    source = problem
    problem = problem_of(source)
    run = run_for(source, settings)
    check_range("horizon", horizon, 0, 1000)
    origin = resolve_start(problem, start)
    usual = held_inputs(problem, origin)
    held = usual | perturbed_genes(problem, perturbation)
    ensemble, basis, drawn = pool = gather(source, draws, run.share(Deciding.DRAWS), origin.origin)
    notes = drawn.notes + origin.notes * (ensemble.fillings is None)
    untried = Untried(ensemble.screen, problem.data) if ensemble.screen else None
    new = untried.among(held) if untried else {}
    tried = {gene: value for gene, value in held.items() if gene not in new}
    trials = np.array([trial(origin.state, each) for each in (held, usual, tried)])
    with run.estimating():
        steps = ensemble.paths(trials, horizon)
        paths = np.array([unpacked(words, len(trials)).mean(axis=1) for words in steps])
    fates, followed = in_time(
        ensemble, len(ensemble), lambda some, own: ensemble.fates(trials, own, some), run
    )
    if followed < len(ensemble):
        notes += (fewer_note(followed),)
    basis = basis.following(followed, len(ensemble))
    shares, settled = _Shares.of(paths, fates, 0), fates.settled
    on, ends_on, ends_off, *_ = shares
    endings, filling = Endings(problem, pool, origin, held, usual), ensemble.fillings is not None
    named_fates = endings.fates(fates.on[0], fates.off[0], run)
    unanimous = _unanimous(ends_on == 1, ends_off == 1)
    if basis.exact and settled.all() and not filling:
        proved = Backbone(_unanimous(on == 1, on == 0), unanimous)
    elif basis.dynamics != "sync" or filling:  # The backbone follows one trajectory of each network.
        forced = holding(np.full(len(problem.genes), MISSING), held)
        first = (
            holding(problem.observed[origin.origin], held) if origin.origin and filling else trials[0] % HELD
        )
        ends = (
            endings.proved(unanimous, run.share(Deciding.BACKBONE_OF_STATES))
            if basis.stated or filling
            else forced
        )
        proved = Backbone(np.array([first, *[forced] * horizon]), ends)
    else:
        basis = basis._replace(exact=False)
        run.report("Proving what holds in every network", 0)
        proved = backbone(
            problem,
            trials[0],
            horizon,
            run.share(Deciding.BACKBONE_OF_STATES if drawn.states else Deciding.BACKBONE),
        )
    if (proved.path == (on < 0.5))[on != 0.5].any():
        notes += (OVERFITTED,)
    if not settled.all():
        notes += (UNSETTLED,)
    free = (trials[0] < HELD) & ~np.isin(problem.genes, problem.data.conditions)
    if untried and new:
        wild = not tried and untried.begins_at(origin.state)
        shares = shares.doubted(_Shares.of(paths, fates, 2), untried.sway(new, wild), free)
        shares, notes = shares.ending(untried.ends_on, free & wild), (*notes, UNTRIED)
    if untried and untried.begins_at(origin.state) and untried.covers(tried):
        apart = free & untried.bystanders
        changed = np.where(apart, np.minimum(shares.changed, untried.bystander_sway), shares.changed)
        shares = shares._replace(oscillates=shares.oscillates * ~apart, changed=changed)
        shares = shares.ending(untried.ends_on, apart)
    shares = shares.widened(ensemble, free)
    if held == usual:
        shares.changed[:] = 0
    named = {problem.genes[gene]: value for gene, value in held.items()}
    return Prediction(
        problem.genes, state_text(proved.path[0]), named, *shares, *proved, basis, notes, named_fates
    )


class _Shares(NamedTuple):
    """As in Prediction."""

    on: Floats
    ends_on: Floats
    ends_off: Floats
    oscillates: Floats
    changed: Floats

    @classmethod
    def of(cls, paths: Floats, fates: Fates, at: int) -> "_Shares":
        """Of the trial `at`. Trial 1 is the unperturbed one."""
        on, off = fates.on[at], fates.off[at]
        changed = (on != fates.on[1]) | (off != fates.off[1])
        return cls(paths[:, at], *(each.mean(axis=0) for each in (~off, ~on, on & off, changed)))

    def doubted(self, without: "_Shares", sway: Floats, free: Flags) -> "_Shares":
        """Drawn towards those `without` the untried holds, and then flipped by chance."""
        on, ends_on, ends_off, oscillates, changed = (
            own + (1 - TRUST) * free * (other - own) for own, other in zip(self, without, strict=True)
        )
        flips = sway * free
        on[1:], moved = flipped(on[1:], flips), flips * (ends_off - ends_on)
        return _Shares(on, ends_on + moved, ends_off - moved, oscillates, flipped(changed, flips))

    def ending(self, usually_on: Floats, genes: Flags) -> "_Shares":
        """Unless they are changed, these genes end as they were seen to."""
        on, rests = flipped(usually_on, self.changed), 1 - self.oscillates
        return self._replace(
            ends_on=np.where(genes, on * rests, self.ends_on),
            ends_off=np.where(genes, (1 - on) * rests, self.ends_off),
        )

    def widened(self, ensemble: Ensemble, free: Flags) -> "_Shares":
        """For the number of independent draws."""
        on, *ends, changed = (each.copy() for each in self)
        on[1:, free], changed[free] = ensemble.likely(on[1:, free]), ensemble.likely(changed[free])
        for chance in ends:
            chance[free] = probability(chance[free], ensemble.worth, unknown=1 / len(ends))
        return _Shares._make([on, *ends, changed])


def _unanimous(on: np.ndarray, off: np.ndarray) -> States:
    return np.where(on | off, on, MISSING).astype(np.int8)
